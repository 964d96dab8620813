"""Signs that an essay as a whole is not an answer: nonsense, another language, another topic."""

import numpy as np

from essaymark.arrays import Bools, Floats
from essaymark.guards.runs import Runs, best_runs
from essaymark.guards.usage import Reading, Usage
from essaymark.text.batch import Batch
from essaymark.text.language import UNKNOWN, detect_language, language_fit
from essaymark.text.tokens import CAPITALS, LOWER, NUMBER

LITTLE = 6.0  # Zipf value
PLAINLY_OTHER = 0.15  # how much better another language must fit

FEWEST_TOPIC_WORDS = 8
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
    absent = np.log((1 - little_share) / (1 - little_share / LIST_RATIO))
    glue = little * np.log(LIST_RATIO) + (essays.sentence_words - little) * absent
    return best_runs(essays, -order - np.minimum(glue, MOST_GLUE), LIST_SWITCH)


def strange_shares(essays: Batch, reading: Reading) -> tuple[Floats, Floats]:
    """The share of letters in words that nobody uses, and of words that are real but far-fetched."""
    tokens = essays.tokens
    unused = (reading.uses < 2) & (tokens.kind <= NUMBER)
    letters = np.maximum(essays.total(tokens.length * essays.is_word), 1)
    # The constant keeps one misspelt word from condemning a short answer.
    unknown = essays.total(tokens.length * (unused & (essays.zipf < 3))) / (letters + 10)
    return unknown, essays.total(unused & reading.listed & (essays.zipf < 4)) / (essays.words + 5)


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
    weight = reading.listed * np.exp(-0.3 * np.log(essays.word_uses))  # each further use says less
    usual, keywords = (
        essays.total(
            np.clip(ratio - least, 0, 3) * np.minimum(reading.uses / (usage.counted * uses), 1) * weight
        )
        for least, uses in (USUAL_WORDS, KEYWORDS)
    )
    # Names are left out, since any story has its own.
    strange = essays.total(np.minimum(reading.belonging, 0) * (essays.tokens.kind == LOWER))
    words = np.maximum(essays.words, 1)
    return (
        np.column_stack([usual, keywords, strange, essays.total(reading.belonging), words**2])
        / words[:, None]
    )


def off_topic(signs: Floats, typical: Floats) -> Floats:
    """The log odds of another topic, given the signs of the prompt's median essay."""
    usual, keywords = np.log((signs[:, :2] + 1e-4) / (typical[:2] + 1e-4) + 0.05).T
    strange = (signs[:, 2] - typical[2]) / max(typical[3], 0.1)
    length = np.abs(np.log(signs[:, 4] / typical[4]))
    odds = TOPIC_BIAS + sum(
        weight * sign for weight, sign in zip(TOPIC_WEIGHTS, (usual, keywords, strange, length), strict=True)
    )
    return np.where(signs[:, 4] >= FEWEST_TOPIC_WORDS, odds, -np.inf)
