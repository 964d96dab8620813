"""Text that says nothing new: repeated sentences, fillers, and copies of the question or passage."""

from functools import cache

import numpy as np

from essaymark.arrays import Bools, Ints
from essaymark.text.batch import Batch
from essaymark.text.compiled import compiled, within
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
    found = _mostly(essays, ~essays.fresh, STALE)
    tally = np.zeros(len(found), np.int64)
    _mark_shared(essays.first_pair, essays.sentence_of_token, essays.tokens.sentence_bounds, tally, found)
    return found


@compiled
def _mark_shared(first: Ints, sentence_of: Ints, bounds: Ints, tally: Ints, found: Bools) -> None:
    for sentence in range(len(found)):
        size, matched = bounds[sentence + 1] - bounds[sentence], 0
        for token in within(bounds, sentence):
            earlier = sentence_of[first[token]]
            tally[earlier] += earlier < sentence
            matched = max(matched, tally[earlier])
        for token in within(bounds, sentence):
            tally[sentence_of[first[token]]] = 0
        found[sentence] |= size >= SHORT and matched >= REPEATED * size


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
    found = np.empty(len(essays.sentence_words), bool)
    _mark_mostly(tokens, essays.is_word, essays.tokens.sentence_bounds, share, found)
    return found


@compiled
def _mark_mostly(tokens: Bools, is_word: Bools, bounds: Ints, share: float, found: Bools) -> None:
    for sentence in range(len(found)):
        words = matched = 0
        for token in within(bounds, sentence):
            words, matched = words + is_word[token], matched + (is_word[token] & tokens[token])
        found[sentence] = words > 0 and matched >= (words if words < SHORT else share * words)


@cache
def _fillers() -> tuple[Lookup, Lookup]:
    return Lookup(tokenise([FILLERS]).word), Lookup(Batch(FILLER_PAIRS).pairs[1::2])
