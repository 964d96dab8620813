"""What a model says about each essay."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from essaymark.arrays import Bools, Floats, Ints
from essaymark.guards.duplicates import blank_signatures, find_duplicates
from essaymark.guards.findings import Span
from essaymark.guards.flags import REASONS, SETTING_ASIDE, Flag, flag_names
from essaymark.guards.guarding import Guarded

FIGURES = ("score", "stretched", "low", "high", "raw")


@dataclass
class Assessment:
    """Figures have a row per essay and a column per trait, and are NaN where there is no score."""

    traits: tuple[str, ...]
    score: Floats  # on the scale; a labelled scale counts its labels from 0
    raw: Floats  # the unrounded best estimate
    stretched: Floats  # the score before rounding
    low: Floats  # with `high`, a 90% interval for a person's mark
    high: Floats
    doubt: Floats  # per essay: the expected squared error of `score`, over the variance of the marks
    flag_bits: Ints
    changed: Bools  # text was set aside, and that changed the score
    beyond_marks: Bools  # estimated outside the few marks that the scale was read from
    few_marks: Bools  # learned from too few marks to go unchecked
    doubtful: Bools
    spans: list[tuple[Span, ...]]
    signatures: Ints = field(repr=False)

    @classmethod
    def blank(cls, traits: tuple[str, ...], count: int) -> "Assessment":
        none = np.full((count, len(traits)), np.nan)
        score, raw, stretched, low, high = [none.copy() for _ in FIGURES]
        changed, beyond_marks, few_marks, doubtful = [np.zeros(count, bool) for _ in range(4)]
        doubt, flag_bits = np.full(count, np.nan), np.zeros(count, np.int64)
        return cls(
            traits, score, raw, stretched, low, high, doubt, flag_bits,
            changed, beyond_marks, few_marks, doubtful, [()] * count, blank_signatures(count),
        )  # fmt: skip

    def __len__(self) -> int:
        return len(self.flag_bits)

    @cached_property
    def flags(self) -> list[tuple[str, ...]]:
        return [flag_names(bits) for bits in self.flag_bits.tolist()]

    @property
    def must_review(self) -> Bools:
        """The essays that go to a person whatever the budget."""
        flagged = self.flag_bits & ~int(SETTING_ASIDE) != 0
        return flagged | self.changed | self.beyond_marks | self.few_marks

    @property
    def review(self) -> Bools:
        return self.must_review | self.doubtful

    def record(self, rows: Ints, found: Guarded) -> None:
        """Take down what the guards found in those rows."""
        self.flag_bits[rows], self.signatures[rows] = found.flags, found.signatures
        self.changed[rows] = found.changed
        for row, spans in found.spans.items():
            self.spans[rows[row]] = spans

    def flag_duplicates(self) -> Ints:
        """Raise the one flag that depends on the other essays. Returns each essay's twin, or -1."""
        twins = find_duplicates(self.signatures)
        self.flag_bits[twins >= 0] |= int(Flag.DUPLICATE)
        self.__dict__.pop("flags", None)
        return twins

    def reasons(self, row: int, marked: bool = False) -> list[str]:
        """Why a person might look at this essay, in plain words. If they have marked it, only its flags."""
        reasons = [REASONS[flag] for flag in Flag(int(self.flag_bits[row]))]
        if marked:
            return reasons
        if self.beyond_marks[row]:
            reasons.append("This may deserve a mark beyond those given so far.")
        if self.few_marks[row]:
            reasons.append("There are too few marks to rely on this score.")
        if self.doubtful[row]:
            reasons.append("This score is among the least sure.")
        return reasons
