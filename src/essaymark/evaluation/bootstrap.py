"""Figures with bootstrap intervals.

Every figure here is a function of sums over essays. So one matrix of resampling weights gives all the
resamples of a figure at once, and two methods that share the matrix are paired.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from essaymark.arrays import Floats, Ints

# A figure's value on the essays as they are, followed by its value on each resample.
Draws = Floats

# Past this many essays, random blocks of them are resampled: the same variance at a fixed cost.
MOST_BLOCKS = 1000
PERCENTILES = (2.5, 97.5)


@dataclass(frozen=True)
class Figure:
    """A value with its 95% interval, or NaN with the reason why it has none."""

    value: float
    low: float = math.nan
    high: float = math.nan
    undefined: str | None = None


def undefined(reason: str) -> Figure:
    return Figure(math.nan, undefined=reason)


def figure(draws: Draws, why_undefined: str = "there are no essays") -> Figure:
    if not np.isfinite(draws[0]):
        return undefined(why_undefined)
    resampled = draws[1:][np.isfinite(draws[1:])]
    if len(resampled) < len(draws) / 2:
        return Figure(float(draws[0]))
    low, high = np.percentile(resampled, PERCENTILES)
    return Figure(float(draws[0]), float(low), float(high))


def ratio(top: ArrayLike, bottom: ArrayLike) -> Floats:
    """`top / bottom`, and NaN wherever `bottom` is not positive."""
    bottom = np.asarray(bottom)
    return np.asarray(top) / np.where(bottom > 0, bottom, np.nan)


class Bootstrap:
    """Resamples essays. The rows of an essay that was tested more than once are drawn together."""

    def __init__(self, essay: Ints, resamples: int, seed: int | tuple[int, ...] = 0) -> None:
        random = np.random.default_rng(seed)
        distinct, which = np.unique(essay, return_inverse=True)
        blocks = min(len(distinct), MOST_BLOCKS)
        self._block = (random.permutation(len(distinct)) % blocks)[which]
        drawn = random.integers(blocks, size=(resamples, blocks)) + blocks * np.arange(resamples)[:, None]
        counts = np.bincount(drawn.ravel(), minlength=resamples * blocks).reshape(resamples, blocks)
        self._weights = np.vstack([np.ones(blocks), counts])

    def sums(self, values: ArrayLike, part: Ints | None = None, parts: int | None = None) -> Floats:
        """The sum of `values` in each draw (rows) and each part (columns). Part -1 is left out."""
        part = np.zeros_like(self._block) if part is None else part
        parts = parts or max(1, int(part.max()) + 1)
        blocks, used = self._weights.shape[1], part >= 0
        weights = np.broadcast_to(np.asarray(values, dtype=float), part.shape)[used]
        totals = np.bincount((self._block * parts + part)[used], weights, minlength=blocks * parts)
        return np.asarray(self._weights @ totals.reshape(blocks, parts), dtype=float)

    def means(self, values: ArrayLike, part: Ints | None = None, parts: int | None = None) -> Floats:
        return ratio(self.sums(values, part, parts), self.sums(1, part, parts))

    def mean(self, values: ArrayLike, where: ArrayLike | None = None) -> Draws:
        """The mean of `values`, over the rows `where` a condition holds."""
        return self.means(values, None if where is None else np.where(where, 0, -1))[:, 0]
