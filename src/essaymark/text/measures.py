"""Measures of an essay that need no grammar of its language: lengths, vocabulary, punctuation, variety."""

import math
from typing import NamedTuple

import numpy as np

from essaymark.arrays import Bools, Floats, Ints
from essaymark.text.compiled import checked, compiled, within
from essaymark.text.tokens import APOSTROPHE, CAPITALISED, CAPITALS, ELLIPSIS, LOWER, NAME, STOP, Kind, Tokens

# Frequency bands: unlisted, then below Zipf 3, 3.5, 4, 4.5, 5, 5.5, 6, 7 and the rest.
BANDS = 10
_BAND_OF_HALF_ZIPF = np.array([0, 0, 0, 1, 1, 1, 2, 3, 4, 5, 6, 7, 8, 8, 9, 9, 9, 9, 9], np.uint8)
WORD_LENGTHS = 12
SENTENCE_LENGTHS = 7  # in steps of SENTENCE_STEP words
SENTENCE_STEP = 7
WINDOW = 40  # words within which a repeat shows a narrow vocabulary
SLOTS = 1 << 16
LAST_USE, USE_COUNT, LAST_OPENING = range(3)  # what each slot holds of its word
FARTHEST = 4.0

# The columns that the loop counts into.
KINDS = 0
USES = KINDS + len(Kind)
TYPES = USES + BANDS
SIZES = TYPES + BANDS
SPANS = SIZES + WORD_LENGTHS
(
    WORDS, LETTERS, DISTINCT, DISTINCT_LETTERS, TWICE, NEAR_REPEATS, DOUBLED, ZIPF, DISTINCT_ZIPF, SENTENCES,
    SQUARED_SPANS, LONGEST, LOWER_STARTS, OPENERS, INNER_CAPITALS, UNENDED, CONTRACTIONS, FRESH_WORDS,
    FRESH_LETTERS, FRESH_SENTENCES, VARIETY, LOG_SPAN, SPAN_VARIATION, ESSAY, COLUMNS,
) = range(SPANS + SENTENCE_LENGTHS, SPANS + SENTENCE_LENGTHS + 25)  # fmt: skip


class _Measure(NamedTuple):
    name: str
    counted: int
    per: int = ESSAY  # taken as at least 1
    curve: np.ufunc | None = None  # square roots even out the noise of small counts


_MEASURES = (
    _Measure("log_words", FRESH_WORDS, curve=np.log1p),
    _Measure("log_distinct_words", DISTINCT, curve=np.log1p),
    _Measure("log_letters", FRESH_LETTERS, curve=np.log1p),
    _Measure("words", FRESH_WORDS, curve=np.sqrt),
    _Measure("distinct_letters", DISTINCT_LETTERS, curve=np.sqrt),
    _Measure("sentences", FRESH_SENTENCES, curve=np.sqrt),
    *(_Measure(f"{kind.name.lower()}_rate", KINDS + kind, WORDS, np.sqrt) for kind in list(Kind)[1:]),
    *(_Measure(f"band_{band}_rate", USES + band, WORDS, np.sqrt) for band in range(BANDS)),
    *(_Measure(f"band_{band}_words", TYPES + band, curve=np.sqrt) for band in range(BANDS)),
    *(
        _Measure(f"{size + 1}_letter_word_rate", SIZES + size, DISTINCT, np.sqrt)
        for size in range(WORD_LENGTHS)
    ),
    *(
        _Measure(f"{SENTENCE_STEP * span}_word_sentence_rate", SPANS + span, WORDS)
        for span in range(SENTENCE_LENGTHS)
    ),
    _Measure("letter_rate", LETTERS, WORDS),
    _Measure("near_repeat_rate", NEAR_REPEATS, WORDS),
    _Measure("zipf_rate", ZIPF, WORDS),
    _Measure("doubled_rate", DOUBLED, WORDS, np.sqrt),
    _Measure("inner_capital_rate", INNER_CAPITALS, WORDS, np.sqrt),
    _Measure("contraction_rate", CONTRACTIONS, WORDS, np.sqrt),
    _Measure("distinct_letter_rate", DISTINCT_LETTERS, DISTINCT),
    _Measure("distinct_zipf_rate", DISTINCT_ZIPF, DISTINCT),
    _Measure("twice_rate", TWICE, DISTINCT),
    _Measure("lower_start_rate", LOWER_STARTS, SENTENCES),
    _Measure("opener_rate", OPENERS, SENTENCES),
    _Measure("unended_rate", UNENDED, SENTENCES),
    _Measure("variety", VARIETY),
    _Measure("sentence_length_rate", LOG_SPAN),
    _Measure("longest_sentence_rate", LONGEST, curve=np.log1p),
    _Measure("sentence_variation_rate", SPAN_VARIATION),
)
_COUNTED, _PER = np.array([(each.counted, each.per) for each in _MEASURES]).T.copy()
_CURVED = {curve: np.array([each.curve is curve for each in _MEASURES]) for curve in (np.sqrt, np.log1p)}

# The columns of `measure`. A name that ends in "_rate" is a share or a mean, and does not grow with length.
MEASURES = tuple(each.name for each in _MEASURES)
LENGTH_MEASURES = 6  # the first columns


