"""The fitted steps of feature optimisation as arrays, so that scoring needs no scikit-learn."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from essaymark.arrays import Floats, Ints, State
from essaymark.methods.published.stored import stored_floats, stored_ints

# Counts often fall exactly on a cut, and rounding must not choose their side. As a share of the range.
ON_THE_CUT = 1e-9


def to_sections(values: Floats, cuts: Floats, middles: Floats) -> Floats:
    """Replace each value with the middle of its section. Both tables have a row per column of `values`."""
    sections = np.zeros(values.shape, np.uint8)
    for cut in cuts.T:
        sections += values >= cut
    return middles[np.arange(values.shape[1]), sections]


@dataclass(frozen=True)
class Steps:
    columns: Ints
    shift: Floats
    scale: Floats
    cuts: Floats  # with no columns where nothing is discretised
    middles: Floats

    def apply(self, features: Floats) -> Floats:
        values = (features[:, self.columns] - self.shift) / self.scale
        return to_sections(values, self.cuts, self.middles) if self.cuts.size else values

    def take(self, places: Ints) -> Self:
        return replace(self, **{name: array[places] for name, array in self.state().items()})

    def state(self) -> State:
        return dict(vars(self))

    @classmethod
    def restore(cls, state: State, width: int) -> Self:
        columns = stored_ints(state, "columns", None, below=width)
        shift, scale = (stored_floats(state, name, len(columns)) for name in ("shift", "scale"))
        cuts = stored_floats(state, "cuts", len(columns), None)
        if (scale <= 0).any() or len(columns) > width:
            raise ValueError("the features' scales or columns are impossible")
        return cls(
            columns, shift, scale, cuts, stored_floats(state, "middles", len(columns), cuts.shape[1] + 1)
        )
