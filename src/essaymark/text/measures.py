"""Measures of an essay that need no grammar of its language: lengths, vocabulary, punctuation, variety."""

from typing import NamedTuple

import numpy as np

from essaymark.arrays import Bools, Floats, Ints
from essaymark.text.compiled import compiled
from essaymark.text.tokens import APOSTROPHE, CAPITALISED, CAPITALS, ELLIPSIS, LOWER, NAME, STOP, Kind, Tokens

# Frequency bands: unlisted, then below Zipf 3, 3.5, 4, 4.5, 5, 5.5, 6, 7 and the rest.
BANDS = 10
_BAND_OF_HALF_ZIPF = np.array([0, 0, 0, 1, 1, 1, 2, 3, 4, 5, 6, 7, 8, 8, 9, 9, 9, 9, 9])
WORD_LENGTHS = 12
SENTENCE_LENGTHS = 7  # in steps of SENTENCE_STEP words
SENTENCE_STEP = 7
WINDOW = 40  # words within which a repeat shows a narrow vocabulary
SLOTS = 1 << 16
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
    FRESH_LETTERS, FRESH_SENTENCES, COLUMNS,
) = range(SPANS + SENTENCE_LENGTHS, SPANS + SENTENCE_LENGTHS + 21)  # fmt: skip

# The columns of `measure`. A name that ends in "_rate" is a share or a mean, and does not grow with length.
MEASURES = (
    *("log_words", "log_distinct_words", "log_letters", "words", "distinct_letters", "sentences"),
    *(f"{kind.name.lower()}_rate" for kind in list(Kind)[1:]),
    *(f"band_{band}_rate" for band in range(BANDS)),
    *(f"band_{band}_words" for band in range(BANDS)),
    *(f"{letters + 1}_letter_word_rate" for letters in range(WORD_LENGTHS)),
    *(f"{SENTENCE_STEP * step}_word_sentence_rate" for step in range(SENTENCE_LENGTHS)),
    *(
        "letter_rate",
        "near_repeat_rate",
        "zipf_rate",
        "doubled_rate",
        "inner_capital_rate",
        "contraction_rate",
    ),
    *("distinct_letter_rate", "distinct_zipf_rate", "twice_rate", "lower_start_rate", "opener_rate"),
    *("unended_rate", "variety", "sentence_length_rate", "longest_sentence_rate", "sentence_variation_rate"),
)
LENGTH_MEASURES = 6  # the first columns


