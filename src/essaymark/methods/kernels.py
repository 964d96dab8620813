"""Ways for two essays to be alike. Each gives a matrix for fitting, then folds into a quick predictor."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

import numpy as np

from essaymark.arrays import Floats, Ints, State, checked
from essaymark.text.batch import Batch, chunks
from essaymark.text.compiled import compiled, within
from essaymark.text.measures import Neighbours, Standardiser
from essaymark.text.ngrams import Sets
from essaymark.text.tokens import bounds_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

BITS = 19
COMMON_SHARE = 1 / 22  # n-grams in more essays than this are quicker to multiply as a dense block
LENGTH_SHARPNESS = 0.08
EXP_SERIES = (1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0)


class Kernel(Protocol):
    def learn(self, essays: Batch) -> None:
        """Read the training essays."""

    def matrix(self, rows: Ints) -> Floats:
        """How alike each pair of those training essays is."""

    def features(self) -> "Floats | csr_array":
        """A row per training essay, whose inner products give or approach the matrix."""

    def fold(self, dual: Floats, exact: bool) -> None:
        """Keep only what predicts, given a weight per training essay and trait."""

    def predict(self, essays: Batch) -> Floats: ...

    def state(self) -> State: ...

    def restore(self, state: State, traits: int) -> None:
        """Take back what `state` gave, or raise ValueError."""


@compiled
def _sum_rows(sets: Sets, table: Floats, sums: Floats) -> None:
    members, bounds = sets
    for essay in range(len(sums)):
        for column in range(1, table.shape[1]):
            norm = total = 0.0
            for at in within(bounds, essay):
                norm += table[members[at], 0]
                total += table[members[at], column]
            sums[essay, column - 1] = total / max(norm, 1.0) ** 0.5


class SetKernel:
    """The cosine between two essays' sets of n-grams. It is linear, so it folds into a table of weights."""

    def __init__(self, sets: Callable[[Batch, int], Sets], favour_rare: bool) -> None:
        self.sets, self.favour_rare = sets, favour_rare

    def learn(self, essays: Batch) -> None:
        from scipy.sparse import csr_array

        members, sizes, holders = [], [], np.zeros(1 << BITS)
        for rows in chunks(essays.texts, range(len(essays))):
            sets = self.sets(essays.take(rows), BITS)
            members.append(sets.members.astype(np.int32))
            sizes.append(np.diff(sets.bounds))
            holders += np.bincount(sets.members, minlength=1 << BITS)
        columns, bounds = np.concatenate(members), bounds_of(np.concatenate(sizes))
        del members
        self._share = holders / len(essays)
        rarity = 1 + np.log((len(essays) + 1) / (len(essays) * self._share + 1))
        self._rarity = (rarity if self.favour_rare else np.ones_like(rarity)).astype(np.float32)
        starts = bounds.astype(np.int32 if len(columns) < 2**31 else np.int64)
        self._rows = csr_array((self._rarity[columns], columns, starts), shape=(len(essays), 1 << BITS))
        norms = np.sqrt(np.maximum(self._rows @ self._rarity, 1))
        for row, norm in enumerate(norms):  # in place, as these values are most of training's memory
            self._rows.data[bounds[row] : bounds[row + 1]] /= norm

    def matrix(self, rows: Ints) -> Floats:
        chosen = self._rows if len(rows) == self._rows.shape[0] else self._rows[rows]
        common = chosen[:, np.flatnonzero(self._share >= COMMON_SHARE)].toarray()
        matrix = common @ common.T
        del common
        rare = chosen[:, np.flatnonzero((self._share > 0) & (self._share < COMMON_SHARE))]
        matrix += (rare @ rare.T).toarray()
        return matrix

    def features(self) -> "csr_array":
        return self._rows

    def fold(self, dual: Floats, exact: bool) -> None:
        weights = (self._rows.T @ dual.astype(np.float32)) * self._rarity[:, None]
        self._table = np.column_stack([self._rarity**2, weights])
        del self._rows, self._share, self._rarity

    def predict(self, essays: Batch) -> Floats:
        sums = np.empty((len(essays), self._table.shape[1] - 1))
        _sum_rows(self.sets(essays, BITS), self._table, sums)
        return sums

    def state(self) -> State:
        return {"table": self._table}

    def restore(self, state: State, traits: int) -> None:
        self._table = checked(state["table"], np.float32, 1 << BITS, 1 + traits)


@compiled
def _decay(values: Floats, rate: float) -> None:
    """Replace each value with exp(-rate * value), to within 1e-12, several times as fast as `np.exp`.

    It takes a short series for a 256th of the power, and squares that eight times. The power must be over
    -100, which the clipping of measures ensures.
    """
    for place in range(len(values)):
        power, result = values[place] * (-rate / 256), 0.0
        for coefficient in EXP_SERIES:
            result = result * power + coefficient
        for _ in range(8):
            result *= result
        values[place] = result


class RadialKernel:
    """Essays are alike when some of their measures are near, in standard deviations."""

    most_landmarks = 600

    def __init__(self, measure: Callable[[Batch], Floats], sharpness: float) -> None:
        self.measure, self.sharpness = measure, sharpness

    def learn(self, essays: Batch) -> None:
        measures = np.asarray(self.measure(essays), np.float64)
        self._standardiser = Standardiser.fit(measures)
        self._points = self._placed(measures)

    def matrix(self, rows: Ints) -> Floats:
        points = self._points[rows]
        return self._between(points, points).astype(np.float32)

    def features(self) -> Floats:
        landmarks, whitening = self._landmarks()
        return self._between(self._points, landmarks) @ whitening

    def fold(self, dual: Floats, exact: bool) -> None:
        if not exact:
            landmarks, whitening = self._landmarks()
            dual, self._points = whitening @ (self.features().T @ dual), landmarks
        self._dual, self._neighbours = dual, Neighbours(self._points)

    def predict(self, essays: Batch) -> Floats:
        return self._likeness(self._placed(self.measure(essays)), self._neighbours).dot(self._dual)

    def state(self) -> State:
        return {"standardiser": list(self._standardiser), "points": self._points, "dual": self._dual}

    def restore(self, state: State, traits: int) -> None:
        self._standardiser = Standardiser.from_state(state["standardiser"])
        self._points = checked(state["points"], np.float64, None, len(self._standardiser.mean))
        self._dual = checked(state["dual"], np.float64, len(self._points), traits)
        self._neighbours = Neighbours(self._points)

    def _placed(self, measures: Floats) -> Floats:
        return self._standardiser.apply(measures)

    def _between(self, points: Floats, others: Floats) -> Floats:
        return self._likeness(points, Neighbours(others))

    def _likeness(self, points: Floats, neighbours: Neighbours) -> Floats:
        values = neighbours.squared_distances(points)
        _decay(values.ravel(), self.sharpness)
        return values

    def _landmarks(self) -> tuple[Floats, Floats]:
        """Essays that stand for them all (Nyström's method), and the map from likeness to features."""
        count = len(self._points)
        landmarks = self._points[np.linspace(0, count - 1, min(count, self.most_landmarks)).astype(int)]
        values, vectors = np.linalg.eigh(self._between(landmarks, landmarks))
        kept = values > 1e-8 * values[-1]
        return landmarks, vectors[:, kept] / np.sqrt(values[kept])
