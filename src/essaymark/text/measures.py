"""Measures of an essay that need no grammar of its language: lengths, vocabulary, punctuation, variety."""

import math
from typing import NamedTuple

import numpy as np

from essaymark.arrays import Bools, Floats, Ints, checked
from essaymark.text.compiled import compiled, step, within
from essaymark.text.recurrence import Recurrence
from essaymark.text.tokens import APOSTROPHE, CAPITALISED, CAPITALS, ELLIPSIS, LOWER, NAME, STOP, Kind, Tokens

# Frequency bands: unlisted, then below Zipf 3, 3.5, 4, 4.5, 5, 5.5, 6, 7 and the rest.
BANDS = 10
_BAND_OF_HALF_ZIPF = np.array([0, 0, 0, 1, 1, 1, 2, 3, 4, 5, 6, 7, 8, 8, 9, 9, 9, 9, 9], np.uint8)
WORD_LENGTHS = 12
SENTENCE_LENGTHS = 7  # in steps of SENTENCE_STEP words
SENTENCE_STEP = 7
WINDOW = 40  # words within which a repeat shows a narrow vocabulary
LAST_USE, USE_COUNT, OPENED = range(3)  # what the loop remembers of each word
PLAIN, ROOT, LOG = range(3)  # curves; square roots even out the noise of small counts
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
    curve: int = PLAIN


_MEASURES = (
    _Measure("log_words", FRESH_WORDS, curve=LOG),
    _Measure("log_distinct_words", DISTINCT, curve=LOG),
    _Measure("log_letters", FRESH_LETTERS, curve=LOG),
    _Measure("words", FRESH_WORDS, curve=ROOT),
    _Measure("distinct_letters", DISTINCT_LETTERS, curve=ROOT),
    _Measure("sentences", FRESH_SENTENCES, curve=ROOT),
    *(_Measure(f"{kind.name.lower()}_rate", KINDS + kind, WORDS, ROOT) for kind in list(Kind)[1:]),
    *(_Measure(f"band_{band}_rate", USES + band, WORDS, ROOT) for band in range(BANDS)),
    *(_Measure(f"band_{band}_words", TYPES + band, curve=ROOT) for band in range(BANDS)),
    *(_Measure(f"{size + 1}_letter_word_rate", SIZES + size, DISTINCT, ROOT) for size in range(WORD_LENGTHS)),
    *(
        _Measure(f"{SENTENCE_STEP * span}_word_sentence_rate", SPANS + span, WORDS)
        for span in range(SENTENCE_LENGTHS)
    ),
    _Measure("letter_rate", LETTERS, WORDS),
    _Measure("near_repeat_rate", NEAR_REPEATS, WORDS),
    _Measure("zipf_rate", ZIPF, WORDS),
    _Measure("doubled_rate", DOUBLED, WORDS, ROOT),
    _Measure("inner_capital_rate", INNER_CAPITALS, WORDS, ROOT),
    _Measure("contraction_rate", CONTRACTIONS, WORDS, ROOT),
    _Measure("distinct_letter_rate", DISTINCT_LETTERS, DISTINCT),
    _Measure("distinct_zipf_rate", DISTINCT_ZIPF, DISTINCT),
    _Measure("twice_rate", TWICE, DISTINCT),
    _Measure("lower_start_rate", LOWER_STARTS, SENTENCES),
    _Measure("opener_rate", OPENERS, SENTENCES),
    _Measure("unended_rate", UNENDED, SENTENCES),
    _Measure("variety", VARIETY),
    _Measure("sentence_length_rate", LOG_SPAN),
    _Measure("longest_sentence_rate", LONGEST, curve=LOG),
    _Measure("sentence_variation_rate", SPAN_VARIATION),
)
_FORMULAS = np.array([each[1:] for each in _MEASURES])

# The columns of `measure`. A name that ends in "_rate" is a share or a mean, and does not grow with length.
MEASURES = tuple(each.name for each in _MEASURES)
LENGTH_MEASURES = 6  # the first columns


