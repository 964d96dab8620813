"""The frame for methods that learn one trait at a time and hold essays out to estimate their own error."""

from abc import abstractmethod
from typing import ClassVar, Protocol, Self

import numpy as np

from essaymark.arrays import Bools, Floats, State
from essaymark.methods.protocol import PARTS, Method, Training
from essaymark.text.batch import Batch

# With fewer marks, one dev split is too small to calibrate on.
FEW_MARKS = 250


class TraitModel(Protocol):
    def predict(self, essays: Batch) -> Floats:
        """One estimate per essay."""

    def state(self) -> State: ...


class SingleTraitMethod(Method):
    held_out_by = "held-out essays"
    # A method that stops on the dev essays keeps that one model. The others learn again from all the marks.
    stops_on_dev: ClassVar[bool] = False

    @abstractmethod
    def fit_trait(self, training: Training, dev: Training | None) -> TraitModel:
        """Learn the one trait of `training`. `dev` is given where `stops_on_dev` is set."""

    @abstractmethod
    def restore_trait(self, state: State) -> TraitModel:
        """Take back a trait's state. Raise ValueError if it is damaged."""

    def fit(self, training: Training) -> Floats:
        estimates = np.full(training.marks.shape, np.nan)
        self.models: list[TraitModel] = []
        for column, marks in enumerate(training.marks.T):
            model, estimates[~np.isnan(marks), column] = self._fit_and_estimate(training.trait(column))
            self.models.append(model)
        return estimates

    def _fit_and_estimate(self, training: Training) -> tuple[TraitModel, Floats]:
        estimates = np.full(len(training.marks), np.nan)
        for held_out in self._splits(training):
            kept, dev = (training.take(np.flatnonzero(rows)) for rows in (~held_out, held_out))
            model = self.fit_trait(kept, dev if self.stops_on_dev else None)
            estimates[held_out] = model.predict(dev.essays)
        return model if self.stops_on_dev else self.fit_trait(training, None), estimates

    def _splits(self, training: Training) -> list[Bools]:
        if self.stops_on_dev or len(training.marks) >= FEW_MARKS:
            return [training.dev_split()]
        parts = training.dealt(PARTS)
        return [parts == part for part in np.unique(parts)]

    def predict(self, essays: Batch) -> Floats:
        return np.column_stack([model.predict(essays) for model in self.models])

    def state(self) -> State:
        return {"traits": [model.state() for model in self.models]}

    def restore(self, state: State) -> Self:
        self.models = [self.restore_trait(trait) for trait in state["traits"]]
        return self
