"""Runs of sentences that read more like any other text than like the prompt's essays."""

import numpy as np

from essaymark.arrays import Floats, Ints
from essaymark.guards.runs import Runs, best_runs
from essaymark.guards.usage import Reading
from essaymark.text.batch import Batch
from essaymark.text.compiled import compiled, within
from essaymark.text.tokens import NAME, NUMBER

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
    tokens, words = essays.tokens, essays.sentence_words
    pairs = np.log((reading.pair_uses + 0.5) / (2 * reading.pair_chance + 0.5))
    fixed, alone = np.empty((2, len(words)))
    weight = np.empty(len(pairs), np.float32)
    _weigh_alone(tokens.kind, tokens.sentence_bounds, essays.first_word, reading, pairs, weight, fixed, alone)

    # A rare word is less strange when the essay's plainly honest sentences use it too.
    honest = 0.5 + 0.5 * np.tanh(alone / 2)
    echoes = np.empty(len(pairs), np.float32)
    share = honest / np.maximum(essays.words, 50).take(essays.essay_of_sentence)
    _count_echoes(essays.first_word, tokens.sentence_bounds, share, np.zeros((len(pairs), 2)), echoes)
    expected = (1 - ECHO) * reading.here + ECHO * echoes
    evidence = fixed + essays.per_sentence(weight * np.log(expected / reading.elsewhere))

    mean = np.maximum(essays.per_essay(evidence) / np.maximum(essays.words, 1), 0)
    level = mean.take(essays.essay_of_sentence) * words
    damping = (np.maximum(words, 1) / 15) ** -0.2  # a sentence's words are not independent witnesses
    strength = best_runs(essays, (OWN_LEVEL * level - evidence) * damping, SWITCH).strength
    return best_runs(essays, (SECOND_LEVEL * level - evidence) * damping, SWITCH)._replace(strength=strength)


@compiled
def _weigh_alone(
    kind: Ints,
    bounds: Ints,
    first: Ints,
    reading: Reading,
    pairs: Floats,
    weight: Floats,
    fixed: Floats,
    alone: Floats,
) -> None:
    """Each word's weight. Each sentence's evidence from pairs and spelling, and that with its words' too."""
    for sentence in range(len(fixed)):
        form = topic = 0.0
        for token in within(bounds, sentence):
            listed, pair = reading.listed[token], min(max(pairs[token], -3.0), 3.0)
            misspelt = (kind[token] <= NAME) & (kind[token] != NUMBER) & (not listed)
            form += (
                PAIR_WEIGHT * (pair + PAIR_CREDIT) * (reading.pair_chance[token] > 0) + UNLISTED * misspelt
            )
            weight[token] = listed * (1 + (REPEAT_WEIGHT - 1) * (first[token] != token))
            topic += weight[token] * reading.belonging[token]
        fixed[sentence], alone[sentence] = form, form + topic


@compiled
def _count_echoes(first: Ints, bounds: Ints, share: Floats, sums: Floats, echoes: Floats) -> None:
    """For each token, its uses in its essay's other sentences, each weighted by that sentence's share."""
    for sentence in range(len(share)):
        for token in within(bounds, sentence):
            sums[first[token], 0] += share[sentence]
    for sentence in range(len(share)):
        for token in within(bounds, sentence):
            sums[first[token], 1] += share[sentence]
        for token in within(bounds, sentence):
            echoes[token] = sums[first[token], 0] - sums[first[token], 1]
        for token in within(bounds, sentence):
            sums[first[token], 1] = 0
