"""Whether an essay's sentences are in an order that someone meant."""

import math
from typing import TYPE_CHECKING

import numpy as np

from essaymark.arrays import Floats, Ints
from essaymark.text.batch import Batch
from essaymark.text.compiled import compiled, step, within
from essaymark.text.tokens import NAME, Tokens

if TYPE_CHECKING:
    from scipy.sparse import csr_array

FEWEST_SENTENCES = 10
SLOTS = 1 << 14
RIDGE = 8.0
STEPS = 10
FOLDS = 3
MOST_SENTENCES = 40_000
PLACES = 5
# How much each witness counts: the columns of `_places`, then words shared between neighbours.
PLACE_WEIGHTS, NEIGHBOURS_WEIGHT = (1.0, 1.15, 0.3, 0.8, 0.45), 0.8
LAST_SENTENCE, SENTENCES = range(2)  # what is remembered of each word


def fit_order(essays: Batch) -> tuple[Floats, Floats]:
    """Ridge weights that tell a sentence's place from its words, and each essay's held-out disorder."""
    from scipy.sparse import csr_array

    slots, values = _features(essays)
    bounds = essays.tokens.sentence_bounds
    in_use = np.bincount(slots, minlength=SLOTS) > 0
    features = csr_array(
        (values, (np.cumsum(in_use) - 1)[slots], bounds), shape=(len(bounds) - 1, in_use.sum())
    )
    fold = essays.essay_of_sentence % FOLDS
    # One fit without each fold, and a last one on them all.
    used = (fold[:, None] != np.arange(FOLDS + 1)) & (np.arange(len(fold)) < MOST_SENTENCES)[:, None]
    mask = np.repeat(used, PLACES, axis=1).astype(np.float32)
    weights = _ridge(features, np.tile(_places(essays).astype(np.float32), FOLDS + 1), mask)
    guesses = (features @ weights).reshape(-1, FOLDS + 1, PLACES)[np.arange(len(fold)), fold]
    table = np.zeros((SLOTS, PLACES), np.float32)
    table[in_use] = weights[:, -PLACES:]
    return table, _disorder(essays, guesses.astype(np.float64))


def disorder(essays: Batch, weights: Floats) -> Floats:
    """About 0 for shuffled sentences, and more negative the plainer their order is."""
    guesses = np.zeros((len(essays.sentence_words), PLACES))
    _guess(*_features(essays), essays.tokens.sentence_bounds, weights, guesses)
    return _disorder(essays, guesses)


def _features(essays: Batch) -> tuple[Ints, Floats]:
    """A slot and a value for each token. A sentence's first two are told apart from the rest."""
    words = essays.tokens.word
    slots, values = np.empty(len(words), np.uint32), np.empty(len(words), np.float32)
    _fill_features(words, essays.pairs, essays.tokens.sentence_bounds, slots, values)
    return slots, values


@compiled
def _fill_features(words: Ints, pairs: Ints, bounds: Ints, slots: Ints, values: Floats) -> None:
    for sentence in range(len(bounds) - 1):
        first, size = bounds[sentence], bounds[sentence + 1] - bounds[sentence]
        for token in within(bounds, sentence):
            slots[token], values[token] = words[token] % SLOTS, 1 / math.sqrt(size)
        slots[first], values[first] = (words[first] >> 14) % SLOTS, 0.7
        if size > 1:
            slots[first + 1], values[first + 1] = pairs[first + 1] % SLOTS, 0.4


def _places(essays: Batch) -> Floats:
    """Three curves of each sentence's place, and whether it is first or last. Each sums to 0 in an essay."""
    places = np.empty((len(essays.sentence_words), PLACES))
    _fill_places(essays.tokens.essay_sentence_bounds, places)
    return places


@compiled
def _fill_places(bounds: Ints, places: Floats) -> None:
    for essay in range(len(bounds) - 1):
        count = bounds[essay + 1] - bounds[essay]
        for place in range(count):
            sentence, along = bounds[essay] + place, (place + 0.5) / count - 0.5
            places[sentence, 0] = along
            places[sentence, 1] = along * along - (1 - 1 / (count * count)) / 12
            places[sentence, 2] = along * (along * along - 0.15)
            places[sentence, 3] = (place == 0) - 1 / count
            places[sentence, 4] = (place == count - 1) - 1 / count


