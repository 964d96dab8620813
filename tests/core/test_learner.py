import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from essaymark import Scale
from essaymark.calibration import Calibration
from essaymark.methods import default, gaussian_process, make_method
from essaymark.methods.kernels import RadialKernel, SetKernel
from essaymark.methods.prior import USED, Prior, fit_weights, shipped_weights
from essaymark.methods.protocol import Training
from essaymark.metrics import qwk
from essaymark.text.batch import Batch

SCALE = Scale.parse("1..6")


def training(essays):
    return Training(Batch(essays.texts), np.array([essays.marks["score"]], float).T, (SCALE,))


def test_held_out_estimates_are_those_of_refitting_without_each_essay():
    rng = np.random.default_rng(0)
    points, marks = rng.normal(size=(12, 3)).astype(np.float32), rng.normal(size=12)
    fit = gaussian_process.fit_exact([points @ points.T], [0.5], marks)
    prior = fit.weights[0] * points @ points.T + gaussian_process.LEVEL
    for row in range(12):
        rest = np.arange(12) != row
        dual = np.linalg.solve(prior[rest][:, rest] + fit.noise * np.eye(11), marks[rest])
        assert fit.held_out[row] == pytest.approx(prior[row, rest] @ dual, abs=1e-4)


def test_the_kernel_that_explains_the_marks_gets_the_weight():
    useful, useless = np.random.default_rng(1).normal(size=(2, 200, 8)).astype(np.float32)
    marks = useful.sum(axis=1) / 8**0.5
    fit = gaussian_process.fit_exact([useful @ useful.T, useless @ useless.T], [0.2, 0.2], marks)
    assert fit.weights[0] > 10 * fit.weights[1]


def test_a_folded_table_predicts_as_its_matrix_does(marked):
    essays, kernel = Batch(marked.texts), SetKernel(default._character_sets, favour_rare=True)
    kernel.learn(essays)
    matrix, dual = (
        kernel.matrix(np.arange(len(essays))),
        np.random.default_rng(2).normal(size=(len(essays), 2)),
    )
    kernel.fold(dual, exact=True)
    np.testing.assert_allclose(np.diagonal(matrix), 1, atol=1e-4)
    np.testing.assert_allclose(kernel.predict(essays), matrix @ dual, atol=1e-3)


@pytest.mark.parametrize("sharpness", [0.08, 0.2, 1])
def test_likeness_is_a_bell_curve_of_distance_out_to_the_farthest_measures(sharpness):
    measures = np.random.default_rng(3).standard_cauchy(size=(80, 2))
    kernel = RadialKernel(lambda given: given, sharpness)
    kernel.learn(measures)
    kernel.fold(np.eye(80), exact=True)
    points = np.clip((measures - measures.mean(axis=0)) / measures.std(axis=0), -4, 4)
    expected = np.exp(-sharpness * np.mean((points[:, None] - points) ** 2, axis=2))
    np.testing.assert_allclose(kernel.predict(measures), expected, rtol=0, atol=1e-12)


def test_the_fit_for_many_essays_agrees_with_the_exact_one(marked, monkeypatch):
    exact, large = make_method("default", {}), make_method("default", {})
    exact.fit(training(marked))
    monkeypatch.setattr(default, "EXACT_LIMIT", 10)
    large.fit(training(marked))
    essays = Batch(text[:-80] for text in marked.texts)
    np.testing.assert_allclose(large.predict(essays), exact.predict(essays), atol=0.03)


def test_with_many_essays_folds_are_held_out_until_there_are_enough(marked, monkeypatch):
    monkeypatch.setattr(default, "EXACT_LIMIT", 10)
    monkeypatch.setattr(default, "TUNING_ESSAYS", 20)
    method, given = make_method("default", {}), training(marked)
    held_out = method.fit(given)
    assert np.mean((held_out - given.marks) ** 2) > 1.5 * np.mean(
        (method.predict(given.essays) - given.marks) ** 2
    )
    assert make_method("default", {}).restore(method.state()).held_out_by == "cross-validation"
    monkeypatch.setattr(default, "HELD_OUT_ESSAYS", 5)
    assert np.isfinite(make_method("default", {}).fit(training(marked))).sum() == len(marked) // 5


def test_words_are_learned_where_length_says_nothing(marked):
    texts = [
        f"{text[:200]} {'photosynthesis chlorophyll' if row % 2 else 'volcanic eruptions'}"
        for row, text in enumerate(marked.texts)
    ]
    marks = 2.0 + 3 * (np.arange(len(texts)) % 2)[:, None]
    agreement = {
        name: np.corrcoef(
            make_method(name, settings).fit(Training(Batch(texts), marks, (SCALE,)))[:, 0], marks[:, 0]
        )[0, 1]
        for name, settings in (("default", {"prior": False}), ("length", {}))
    }
    assert agreement["default"] > max(0.8, agreement["length"])


def test_the_prior_orders_a_class_that_it_never_saw(marked):
    measures, marks = Batch(marked.texts).measures, np.array(marked.marks["score"], float)
    values = Prior.for_class(measures)(measures)
    assert (values.mean(), values.std()) == pytest.approx((0, 1))
    assert np.corrcoef(values, marks)[0, 1] > np.corrcoef(measures[:, 0], marks)[0, 1]
    assert list(shipped_weights()) == list(fit_weights([(measures, marks)])) == list(USED)
    assert "name_rate" not in USED


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=3))
def test_qwk_is_the_classic_weighted_kappa(pairs):
    human, machine = np.array([(0, 1), *pairs]).T
    expected = cohen_kappa_score(human, machine, weights="quadratic", labels=range(5))
    assert qwk(human, machine) == pytest.approx(expected, abs=1e-9)


def noisy(scale, count, seed):
    rng = np.random.default_rng(seed)
    estimates = scale.low + scale.span * rng.normal(0.5, 0.15, count)
    return estimates, scale.snap(estimates + scale.span * rng.normal(0, 0.12, count))


@pytest.mark.parametrize("spec", ["0..3", "1..5:0.5", "0..60"])
def test_intervals_cover_nine_marks_in_ten_and_scores_have_the_marks_spread(spec):
    scale = Scale.parse(spec)
    estimates, marks = noisy(scale, 5000, seed=1)
    found = Calibration.fit(*noisy(scale, 2000, seed=0), scale, as_published=False).apply(estimates)
    assert 0.88 <= np.mean((found.low <= marks) & (marks <= found.high)) <= 0.94
    assert ((found.low <= found.score) & (found.score <= found.high)).all()
    assert found.stretched.std() == pytest.approx(marks.std(), rel=0.06)
    doubtful = found.doubt > np.quantile(found.doubt, 0.8)
    assert np.mean((found.score - marks)[doubtful] ** 2) > np.mean((found.score - marks) ** 2)


def test_as_published_is_plain_rounding_and_too_few_marks_give_the_whole_scale():
    found = Calibration.fit(*noisy(SCALE, 6, seed=0), SCALE, as_published=True).apply(np.array([2.4, 9.0]))
    assert (found.score.tolist(), found.low.tolist(), found.high.tolist()) == ([2, 6], [1, 1], [6, 6])


def test_a_few_marks_matched_by_luck_do_not_close_the_interval():
    marks = np.tile([2.0, 3, 4, 5], 5)
    fitted = Calibration.fit(marks + 0.01, marks, Scale.parse("1..6:0.5"), as_published=False)
    found = fitted.apply(np.array([3.0]))
    assert found.low[0] < 3 < found.high[0]
    assert fitted.mean_error > 0
