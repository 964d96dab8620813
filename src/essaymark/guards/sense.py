"""Signs that an essay as a whole is not an answer: nonsense, another language, another topic."""

import math
from typing import Any, NamedTuple

import numpy as np

from essaymark.arrays import Floats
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


class Sense(NamedTuple):
    """For each essay, but for the last."""

    order: Floats  # the log odds in nats that its words are in a meant order and not a random one
    unknown: Floats  # the share of its letters that are in words that nobody uses
    far_fetched: Floats  # the share of its words that are real, but rare and unused in the prompt's essays
    topic: Floats  # per word: usual words, keywords, strange words, and all evidence. Then the length.
    listing: Floats  # for each sentence: the evidence that it is only words in a row


def read_sense(essays: Batch, reading: Reading, usage: Usage, little_share: float) -> Sense:
    count, sentences = len(essays), len(essays.sentence_words)
    sense = Sense(*[np.empty(shape) for shape in (count, count, count, (count, TOPIC_SIGNS), sentences)])
    weight = np.exp(-0.3 * np.log(essays.word_uses))  # each further use of a word says less of the topic
    _read(essays.tokens, essays.zipf, weight, reading, usage.counted, little_share, sense)
    return sense


@step
def is_little(zipf: Any, kind: Any) -> Any:
    """Whether a token, or each of an array, is one of the little words that join others."""
    return (zipf >= LITTLE) & (kind <= CAPITALS)


@compiled
def _read(
    tokens: Tokens,
    zipf: Floats,
    weight: Floats,
    reading: Reading,
    counted: int,
    little_share: float,
    out: Sense,
) -> None:
    for essay in range(len(out.order)):
        words = _add_order(tokens, essay, zipf, reading.order, little_share, out)
        _add_strange_words(tokens, essay, words, zipf, reading, out)
        _add_topic(tokens, essay, max(words, 1), weight, reading, counted, out.topic)


@step
def _add_order(
    tokens: Tokens, essay: int, zipf: Floats, odds: Floats, little_share: float, out: Sense
) -> int:
    """A list is in no order, and is without little words. Returns the essay's number of words."""
    absent = math.log((1 - little_share) / (1 - little_share / LIST_RATIO))
    all_words, all_order = 0, 0.0
    for sentence in within(tokens.essay_sentence_bounds, essay):
        words, little, order = 0, 0, 0.0
        for token in within(tokens.sentence_bounds, sentence):
            words += tokens.kind[token] <= NAME
            little += is_little(zipf[token], tokens.kind[token])
            order += odds[token]
        glue = little * math.log(LIST_RATIO) + (words - little) * absent
        out.listing[sentence] = -order - min(glue, MOST_GLUE)
        all_words, all_order = all_words + words, all_order + order
    out.order[essay] = all_order
    return all_words


@step
def _add_strange_words(
    tokens: Tokens, essay: int, words: int, zipf: Floats, reading: Reading, out: Sense
) -> None:
    letters = unknown_letters = rare_words = 0
    for token in within(tokens.essay_bounds, essay):
        kind, length, unused = tokens.kind[token], tokens.length[token], reading.uses[token] < 2
        letters += length * (kind <= NAME)
        unknown_letters += length * (unused & (kind <= NUMBER) & (zipf[token] < 3))
        rare_words += unused & reading.listed[token] & (zipf[token] < 4)
    # The constants keep one odd word from condemning a short answer.
    out.unknown[essay] = unknown_letters / (max(letters, 1) + 10)
    out.far_fetched[essay] = rare_words / (words + 5)


@step
def _add_topic(
    tokens: Tokens, essay: int, words: int, weight: Floats, reading: Reading, counted: int, signs: Floats
) -> None:
    usual = keywords = strange = belonging = 0.0
    for token in within(tokens.essay_bounds, essay):
        uses, counts_for = reading.uses[token] / counted, weight[token] * reading.listed[token]
        usual += _topic_credit(reading.keyness[token], uses, USUAL_WORDS) * counts_for
        keywords += _topic_credit(reading.keyness[token], uses, KEYWORDS) * counts_for
        # Names are left out, since any story has its own.
        strange += min(reading.belonging[token], 0.0) * (tokens.kind[token] == LOWER)
        belonging += reading.belonging[token]
    for column, total in enumerate((usual, keywords, strange, belonging)):
        signs[essay, column] = total / words
    signs[essay, -1] = words


@step
def _topic_credit(keyness: float, uses: float, needed: tuple[float, float]) -> float:
    return min(max(keyness - needed[0], 0.0), 3.0) * min(uses * (1 / needed[1]), 1.0)


def is_other_language(essays: Batch, row: int) -> bool:
    tokens = slice(*essays.tokens.essay_bounds[row : row + 2])
    words = essays.tokens.word[tokens][essays.tokens.kind[tokens] <= CAPITALS]
    language = detect_language(words)
    if UNKNOWN in (language, essays.language):
        return False
    return language_fit(words, language) > language_fit(words, essays.language) + PLAINLY_OTHER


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
