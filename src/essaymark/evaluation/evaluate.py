"""Measure how far machine scores can be trusted."""

import platform
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from essaymark.errors import EssaymarkError, listed
from essaymark.essays.table import Essays
from essaymark.evaluation.bootstrap import Bootstrap
from essaymark.evaluation.cache import library_versions
from essaymark.evaluation.compare import compare
from essaymark.evaluation.findings import Evaluation, LeftOut, Provenance
from essaymark.evaluation.folds import Design
from essaymark.evaluation.given import from_columns, from_model
from essaymark.evaluation.learning_curve import learning_curves
from essaymark.evaluation.results import measure_method
from essaymark.evaluation.sample import Sample, has_mark, prompt_sets, prompts_of
from essaymark.evaluation.scoring import Scored, cross_validate, options_by_method, with_floor
from essaymark.evaluation.settings import Analysis
from essaymark.evaluation.verdict import reach_verdict
from essaymark.installation import digest
from essaymark.options import Options
from essaymark.plan import read_scales
from essaymark.progress import Progress, silent
from essaymark.version import __version__
from essaymark.workers import Pool

if TYPE_CHECKING:
    from essaymark.model import Model

ACROSS_PROMPTS = (
    "Across prompts there are no guards, as a model takes essays on a new question to be off topic."
)


