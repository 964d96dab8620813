"""Text that says nothing new: repeated sentences, fillers, and copies of the question or passage."""

from functools import cache

import numpy as np

from essaymark.arrays import Bools, Floats, Ints
from essaymark.text.batch import Batch
from essaymark.text.compiled import compiled, sizes_of, within
from essaymark.text.lookup import MISSING, Lookup
from essaymark.text.tokens import COMMA, tokenise

REPEATED = 0.55  # light rewording leaves more of a sentence's word pairs than this
STALE = 0.75
COPIED = 0.6
SHORT = 4  # a shorter sentence must match in full
FILLERS = "um umm uh uhh er erm ah eh hmm mm like basically literally actually totally anyway okay ok yeah"
FILLER_PAIRS = ["you know", "i mean", "kind of", "sort of"]


def repeated_sentences(essays: Batch) -> Bools:
    """Sentences whose word pairs mostly come from one earlier sentence, or that are stale throughout."""
    matched = np.zeros(len(essays.sentence_words))
    tally = np.zeros(len(matched), np.int64)
    _count_shared(essays.first_pair, essays.sentence_of_token, essays.tokens.sentence_bounds, tally, matched)
    sizes = sizes_of(essays.tokens.sentence_bounds)
    return ((sizes >= SHORT) & (matched >= REPEATED * sizes)) | _mostly(essays, ~essays.fresh, STALE)


@compiled
def _count_shared(first: Ints, sentence_of: Ints, bounds: Ints, tally: Ints, matched: Floats) -> None:
    for sentence in range(len(matched)):
        for token in within(bounds, sentence):
            earlier = sentence_of[first[token]]
            tally[earlier] += earlier < sentence
            matched[sentence] = max(matched[sentence], tally[earlier])
        for token in within(bounds, sentence):
            tally[sentence_of[first[token]]] = 0


def copied_sentences(essays: Batch, originals: Lookup | None) -> Bools:
    if originals is None:
        return np.zeros(len(essays.sentence_words), bool)
    ends = originals.find(essays.triples) != MISSING
    covered = ends.copy()
    covered[:-1] |= (ends & essays.previous(np.ones_like(ends)))[1:]  # the middle of each run too
    return _mostly(essays, covered, COPIED)


def fillers(essays: Batch) -> Bools:
    """The tokens that are fillers in English, with the commas around them."""
    if essays.language != "en":
        return np.zeros(len(essays.pairs), bool)
    single, double = _fillers()
    found = single.find(essays.tokens.word) != MISSING
    second = (double.find(essays.pairs) != MISSING).nonzero()[0]
    found[second] = found[second - 1] = True
    return found | ((essays.tokens.kind == COMMA) & essays.previous(found))


def _mostly(essays: Batch, tokens: Bools, share: float) -> Bools:
    words = essays.sentence_words
    matched = essays.per_sentence(tokens & essays.is_word)
    return (words > 0) & (matched >= np.where(words < SHORT, words, share * words))


@cache
def _fillers() -> tuple[Lookup, Lookup]:
    return Lookup(tokenise([FILLERS]).word), Lookup(Batch(FILLER_PAIRS).pairs[1::2])
