"""Fitted scikit-learn models as plain arrays, with the arithmetic that predicts from them.

Products go through sparse matrices, which add each essay's terms in one order. BLAS chooses its order by
the size of the batch, and so would let an essay's neighbours change its last digits.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, issparse

from essaymark.arrays import Floats, Ints, State
from essaymark.methods.published.stored import stored_floats, stored_ints

Matrix = Any  # an array or a csr_array, with a row per essay
ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class Predictor(ABC):
    levels: Floats  # the marks that a classifier chooses between; empty for a regression

    def predict(self, features: Matrix) -> Floats:
        estimates = np.empty(features.shape[0])
        for start in range(0, len(estimates), ROWS_AT_ONCE):
            rows = features[start : start + ROWS_AT_ONCE]
            outputs = self._outputs(np.ascontiguousarray(rows.toarray() if issparse(rows) else rows, float))
            best = self.levels[outputs.argmax(axis=0)] if len(self.levels) else outputs[0]
            estimates[start : start + ROWS_AT_ONCE] = best
        return estimates

    def state(self) -> State:
        state: State = {"kind": type(self).__name__}
        for field in fields(self):
            value = getattr(self, field.name)
            state[field.name] = _sparse_state(value) if issparse(value) else value
        return state

    @abstractmethod
    def _outputs(self, rows: Floats) -> Floats:
        """A column per essay: the estimate, or how well each level fits."""

    @classmethod
    @abstractmethod
    def _restore(cls, state: State, levels: Floats, width: int) -> Self: ...


@dataclass(frozen=True)
class Linear(Predictor):
    weights: Floats  # a row per output
    intercepts: Floats

    def _outputs(self, rows: Floats) -> Floats:
        return csr_array(self.weights) @ rows.T + self.intercepts[:, None]

    @classmethod
    def _restore(cls, state: State, levels: Floats, width: int) -> Self:
        outputs = max(len(levels), 1)
        return cls(
            levels,
            stored_floats(state, "weights", outputs, width),
            stored_floats(state, "intercepts", outputs),
        )


@dataclass(frozen=True)
class SupportVectors(Predictor):
    """LIBSVM's models with a radial kernel. A classifier holds a vote between each pair of levels."""

    vectors: csr_array
    level_of_vector: Ints
    coefficients: Floats  # a column per vector, and a row for each level but the vector's own
    intercepts: Floats  # one per pair
    gamma: float

    def _outputs(self, rows: Floats) -> Floats:
        lengths = self.vectors.power(2).sum(axis=1)[:, None] + (rows**2).sum(axis=1)
        kernel = np.exp(-self.gamma * np.maximum(lengths - 2 * (self.vectors @ rows.T), 0))
        if not len(self.levels):
            return csr_array(self.coefficients) @ kernel + self.intercepts[:, None]
        own = [self.level_of_vector == level for level in range(len(self.levels))]
        sums = np.array([csr_array(self.coefficients[:, vectors]) @ kernel[vectors] for vectors in own])
        first, second = np.triu_indices(len(self.levels), 1)
        margins = sums[first, second - 1] + sums[second, first] + self.intercepts[:, None]
        votes = np.zeros((len(self.levels), len(rows)))
        np.add.at(votes, (np.where(margins > 0, first[:, None], second[:, None]), np.arange(len(rows))), 1)
        return votes

    @classmethod
    def _restore(cls, state: State, levels: Floats, width: int) -> Self:
        level_of_vector = stored_ints(state, "level_of_vector", None, below=max(len(levels), 1))
        count, others = len(level_of_vector), max(len(levels) - 1, 1)
        return cls(
            levels,
            _restore_sparse(state["vectors"], (count, width)),
            level_of_vector,
            stored_floats(state, "coefficients", others, count),
            stored_floats(state, "intercepts", others * (others + 1) // 2),
            float(stored_floats(state, "gamma")),
        )


@dataclass(frozen=True)
class Trees(Predictor):
    """The sum of many trees, whose nodes are numbered in one run. A leaf is its own child."""

    roots: Ints
    children: Ints  # left and right
    feature: Ints
    threshold: Floats
    outcome: Ints  # a leaf's row of `outcomes`
    outcomes: Floats

    def _outputs(self, rows: Floats) -> Floats:
        values = rows.astype(np.float32)  # as scikit-learn compares them
        nodes = np.repeat(self.roots, len(rows))
        walking = np.arange(len(nodes))
        while len(walking):
            at = nodes[walking]
            goes_right = values[walking % len(rows), self.feature[at]] > self.threshold[at]
            nodes[walking] = self.children[at, goes_right.astype(int)]
            walking = walking[nodes[walking] != at]
        leaves = self.outcome[nodes].reshape(-1, len(rows))
        return np.asarray(sum(self.outcomes[tree] for tree in leaves)).T

    @classmethod
    def _restore(cls, state: State, levels: Floats, width: int) -> Self:
        threshold = stored_floats(state, "threshold", None)
        outcomes = stored_floats(state, "outcomes", None, max(len(levels), 1))
        count = len(threshold)
        roots = stored_ints(state, "roots", None, below=count)
        children = stored_ints(state, "children", count, 2, below=count)
        # Every step leads on within its own tree, so a walk ends.
        nodes = np.arange(count)[:, None]
        tree, child_tree = (np.searchsorted(roots, places, side="right") for places in (nodes, children))
        if (
            not len(roots)
            or (np.diff(roots) <= 0).any()
            or (children < nodes).any()
            or (tree != child_tree).any()
        ):
            raise ValueError("the trees' branches do not lead to leaves")
        feature = stored_ints(state, "feature", count, below=width)
        outcome = stored_ints(state, "outcome", count, below=len(outcomes))
        return cls(levels, roots, children, feature, threshold, outcome, outcomes)


def restore_predictor(state: State, width: int) -> Predictor:
    """The predictor that `state` describes, which must take `width` features."""
    kinds: dict[str, type[Predictor]] = {"Linear": Linear, "SupportVectors": SupportVectors, "Trees": Trees}
    return kinds[state["kind"]]._restore(state, stored_floats(state, "levels", None), width)


def _sparse_state(matrix: csr_array) -> State:
    return {"values": matrix.data, "columns": matrix.indices, "bounds": matrix.indptr}


def _restore_sparse(state: State, shape: tuple[int, int]) -> csr_array:
    values = stored_floats(state, "values", None)
    columns = stored_ints(state, "columns", len(values), below=shape[1])
    bounds = stored_ints(state, "bounds", shape[0] + 1, below=len(values) + 1)
    matrix = csr_array((values, columns, bounds), shape=shape)
    if (bounds[1:] < bounds[:-1]).any():  # SciPy's loops trust these
        raise ValueError("the support vectors' rows are out of order")
    return matrix
