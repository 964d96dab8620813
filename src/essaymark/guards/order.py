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
STEPS = 12
FOLDS = 4
MOST_SENTENCES = 40_000
PLACES = 5
# How much each witness counts: the columns of `_places`, then words shared between neighbours.
WEIGHTS = np.array([1.0, 1.15, 0.3, 0.8, 0.45, 0.8])


def fit_order(essays: Batch) -> tuple[Floats, Floats]:
    """Ridge weights that tell a sentence's place from its words, and each essay's held-out disorder."""
    from scipy.sparse import csr_array

    slots, values = _features(essays)
    bounds = essays.tokens.sentence_bounds
    features = csr_array((values, slots, bounds), shape=(len(bounds) - 1, SLOTS))
    places, guesses = _places(essays), np.zeros((len(bounds) - 1, PLACES))
    usable = np.arange(len(places)) < MOST_SENTENCES
    for fold in range(FOLDS):
        held_out = essays.essay_of_sentence % FOLDS == fold
        guesses[held_out] = features[held_out] @ _ridge(
            features[usable & ~held_out], places[usable & ~held_out]
        )
    return _ridge(features[usable], places[usable]), _disorder(essays, guesses)


def disorder(essays: Batch, weights: Floats) -> Floats:
    """About 0 for shuffled sentences, and more negative the plainer their order is."""
    guesses = np.zeros((len(essays.sentence_words), PLACES))
    _guess(*_features(essays), essays.tokens.sentence_bounds, weights, guesses)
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


def _ridge(features: "csr_array", targets: Floats) -> Floats:
    from scipy.sparse.linalg import lsqr

    fits = (lsqr(features, column, damp=RIDGE**0.5, iter_lim=STEPS)[0] for column in targets.T)
    return np.column_stack(list(fits)).astype(np.float32)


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
                guesses[sentence, column] += values[token] * weights[slots[token] % len(weights), column]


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
