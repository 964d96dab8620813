"""What a scoring method is given, and what it must do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from essaymark.arrays import Bools, Floats, Ints, State
from essaymark.essays.scale import Scale
from essaymark.progress import Progress, silent
from essaymark.text.batch import Batch

PARTS = 5  # of the marks, of which one is held out at a time


class Settings(BaseModel):
    """A method's settings, each of which `--set KEY=VALUE` reaches. Give each field a description."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


@dataclass(frozen=True)
class Training:
    """The marked essays of one prompt, or of several that share a scale."""

    essays: Batch
    marks: Floats  # a row per essay and a column per trait; NaN where a trait was not marked
    scales: tuple[Scale, ...]  # one per trait
    unmarked: Sequence[str] = ()  # the sheet's other essays on these prompts
    other_prompts: Callable[[], Sequence[str]] = tuple  # gives its essays on other prompts
    question: str | None = None
    source: str | None = None
    dev: Bools | None = None  # essays to select and calibrate on, where the folds name them
    seed: int = 0
    progress: Progress = silent

    def take(self, rows: Ints) -> "Training":
        dev = None if self.dev is None else self.dev[rows]
        return replace(self, essays=self.essays.take(rows), marks=self.marks[rows], dev=dev)

    def trait(self, column: int) -> "Training":
        """The essays marked for one trait, with that trait alone."""
        marked = self.take(np.flatnonzero(~np.isnan(self.marks[:, column])))
        return replace(marked, marks=marked.marks[:, [column]], scales=(self.scales[column],))

    def dev_split(self) -> Bools:
        """The dev essays: those named, else a seeded fifth spread evenly over the first trait's marks."""
        if self.dev is not None and 0 < self.dev.sum() < len(self.dev):
            return self.dev
        return self.dealt(PARTS) == min(PARTS // 2, len(self.marks) - 1)

    def dealt(self, parts: int) -> Ints:
        """Each essay's part, when they are dealt out in order of the first trait's marks."""
        order = np.lexsort((np.random.default_rng(self.seed).random(len(self.marks)), self.marks[:, 0]))
        return np.argsort(order) % parts


class Method(ABC):
    """Learns marks from essays. Calibration, rounding and guards are added around it."""

    settings_type: ClassVar[type[Settings]] = Settings
    held_out_by = "leave-one-out"

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @abstractmethod
    def fit(self, training: Training) -> Floats:
        """Learn, and return estimates shaped like the marks, each made without that essay's mark.

        An estimate is NaN where the essay was never held out.
        """

    @abstractmethod
    def predict(self, essays: Batch) -> Floats:
        """Unrounded estimates, a column per trait. Each row depends on its own essay alone."""

    @abstractmethod
    def state(self) -> State:
        """All that `predict` needs, with no run of an essay's text."""

    @abstractmethod
    def restore(self, state: State) -> Self:
        """Take back what `state` gave."""