@compiled
def _count(tokens: Tokens, zipf: Floats, fresh: Bools, band_of: Ints, history: Ints, counts: Floats) -> None:
    word, kind, length = tokens.word, tokens.kind, tokens.length
    position = 0  # counts on through the batch, so `history` never needs clearing
    for essay in range(len(counts)):
        row, origin = counts[essay], position
        for sentence in within(tokens.essay_sentence_bounds, essay):
            words, fresh_words, ended = 0, 0, False
            for token in within(tokens.sentence_bounds, sentence):
                this, letters = kind[token], length[token]
                row[KINDS + this] += 1
                if this > NAME:
                    ended |= STOP <= this <= ELLIPSIS
                    continue
                position += 1
                words += 1
                slot = word[token] % SLOTS
                # Sums stand in for branches: whether a word is new cannot be predicted.
                is_old, gap = history[slot, LAST_USE] > origin, position - history[slot, LAST_USE]
                is_new, uses = 1 - is_old, 1 + is_old * history[slot, USE_COUNT]
                history[slot, LAST_USE], history[slot, USE_COUNT] = position, uses
                row[LETTERS] += letters
                fresh_words += fresh[token]
                row[FRESH_LETTERS] += fresh[token] * letters
                row[DISTINCT] += is_new
                row[TWICE] += uses == 2
                row[NEAR_REPEATS] += is_old & (gap <= WINDOW)
                row[DOUBLED] += is_old & (gap == 1)
                if words == 1:
                    row[LOWER_STARTS] += this == LOWER
                    row[OPENERS] += history[slot, LAST_OPENING] <= origin
                    history[slot, LAST_OPENING] = position
                else:
                    row[INNER_CAPITALS] += (this == CAPITALISED) & (letters > 1)
                if this <= CAPITALS:
                    band = band_of[int(2 * zipf[token])]
                    row[USES + band] += 1
                    row[ZIPF] += zipf[token]
                    row[CONTRACTIONS] += tokens.ending[token] >> 16 == APOSTROPHE
                    row[TYPES + band] += is_new
                    row[DISTINCT_ZIPF] += is_new * zipf[token]
                    row[DISTINCT_LETTERS] += is_new * letters
                    row[SIZES + min(letters, WORD_LENGTHS) - 1] += is_new
            row[WORDS] += words
            row[FRESH_WORDS] += fresh_words
            row[FRESH_SENTENCES] += fresh_words / max(words, 1)
            row[SENTENCES] += words > 0
            row[SPANS + min(words // SENTENCE_STEP, SENTENCE_LENGTHS - 1)] += words
            row[SQUARED_SPANS] += words * words
            row[LONGEST] = max(row[LONGEST], words)
            row[UNENDED] += not ended
        all_words, sentences = max(row[WORDS], 1.0), max(row[SENTENCES], 1.0)
        span = all_words / sentences
        row[VARIETY], row[LOG_SPAN] = max(row[DISTINCT], 1.0) / math.sqrt(all_words), math.log(span)
        row[SPAN_VARIATION] = math.sqrt(max(row[SQUARED_SPANS] / sentences - span * span, 0.0)) / span


def measure(tokens: Tokens, zipf: Floats, fresh: Bools) -> Floats:
    """A row of measures per essay. The first LENGTH_MEASURES columns measure length.

    Only `fresh` tokens add to the length, so saying a thing twice does not make an essay longer.
    """
    counts = np.zeros((len(tokens.essay_bounds) - 1, COLUMNS))
    _count(tokens, zipf, fresh, _BAND_OF_HALF_ZIPF, np.zeros((SLOTS, 3), np.int32), counts)
    measures = counts.take(_COUNTED, axis=1) / np.maximum(counts, 1).take(_PER, axis=1)
    for curve, columns in _CURVED.items():
        curve(measures, out=measures, where=columns)
    return measures


class Standardiser(NamedTuple):
    """Puts measures in standard deviations of the training essays."""

    mean: Floats
    spread: Floats

    @classmethod
    def fit(cls, measures: Floats) -> "Standardiser":
        spread = measures.std(axis=0)
        return cls(measures.mean(axis=0), np.where(spread > 1e-9, spread, 1e9))

    @classmethod
    def from_state(cls, state: list[Floats], measures: int | None = None) -> "Standardiser":
        mean, spread = checked(state, np.float64, 2, measures)
        if not (spread > 0).all():
            raise ValueError("a spread is not above zero")
        return cls(mean, spread)

    def apply(self, measures: Floats) -> Floats:
        """Clipped, so that one wild measure cannot outweigh the rest."""
        return ((measures - self.mean) / self.spread).clip(-FARTHEST, FARTHEST)


class Neighbours:
    """Points that others are compared with."""

    def __init__(self, points: Floats) -> None:
        # With these two rows more, one product gives all of p*p - 2*p*q + q*q.
        rows = [-2 * points.T, np.ones(len(points), points.dtype), np.vecdot(points, points)]
        self._terms = np.ascontiguousarray(np.vstack(rows) / points.shape[1])

    def squared_distances(self, points: Floats) -> Floats:
        """The mean squared difference between each of these points and each neighbour."""
        terms = np.empty((len(points), len(self._terms)), points.dtype)
        terms[:, :-2], terms[:, -2], terms[:, -1] = points, np.vecdot(points, points), 1
        return terms @ self._terms
