"""Runs of sentences that read more like any other text than like the prompt's essays."""

from typing import NamedTuple

import numpy as np

from essaymark.arrays import Bools, Floats, Ints
from essaymark.guards.usage import Reading
from essaymark.text.batch import Batch
from essaymark.text.compiled import compiled
from essaymark.text.tokens import NUMBER

# Evidence is in nats, for the sentence being the essay's own.
UNLISTED = 1.5  # pasted text is spelled well, so a misspelling speaks for the writer
PAIR_WEIGHT = 0.4
PAIR_CREDIT = 0.3
ECHO = 0.2  # how much of a sentence is expected to echo the rest of its own essay
REPEAT_WEIGHT = 2.0  # a word that comes back is what the passage is about
OWN_LEVEL = 0.25  # a sentence is held to this share of its essay's mean evidence
LENGTH_POWER = 0.6  # a longer essay has more chances to hold an odd sentence
SWITCH = 2.0  # the cost of starting a run
# Once an essay is known to be padded, less is asked of the rest of its padding.
SECOND_SWITCH, SECOND_LEVEL = 1.0, 0.4
# Much padding is never faint: an essay just past the limit loses at most this share, and more further out.
FAINT_SHARE, GROWTH = 0.09, 1.3


class Strays(NamedTuple):
    strength: Floats  # per essay
    gain: Floats  # per sentence: the evidence that it is not the essay's own
    in_run: Bools

    def clearest(self, essays: Batch, row: int, past: float) -> Ints:
        """The sentences to set aside from an essay whose strength is `past` times the limit."""
        first, stop = essays.tokens.essay_sentence_bounds[row : row + 2]
        sentences = first + np.flatnonzero(self.in_run[first:stop])
        words = essays.sentence_words[sentences]
        order = np.argsort(-self.gain[sentences] / np.maximum(words, 1), kind="stable")
        before = np.cumsum(words[order]) - words[order]
        return sentences[order][before < FAINT_SHARE * past**GROWTH * essays.words[row]]


def find_strays(essays: Batch, reading: Reading) -> Strays:
    kind, words = essays.tokens.kind, essays.sentence_words
    pairs = np.log((reading.pair_uses + 0.5) / (2 * reading.pair_chance + 0.5))
    fixed = essays.per_sentence(
        PAIR_WEIGHT * (np.clip(pairs, -3, 3) + PAIR_CREDIT) * (reading.pair_chance > 0)
        + np.float32(UNLISTED) * (essays.is_word & ~reading.listed & (kind != NUMBER))
    )
    weight = np.where(essays.first_word == np.arange(len(kind)), np.float32(1), np.float32(REPEAT_WEIGHT))
    alone = fixed + essays.per_sentence(weight * reading.belonging)

    # A rare word is less strange when the essay's plainly honest sentences use it too.
    honest = 0.5 + 0.5 * np.tanh(alone / 2)
    echoes = np.empty(len(kind), np.float32)
    share = honest / np.maximum(essays.words, 50)[essays.essay_of_sentence]
    _count_echoes(essays.first_word, essays.tokens.sentence_bounds, share, np.zeros((len(kind), 2)), echoes)
    expected = (1 - ECHO) * reading.here + ECHO * echoes
    evidence = fixed + essays.per_sentence(weight * reading.listed * np.log(expected / reading.elsewhere))

    level = (
        np.maximum(essays.per_essay(evidence) / np.maximum(essays.words, 1), 0)[essays.essay_of_sentence]
        * words
    )
    damping = (np.maximum(words, 1) / 15) ** -0.2  # a sentence's words are not independent witnesses
    strength, _ = _best_runs(essays, (OWN_LEVEL * level - evidence) * damping, SWITCH)
    gain = (SECOND_LEVEL * level - evidence) * damping
    _, sentences = _best_runs(essays, gain, SECOND_SWITCH)
    return Strays(strength / (essays.words + 30) ** LENGTH_POWER, gain, sentences)


@compiled
def _count_echoes(first: Ints, bounds: Ints, share: Floats, sums: Floats, echoes: Floats) -> None:
    """For each token, its uses in its essay's other sentences, each weighted by that sentence's share."""
    for sentence in range(len(share)):
        for token in range(bounds[sentence], bounds[sentence + 1]):
            sums[first[token], 0] += share[sentence]
    for sentence in range(len(share)):
        for token in range(bounds[sentence], bounds[sentence + 1]):
            sums[first[token], 1] += share[sentence]
        for token in range(bounds[sentence], bounds[sentence + 1]):
            echoes[token] = sums[first[token], 0] - sums[first[token], 1]
        for token in range(bounds[sentence], bounds[sentence + 1]):
            sums[first[token], 1] = 0


def _best_runs(essays: Batch, gain: Floats, switch: float) -> tuple[Floats, Bools]:
    total, chosen = np.empty(len(essays)), np.empty(len(gain), bool)
    _viterbi(gain, essays.tokens.essay_sentence_bounds, switch, np.empty(len(gain)), total, chosen)
    return total, chosen


@compiled
def _viterbi(gain: Floats, bounds: Ints, switch: float, lead: Floats, total: Floats, chosen: Bools) -> None:
    """The likeliest path of a two-state model: the runs whose gain, less `switch` for each, is greatest."""
    for essay in range(len(total)):
        outside, inside = 0.0, -1e9
        for sentence in range(bounds[essay], bounds[essay + 1]):
            outside, inside = max(outside, inside), max(inside, outside - switch) + gain[sentence]
            lead[sentence] = inside - outside
        total[essay] = max(outside, inside)
        in_run = False
        for sentence in range(bounds[essay + 1] - 1, bounds[essay] - 1, -1):
            in_run = lead[sentence] > (-switch if in_run else 0.0)
            chosen[sentence] = in_run