@compiled
def _count(tokens: Tokens, zipf: Floats, fresh: Bools, band_of: Ints, history: Ints, counts: Floats) -> None:
    word, kind, length = tokens.word, tokens.kind, tokens.length
    position = 0  # counts on through the batch, so `history` never needs clearing
    for essay in range(len(counts)):
        row, origin = counts[essay], position
        for sentence in range(tokens.essay_sentence_bounds[essay], tokens.essay_sentence_bounds[essay + 1]):
            words, fresh_words, ended = 0, 0, False
            for token in range(tokens.sentence_bounds[sentence], tokens.sentence_bounds[sentence + 1]):
                this = kind[token]
                row[KINDS + this] += 1
                if this > NAME:
                    ended |= STOP <= this <= ELLIPSIS
                    continue
                position += 1
                words += 1
                past = history[word[token] % SLOTS]  # last use, uses, last use as an opener
                is_new = past[0] <= origin
                past[1] = 1 if is_new else past[1] + 1
                row[LETTERS] += length[token]
                fresh_words += fresh[token]
                row[FRESH_LETTERS] += fresh[token] * length[token]
                row[DISTINCT] += is_new
                row[TWICE] += past[1] == 2
                row[NEAR_REPEATS] += not is_new and position - past[0] <= WINDOW
                row[DOUBLED] += not is_new and position - past[0] == 1
                past[0] = position
                if words == 1:
                    row[LOWER_STARTS] += this == LOWER
                    row[OPENERS] += past[2] <= origin
                    past[2] = position
                else:
                    row[INNER_CAPITALS] += this == CAPITALISED and length[token] > 1
                if this <= CAPITALS:
                    band = band_of[int(2 * zipf[token])]
                    row[USES + band] += 1
                    row[ZIPF] += zipf[token]
                    row[CONTRACTIONS] += tokens.ending[token] >> 16 == APOSTROPHE
                    if is_new:
                        row[TYPES + band] += 1
                        row[DISTINCT_ZIPF] += zipf[token]
                        row[DISTINCT_LETTERS] += length[token]
                        row[SIZES + min(length[token], WORD_LENGTHS) - 1] += 1
            row[WORDS] += words
            row[FRESH_WORDS] += fresh_words
            row[FRESH_SENTENCES] += fresh_words / max(words, 1)
            row[SENTENCES] += words > 0
            row[SPANS + min(words // SENTENCE_STEP, SENTENCE_LENGTHS - 1)] += words
            row[SQUARED_SPANS] += words * words
            row[LONGEST] = max(row[LONGEST], words)
            row[UNENDED] += not ended


def measure(tokens: Tokens, zipf: Floats, fresh: Bools) -> Floats:
    """A row of measures per essay. The first LENGTH_MEASURES columns measure length.

    Only `fresh` tokens add to the length, so saying a thing twice does not make an essay longer.
    """
    counts = np.zeros((len(tokens.essay_bounds) - 1, COLUMNS))
    _count(tokens, zipf, fresh, _BAND_OF_HALF_ZIPF, np.zeros((SLOTS, 3), np.int32), counts)
    words, distinct, sentences = (
        np.maximum(counts[:, [column]], 1) for column in (WORDS, DISTINCT, SENTENCES)
    )
    span = words / sentences
    return np.hstack(
        [
            np.log1p(counts[:, [FRESH_WORDS, DISTINCT, FRESH_LETTERS]]),
            np.sqrt(counts[:, [FRESH_WORDS, DISTINCT_LETTERS, FRESH_SENTENCES]]),
            # Square roots even out the noise of small counts.
            np.sqrt(counts[:, KINDS + 1 : TYPES] / words),
            np.sqrt(counts[:, TYPES:SIZES]),
            np.sqrt(counts[:, SIZES:SPANS] / distinct),
            counts[:, SPANS:WORDS] / words,
            counts[:, [LETTERS, NEAR_REPEATS, ZIPF]] / words,
            np.sqrt(counts[:, [DOUBLED, INNER_CAPITALS, CONTRACTIONS]] / words),
            counts[:, [DISTINCT_LETTERS, DISTINCT_ZIPF, TWICE]] / distinct,
            counts[:, [LOWER_STARTS, OPENERS, UNENDED]] / sentences,
            distinct / np.sqrt(words),
            np.log(span),
            np.log1p(counts[:, [LONGEST]]),
            np.sqrt(np.maximum(counts[:, [SQUARED_SPANS]] / sentences - span**2, 0)) / span,
        ]
    )


class Standardiser(NamedTuple):
    """Puts measures in standard deviations of the training essays."""

    mean: Floats
    spread: Floats

    @classmethod
    def fit(cls, measures: Floats) -> "Standardiser":
        spread = measures.std(axis=0)
        return cls(measures.mean(axis=0), np.where(spread > 1e-9, spread, 1e9))

    def apply(self, measures: Floats) -> Floats:
        """Clipped, so that one wild measure cannot outweigh the rest."""
        return np.clip((measures - self.mean) / self.spread, -FARTHEST, FARTHEST)


def squared_distances(points: Floats, others: Floats) -> Floats:
    """The mean squared difference between each point and each of the others."""
    distances = points @ (others.T * (-2 / points.shape[1]))
    distances += np.mean(points**2, axis=1)[:, None]
    distances += np.mean(others**2, axis=1)
    return distances
