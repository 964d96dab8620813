"""The set of hashed n-grams in each essay, for any stream of symbols: characters, words or word shapes."""

from typing import NamedTuple

import numpy as np

from essaymark.arrays import Ints
from essaymark.text.compiled import ONE, SPREAD, ZERO, compiled, within


class Sets(NamedTuple):
    members: Ints
    bounds: Ints


@compiled
def _collect(symbols: Ints, bounds: Ints, longest: int, bits: int, seen: Ints, out: Sets) -> None:
    members, shift, count = out.members, np.uint64(64 - bits), ZERO
    for essay in range(len(bounds) - 1):
        stop = np.uint64(bounds[essay + 1])
        for cell in range(len(seen)):
            seen[cell] = 0
        for begin in within(bounds, essay):
            digest = SPREAD
            for at in range(begin, min(begin + np.uint64(longest), stop)):
                digest = (digest ^ symbols[at]) * SPREAD
                member = digest >> shift
                # A bit for each member, so that `seen` stays in the cache.
                place, bit = member >> np.uint64(6), member & np.uint64(63)
                held = seen[place]
                seen[place] = held | ONE << bit
                # No branch: whether an n-gram is new cannot be predicted.
                members[count] = member
                count += ~held >> bit & ONE
        out.bounds[essay + 1] = count


def ngram_sets(symbols: Ints, bounds: Ints, longest: int, bits: int) -> Sets:
    """Each essay's distinct n-grams of 1 to `longest` symbols, as numbers below 2 ** bits."""
    out = Sets(np.empty(longest * len(symbols) + 1, np.uint32), np.zeros(len(bounds), np.int64))
    _collect(symbols, bounds, longest, bits, np.empty((1 << bits) // 64 + 1, np.uint64), out)
    return Sets(out.members[: out.bounds[-1]], out.bounds)
