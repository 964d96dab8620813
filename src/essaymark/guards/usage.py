"""How a prompt's essays use words, set against the language at large."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from essaymark.arrays import Bools, Floats, Ints, State
from essaymark.text.batch import Batch
from essaymark.text.compiled import checked, compiled, sizes_of, within
from essaymark.text.lookup import Lookup
from essaymark.text.recurrence import uses_within
from essaymark.text.tokens import CAPITALS

# The language at large counts for half as many words as the essays have, within these bounds, so a few
# essays say little against any word.
GENERAL_WORDS = (15_000, 50_000)
DISCOUNT = 0.7  # one use may be chance
RAREST = 1e-8
STRAY = 0.03  # how much of any other text reads like the essays; it caps what one keyword can prove


class Counts:
    """How often each hash occurs."""

    def __init__(self, keys: Ints, counts: Ints) -> None:
        self.keys, self.counts = keys, counts
        commonest = np.argsort(counts, kind="stable")[::-1]
        self._lookup, self._values = (
            Lookup(keys[commonest]),
            np.append(counts[commonest], 0).astype(np.float32),
        )

    @classmethod
    def of(cls, keys: Ints) -> "Counts":
        distinct, counts = np.unique(keys, return_counts=True)
        return cls(distinct, counts.astype(np.uint32))

    def find(self, keys: Ints) -> Floats:
        return self._values.take(self._lookup.find(keys))


class Reading(NamedTuple):
    """What is known of each token of a batch."""

    listed: Bools  # it is a word, and in the language's word list
    uses: Floats  # in the prompt's essays
    here: Floats  # its probability in them
    elsewhere: Floats  # its probability in any other text
    general: Floats  # its probability in the language at large
    pair_uses: Floats  # after the token before it
    pair_chance: Floats  # how many of those chance would give
    belonging: Floats  # the log of `here` over `elsewhere`, for listed words


@dataclass(frozen=True)
class Usage:
    words: Counts
    pairs: Counts
    essays: Counts  # a hash of each essay that was counted

    @classmethod
    def fit(cls, essays: Batch) -> "Usage":
        return cls(Counts.of(essays.tokens.word), Counts.of(essays.pairs), Counts.of(_essay_hashes(essays)))

    @cached_property
    def total(self) -> int:
        return max(int(self.words.counts.sum()), 1)

    @cached_property
    def counted(self) -> int:
        return int(self.essays.counts.sum())

    def read(self, essays: Batch) -> Reading:
        """An essay that was counted is read as if it had not been, so it cannot vouch for itself."""
        uses, pair_uses = self.words.find(essays.tokens.word), self.pairs.find(essays.pairs)
        if np.count_nonzero(copies := self.essays.find(_essay_hashes(essays))):
            copies = copies.repeat(sizes_of(essays.tokens.essay_bounds))
            uses = np.maximum(uses - copies * essays.word_uses, 0)
            pair_uses = np.maximum(pair_uses - copies * uses_within(essays.first_pair), 0)
        general = np.maximum(np.exp((essays.zipf - 9) * math.log(10)), RAREST)
        here, elsewhere, chance, belonging = [np.empty(len(uses), np.float32) for _ in range(4)]
        reading = Reading(
            np.empty(len(uses), bool), uses, here, elsewhere, general, pair_uses, chance, belonging
        )
        _fill_reading(essays.tokens.kind, essays.tokens.essay_bounds, essays.zipf, self.total, reading)
        np.log(belonging, out=belonging)
        return reading

    def state(self) -> State:
        return {"counts": [[each.keys, each.counts] for each in (self.words, self.pairs, self.essays)]}

    @classmethod
    def from_state(cls, state: State) -> "Usage":
        return cls(*(Counts(*checked(each, np.uint32, 2, None)) for each in state["counts"]))


@compiled
def _fill_reading(kind: Ints, bounds: Ints, zipf: Floats, total: int, reading: Reading) -> None:
    """`belonging` is left as a ratio, since NumPy takes many logs at once."""
    weight = min(max(total // 2, GENERAL_WORDS[0]), GENERAL_WORDS[1])
    for essay in range(len(bounds) - 1):
        before = 0.0
        for token in within(bounds, essay):
            listed, uses, general = (
                (kind[token] <= CAPITALS) & (zipf[token] > 0),
                reading.uses[token],
                reading.general[token],
            )
            here = (max(uses - DISCOUNT, 0.0) + weight * general) * (1 / (total + weight))
            elsewhere = (1 - STRAY) * general + STRAY * here
            reading.listed[token], reading.here[token], reading.elsewhere[token] = listed, here, elsewhere
            reading.belonging[token] = here / elsewhere if listed else 1.0
            reading.pair_chance[token], before = before * uses * (1 / total), uses


def _essay_hashes(essays: Batch) -> Ints:
    return essays.total(essays.pairs).astype(np.int64).astype(np.uint32)  # the sums are exact
