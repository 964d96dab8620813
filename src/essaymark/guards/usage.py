"""How a prompt's essays use words, set against the language at large."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from essaymark.arrays import Bools, Floats, Ints, State, checked
from essaymark.text.batch import Batch
from essaymark.text.compiled import compiled, sizes_of, within
from essaymark.text.lookup import Lookup
from essaymark.text.recurrence import count_uses
from essaymark.text.tokens import CAPITALS

# The language at large counts for half as many words as the essays have, within these bounds, so a few
# essays say little against any word.
GENERAL_WORDS = (15_000, 50_000)
DISCOUNT = 0.7  # one use may be chance
RAREST = 1e-8
STRAY = 0.03  # how much of any other text reads like the essays; it caps what one keyword can prove
ORDER_SMOOTHING, PAIRING_SMOOTHING = 0.3, 0.5  # in uses of a pair


class Counts:
    """How often each hash occurs."""

    def __init__(self, keys: Ints, counts: Ints) -> None:
        self.keys, self.counts = keys, counts
        commonest = np.argsort(counts, kind="stable")[::-1]
        self._lookup = Lookup(keys[commonest])
        self._values = np.append(counts[commonest], 0).astype(np.float32)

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
    paired: Bools  # the essays use both it and the token before it
    # The rest are log ratios.
    belonging: Floats  # of `here` to `elsewhere`, for listed words
    keyness: Floats  # of its uses to those of the language at large
    order: Floats  # of its uses after the token before it to those that chance would give
    pairing: Floats  # of those uses to twice what chance would give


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
            copies, own_pairs = copies.repeat(sizes_of(essays.tokens.essay_bounds)), np.empty_like(uses)
            count_uses(essays.first_pair, own_pairs)
            uses = np.maximum(uses - copies * essays.word_uses, 0)
            pair_uses = np.maximum(pair_uses - copies * own_pairs, 0)
        listed, paired = np.empty(len(uses), bool), np.empty(len(uses), bool)
        here, elsewhere, ratios = (
            np.empty_like(uses),
            np.empty_like(uses),
            np.empty((4, len(uses)), np.float32),
        )
        reading = Reading(listed, uses, here, elsewhere, paired, ratios[0], ratios[1], ratios[2], ratios[3])
        general = np.exp((essays.zipf - 9) * math.log(10))
        tokens = essays.tokens
        _fill_reading(tokens.kind, tokens.essay_bounds, essays.zipf, general, pair_uses, self.total, reading)
        np.log(ratios, out=ratios)  # NumPy takes many logs at once, and a loop only one
        return reading

    def state(self) -> State:
        return {"counts": [[each.keys, each.counts] for each in (self.words, self.pairs, self.essays)]}

    @classmethod
    def from_state(cls, state: State) -> "Usage":
        return cls(*(Counts(*checked(each, np.uint32, 2, None)) for each in state["counts"]))


@compiled
def _fill_reading(
    kind: Ints, bounds: Ints, zipf: Floats, general: Floats, pair_uses: Floats, total: int, out: Reading
) -> None:
    """`general` is each token's probability in the language at large."""
    weight = min(max(total // 2, GENERAL_WORDS[0]), GENERAL_WORDS[1])
    for essay in range(len(bounds) - 1):
        before = 0.0
        for token in within(bounds, essay):
            listed = (kind[token] <= CAPITALS) & (zipf[token] > 0)
            uses, at_large = out.uses[token], max(general[token], RAREST)
            here = (max(uses - DISCOUNT, 0.0) + weight * at_large) * (1 / (total + weight))
            elsewhere = (1 - STRAY) * at_large + STRAY * here
            chance, before = before * uses * (1 / total), uses
            out.listed[token], out.paired[token] = listed, chance > 0
            out.here[token], out.elsewhere[token] = here, elsewhere
            out.belonging[token] = here / elsewhere if listed else 1.0
            out.keyness[token] = max(uses, 0.1) / (total * at_large)
            out.order[token] = (pair_uses[token] + ORDER_SMOOTHING) / (chance + ORDER_SMOOTHING)
            out.pairing[token] = (pair_uses[token] + PAIRING_SMOOTHING) / (2 * chance + PAIRING_SMOOTHING)


def _essay_hashes(essays: Batch) -> Ints:
    return essays.total(essays.pairs).astype(np.int64).astype(np.uint32)  # the sums are exact
