"""Out-of-fold predictions of a method."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from essaymark.arrays import Bools, Floats, Ints
from essaymark.errors import EssaymarkError
from essaymark.essays.table import Essays
from essaymark.evaluation.fitting import fit_across_prompts, fit_and_score
from essaymark.evaluation.folds import DEV, Design, Fold, make_folds, originals
from essaymark.evaluation.predictions import Predictions
from essaymark.evaluation.sample import has_mark, prompts_of
from essaymark.options import Options
from essaymark.plan import Plan
from essaymark.progress import Progress, silent
from essaymark.training import NothingToLearnError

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
        jobs = {}
        for family in families:
            rows = self.rows_of(family) & marked
            jobs[family] = [(fold, fold.tested & rows) for fold in self.folds if (fold.tested & rows).any()]
        task, done, total = f"Evaluating {options.method}", 0, sum(map(len, jobs.values()))
        found: list[Predictions] = []
        failures: dict[Family, EssaymarkError] = {}
        for family, folds in jobs.items():
            parts: list[Predictions] = []
            try:
                for fold, tested in folds:
                    progress(task, done + len(parts), total)
                    parts.append(self._score(options, fold, family, tested, progress))
                found += parts
            except NothingToLearnError as error:
                failures[family] = NothingToLearnError(f"With one fold held out: {error}")
            done += len(folds)
        progress(task, total, total)
        return found, failures

    def _score(
        self, options: Options, fold: Fold, family: Family, tested: Bools, progress: Progress
    ) -> Predictions:
        rows = np.flatnonzero(tested)
        test = self.essays.take(rows.tolist())
        usable = fold.fitted & (self.rows_of(family) | self.cross_prompt)
        kept = np.flatnonzero(usable & ~np.isin(self.original, self.original[fold.tested]))
        fitted = self.essays.take(kept.tolist())
        if self.cross_prompt:
            found = fit_across_prompts(
                fitted, test, options, plan=self.plan, cache=self.cache, progress=progress
            )
        else:
            dev, plan = fold.role[kept] == DEV, replace(self.plan, families=[family])
            found = fit_and_score(
                fitted,
                test,
                options,
                dev=dev if dev.any() else None,
                plan=plan,
                cache=self.cache,
                progress=progress,
            )
        # Across prompts each essay is tested once, and figures are by prompt already.
        return replace(found, essay=rows, fold=np.full(len(rows), 0 if self.cross_prompt else fold.number))
