"""Whether an essay's sentences are in an order that someone meant."""

from typing import TYPE_CHECKING

import numpy as np

from essaymark.arrays import Floats, Ints
from essaymark.text.batch import Batch
from essaymark.text.compiled import compiled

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
WEIGHTS = np.array([1.0, 1.15, 0.3, 0.8, 0.45, 0.8])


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
    _guess(*_features(essays), essays.tokens.sentence_bounds, weights.reshape(SLOTS, PLACES), guesses)
    return _disorder(essays, guesses)


def _features(essays: Batch) -> tuple[Ints, Floats]:
    """A slot and a value for each token. A sentence's first two are told apart from the rest."""
    bounds, words = essays.tokens.sentence_bounds, essays.tokens.word
    slots, sizes = words % SLOTS, np.diff(bounds)
    values = np.repeat(sizes.astype(np.float32) ** -0.5, sizes)
    first, second = bounds[:-1], bounds[:-1][sizes > 1] + 1
    slots[first], slots[second] = (words[first] >> 14) % SLOTS, essays.pairs[second] % SLOTS
    values[first], values[second] = 0.7, 0.4
    return slots, values


def _places(essays: Batch) -> Floats:
    """Three curves of each sentence's place, and whether it is first or last. Each sums to 0 in an essay."""
    bounds = essays.tokens.essay_sentence_bounds
    count = np.diff(bounds)[essays.essay_of_sentence]
    place = np.arange(len(count)) - bounds[essays.essay_of_sentence]
    along = (place + 0.5) / count - 0.5
    outward = along**2 - (1 - 1 / count**2) / 12
    ends = [(place == end) - 1 / count for end in (0, count - 1)]
    return np.column_stack([along, outward, along * (along**2 - 0.15), *ends])


def _ridge(features: "csr_array", targets: Floats, mask: Floats) -> Floats:
    """Conjugate gradients for every column at once, each from the rows that its mask keeps."""
    residual = features.T @ (targets * mask)
    weights, direction = np.zeros_like(residual), residual.copy()
    size = np.einsum("ij,ij->j", residual, residual) + 1e-20
    for _ in range(STEPS):
        image = features.T @ (features @ direction * mask) + RIDGE * direction
        step = size / (np.einsum("ij,ij->j", direction, image) + 1e-20)
        weights += step * direction
        residual -= step * image
        size, before = np.einsum("ij,ij->j", residual, residual) + 1e-20, size
        direction = residual + size / before * direction
    return weights


def _disorder(essays: Batch, guesses: Floats) -> Floats:
    """Each witness is a z-score against all the orders that the sentences could have had."""
    scores = np.zeros((len(essays), PLACES + 1))
    bounds = essays.tokens.essay_sentence_bounds
    _compare_places(guesses, _places(essays), bounds, scores)
    rarity = np.clip(7.5 - essays.zipf, 0, 1) * essays.is_word
    history = np.zeros((len(rarity), 2), np.int32)
    _compare_neighbours(essays.first_word, rarity, essays.tokens.sentence_bounds, bounds, history, scores)
    return np.where(np.diff(bounds) >= FEWEST_SENTENCES, -(scores * WEIGHTS).sum(axis=1), -np.inf)


@compiled
def _guess(slots: Ints, values: Floats, bounds: Ints, weights: Floats, guesses: Floats) -> None:
    for sentence in range(len(guesses)):
        for token in range(bounds[sentence], bounds[sentence + 1]):
            for column in range(PLACES):
                guesses[sentence, column] += values[token] * weights[slots[token], column]


@compiled
def _compare_places(guesses: Floats, places: Floats, bounds: Ints, scores: Floats) -> None:
    for essay in range(len(scores)):
        count = bounds[essay + 1] - bounds[essay]
        for column in range(PLACES if count > 1 else 0):
            product = total = squares = place_squares = 0.0
            for sentence in range(bounds[essay], bounds[essay + 1]):
                guess, place = guesses[sentence, column], places[sentence, column]
                product, total = product + guess * place, total + guess
                squares, place_squares = squares + guess**2, place_squares + place**2
            variance = (squares - total**2 / count) * place_squares / (count - 1)
            scores[essay, column] = product / (variance + 1e-6) ** 0.5


@compiled
def _compare_neighbours(
    first: Ints, rarity: Floats, sentence_bounds: Ints, bounds: Ints, history: Ints, scores: Floats
) -> None:
    """How much more than chance a word comes back in the next sentence or two."""
    for essay in range(len(scores)):
        count, near, chance, variance = bounds[essay + 1] - bounds[essay], 0.0, 0.0, 1e-6
        for sentence in range(bounds[essay], bounds[essay + 1]):
            for token in range(sentence_bounds[sentence], sentence_bounds[sentence + 1]):
                word, weight = first[token], rarity[token]
                gap = sentence - history[word, 0]
                if history[word, 1] > 0 and gap > 0:
                    near += weight * (1.0 if gap == 1 else 0.5 if gap == 2 else 0.0)
                history[word, 1] += history[word, 1] == 0 or gap > 0
                history[word, 0] = sentence
        for token in range(sentence_bounds[bounds[essay]], sentence_bounds[bounds[essay + 1]]):
            uses = history[token, 1]
            if uses > 1:
                next_one = uses * (uses - 1) / count
                chance += rarity[token] * next_one * (1 + 0.5 * (count - uses) / (count - 1))
                variance += rarity[token] ** 2 * next_one * (1 - uses / count) ** 2
        scores[essay, PLACES] = (near - chance) / (variance + 1) ** 0.5