def evaluate(
    essays: Essays,
    methods: Sequence[str] = (),
    *,
    options: Options | None = None,
    design: Design | None = None,
    analysis: Analysis | None = None,
    model: "Model | None" = None,
    predicted: Sequence[str] = (),
    cache: bool = True,
    pool: Pool | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Set scores beside the human marks of `essays`.

    The scores are those of `model`, or those in the `predicted` columns of `essays.extra`, or else the
    out-of-fold scores of each of `methods` (by default, `options.method`). The verdict is on the first.
    A `pool`, from `open_pool`, shares the folds or the model's scoring among its workers.
    """
    options, design, analysis = options or Options(), design or Design(), analysis or Analysis()
    _check(essays, methods, options, design, analysis, model, predicted)
    validation = None
    if model is not None or predicted:
        if model:
            from essaymark.spreading import spread

            scored = from_model(essays, spread(model, pool), options.guards, progress)
        else:
            scored = from_columns(essays, predicted, options)
        if any(essays.texts):
            scored = with_floor(scored, options.seed, cache, progress)
    else:
        from essaymark.evaluation.crossval import CrossValidation  # brings in the scoring stack

        each = options_by_method(methods, replace(options, guards=options.guards and not design.cross_prompt))
        plan = read_scales(essays, options)
        validation = CrossValidation.of(essays, plan, plan.values(essays), design, options.seed, cache)
        validation = replace(validation, pool=pool)
        scored = cross_validate(validation, design.describe(), each, progress)
    notes = [*scored.notes, *[ACROSS_PROMPTS] * design.cross_prompt]

    samples = _samples(essays, scored, analysis.resamples, options.seed)
    words = np.array([len(text.split()) for text in essays.texts], dtype=float)
    results, comparisons = [], []
    for of_trait in samples:
        measured = [
            measure_method(run.name, of_run, analysis, words, published=run.published, floor=run.floor)
            for run, of_run in zip(scored.runs, of_trait, strict=True)
        ]
        results += [each.result for each in measured]
        notes += [note for each in measured for note in each.notes]
        comparisons += [
            compare(
                a.result.trait, (a.result.method, b.result.method), a.outcomes, b.outcomes, analysis.fisher
            )
            for a, b in combinations(measured, 2)
        ]

    lead, curves = scored.runs[0], []
    if analysis.learning_curve and validation and lead.options and not design.cross_prompt:
        of_lead = [sample for of_trait in samples for sample in of_trait[0]]
        curves = learning_curves(validation, lead.options, of_lead, analysis.thresholds.qwk, progress)
    return Evaluation(
        verdict=reach_verdict(
            results[:: len(scored.runs)], comparisons, analysis.thresholds, scored.trained_on
        ),
        design=scored.design,
        methods=results,
        comparisons=comparisons,
        learning_curves=curves,
        thresholds=analysis.thresholds,
        left_out=_left_out(essays, scored),
        notes=list(dict.fromkeys(notes)),
        provenance=_provenance(essays, scored, analysis, options.seed),
        scored=scored,
    )


def _check(
    essays: Essays,
    methods: Sequence[str],
    options: Options,
    design: Design,
    analysis: Analysis,
    model: "Model | None",
    predicted: Sequence[str],
) -> None:
    if not any(cell.strip() for cells in essays.marks.values() for cell in cells):
        raise EssaymarkError(
            "No essay has a human mark to evaluate against. Name the marks' column with --score."
        )
    if model is not None and predicted:
        raise EssaymarkError("-m and --predicted are two sources of scores. Give one.")
    if model is not None or predicted:
        source = "--predicted" if predicted else "-m"
        allowed = Options(scale=options.scale) if predicted else Options(guards=options.guards)
        if methods or design != Design() or options != replace(allowed, seed=options.seed):
            raise EssaymarkError(
                f"With {source} nothing is trained. Leave out the options for training and folds."
            )
    if analysis.second and len(analysis.second) != len(essays.marks):
        raise EssaymarkError(
            "Give one --second column for each --score column, in the same order. Where a score is resolved "
            "from two raters' marks, name their columns with --first and --second."
        )
    named = [*predicted, *analysis.second, *filter(None, analysis.first), *analysis.groups]
    if missing := [name for name in named if name not in essays.extra]:
        raise EssaymarkError(f"Column {listed(missing)} was not read. Give it to read_essays in `extra`.")
    if same := set(essays.marks) & {*predicted, *analysis.second}:
        raise EssaymarkError(
            f"'{same.pop()}' would be compared with itself. Name the human marks with --score."
        )
    if unknown := [prompt for prompt in analysis.cuts if prompt and prompt not in essays.by_prompt()]:
        raise EssaymarkError(
            f"--cut names prompt {listed(unknown)}. The prompts: {listed(list(essays.by_prompt()))}."
        )


def _samples(essays: Essays, scored: Scored, resamples: int, seed: int) -> list[list[list[Sample]]]:
    """By trait, run and prompt. All runs share each prompt's resamples, which pairs them."""
    tested, prompt = scored.runs[0].predictions.essay, prompts_of(essays)
    usable = ~np.isnan(scored.marks)
    for position in scored.left_out:
        usable[position] = False
    samples = []
    sets = prompt_sets(essays, scored.plan.families, has_mark(scored.marks), tested, scored.shared)
    for trait in range(usable.shape[1]):
        of_trait: list[list[Sample]] = [[] for _ in scored.runs]
        for number, prompts in enumerate(sets):
            rows = np.flatnonzero((np.isin(prompt, prompts) & usable[:, trait])[tested])
            if len(rows) and (scale := scored.plan.scale(str(prompt[tested[rows[0]]]), trait)):
                boot = Bootstrap(tested[rows], resamples, (seed, number))
                human = scored.marks[tested[rows], trait]
                for run, of_run in zip(scored.runs, of_trait, strict=True):
                    of_run.append(
                        Sample(essays, prompts, trait, scale, run.predictions.take(rows), human, boot)
                    )
        samples += [of_trait] if of_trait[0] else []
    if not samples:
        reasons = list(dict.fromkeys(scored.left_out.values()))
        raise EssaymarkError(
            f"No essay has both a mark and a score: {listed(reasons, 3)}. Check the columns named."
        )
    return samples


def _left_out(essays: Essays, scored: Scored) -> list[LeftOut]:
    reasons, traits = dict(scored.left_out), list(essays.marks)
    for row, trait in np.argwhere(np.isnan(scored.marks)).tolist():
        cell = essays.marks[traits[trait]][row].strip()
        if not cell:
            reasons[row, trait] = "it has no human mark"
        reasons.setdefault((row, trait), f"'{cell[:40]}' is not a mark")
    return [
        LeftOut(essays.ids[row], essays.rows[row] if essays.rows else None, traits[trait], reason)
        for (row, trait), reason in sorted(reasons.items())
    ]


def _provenance(essays: Essays, scored: Scored, analysis: Analysis, seed: int) -> Provenance:
    data = digest([essays.ids, essays.texts, essays.prompts, essays.marks, essays.extra])
    options = {
        run.name: {
            "settings": dict(run.options.settings),
            "guards": run.options.guards,
            "augment": run.options.augment,
        }
        for run in scored.runs
        if run.options
    }
    versions = library_versions() | {"essaymark": __version__, "python": platform.python_version()}
    untested = has_mark(scored.marks)
    untested[[*scored.runs[0].predictions.essay.tolist(), *(row for row, _ in scored.left_out)]] = False
    counts = len(essays), int(untested.sum())
    return Provenance(*counts, data, seed, analysis.resamples, analysis.fisher, options, versions)
