"""Text that says nothing new: repeated sentences, fillers, and copies of the question or passage."""

from functools import cache
from typing import NamedTuple

import numpy as np

from essaymark.arrays import Bools, Floats, Ints
from essaymark.text.batch import Batch
from essaymark.text.compiled import ONE, compiled, step, within
from essaymark.text.lookup import MISSING, Lookup
from essaymark.text.tokens import COMMA, NAME, Tokens, tokenise

REPEATED = 0.55  # light rewording leaves more of a sentence's word pairs than this
STALE = 0.75
COPIED = 0.6
SHORT = 4  # a shorter sentence must match in full
STEADYING_WORDS = 30  # added to an essay's length, as one sentence is a large share of a short essay
FILLERS = "um umm uh uhh er erm ah eh hmm mm like basically literally actually totally anyway okay ok yeah"
FILLER_PAIRS = ["you know", "i mean", "kind of", "sort of"]


class Repeats(NamedTuple):
    repeated: Bools  # per sentence
    copied: Bools  # per sentence
    fillers: Bools  # per token, with the commas around them
    shares: Floats  # a row for each of those three: the share of each essay's words


def find_repeats(essays: Batch, originals: Lookup) -> Repeats:
    """`originals` are the runs of three words in the question and source."""
    tokens, sentences = essays.tokens, len(essays.sentence_words)
    single, double = _fillers(essays.language)
    found = Repeats(
        np.empty(sentences, bool),
        np.empty(sentences, bool),
        np.empty(len(tokens.word), bool),
        np.empty((3, len(essays))),
    )
    known = originals.find(essays.triples), single.find(tokens.word), double.find(essays.pairs)
    sentence_of, tally = np.empty(len(tokens.word), np.uint32), np.zeros(sentences, np.int64)
    _mark(tokens, essays.fresh, essays.first_pair, *known, sentence_of, tally, found)
    return found


@compiled
def _mark(
    tokens: Tokens,
    fresh: Bools,
    first_pair: Ints,
    original: Ints,
    single: Ints,
    double: Ints,
    sentence_of: Ints,
    tally: Ints,
    out: Repeats,
) -> None:
    for essay in range(len(tokens.essay_bounds) - 1):
        stop, after_filler = tokens.essay_bounds[essay + 1], False
        all_words = repeated = copied = fillers = 0
        for sentence in within(tokens.essay_sentence_bounds, essay):
            words = stale = quoted = 0
            for token in within(tokens.sentence_bounds, sentence):
                # A pair or a run of three is known by its last token, and covers the one before it too.
                following, is_word = token + ONE if token + 1 < stop else token, tokens.kind[token] <= NAME
                is_filler = max(single[token], double[token], double[following]) != MISSING
                out.fillers[token] = is_filler | (after_filler & (tokens.kind[token] == COMMA))
                after_filler, sentence_of[token] = is_filler, sentence
                words += is_word
                stale += is_word & (not fresh[token])
                quoted += is_word & (max(original[token], original[following]) != MISSING)
                fillers += is_word & is_filler
            echoes = _echoes_another(tokens.sentence_bounds, sentence, first_pair, sentence_of, tally)
            out.repeated[sentence] = echoes or _mostly(stale, words, STALE)
            out.copied[sentence] = _mostly(quoted, words, COPIED)
            all_words += words
            repeated += words * out.repeated[sentence]
            copied += words * out.copied[sentence]
        for row, count in enumerate((repeated, copied, fillers)):
            out.shares[row, essay] = count / (all_words + STEADYING_WORDS)


@step
def _echoes_another(bounds: Ints, sentence: int, first_pair: Ints, sentence_of: Ints, tally: Ints) -> bool:
    """Whether a sentence's word pairs mostly come from one earlier sentence."""
    size, matched = bounds[sentence + 1] - bounds[sentence], 0
    for token in within(bounds, sentence):
        earlier = sentence_of[first_pair[token]]
        tally[earlier] += earlier < sentence
        matched = max(matched, tally[earlier])
    for token in within(bounds, sentence):
        tally[sentence_of[first_pair[token]]] = 0
    return size >= SHORT and matched >= REPEATED * size


@step
def _mostly(matched: int, words: int, share: float) -> bool:
    return words > 0 and matched >= (words if words < SHORT else share * words)


@cache
def _fillers(language: str) -> tuple[Lookup, Lookup]:
    """Single words, and pairs. They are known only for English."""
    words, pairs = ([FILLERS], FILLER_PAIRS) if language == "en" else ([], [])
    return Lookup(tokenise(words).word), Lookup(Batch(pairs).pairs[1::2])
