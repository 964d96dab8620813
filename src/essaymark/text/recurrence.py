"""Where each essay's words, pairs and runs of three come back within it."""

from typing import NamedTuple

import numpy as np

from essaymark.arrays import Bools, Floats, Ints
from essaymark.text.compiled import ONE, compiled, sizes_of, step, within
from essaymark.text.tokens import Tokens

WHOLE_HASH, HALF_HASH = np.uint32(0xFFFFFFFF), np.uint32(0xFFFF)


class Recurrence(NamedTuple):
    """A value for each token. A `first_...` is where its essay first used it, as a place in the batch."""

    pairs: Ints  # a hash of it with the token before it
    triples: Ints
    first_word: Ints
    first_alike: Ints  # of a word with the same half of a hash, which is how the measures tell words apart
    first_pair: Ints
    first_triple: Ints
    fresh: Bools  # it ends a run of three that its essay has not used before
    word_uses: Floats  # in its essay


def find_recurrence(tokens: Tokens) -> Recurrence:
    count, longest = len(tokens.word), max(sizes_of(tokens.essay_bounds).tolist(), default=0)
    hashes_and_places = [np.empty(count, np.uint32) for _ in range(6)]
    found = Recurrence._make([*hashes_and_places, np.empty(count, bool), np.empty(count, np.float32)])
    _find(tokens.word, tokens.essay_bounds, np.empty(1 << (4 * longest).bit_length(), np.uint32), found)
    return found


@compiled
def count_uses(first: Ints, uses: Floats) -> None:
    """How often each token's word or pair is used in its essay, given where each was first used."""
    for token in range(len(first)):
        uses[token] = 0
        uses[first[token]] += 1
    for token in range(len(first)):
        uses[token] = uses[first[token]]


@compiled
def _find(word: Ints, bounds: Ints, slots: Ints, out: Recurrence) -> None:
    _extend(word, word, bounds, out.pairs)
    _extend(out.pairs, word, bounds, out.triples)
    _find_first(word, WHOLE_HASH, bounds, slots, out.first_word)
    _find_first(word, HALF_HASH, bounds, slots, out.first_alike)
    _find_first(out.pairs, WHOLE_HASH, bounds, slots, out.first_pair)
    _find_first(out.triples, WHOLE_HASH, bounds, slots, out.first_triple)
    for token in range(len(word)):
        out.fresh[token] = out.first_triple[token] == token
    count_uses(out.first_word, out.word_uses)


@step
def _extend(runs: Ints, word: Ints, bounds: Ints, longer: Ints) -> None:
    """From a hash of the run that ends at each token, a hash of the run that is one token longer."""
    for essay in range(len(bounds) - 1):
        before = 0
        for token in within(bounds, essay):
            longer[token], before = (before * 2654435761 + 7) ^ word[token], int(runs[token])


@step
def _find_first(keys: Ints, bits: np.uint32, bounds: Ints, slots: Ints, first: Ints) -> None:
    mask = np.uint64(len(slots) - 1)
    for cell in range(len(slots)):
        slots[cell] = 0
    for essay in range(len(bounds) - 1):
        begin = np.uint64(bounds[essay])
        for token in within(bounds, essay):
            key = keys[token] & bits
            slot = key & mask
            while True:
                # A slot holds a place plus one, so those of earlier essays are free.
                place = slots[slot] - ONE if slots[slot] > begin else token
                if keys[place] & bits == key:
                    break
                slot = (slot + ONE) & mask
            slots[slot], first[token] = place + ONE, place
