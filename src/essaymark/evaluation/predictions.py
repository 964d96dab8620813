"""The scores that one method gave to essays that it had not learned from."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from essaymark.arrays import Bools, Floats, Ints

if TYPE_CHECKING:
    from essaymark.assessment import Assessment

ESTIMATES = ("score", "raw", "stretched", "low", "high")


@dataclass(frozen=True)
class Predictions:
    """A row for each time an essay was tested. Estimates have a column per trait, and NaN where withheld."""

    essay: Ints  # its position in the file
    fold: Ints
    score: Floats
    raw: Floats
    stretched: Floats
    low: Floats
    high: Floats
    doubt: Floats
    must_review: Bools
    review: Bools
    flags: NDArray[np.str_]  # separated by spaces
    shared: Bools  # whether its prompt was learned together with another

    @classmethod
    def of(cls, assessment: "Assessment", essay: Ints, shared: Bools) -> Self:
        return cls(
            essay=essay,
            fold=np.zeros_like(essay),
            **{name: getattr(assessment, name) for name in (*ESTIMATES, "doubt", "must_review", "review")},
            flags=np.array([" ".join(names) for names in assessment.flags], dtype=str),
            shared=shared,
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """One table in the file's order, so that the rows of different methods line up."""
        whole = cls(
            **{f.name: np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(cls)}
        )
        return whole.take(np.lexsort((whole.fold, whole.essay)))

    def take(self, rows: Ints | Bools) -> Self:
        return type(self)(**{field.name: getattr(self, field.name)[rows] for field in fields(self)})
