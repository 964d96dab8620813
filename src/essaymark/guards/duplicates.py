"""Essays that are nearly the same, found from small signatures rather than by comparing all pairs."""

import numpy as np

from essaymark.arrays import Bools, Ints
from essaymark.text.batch import Batch
from essaymark.text.compiled import SPREAD, compiled

BINS = 48
BLANK = 0xFFFF
FEWEST_WORDS = 20  # short answers are often alike by chance
ALIKE = 0.6  # the share of three-word runs in common
NEIGHBOURS = 3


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


def find_duplicates(signatures: Ints) -> Ints:
    """For each essay, the row of another that is nearly the same, or -1."""
    twin = np.full(len(signatures), -1)
    # Two essays are compared only if they agree in a whole band: four bins, read as one number.
    for band in signatures.view(np.uint64).T:
        order = np.flatnonzero(band != np.iinfo(np.uint64).max)
        order = order[np.argsort(band[order], kind="stable")]
        for gap in range(1, NEIGHBOURS + 1):
            first, second = order[:-gap], order[gap:]
            candidate = (band[first] == band[second]) & ((twin[first] < 0) | (twin[second] < 0))
            first, second = first[candidate], second[candidate]
            used = (signatures[first] != BLANK) | (signatures[second] != BLANK)
            alike = (used & (signatures[first] == signatures[second])).sum(axis=1) >= ALIKE * used.sum(axis=1)
            twin[first[alike]], twin[second[alike]] = second[alike], first[alike]
    return twin
