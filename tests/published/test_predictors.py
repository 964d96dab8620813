import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.linear_model import BayesianRidge, LinearRegression, LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import SVC, SVR

from essaymark.errors import EssaymarkError
from essaymark.methods.published import learners
from essaymark.methods.published.learners import Problem, learn
from essaymark.methods.published.predictors import restore_predictor

RANDOM = np.random.default_rng(0)
TRAIN, UNSEEN = RANDOM.poisson(2, (120, 6)).astype(float), RANDOM.poisson(2, (300, 6)).astype(float)
QUALITY = TRAIN @ np.arange(6) + RANDOM.normal(0, 4, 120)

LEARNERS = {
    "regression": ({}, LinearRegression()),
    "bayesian_ridge": ({}, BayesianRidge()),
    "maximum_entropy": ({"cost": 1, "steps": 500}, LogisticRegression(max_iter=500)),
    "naive_bayes": ({"smoothing": 1}, MultinomialNB()),
    "svr": ({"cost": 2, "epsilon": 0.1}, SVR(C=2, gamma=0.05)),
    "svm": ({"cost": 2}, SVC(C=2, gamma=0.05)),
    "boosting": (
        {"trees": 20, "rate": 0.05, "depth": 4, "seed": 0},
        GradientBoostingRegressor(n_estimators=20, learning_rate=0.05, max_depth=4, random_state=0),
    ),
    "random_forest": ({"trees": 16, "seed": 0}, RandomForestClassifier(16, random_state=0)),
}


def marks(levels):
    return 1.0 + QUALITY.argsort().argsort() * levels // len(QUALITY)


def fitted(name, levels=5, features=TRAIN):
    problem = Problem(features, marks(levels), learners.SVR_SPAN, gamma=0.05)
    return learn(getattr(learners, name), problem, **LEARNERS[name][0])


@pytest.mark.parametrize("levels", [2, 5])
@pytest.mark.parametrize("name", LEARNERS)
def test_the_arrays_predict_what_scikit_learn_does_in_any_batch(name, levels):
    predictor = restore_predictor(fitted(name, levels).state(), width=6)
    estimates = predictor.predict(UNSEEN)
    # LIBSVM stops within 0.001 of the optimum.
    expected = LEARNERS[name][1].fit(TRAIN, marks(levels)).predict(UNSEEN)
    assert estimates == pytest.approx(expected, abs=5e-3 if name == "svr" else 1e-9)
    assert [predictor.predict(row[None])[0] for row in UNSEEN[::30]] == estimates[::30].tolist()


def test_sparse_features_without_the_whole_kernel_give_the_same_model(monkeypatch):
    expected = fitted("svm").predict(UNSEEN)
    monkeypatch.setattr(learners, "MOST_FOR_WHOLE_KERNEL", 10)
    assert np.array_equal(fitted("svm", features=csr_array(TRAIN)).predict(csr_array(UNSEEN)), expected)


def test_a_classifier_refuses_marks_that_are_nearly_all_different():
    with pytest.raises(EssaymarkError, match="300 different values"):
        learn(learners.svm, Problem(UNSEEN, np.arange(300.0), 300), cost=1)


def test_svr_learns_the_same_on_any_scale():
    small, large = (
        learn(learners.svr, Problem(TRAIN, marks(5) * factor, 4 * factor, 0.05), cost=1, epsilon=0.1)
        for factor in (1, 16)
    )
    assert large.predict(UNSEEN) == pytest.approx(16 * small.predict(UNSEEN))


@pytest.mark.parametrize(
    ("name", "path", "place", "value"),
    [
        ("random_forest", ["children"], (1, 0), 0),  # a loop
        ("random_forest", ["children"], (0, 1), 10**6),
        ("random_forest", ["roots"], 1, 0),
        ("random_forest", ["feature"], 0, 6),
        ("svm", ["vectors", "columns"], 0, 10**6),
        ("svm", ["vectors", "bounds"], 5, 0),
        ("svr", ["coefficients"], (0, 0), np.nan),
        ("regression", ["weights"], (0, 0), np.inf),
    ],
)
def test_a_damaged_array_is_refused(name, path, place, value):
    state = array = fitted(name).state()
    for key in path:
        array = array[key]
    array[place] = value
    with pytest.raises(ValueError, match=r"array|trees|order"):
        restore_predictor(state, width=6)
