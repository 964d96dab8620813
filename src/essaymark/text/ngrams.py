"""The set of hashed n-grams in each essay, for any stream of symbols: characters, words or word shapes."""

from typing import NamedTuple

import numpy as np

from essaymark.arrays import Ints
from essaymark.text.compiled import SPREAD, compiled


class Sets(NamedTuple):
    members: Ints
    bounds: Ints


@compiled
def _collect(symbols: Ints, bounds: Ints, longest: int, bits: int, seen: Ints, out: Sets) -> None:
    members, shift, count = out.members, np.uint64(64 - bits), np.uint64(0)
    for essay in range(len(bounds) - 1):
        first, stop = count, np.uint64(bounds[essay + 1])
        for begin in range(np.uint64(bounds[essay]), stop):
            digest = SPREAD
            for at in range(begin, min(begin + np.uint64(longest), stop)):
                digest = (digest ^ symbols[at]) * SPREAD
                member = digest >> shift
                # No branch: whether an n-gram is new cannot be predicted.
                members[count] = member
                count += np.uint64(1) - seen[member]
                seen[member] = 1
        for at in range(first, count):
            seen[members[at]] = 0
        out.bounds[essay + 1] = count


def ngram_sets(symbols: Ints, bounds: Ints, longest: int, bits: int) -> Sets:
    """Each essay's distinct n-grams of 1 to `longest` symbols, as numbers below 2 ** bits."""
    out = Sets(np.empty(longest * len(symbols) + 1, np.uint32), np.zeros(len(bounds), np.int64))
    _collect(symbols, bounds, longest, bits, np.zeros(1 << bits, np.uint8), out)
    return Sets(out.members[: out.bounds[-1]], out.bounds)
