"""What is measured: one method's scores beside the human marks, for one trait on one scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from essaymark.arrays import Bools, Floats, Ints
from essaymark.essays.scale import Scale
from essaymark.essays.table import Essays
from essaymark.evaluation.bootstrap import Bootstrap
from essaymark.evaluation.predictions import Predictions

# QWK is biased low on few essays, and undefined on very few, so smaller folds than this are pooled.
LARGE_FOLD = 100
# Prompts that all have this many marked essays get figures of their own, even if learned together.
LARGE_PROMPT = 50
# Where nothing says whether prompts were learned together, they are pooled if one is smaller than this.
TINY_PROMPT = 20


@dataclass(frozen=True)
class Sample:
    essays: Essays  # the whole file
    prompts: tuple[str, ...]
    trait: int
    scale: Scale
    rows: Predictions
    human: Floats
    boot: Bootstrap

    @cached_property
    def withheld(self) -> Bools:
        return np.isnan(self.rows.score[:, self.trait])

    def counted(self, estimate: str) -> Floats:
        """One of the estimates, with a withheld one as the lowest of the scale."""
        return np.where(self.withheld, self.scale.low, getattr(self.rows, estimate)[:, self.trait])

    @cached_property
    def score(self) -> Floats:
        return self.counted("score")

    @cached_property
    def raw(self) -> Floats:
        return self.counted("raw")

    @cached_property
    def fold(self) -> Ints:
        """Each row's fold, counted from 0."""
        return np.unique(self.rows.fold, return_inverse=True)[1]

    @cached_property
    def averaged_over(self) -> Ints | None:
        """The folds, if each is large and varied enough for figures of its own."""
        marks = [self.human[self.fold == fold] for fold in range(self.fold.max() + 1)]
        large = all(len(part) >= LARGE_FOLD and np.ptp(part) > 0 for part in marks)
        return self.fold if large and len(marks) > 1 else None

    @property
    def label(self) -> str:
        if len(self.prompts) <= 3:
            return " + ".join(self.prompts)
        return f"{self.prompts[0]} and {len(self.prompts) - 1} more"

    @property
    def trait_name(self) -> str:
        return list(self.essays.marks)[self.trait]

    def cells(self, column: Sequence[str]) -> list[str]:
        return [column[essay] for essay in self.rows.essay.tolist()]


def has_mark(marks: Floats) -> Bools:
    """Which essays are marked for any trait."""
    return np.asarray(~np.isnan(marks).all(axis=1))


def prompts_of(essays: Essays) -> NDArray[np.str_]:
    return np.array(essays.prompts or [""] * len(essays), dtype=str)


def prompt_sets(
    essays: Essays, families: Sequence[tuple[str, ...]], marked: Bools, tested: Ints, shared: Bools | None
) -> list[tuple[str, ...]]:
    """The prompts to evaluate together: small ones that share a scale and were learned together."""
    positions = essays.by_prompt()
    prompt = prompts_of(essays)[tested]
    seen = set(prompt.tolist())
    sets: list[tuple[str, ...]] = []
    for family in families:
        present = tuple(name for name in family if name in seen)
        if not present:
            continue
        smallest = min(marked[positions[name]].sum() for name in present)
        if shared is None:
            together = smallest < TINY_PROMPT
        else:
            together = smallest < LARGE_PROMPT and shared[np.isin(prompt, present)].mean() >= 0.5
        sets += [present] if together else [(name,) for name in present]
    order = {name: place for place, name in enumerate(positions)}
    return sorted(sets, key=lambda names: min(order[name] for name in names))
