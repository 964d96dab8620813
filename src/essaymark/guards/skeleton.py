"""Which kinds of token follow which. It needs far fewer essays to learn than which words do."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from essaymark.arrays import Floats, Ints, checked
from essaymark.text.batch import Batch
from essaymark.text.lookup import MISSING, Lookup
from essaymark.text.tokens import LOWER, Kind

NAMED = 40  # the commonest words are each a kind of their own
COMMON = 5.5  # Zipf value
CLASSES = NAMED + 2 * len(Kind)
SMOOTHING = 1.0


@dataclass(frozen=True)
class Skeleton:
    named: Ints
    odds: Floats  # for each pair of classes: the log odds of a meant order against a random one

    @classmethod
    def fit(cls, essays: Batch) -> "Skeleton":
        words, counts = np.unique(essays.tokens.word[essays.tokens.kind == LOWER], return_counts=True)
        named = words[np.argsort(-counts, kind="stable")[:NAMED]]
        seen = np.bincount(_pairs(essays, Lookup(named)), minlength=CLASSES**2).reshape(CLASSES, CLASSES)
        chance = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / max(seen.sum(), 1)
        return cls(named, np.log((seen + SMOOTHING) / (chance + SMOOTHING)).astype(np.float32).ravel())

    def order(self, essays: Batch) -> Floats:
        """For each essay, the log odds that its tokens are in a meant order."""
        return essays.total(self.odds[_pairs(essays, self._named)])

    def state(self) -> list[Ints | Floats]:
        return [self.named, self.odds]

    @classmethod
    def from_state(cls, state: list[Ints | Floats]) -> "Skeleton":
        named, odds = state
        if len(named) > NAMED:
            raise ValueError("too many named words")
        return cls(checked(named, np.uint32, None), checked(odds, np.float32, CLASSES**2))

    @cached_property
    def _named(self) -> Lookup:
        return Lookup(self.named)


def _pairs(essays: Batch, named: Lookup) -> Ints:
    kind, place = essays.tokens.kind, named.find(essays.tokens.word)
    others = 2 * kind + ((essays.zipf >= COMMON) & essays.is_word)
    classes = np.where((place != MISSING) & (kind == LOWER), 2 * len(Kind) + place, others)
    return essays.previous(classes) * CLASSES + classes
