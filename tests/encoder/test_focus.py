import numpy as np
import pytest

from essaymark.methods import focus
from essaymark.methods.focus import Focus, FocusedKernel
from essaymark.text.batch import Batch


@pytest.mark.parametrize("seed", range(5))
def test_it_keeps_the_columns_that_say_what_length_does_not(seed, monkeypatch):
    monkeypatch.setattr(focus, "MOST_COLUMNS", 2)
    monkeypatch.setattr(focus, "COLUMNS_TOGETHER", 7)
    random = np.random.default_rng(seed)
    lengths, qualities, encodings = (random.normal(size=(200, count)) for count in (6, 2, 30))
    echo, constant, *telling = random.permutation(30)[:4]
    encodings[:, echo] += 5 * lengths[:, 0]
    encodings[:, constant] = 3
    encodings[:, telling] += qualities * [1, -1]
    estimates = 3 * lengths[:, :1] + qualities
    estimates[:100, 0] = estimates[100:, 1] = np.nan
    assert Focus.learn(encodings, lengths, estimates).columns.tolist() == sorted(telling)


def test_estimates_that_length_explains_leave_the_weights_even():
    random = np.random.default_rng(0)
    lengths = random.uniform(size=(60, 6))
    found = Focus.learn(random.normal(size=(60, 9)), lengths, lengths[:, :1])
    np.testing.assert_allclose(found.weights, focus.LEAST_WEIGHT, atol=1e-6)


def test_likeness_is_that_of_the_weighted_columns_times_that_of_length(texts):
    essays, encodings = Batch(texts[:12]), np.random.default_rng(0).normal(size=(12, 5))
    kernel = FocusedKernel(lambda _: encodings)
    kernel.focus = Focus(np.array([1, 4]), np.array([3.0, 4.0]))
    kernel.learn(essays)

    def squared_gaps(values):
        values = values.astype(float) / values.std(axis=0)
        return (values[:, None] - values) ** 2

    content = squared_gaps(encodings[:, [1, 4]]) @ [0.36, 0.64]
    expected = np.exp(-0.2 * content) * np.exp(-0.08 * squared_gaps(essays.lengths).mean(axis=2))
    np.testing.assert_allclose(kernel.matrix(np.arange(12)), expected, atol=2e-3)
