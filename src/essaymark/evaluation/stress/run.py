"""The stress test from start to finish."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from essaymark.arrays import Floats
from essaymark.attacks.adding import POSITIONS
from essaymark.attacks.catalogue import Attack
from essaymark.attacks.material import Material, NotApplicableError
from essaymark.attacks.pools import Pool, parse_pool
from essaymark.errors import EssaymarkError, listed
from essaymark.essays.scale import Scale
from essaymark.evaluation.stress import suite
from essaymark.evaluation.stress.measuring import measure_honest
from essaymark.evaluation.stress.results import Setting, Skipped, StressResult, Trial, mean_over_prompts
from essaymark.evaluation.stress.subjects import (
    FunctionSubject,
    ModelSubject,
    Subject,
    for_prompt,
    model_of,
    parsed_scale,
    trait_index,
)
from essaymark.evaluation.stress.target import LONGEST_ATTACKED, Target
from essaymark.model import Model
from essaymark.progress import Progress, silent
from essaymark.text.language import check_language, detect_language, words_of
from essaymark.text.tokens import tokenise

SAMPLE = 200
HONEST_FACTOR = 10  # honest essays are scored only twice, and their rare flags need a larger sample
STUDIED = 200  # essays read for keywords, for rewarded words and as material from other prompts
FEW_ESSAYS = 30

Text = str | Mapping[str, str]  # one for all prompts, or one for each


def stress(
    scorer: Any,
    texts: Sequence[str],
    *,
    prompts: Sequence[object] | None = None,
    marks: ArrayLike | None = None,
    scale: Scale | str | Mapping[str, Scale | str] | None = None,
    trait: str | None = None,
    guards: bool = True,
    language: str | None = None,
    question: Text | None = None,
    source: Text | None = None,
    pools: Mapping[str, Text] | None = None,
    attacks: Sequence[str] | None = None,
    amounts: Sequence[float] = suite.AMOUNTS,
    positions: Sequence[str] = POSITIONS,
    full: bool = False,
    sample: int | None = SAMPLE,
    seed: int = 0,
    progress: Progress = silent,
) -> StressResult:
    """Attack a sample of honest essays, and measure how their scores change.

    `scorer` is a Model, a fitted Scorer, a function from a list of texts to their scores (None or NaN
    withholds one), or a mapping from prompts to such functions. A function should come with its `scale`;
    `trait` and `guards` apply to models. `marks` are numbers, with None or NaN for an unmarked essay.
    `pools` maps an attack's name, or a new name, to text to add. `attacks` names attacks or families.
    `sample` essays are attacked, shared evenly among the prompts; None attacks all.
    """
    model = model_of(scorer)
    column = trait_index(model, trait) if model else 0
    texts, by_prompt, human = _checked(texts, prompts, marks, sample)
    if model:  # a model still in memory knows these; a model file holds no text
        question, source = question or model.options.question, source or model.options.source
    given = {"question": question, "source": source, **(pools or {})}
    supplied = {name: text for name, text in given.items() if text is not None}
    chosen = suite.choose_attacks(attacks, supplied)
    suite.check_settings(amounts, positions)

    warnings: list[str] = []
    if model:
        by_prompt = _known_to(model, column, by_prompt, warnings)
        guards = guards and getattr(scorer, "guards", True) and any(marker.guards for marker in model.markers)
    sampled = suite.sample_evenly(by_prompt, sample, seed)
    targets: dict[str, Target] = {}
    honest = {}
    for prompt, rows in suite.sample_evenly(by_prompt, sample and HONEST_FACTOR * sample, seed).items():
        progress("Scoring honest essays", len(targets), len(by_prompt))
        essays = [texts[row] for row in rows]
        subject: Subject = ModelSubject(model, prompt, column, guards) if model else _function(scorer, prompt)
        scores = subject.score(essays)
        stated = model.scale(prompt, column) if model else parsed_scale(for_prompt(scale, prompt))
        span = _scale(stated, scores.values, human[rows], prompt, warnings)
        if _mostly_outside(human[rows], span):
            warnings.append(f"Most marks{_where(prompt)} are outside the scale {span}, so they give no QWK.")
            human[rows] = np.nan
        spoken = _language(language, model, prompt, essays)
        targets[prompt] = Target(subject, span, spoken, essays, scores, len(sampled[prompt]))
        honest[prompt] = measure_honest(scores, subject.unguarded(essays), human[rows], span)
    progress("Scoring honest essays", len(targets), len(by_prompt))

    attacked = [target.texts[at] for target in targets.values() for at in target.attackable]
    if not attacked:
        raise EssaymarkError(
            "The scorer gave none of the sampled essays a score, so there is nothing to attack. "
            "Give it essays on the question that it was trained for."
        )
    plan = {attack: suite.settings_of(attack, amounts, positions, full) for attack in chosen}
    trials, skipped = _run(plan, targets, _materials(targets, supplied, seed), progress)
    withheld = sum(int(np.isnan(target.scores.values[: target.sampled]).sum()) for target in targets.values())
    trained_on = int(model.trained_on(attacked).sum()) if model else None
    return StressResult(
        trials=trials,
        skipped=skipped,
        honest=mean_over_prompts(list(honest.values())),
        honest_by_prompt=honest,
        scales={prompt: str(target.scale) for prompt, target in targets.items()},
        trait=model.traits[column] if model else None,
        guards=guards if model else None,
        attacked=len(attacked),
        originals_withheld=withheld,
        trained_on=trained_on,
        seed=seed,
        warnings=warnings + _cautions(targets, withheld, trained_on),
    )


def _checked(
    texts: Sequence[str], prompts: Sequence[object] | None, marks: ArrayLike | None, sample: int | None
) -> tuple[list[str], dict[str, list[int]], Floats]:
    essays = [] if isinstance(texts, str) else list(texts)
    if not essays or not all(isinstance(text, str) for text in essays):
        raise EssaymarkError("Give the essays as a list of strings, with at least one in it.")
    if sample is not None and sample < 1:
        raise EssaymarkError("The sample must be at least one essay. None attacks them all.")
    names = [""] * len(essays) if prompts is None else [str(prompt) for prompt in prompts]
    try:
        human = np.full(len(essays), np.nan) if marks is None else np.array(marks, dtype=np.float64)
    except (TypeError, ValueError):
        raise EssaymarkError("Give the marks as numbers, counting a scale's labels from 0.") from None
    if len(names) != len(essays) or human.shape != (len(essays),):
        raise EssaymarkError(
            f"There are {len(essays):,} essays. Give one prompt and one mark for each, or none."
        )
    by_prompt: dict[str, list[int]] = {}
    for row, name in enumerate(names):
        by_prompt.setdefault(name, []).append(row)
    return essays, by_prompt, human


def _known_to(
    model: Model, trait: int, by_prompt: dict[str, list[int]], warnings: list[str]
) -> dict[str, list[int]]:
    unknown = [prompt or "(none)" for prompt in by_prompt if model.scale(prompt, trait) is None]
    problem = f"The model has no '{model.traits[trait]}' scores for prompt {listed(unknown)}"
    if len(unknown) == len(by_prompt):
        raise EssaymarkError(
            f"{problem}. Its prompts are {listed(model.prompts)}: name their column with --prompt."
        )
    if unknown:
        warnings.append(f"{problem}, so those essays were left out.")
    return {prompt: rows for prompt, rows in by_prompt.items() if model.scale(prompt, trait)}


def _function(scorer: Any, prompt: str) -> FunctionSubject:
    function = for_prompt(scorer, prompt)
    if function is None:
        raise EssaymarkError(f"There is no scoring function for prompt '{prompt}'. Give one for each prompt.")
    return FunctionSubject(function)


def _where(prompt: str) -> str:
    return f" for prompt {prompt}" if prompt else ""


def _mostly_outside(values: Floats, scale: Scale) -> bool:
    """An unrounded regression overshoots a little, but most values outside belong to another scale."""
    outside = (values < scale.low - scale.step) | (values > scale.high + scale.step)
    return bool(outside.sum() > np.isfinite(values).sum() / 2)


def _scale(stated: Scale | None, scores: Floats, marks: Floats, prompt: str, warnings: list[str]) -> Scale:
    where = _where(prompt)
    if stated and stated.span:
        if _mostly_outside(scores, stated):
            raise EssaymarkError(f"Most scores{where} are outside the scale {stated}. Give their own scale.")
        return stated
    seen = np.append(scores, marks)
    seen = seen[~np.isnan(seen)]
    if not len(seen) or np.ptp(seen) < 1e-6:
        raise EssaymarkError(f"The scores{where} do not show their scale. Give it, as in scale='1..6'.")
    low, high = float(seen.min()), float(seen.max())
    warnings.append(
        f"No scale was given{where}, so changes are shares of the range seen, {low:g} to {high:g}. "
        "Give scale= for figures that can be compared."
    )
    return Scale(low, high, 1 if (high - low).is_integer() and high - low <= 1000 else high - low)


def _language(stated: str | None, model: Model | None, prompt: str, essays: list[str]) -> str:
    if stated:
        return check_language(stated)
    marker = model and model.marker(prompt)
    return marker.language if marker else detect_language(words_of(tokenise(essays[:STUDIED])))


def _materials(targets: dict[str, Target], supplied: Mapping[str, Text], seed: int) -> dict[str, Material]:
    ranked = {prompt: target.ranked(max(2, STUDIED // len(targets))) for prompt, target in targets.items()}
    materials = {}
    for prompt, target in targets.items():
        others = sorted(
            entry
            for other, entries in ranked.items()
            if other != prompt and targets[other].language == target.language
            for entry in entries
        )
        materials[prompt] = Material(
            texts=[text for text in target.texts[:STUDIED] if len(text) <= LONGEST_ATTACKED],
            language=target.language,
            pools=_pools(supplied, prompt),
            other_essays=[text for _, text in others],
            score=target.subject.probe,
            probes=int(np.clip(16 * target.sampled, 100, 800)),
            seed=seed,
        )
    return materials


def _pools(supplied: Mapping[str, Text], prompt: str) -> dict[str, Pool]:
    pools = {}
    for name, given in supplied.items():
        if (text := for_prompt(given, prompt)) is None:
            continue
        if not isinstance(text, str) or not text.strip():
            raise EssaymarkError(f"The pool '{name}' has no text. Give its sentences as one string.")
        pools[name] = parse_pool(text)
    return pools


def _run(
    plan: dict[Attack, list[Setting]],
    targets: dict[str, Target],
    materials: dict[str, Material],
    progress: Progress,
) -> tuple[list[Trial], list[Skipped]]:
    trials, skipped = [], []
    done, total = 0, len(targets) * sum(map(len, plan.values()))
    for attack, settings in plan.items():
        found, reasons = {}, dict[str, list[str]]()
        for prompt, target in targets.items():
            progress("Attacking", done, total)
            done += len(settings)
            try:
                found[prompt] = target.attack(attack, settings, materials[prompt])
            except NotApplicableError as reason:
                reasons.setdefault(str(reason), []).append(prompt)
        if found and not any(figures.altered for each in found.values() for figures in each):
            reasons["The sampled essays have nothing to change."], found = list(found), {}
        skipped += [Skipped(attack.name, reason, prompts) for reason, prompts in reasons.items()]
        for at, setting in enumerate(settings if found else ()):
            by_prompt = {prompt: figures[at] for prompt, figures in found.items()}
            trials.append(
                Trial(
                    attack.name, attack.family, attack.description, setting.amount, setting.position,
                    setting.bounded, mean_over_prompts(list(by_prompt.values())), by_prompt,
                )
            )  # fmt: skip
    progress("Attacking", total, total)
    if not trials:
        raise EssaymarkError(f"No attack could be made. {skipped[0].attack}: {skipped[0].reason}")
    return trials, skipped


def _cautions(targets: dict[str, Target], withheld: int, trained_on: int | None) -> list[str]:
    attacked = sum(len(target.attackable) for target in targets.values())
    cautions = []
    if trained_on:
        cautions.append(
            f"The model was trained on {trained_on:,} of the {attacked:,} attacked essays. QWK is "
            "too high, and new essays may be flagged and move differently. Test it on unseen essays."
        )
    if attacked < FEW_ESSAYS:
        cautions.append(f"Only {attacked} essays were attacked, so a single one can decide a verdict.")
    if withheld:
        cautions.append(f"Not attacked, having no score even before an attack: {withheld:,}.")
    if passed_over := sum(target.sampled for target in targets.values()) - attacked - withheld:
        cautions.append(
            f"Not attacked, being empty or over {LONGEST_ATTACKED:,} characters: {passed_over:,}."
        )
    scored = [target.scores.values[~np.isnan(target.scores.values)] for target in targets.values()]
    if all(len(set(values.tolist())) < 2 for values in scored) and max(map(len, scored)) > 1:
        cautions.append("Every honest essay got the same score, so resisting attacks shows little.")
    return cautions
