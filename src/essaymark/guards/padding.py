"""Runs of sentences that read more like any other text than like the prompt's essays."""

import math
from typing import NamedTuple

import numpy as np

from essaymark.arrays import Floats, Ints
from essaymark.guards.runs import Runs, best_runs
from essaymark.guards.usage import Reading
from essaymark.text.batch import Batch
from essaymark.text.compiled import compiled, step, within
from essaymark.text.tokens import NAME, NUMBER, Tokens

# Evidence is in nats, for the sentence being the essay's own.
UNLISTED = 1.5  # pasted text is spelled well, so a misspelling speaks for the writer
PAIR_WEIGHT = 0.4
PAIR_CREDIT = 0.3
ECHO = 0.2  # how much of a sentence is expected to echo the rest of its own essay
REPEAT_WEIGHT = 2.0  # a word that comes back is what the passage is about
OWN_LEVEL = 0.25  # a sentence is held to this share of its essay's mean evidence
SWITCH = 0.3  # the cost of starting a run; more would let scattered sentences through
ALL, OWN = range(2)  # of a word's weighted uses: in its essay, and in the sentence at hand
# Once an essay is known to be padded, less is asked of the rest of its padding.
SECOND_LEVEL = 0.4


class _Evidence(NamedTuple):
    """For each sentence."""

    fixed: Floats  # from pairs of words, and spelling
    share: Floats  # how much each of its words vouches for that word elsewhere
    whole: Floats
    first_gain: Floats
    second_gain: Floats


def find_strays(essays: Batch, reading: Reading) -> Runs:
    words, echoes = essays.sentence_words, np.zeros((len(reading.uses), 2))
    found = _Evidence._make([np.empty(len(words)) for _ in _Evidence._fields])
    _weigh(essays.tokens, essays.first_word, words, essays.words, reading, echoes, found)
    strength = best_runs(essays, found.first_gain, SWITCH).strength
    return Runs(strength, found.second_gain, best_runs(essays, found.second_gain, SWITCH).in_run)


@compiled
def _weigh(
    tokens: Tokens,
    first: Ints,
    sentence_words: Floats,
    words: Floats,
    reading: Reading,
    echoes: Floats,
    found: _Evidence,
) -> None:
    for essay in range(len(words)):
        for sentence in within(tokens.essay_sentence_bounds, essay):
            fixed = alone = 0.0
            for token in within(tokens.sentence_bounds, sentence):
                kind, listed = tokens.kind[token], reading.listed[token]
                pairing = min(max(reading.pairing[token], -3.0), 3.0)
                fixed += PAIR_WEIGHT * (pairing + PAIR_CREDIT) * reading.paired[token]
                fixed += UNLISTED * ((kind <= NAME) & (kind != NUMBER) & (not listed))
                alone += _weight(first[token] != token) * reading.belonging[token]
            # A rare word is less strange when the essay's plainly honest sentences use it too.
            share = (0.5 + 0.5 * math.tanh((fixed + alone) / 2)) / max(words[essay], 50.0)
            found.fixed[sentence], found.share[sentence] = fixed, share
            for token in within(tokens.sentence_bounds, sentence):
                echoes[first[token], ALL] += share

        total = 0.0
        for sentence in within(tokens.essay_sentence_bounds, essay):
            evidence = found.fixed[sentence]
            for token in within(tokens.sentence_bounds, sentence):
                echoes[first[token], OWN] += found.share[sentence]
            for token in within(tokens.sentence_bounds, sentence):
                word, weight = first[token], _weight(first[token] != token) * reading.listed[token]
                expected = (1 - ECHO) * reading.here[token] + ECHO * (echoes[word, ALL] - echoes[word, OWN])
                evidence += weight * math.log(expected / reading.elsewhere[token])
            for token in within(tokens.sentence_bounds, sentence):
                echoes[first[token], OWN] = 0
            found.whole[sentence] = evidence
            total += evidence

        for sentence in within(tokens.essay_sentence_bounds, essay):
            level = max(total / max(words[essay], 1.0), 0.0) * sentence_words[sentence]
            damping = (max(sentence_words[sentence], 1.0) / 15) ** -0.2  # words are not independent witnesses
            found.first_gain[sentence] = (OWN_LEVEL * level - found.whole[sentence]) * damping
            found.second_gain[sentence] = (SECOND_LEVEL * level - found.whole[sentence]) * damping


@step
def _weight(comes_back: bool) -> float:
    return 1 + (REPEAT_WEIGHT - 1) * comes_back
