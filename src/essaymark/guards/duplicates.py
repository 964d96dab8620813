"""Essays that are nearly the same, found from small signatures rather than by comparing all pairs."""

from typing import Protocol

import numpy as np

from essaymark.arrays import Bools, Ints
from essaymark.text.batch import Batch
from essaymark.text.compiled import SPREAD, compiled

BINS = 48
BLANK = 0xFFFF
FEWEST_WORDS = 20  # short answers are often alike by chance
ALIKE = 0.6  # the share of three-word runs in common
NEIGHBOURS = 3
BAND = 4  # bins, read as one number; two essays are compared only if they agree in a whole band
AT_A_TIME = 8192
MOST_READINGS = 32  # pairs are compared in so many lots at most, as each lot may read all the signatures


class Signatures(Protocol):
    """An array of them, or a file."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: slice | Ints, /) -> Ints: ...


@compiled
def _least_hashes(word: Ints, is_word: Bools, bounds: Ints, out: Ints) -> None:
    for essay in range(len(out)):
        one = two = np.uint64(0)
        for token in range(bounds[essay], bounds[essay + 1]):
            if is_word[token]:
                three = (two + word[token]) * SPREAD
                two = (one + word[token]) * SPREAD
                one = word[token] * SPREAD
                place = (three >> np.uint64(32) & np.uint64(0xFFFF)) * np.uint64(BINS) >> np.uint64(16)
                out[essay, place] = min(out[essay, place], three >> np.uint64(48))


def blank_signatures(count: int) -> Ints:
    return np.full((count, BINS), BLANK, np.uint16)


def signatures(essays: Batch) -> Ints:
    """A one-permutation MinHash of each essay's three-word runs."""
    out = blank_signatures(len(essays))
    _least_hashes(essays.tokens.word, essays.is_word, essays.tokens.essay_bounds, out)
    out[essays.words < FEWEST_WORDS] = BLANK
    return out


def find_duplicates(signatures: Signatures) -> Ints:
    """For each essay, the row of another that is nearly the same, or -1. It holds one band at a time."""
    count = len(signatures)
    twin = np.full(count, -1, np.int32)
    for number in range(BINS // BAND if count > 1 else 0):
        band = np.empty(count, np.uint64)
        for start in range(0, count, AT_A_TIME):
            rows = slice(start, min(start + AT_A_TIME, count))
            band[rows] = signatures[rows].view(np.uint64)[:, number]
        order = np.argsort(band, kind="stable").astype(np.int32)
        band.sort()
        band = band[: np.searchsorted(band, np.uint64(np.iinfo(np.uint64).max))]  # a blank band tells nothing
        for gap in range(1, NEIGHBOURS + 1):
            if not (same := band[:-gap] == band[gap:]).any():
                break
            first, second = order[: len(same)][same], order[gap : len(band)][same]
            unpaired = (twin[first] < 0) | (twin[second] < 0)
            first, second = first[unpaired], second[unpaired]
            alike = _alike(signatures, first, second)
            twin[first[alike]], twin[second[alike]] = second[alike], first[alike]
    return twin


def _alike(signatures: Signatures, first: Ints, second: Ints) -> Bools:
    alike, step = np.empty(len(first), bool), max(AT_A_TIME, len(signatures) // MOST_READINGS)
    for start in range(0, len(first), step):
        lot = slice(start, start + step)
        one, other = np.split(signatures[np.append(first[lot], second[lot])], 2)
        used = (one != BLANK) | (other != BLANK)
        alike[lot] = (used & (one == other)).sum(axis=1) >= ALIKE * used.sum(axis=1)
    return alike