def _ridge(features: "csr_array", targets: Floats, mask: Floats) -> Floats:
    """Conjugate gradients for every column at once, each from the rows that its mask keeps."""
    residual = features.T @ (targets * mask)
    weights, direction = np.zeros_like(residual), residual.copy()
    size = np.einsum("ij,ij->j", residual, residual) + 1e-20
    for _ in range(STEPS):
        image = features.T @ (features @ direction * mask) + RIDGE * direction
        stride = size / (np.einsum("ij,ij->j", direction, image) + 1e-20)
        weights += stride * direction
        residual -= stride * image
        size, before = np.einsum("ij,ij->j", residual, residual) + 1e-20, size
        direction = residual + size / before * direction
    return weights


def _disorder(essays: Batch, guesses: Floats) -> Floats:
    """Each witness is a z-score against all the orders that the sentences could have had."""
    found, history = np.empty(len(essays)), np.zeros((len(essays.zipf), 2), np.int32)
    _judge(essays.tokens, essays.zipf, essays.first_word, guesses, _places(essays), history, found)
    return found


@compiled
def _guess(slots: Ints, values: Floats, bounds: Ints, weights: Floats, guesses: Floats) -> None:
    for sentence in range(len(guesses)):
        for token in within(bounds, sentence):
            slot, value = slots[token], values[token]
            for column in range(PLACES):
                guesses[sentence, column] += value * weights[slot, column]


@compiled
def _judge(
    tokens: Tokens, zipf: Floats, first: Ints, guesses: Floats, places: Floats, history: Ints, found: Floats
) -> None:
    bounds = tokens.essay_sentence_bounds
    for essay in range(len(found)):
        found[essay] = -math.inf
        if bounds[essay + 1] - bounds[essay] >= FEWEST_SENTENCES:
            found[essay] = -NEIGHBOURS_WEIGHT * _compare_neighbours(tokens, essay, zipf, first, history)
            for column, weight in enumerate(PLACE_WEIGHTS):
                found[essay] -= weight * _compare_places(guesses, places, column, bounds, essay)


@step
def _compare_places(guesses: Floats, places: Floats, column: int, bounds: Ints, essay: int) -> float:
    count = bounds[essay + 1] - bounds[essay]
    product = total = squares = place_squares = 0.0
    for sentence in within(bounds, essay):
        guess, place = guesses[sentence, column], places[sentence, column]
        product, total = product + guess * place, total + guess
        squares, place_squares = squares + guess * guess, place_squares + place * place
    variance = (squares - total * total / count) * place_squares / (count - 1)
    return product / math.sqrt(variance + 1e-6)


@step
def _compare_neighbours(tokens: Tokens, essay: int, zipf: Floats, first: Ints, history: Ints) -> float:
    """How much more than chance a word comes back in the next sentence or two."""
    start, stop = tokens.essay_sentence_bounds[essay], tokens.essay_sentence_bounds[essay + 1]
    count, near, chance, variance = stop - start, 0.0, 0.0, 1e-6
    for sentence in range(start, stop):
        for token in within(tokens.sentence_bounds, sentence):
            word = first[token]
            gap, uses = sentence - history[word, LAST_SENTENCE], history[word, SENTENCES]
            # Sums stand in for branches, which could not be predicted.
            nearness = (uses > 0) * (2 * (gap == 1) + (gap == 2)) / 2
            near += _rarity(tokens.kind[token], zipf[token]) * nearness
            history[word, LAST_SENTENCE], history[word, SENTENCES] = (
                sentence,
                uses + ((uses == 0) | (gap > 0)),
            )
    each, each_other = 1 / count, 1 / (count - 1)
    for token in within(tokens.essay_bounds, essay):
        uses, rarity = history[token, SENTENCES], _rarity(tokens.kind[token], zipf[token])
        next_one, spread = uses * (uses - 1) * each, rarity * (1 - uses * each)
        chance += rarity * next_one * (1 + 0.5 * (count - uses) * each_other)
        variance += next_one * spread * spread
    return (near - chance) / math.sqrt(variance + 1)


@step
def _rarity(kind: int, zipf: float) -> float:
    return min(max(7.5 - zipf, 0.0), 1.0) * (kind <= NAME)
