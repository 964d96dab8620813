"""Which of an encoder's many averages bear on the marks, and the kernel that compares essays by them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from essaymark.arrays import Floats, Ints, State, checked
from essaymark.methods.kernels import LENGTH_SHARPNESS, RadialKernel
from essaymark.text.batch import Batch
from essaymark.text.measures import LENGTH_MEASURES, Standardiser

MOST_COLUMNS = 3000
LEAST_WEIGHT = 0.03
COLUMNS_TOGETHER = 512  # bounds the memory
SHARPNESS = 0.2


class Focus(NamedTuple):
    columns: Ints
    weights: Floats

    @classmethod
    def even(cls, columns: int) -> "Focus":
        return cls(np.arange(columns), np.ones(columns))

    @classmethod
    def learn(cls, encodings: Floats, lengths: Floats, estimates: Floats) -> "Focus":
        """The columns that go most closely with held-out estimates, once length is allowed for.

        The marks themselves would teach it their noise, and give each essay's mark away to its own estimate.
        """
        squares = []
        for trait in estimates.T:
            rows = np.flatnonzero(np.isfinite(trait))
            squares.append(_partial_correlations(encodings[rows], trait[rows], lengths[rows]) ** 2)
        closeness = np.sqrt(np.mean(squares, axis=0))
        columns = np.sort(np.argsort(-closeness, kind="stable")[:MOST_COLUMNS])
        return cls(columns, closeness[columns] + LEAST_WEIGHT)


def _partial_correlations(columns: Floats, target: Floats, lengths: Floats) -> Floats:
    from scipy.linalg import orth

    known = orth(np.column_stack([np.ones(len(target)), _standardised(lengths)]))

    def beyond_length(values: Floats) -> Floats:
        left = values - known @ (known.T @ values)
        return left / np.maximum(np.linalg.norm(left, axis=0), 1e-6)

    unexplained, starts = beyond_length(target), range(0, columns.shape[1], COLUMNS_TOGETHER)
    blocks = (_standardised(columns[:, start : start + COLUMNS_TOGETHER]) for start in starts)
    return np.concatenate([unexplained @ beyond_length(block) for block in blocks])


def _standardised(values: Floats) -> Floats:
    values = values.astype(float)
    return Standardiser.fit(values).apply(values)


class FocusedKernel(RadialKernel):
    """Essays are alike when they are near in the columns of `focus`, and in length too."""

    focus: Focus
    most_landmarks = 2000  # thousands of columns need more than a few dozen measures do

    def __init__(self, encode: Callable[[Batch], Floats]) -> None:
        def measure(essays: Batch) -> Floats:
            return np.hstack([encode(essays)[:, self.focus.columns], essays.lengths])

        super().__init__(measure, sharpness=1)

    def learn(self, essays: Batch) -> None:
        super().learn(essays)
        self._points = self._points.astype(np.float16).astype(float)  # as the model file will have them

    def state(self) -> State:
        return {**super().state(), "points": self._points.astype(np.float16), **self.focus._asdict()}

    def restore(self, state: State, traits: int) -> None:
        super().restore(state, traits)
        count = self._points.shape[1] - LENGTH_MEASURES
        self.focus = Focus(
            checked(state["columns"], np.int64, count), checked(state["weights"], np.float64, count)
        )

    def _placed(self, measures: Floats) -> Floats:
        squares = self.focus.weights**2
        shares = np.append(
            SHARPNESS * squares / squares.sum(), [LENGTH_SHARPNESS / LENGTH_MEASURES] * LENGTH_MEASURES
        )
        points = super()._placed(measures)
        points *= np.sqrt(shares * len(shares))
        return points
