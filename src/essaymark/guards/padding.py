"""Runs of sentences that read more like any other text than like the prompt's essays."""

import numpy as np

from essaymark.arrays import Floats, Ints
from essaymark.guards.runs import Runs, best_runs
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
SWITCH = 0.3  # the cost of starting a run; more would let scattered sentences through
# Once an essay is known to be padded, less is asked of the rest of its padding.
SECOND_LEVEL = 0.4


def find_strays(essays: Batch, reading: Reading) -> Runs:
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
    strength = best_runs(essays, (OWN_LEVEL * level - evidence) * damping, SWITCH).strength
    return best_runs(essays, (SECOND_LEVEL * level - evidence) * damping, SWITCH)._replace(strength=strength)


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