@compiled
def _count(
    tokens: Tokens, zipf: Floats, fresh: Bools, first: Ints, history: Ints, row: Floats, measures: Floats
) -> None:
    kind, length = tokens.kind, tokens.length
    for essay in range(len(measures)):
        position = 0
        for column in range(COLUMNS):
            row[column] = 0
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
                word = first[token]
                uses, gap = history[word, USE_COUNT] + 1, position - history[word, LAST_USE]
                history[word, USE_COUNT], history[word, LAST_USE] = uses, position
                # Sums stand in for branches: whether a word is new cannot be predicted.
                is_new, is_old = uses == 1, uses > 1
                row[LETTERS] += letters
                fresh_words += fresh[token]
                row[FRESH_LETTERS] += fresh[token] * letters
                row[DISTINCT] += is_new
                row[TWICE] += uses == 2
                row[NEAR_REPEATS] += is_old & (gap <= WINDOW)
                row[DOUBLED] += is_old & (gap == 1)
                if words == 1:
                    row[LOWER_STARTS] += this == LOWER
                    row[OPENERS] += 1 - history[word, OPENED]
                    history[word, OPENED] = 1
                else:
                    row[INNER_CAPITALS] += (this == CAPITALISED) & (letters > 1)
                if this <= CAPITALS:
                    band = _BAND_OF_HALF_ZIPF[int(2 * zipf[token])]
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
        _finish(row, essay, measures)


@step
def _finish(row: Floats, essay: int, measures: Floats) -> None:
    words, sentences = max(row[WORDS], 1.0), max(row[SENTENCES], 1.0)
    span = words / sentences
    row[VARIETY], row[LOG_SPAN] = max(row[DISTINCT], 1.0) / math.sqrt(words), math.log(span)
    row[SPAN_VARIATION] = math.sqrt(max(row[SQUARED_SPANS] / sentences - span * span, 0.0)) / span
    for column in range(len(_FORMULAS)):
        value, curve = row[_FORMULAS[column, 0]] / max(row[_FORMULAS[column, 1]], 1.0), _FORMULAS[column, 2]
        measures[essay, column] = (
            math.sqrt(value) if curve == ROOT else math.log1p(value) if curve == LOG else value
        )


def measure(tokens: Tokens, zipf: Floats, recurrence: Recurrence) -> Floats:
    """A row of measures per essay. The first LENGTH_MEASURES columns measure length.

    Only `fresh` tokens add to the length, so saying a thing twice does not make an essay longer.
    """
    measures = np.empty((len(tokens.essay_bounds) - 1, len(MEASURES)))
    first, fresh = recurrence.first_alike, recurrence.fresh
    _count(tokens, zipf, fresh, first, np.zeros((len(first), 3), np.int32), np.empty(COLUMNS), measures)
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
        if measures.shape[1:] != self.mean.shape:
            raise ValueError(f"expected {len(self.mean)} measures of each essay")
        points = np.empty(measures.shape)
        _standardise(np.ascontiguousarray(measures), self.mean, self.spread, points)
        return points


@compiled
def _standardise(measures: Floats, mean: Floats, spread: Floats, points: Floats) -> None:
    for row in range(len(points)):
        for column in range(len(mean)):
            point = (measures[row, column] - mean[column]) / spread[column]
            points[row, column] = min(max(point, -FARTHEST), FARTHEST)


class Neighbours:
    """Points that others are compared with."""

    def __init__(self, points: Floats) -> None:
        # With two more terms on each side, one product is p*p - 2*p*q + q*q.
        rows = [-2 * points.T, np.ones(len(points), points.dtype), np.vecdot(points, points)]
        self._terms = np.ascontiguousarray(np.vstack(rows) / points.shape[1])

    def squared_distances(self, points: Floats) -> Floats:
        """The mean squared difference between each of these points and each neighbour."""
        terms = np.empty((len(points), points.shape[1] + 2), points.dtype)
        _add_terms(points, terms)
        return terms.dot(self._terms)


@compiled
def _add_terms(points: Floats, terms: Floats) -> None:
    for row in range(len(points)):
        squares = 0.0
        for column in range(points.shape[1]):
            terms[row, column] = points[row, column]
            squares += points[row, column] * points[row, column]
        terms[row, -2], terms[row, -1] = squares, 1
