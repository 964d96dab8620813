"""Signs that an essay as a whole is not an answer: nonsense, another language, another topic."""

import math

import numpy as np

from essaymark.arrays import Bools, Floats, Ints
from essaymark.guards.runs import Runs, best_runs
from essaymark.guards.usage import Reading, Usage
from essaymark.text.batch import Batch
from essaymark.text.compiled import compiled, step, within
from essaymark.text.language import UNKNOWN, detect_language, language_fit
from essaymark.text.tokens import CAPITALS, LOWER, NAME, NUMBER, Tokens

LITTLE = 6.0  # Zipf value
PLAINLY_OTHER = 0.15  # how much better another language must fit

FEWEST_TOPIC_WORDS = 8
TOPIC_SIGNS = 5
LIST_RATIO = 7  # how much rarer little words are in a list
MOST_GLUE = 4.0  # nats; a learner's sentence can be in an odd order and still has them
LIST_SWITCH = 2.0

# The log ratio to general use that a word must pass, and the uses per essay at which it counts in full.
USUAL_WORDS, KEYWORDS = (0.7, 0.01), (2.5, 0.1)
# How the signs, each relative to the prompt's median essay, tell real essays on another question from a
# prompt's own. One set serves every prompt; it was fitted on the dev parts of ASAP's.
TOPIC_WEIGHTS = (-4.2, -2.1, -5.0, 1.3)
TOPIC_BIAS = -11.1


def word_order(essays: Batch, reading: Reading) -> Floats:
    """For each sentence, the log odds in nats that its words are in a meant order and not a random one."""
    return essays.per_sentence(np.log((reading.pair_uses + 0.3) / (reading.pair_chance + 0.3)))


def little_words(essays: Batch) -> Bools:
    return (essays.zipf >= LITTLE) & (essays.tokens.kind <= CAPITALS)


def find_lists(essays: Batch, order: Floats, little_share: float) -> Runs:
    """Sentences that are only words in a row: in no order, and without the little words that join others."""
    little = essays.per_sentence(little_words(essays))
    absent = math.log((1 - little_share) / (1 - little_share / LIST_RATIO))
    glue = little * math.log(LIST_RATIO) + (essays.sentence_words - little) * absent
    return best_runs(essays, -order - np.minimum(glue, MOST_GLUE), LIST_SWITCH)


def strange_shares(essays: Batch, reading: Reading) -> tuple[Floats, Floats]:
    """The share of letters in words that nobody uses, and of words that are real but far-fetched."""
    unknown, far_fetched = np.empty(len(essays)), np.empty(len(essays))
    _count_strange(essays.tokens, essays.zipf, reading.uses, reading.listed, unknown, far_fetched)
    return unknown, far_fetched


@compiled
def _count_strange(
    tokens: Tokens, zipf: Floats, uses: Floats, listed: Bools, unknown: Floats, far_fetched: Floats
) -> None:
    for essay in range(len(unknown)):
        words = letters = unknown_letters = rare_words = 0
        for token in within(tokens.essay_bounds, essay):
            kind, length, unused = tokens.kind[token], tokens.length[token], uses[token] < 2
            words += kind <= NAME
            letters += length * (kind <= NAME)
            unknown_letters += length * (unused & (kind <= NUMBER) & (zipf[token] < 3))
            rare_words += unused & listed[token] & (zipf[token] < 4)
        # The constant keeps one misspelt word from condemning a short answer.
        unknown[essay], far_fetched[essay] = (
            unknown_letters / (max(letters, 1) + 10),
            rare_words / (words + 5),
        )


def is_other_language(essays: Batch, row: int) -> bool:
    tokens = slice(*essays.tokens.essay_bounds[row : row + 2])
    words = essays.tokens.word[tokens][essays.tokens.kind[tokens] <= CAPITALS]
    language = detect_language(words)
    if UNKNOWN in (language, essays.language):
        return False
    return language_fit(words, language) > language_fit(words, essays.language) + PLAINLY_OTHER


def topic_signs(essays: Batch, reading: Reading, usage: Usage) -> Floats:
    """Per word: usual words, keywords, and evidence against from strange words. Then the length."""
    ratio = np.log(np.maximum(reading.uses, 0.1) / (usage.total * reading.general))
    weight = np.exp(-0.3 * np.log(essays.word_uses)) * reading.listed  # each further use says less
    signs, kind, bounds = np.empty((len(essays), TOPIC_SIGNS)), essays.tokens.kind, essays.tokens.essay_bounds
    _add_topic_signs(kind, bounds, reading, ratio, weight, usage.counted, essays.words, signs)
    return signs


@compiled
def _add_topic_signs(
    kind: Ints,
    bounds: Ints,
    reading: Reading,
    ratio: Floats,
    weight: Floats,
    counted: int,
    words: Floats,
    signs: Floats,
) -> None:
    for essay in range(len(signs)):
        usual = keywords = strange = belonging = 0.0
        for token in within(bounds, essay):
            uses = reading.uses[token] / counted
            usual += _topic_credit(ratio[token], uses, USUAL_WORDS) * weight[token]
            keywords += _topic_credit(ratio[token], uses, KEYWORDS) * weight[token]
            # Names are left out, since any story has its own.
            strange += min(reading.belonging[token], 0.0) * (kind[token] == LOWER)
            belonging += reading.belonging[token]
        length = max(words[essay], 1.0)
        for column, total in enumerate((usual, keywords, strange, belonging, length * length)):
            signs[essay, column] = total / length


@step
def _topic_credit(ratio: float, uses: float, needed: tuple[float, float]) -> float:
    return min(max(ratio - needed[0], 0.0), 3.0) * min(uses * (1 / needed[1]), 1.0)


def off_topic(signs: Floats, typical: Floats) -> Floats:
    """The log odds of another topic, given the signs of the prompt's median essay."""
    odds = np.empty(len(signs))
    _weigh_topic(signs, typical, odds)
    return odds


@compiled
def _weigh_topic(signs: Floats, typical: Floats, odds: Floats) -> None:
    for essay in range(len(odds)):
        usual = math.log((signs[essay, 0] + 1e-4) / (typical[0] + 1e-4) + 0.05)
        keywords = math.log((signs[essay, 1] + 1e-4) / (typical[1] + 1e-4) + 0.05)
        strange = (signs[essay, 2] - typical[2]) / max(typical[3], 0.1)
        length = abs(math.log(signs[essay, 4] / typical[4]))
        odds[essay] = TOPIC_BIAS if signs[essay, 4] >= FEWEST_TOPIC_WORDS else -math.inf
        for place, sign in enumerate((usual, keywords, strange, length)):
            odds[essay] += TOPIC_WEIGHTS[place] * sign
