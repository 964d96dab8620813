"""Out-of-fold predictions of a method."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from essaymark.arrays import Bools, Floats, Ints
from essaymark.errors import EssaymarkError
from essaymark.essays.table import Essays
from essaymark.evaluation.fitting import Fit, across_prompts, on_own_scales, run_fits
from essaymark.evaluation.folds import DEV, Design, Fold, make_folds, originals
from essaymark.evaluation.predictions import Predictions
from essaymark.evaluation.sample import has_mark, prompts_of
from essaymark.options import Options
from essaymark.plan import Plan
from essaymark.progress import Progress, silent
from essaymark.training import NothingToLearnError
from essaymark.workers import Pool

Family = tuple[str, ...]


@dataclass(frozen=True)
class CrossValidation:
    """One file's folds, ready to run any method on."""

    essays: Essays
    plan: Plan
    marks: Floats
    folds: Sequence[Fold]
    original: Ints  # each text's first copy; no copy of a test essay is learned from
    cross_prompt: bool
    cache: bool
    pool: Pool | None = None

    @classmethod
    def of(cls, essays: Essays, plan: Plan, marks: Floats, design: Design, seed: int, cache: bool) -> Self:
        folds = make_folds(essays, marks, design, seed)
        return cls(essays, plan, marks, folds, originals(essays.texts), design.cross_prompt, cache)

    def rows_of(self, prompts: Sequence[str]) -> Bools:
        return np.isin(prompts_of(self.essays), prompts)

    def run(
        self, options: Options, families: Sequence[Family], progress: Progress = silent
    ) -> tuple[list[Predictions], dict[Family, EssaymarkError]]:
        """The predictions for each family of prompts that can be learned, and why each other one cannot."""
        marked = has_mark(self.marks)
        jobs = []
        for family in families:
            own = self.rows_of(family) & marked
            jobs += [(family, fold, np.flatnonzero(fold.tested & own)) for fold in self.folds]
        jobs = [(family, fold, rows) for family, fold, rows in jobs if len(rows)]
        task = f"Evaluating {options.method}"
        progress(task, 0, len(jobs))
        found: list[tuple[Family, Predictions]] = []
        failures: dict[Family, EssaymarkError] = {}
        outcomes = run_fits([self._fit(options, *job) for job in jobs], self.cache, self.pool, progress)
        for done, ((family, fold, rows), outcome) in enumerate(zip(jobs, outcomes, strict=True), 1):
            if isinstance(outcome, NothingToLearnError):
                failures.setdefault(family, NothingToLearnError(f"With one fold held out: {outcome}"))
            else:
                found.append((family, self._placed(outcome, fold, rows)))
            progress(task, done, len(jobs))
        return [part for family, part in found if family not in failures], failures

    def _fit(self, options: Options, family: Family, fold: Fold, rows: Ints) -> Fit:
        usable = fold.fitted & (self.rows_of(family) | self.cross_prompt)
        kept = np.flatnonzero(usable & ~np.isin(self.original, self.original[fold.tested]))
        fitted, tested = self.essays.take(kept.tolist()), self.essays.take(rows.tolist())
        if self.cross_prompt:
            return across_prompts(fitted, tested, options, self.plan)
        dev = fold.role[kept] == DEV
        return Fit(fitted, tested, options, dev if dev.any() else None, replace(self.plan, families=[family]))

    def _placed(self, found: Predictions, fold: Fold, rows: Ints) -> Predictions:
        if self.cross_prompt:
            found = on_own_scales(found, self.essays.take(rows.tolist()), self.plan)
        # Across prompts each essay is tested once, and figures are by prompt already.
        return replace(found, essay=rows, fold=np.full(len(rows), 0 if self.cross_prompt else fold.number))
