"""scikit-learn's learners, each fitted and then reduced to a `Predictor`."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import BayesianRidge, LinearRegression, LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import SVC, SVR

from essaymark.arrays import Floats, Ints
from essaymark.errors import EssaymarkError
from essaymark.methods.published.predictors import Linear, Matrix, Predictor, SupportVectors, Trees

NO_LEVELS = np.zeros(0)
MOST_LEVELS = 201  # a percentage in halves; SVM fits a model for every pair
# SVR's cost and tube are in marks, so every scale is first stretched to the paper's 0-6.
SVR_SPAN = 6.0
# LIBSVM is several times as fast on a kernel made by BLAS, which takes 200 MB at this many essays.
MOST_FOR_WHOLE_KERNEL = 5000


@dataclass(frozen=True)
class Problem:
    """Features and marks. Learners that are given the same problem share its kernel."""

    features: Matrix
    marks: Floats
    span: float  # of the marks' scale
    gamma: float = 1.0  # of the radial kernel

    @cached_property
    def classes(self) -> tuple[Floats, Ints]:
        levels, level_of_essay = np.unique(self.marks, return_inverse=True)
        if len(levels) > MOST_LEVELS:
            raise EssaymarkError(
                f"The marks have {len(levels):,} different values, and a classifier takes {MOST_LEVELS} "
                "at most. Round the marks, or use a method that does regression, such as the default."
            )
        return levels, level_of_essay

    @cached_property
    def libsvm_input(self) -> tuple[str, Matrix]:
        if len(self.marks) > MOST_FOR_WHOLE_KERNEL:
            return "rbf", self.features
        return "precomputed", rbf_kernel(self.features, gamma=self.gamma)


def learn(learner: Callable[..., Predictor], problem: Problem, **settings: Any) -> Predictor:
    if np.ptp(problem.marks) == 0:  # as can happen once a few essays are held out
        return Linear(NO_LEVELS, np.zeros((1, problem.features.shape[1])), problem.marks[:1])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the number of steps is a setting
        warnings.filterwarnings("ignore", "The number of unique classes")  # few essays on a long scale
        return learner(problem, **settings)


def regression(problem: Problem) -> Predictor:
    return _regression(LinearRegression().fit(problem.features, problem.marks))


def bayesian_ridge(problem: Problem) -> Predictor:
    return _regression(BayesianRidge().fit(problem.features, problem.marks))


def _regression(model: Any) -> Predictor:
    return Linear(NO_LEVELS, model.coef_[None], np.array([model.intercept_]))


def maximum_entropy(problem: Problem, *, cost: float, steps: int) -> Predictor:
    levels, level_of_essay = problem.classes
    model = LogisticRegression(C=cost, max_iter=steps).fit(problem.features, level_of_essay)
    if len(levels) == 2:  # scikit-learn keeps the second level's odds alone
        return Linear(levels, np.vstack([0 * model.coef_, model.coef_]), np.append(0.0, model.intercept_))
    return Linear(levels, model.coef_, model.intercept_)


def naive_bayes(problem: Problem, *, smoothing: float) -> Predictor:
    levels, level_of_essay = problem.classes
    model = MultinomialNB(alpha=smoothing).fit(problem.features, level_of_essay)
    return Linear(levels, model.feature_log_prob_, model.class_log_prior_)


def svr(problem: Problem, *, cost: float, epsilon: float) -> Predictor:
    unit = problem.span / SVR_SPAN
    kernel, rows = problem.libsvm_input
    model = SVR(kernel=kernel, gamma=problem.gamma, C=cost, epsilon=epsilon).fit(rows, problem.marks / unit)
    return _support_vectors(problem, model, NO_LEVELS, np.zeros(len(problem.marks), int), unit)


def svm(problem: Problem, *, cost: float) -> Predictor:
    levels, level_of_essay = problem.classes
    kernel, rows = problem.libsvm_input
    model = SVC(kernel=kernel, gamma=problem.gamma, C=cost).fit(rows, level_of_essay)
    sign = -1 if len(levels) == 2 else 1  # with two levels, scikit-learn turns LIBSVM's signs round
    return _support_vectors(problem, model, levels, level_of_essay, sign)


def _support_vectors(
    problem: Problem, model: Any, levels: Floats, level_of_essay: Ints, factor: float
) -> Predictor:
    return SupportVectors(
        levels,
        csr_array(problem.features[model.support_]),
        level_of_essay[model.support_],
        factor * csr_array(model.dual_coef_).toarray(),
        factor * model.intercept_,
        float(problem.gamma),
    )


def boosting(problem: Problem, *, trees: int, rate: float, depth: int, seed: int) -> Predictor:
    model = GradientBoostingRegressor(
        n_estimators=trees, learning_rate=rate, max_depth=depth, random_state=seed
    )
    model.fit(problem.features, problem.marks)
    return _trees(NO_LEVELS, model.estimators_[:, 0], rate, problem.marks.mean() / trees)


def random_forest(problem: Problem, *, trees: int, seed: int) -> Predictor:
    levels, level_of_essay = problem.classes
    model = RandomForestClassifier(trees, random_state=seed).fit(problem.features, level_of_essay)
    return _trees(levels, model.estimators_, 1, 0)


def _trees(levels: Floats, estimators: Iterable[Any], factor: float, shift: float) -> Predictor:
    trees = [estimator.tree_ for estimator in estimators]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    left, right, feature, threshold, value = (
        np.concatenate([getattr(tree, name) for tree in trees])
        for name in ("children_left", "children_right", "feature", "threshold", "value")
    )
    is_leaf = (left < 0)[:, None]
    branches = np.column_stack([left, right]) + np.repeat(roots, sizes)[:, None]
    children = np.where(is_leaf, np.arange(len(left))[:, None], branches)
    # Most of a forest's leaves are alike: one level, for certain.
    outcomes, outcome = np.unique(is_leaf * (factor * value[:, 0] + shift), axis=0, return_inverse=True)
    return Trees(levels, roots, children, np.maximum(feature, 0), threshold, outcome.ravel(), outcomes)
