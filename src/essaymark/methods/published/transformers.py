"""The paper's three steps of feature optimisation, as scikit-learn transformers."""

import warnings
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.feature_selection import SelectorMixin, r_regression
from sklearn.preprocessing import KBinsDiscretizer, MinMaxScaler, StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from essaymark.arrays import Bools, Floats, Ints
from essaymark.methods.published.steps import ON_THE_CUT, Steps, to_sections

# Information is counted over sections. A feature with more values than this is cut up for the purpose.
MOST_VALUES = 16


class Discretiser(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Cut each feature into sections with equal counts of essays ("din") or equal ranges ("dfv").

    The sections' values are spaced evenly over the feature's own range. Plain section numbers would undo
    whatever normalisation came before.
    """

    def __init__(self, by: Literal["din", "dfv"] = "dfv", sections: int = 10) -> None:
        self.by = by
        self.sections = sections

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        values = validate_data(self, X, dtype=np.float64)
        strategy = {"din": "quantile", "dfv": "uniform"}[self.by]
        with warnings.catch_warnings(action="ignore"):  # constant features, and ties that merge sections
            edges = KBinsDiscretizer(self.sections, encode="ordinal", strategy=strategy, subsample=None)
            edges = edges.fit(values).bin_edges_
        low, span = values.min(axis=0), np.ptp(values, axis=0)
        self.cuts_ = np.empty((len(low), self.sections - 1))
        self.middles_ = np.empty((len(low), self.sections))
        for column, found in enumerate(edges):
            cuts = found[1:-1] - ON_THE_CUT * span[column]
            # Where ties leave fewer sections, the last fills the row.
            self.cuts_[column] = low[column] + span[column]
            self.cuts_[column, : len(cuts)] = cuts
            places = np.minimum(np.arange(self.sections), len(cuts)) + 0.5
            self.middles_[column] = low[column] + span[column] * places / (len(cuts) + 1)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return to_sections(validate_data(self, X, dtype=np.float64, reset=False), self.cuts_, self.middles_)


class Selector(SelectorMixin, BaseEstimator):
    """Keep the features that say most about the marks. `ranking_` has their columns, best first.

    "mrmr" takes each in turn by its information about the marks, less its mean information about those taken.
    """

    def __init__(
        self, by: Literal["correlation", "information-gain", "mrmr"] = "correlation", count: int = 80
    ):
        self.by = by
        self.count = count

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values, marks = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        # A constant is redundant with nothing, so mRMR would like it. Rounding can give it a correlation.
        varies = np.ptp(values, axis=0) > 0
        if self.by == "correlation":
            with np.errstate(invalid="ignore"):
                self.scores_ = varies * np.abs(r_regression(values - values.mean(axis=0), marks))
        else:
            codes = _codes(values)
            self.scores_ = mutual_information(codes, np.unique(marks, return_inverse=True)[1])
        merit = np.where(varies, self.scores_, -1e9)
        count = min(self.count, len(merit))
        self.ranking_ = _mrmr(codes, merit, count) if self.by == "mrmr" else _best_first(merit)[:count]
        return self

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.ranking_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _best_first(merit: Floats) -> Ints:
    return np.argsort(-merit.round(12), kind="stable")


def _codes(values: Floats) -> Ints:
    """Each column's values as numbers below MOST_VALUES, by their rank."""
    codes = np.empty(values.shape, np.intp)
    for column, cells in enumerate(values.T):
        _, code, counts = np.unique(cells, return_inverse=True, return_counts=True)
        below = np.cumsum(counts) - counts
        codes[:, column] = code if len(counts) <= MOST_VALUES else (below * MOST_VALUES // len(cells))[code]
    return codes


def mutual_information(codes: Ints, target: Ints) -> Floats:
    """In bits, between each column and the target. scikit-learn's, a pair a call, is too slow for mRMR."""
    width, levels = codes.shape[1], int(target.max()) + 1
    cells = (target[:, None] * width + np.arange(width)) * MOST_VALUES + codes
    counts = np.bincount(cells.ravel(), minlength=levels * width * MOST_VALUES)
    joint = counts.reshape(levels, width, MOST_VALUES) / len(target)
    apart = entr(joint.sum(axis=0)).sum(axis=1) + entr(joint.sum(axis=2)).sum(axis=0)
    return (apart - entr(joint).sum(axis=(0, 2))) / np.log(2)


def _mrmr(codes: Ints, relevance: Floats, count: int) -> Ints:
    taken: list[int] = []
    redundancy = np.zeros(len(relevance))
    for _ in range(count):
        merit = relevance - redundancy / max(len(taken), 1)
        merit[taken] = -np.inf
        taken.append(int(_best_first(merit)[0]))
        redundancy += mutual_information(codes, codes[:, taken[-1]])
    return np.array(taken)


def fit_steps(
    features: Floats, normalise: str, discretise: Literal["none", "din", "dfv"], sections: int
) -> Steps:
    """Normalisation and discretisation of every column."""
    width = features.shape[1]
    shift, scale = np.zeros(width), np.ones(width)
    if normalise == "min-max":
        scaler = MinMaxScaler().fit(features)
        shift, scale = scaler.data_min_, 1 / scaler.scale_
    elif normalise == "z-score":
        scaler = StandardScaler().fit(features)
        shift, scale = scaler.mean_, scaler.scale_
    if discretise == "none":
        return Steps(np.arange(width), shift, scale, np.zeros((width, 0)), np.zeros((width, 1)))
    cutter = Discretiser(discretise, sections).fit((features - shift) / scale)
    return Steps(np.arange(width), shift, scale, cutter.cuts_, cutter.middles_)
