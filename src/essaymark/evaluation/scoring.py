"""The scores to evaluate, from any of three sources: cross-validation, a saved model, or a column."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from essaymark.arrays import Bools, Floats
from essaymark.errors import EssaymarkError, listed
from essaymark.essays.table import Essays
from essaymark.evaluation.folds import Design
from essaymark.evaluation.predictions import Predictions
from essaymark.evaluation.sample import prompts_of
from essaymark.methods import make_method, method_info
from essaymark.options import Options
from essaymark.plan import Plan
from essaymark.progress import Progress

if TYPE_CHECKING:
    from essaymark.evaluation.crossval import CrossValidation

FLOOR = "length"


@dataclass(frozen=True)
class Run:
    name: str
    predictions: Predictions
    options: Options | None = None  # None for scores that were made elsewhere
    floor: bool = False

    @property
    def published(self) -> bool:
        return self.options is not None and not self.options.guards and bool(method_info(self.name).paper)


@dataclass(frozen=True)
class Scored:
    """Every run has the same rows."""

    essays: Essays
    design: str
    runs: list[Run]
    marks: Floats  # of every essay in the file, a column per trait
    plan: Plan
    shared: Bools | None  # for each row, whether its prompt was learned with another; None if not known
    left_out: dict[tuple[int, int], str] = field(default_factory=dict)  # the reason, by essay and trait
    notes: list[str] = field(default_factory=list)
    trained_on: int = 0  # tested essays that a saved model had learned from


def for_every_trait(essays: Essays, rows: Bools, reason: str) -> dict[tuple[int, int], str]:
    return {
        (row, trait): reason for row in np.flatnonzero(rows).tolist() for trait in range(len(essays.marks))
    }


def options_by_method(methods: Sequence[str], options: Options) -> list[Options]:
    """Each method's options, checked. A setting goes to every method that has it."""
    names = list(dict.fromkeys(methods or [options.method]))
    known = {name: method_info(name).load().settings_type.model_fields for name in names}
    strays = {key for key in options.settings if not any(key in fields for fields in known.values())}
    each = []
    for name in names:
        settings = {
            key: value for key, value in options.settings.items() if key in known[name] or key in strays
        }
        make_method(name, settings)
        guards = options.guards and not method_info(name).paper
        each.append(replace(options, method=name, settings=settings, guards=guards))
    return each


def floor_options(options: Options) -> Options:
    return Options(FLOOR, language=options.language, guards=False, seed=options.seed)


def cross_validate(
    validation: "CrossValidation", design: str, methods: Sequence[Options], progress: Progress
) -> Scored:
    essays, plan = validation.essays, validation.plan
    floor = [] if any(options.method == FLOOR for options in methods) else [floor_options(methods[0])]
    families, runs, notes = list(plan.families), [], list(plan.notes)
    used = np.any([fold.fitted | fold.tested for fold in validation.folds], axis=0)
    left_out = for_every_trait(essays, ~used, "it is in no part of the folds that this run uses")
    for options in [*methods, *floor]:
        parts, failures = validation.run(options, families, progress)
        if not parts:
            cause = next(iter(failures.values()), "The folds test no marked essay. Check the folds.")
            raise EssaymarkError(f"Cannot evaluate {options.method} by {design}. {cause}")
        for family, error in failures.items():
            families.remove(family)
            notes.append(
                f"Prompt {listed(family)} is left out, as {options.method} could not learn it. {error}"
            )
            reason = f"{options.method} could not learn its prompt"
            left_out |= for_every_trait(essays, validation.rows_of(family), reason)
        runs.append(Run(options.method, Predictions.joined(parts), options, options in floor))
    kept = np.isin(prompts_of(essays), [prompt for family in families for prompt in family])
    runs = [replace(run, predictions=run.predictions.take(kept[run.predictions.essay])) for run in runs]
    return Scored(essays, design, runs, validation.marks, plan, runs[0].predictions.shared, left_out, notes)


def with_floor(scored: Scored, seed: int, cache: bool, progress: Progress) -> Scored:
    """Put beside scores from elsewhere what length alone achieves, cross-validated on the same essays."""
    from essaymark.evaluation.crossval import CrossValidation  # brings in the scoring stack

    if any(run.name == FLOOR for run in scored.runs):
        return scored
    validation = CrossValidation.of(scored.essays, scored.plan, scored.marks, Design(), seed, cache)
    options = floor_options(Options(seed=seed))
    parts, failures = validation.run(options, scored.plan.families, progress)
    if failures or not parts:
        return replace(
            scored, notes=[*scored.notes, "There are too few marks to show what length alone achieves."]
        )
    floor = Predictions.joined(parts)
    floor = replace(floor, fold=np.zeros_like(floor.fold)).take(
        np.isin(floor.essay, scored.runs[0].predictions.essay)
    )
    return replace(scored, runs=[*scored.runs, Run(FLOOR, floor, options, floor=True)])
