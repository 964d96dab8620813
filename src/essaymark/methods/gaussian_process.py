"""Gaussian-process regression on a weighted sum of kernels, for standardised marks."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from essaymark.arrays import Floats, Ints

STEPS = 3
LEVEL = 1.0  # prior variance of the constant term
EXPECTED_NOISE = 0.2
LEAST_NOISE = 0.01  # essays that repeat would otherwise make the matrix singular
CONVICTION = 2.0  # how many essays' worth of evidence the expected weights count for


class Fit(NamedTuple):
    weights: Floats  # one per kernel
    noise: float
    dual: Floats  # one per essay
    held_out: Floats  # each essay's estimate from the others


def fit_exact(matrices: Sequence[Floats], shares: Sequence[float], marks: Floats) -> Fit:
    """Fit, starting where each kernel explains its expected share of the variance.

    Each step is MacKay's fixed point for the marginal likelihood, drawn toward the start when marks are few.
    """
    variances = [
        max(float(np.diagonal(matrix).mean() - matrix.mean(dtype=float)), 1e-3) for matrix in matrices
    ]
    expected = np.append(np.divide(shares, variances), EXPECTED_NOISE)
    weights = expected
    for _ in range(STEPS):
        inverse = _inverse(matrices, weights, np.float32)
        dual = inverse @ marks.astype(np.float32)
        explained = np.array([*(dual @ matrix @ dual for matrix in matrices), dual @ dual])
        freedom = np.array([*(_trace(inverse, matrix) for matrix in matrices), np.trace(inverse)])
        weights = (weights**2 * np.maximum(explained, 0) + CONVICTION * expected) / (
            weights * np.maximum(freedom, 0) + CONVICTION
        )
        weights[-1] = max(weights[-1], LEAST_NOISE)
    inverse = _inverse(matrices, weights, np.float64)
    dual = inverse @ marks
    return Fit(weights[:-1], float(weights[-1]), dual, marks - dual / np.diagonal(inverse))


def solve(features: Sequence[Any], fit: Fit, marks: Floats, rows: Ints) -> tuple[Floats, Floats]:
    """The dual weights from the marks of `rows`, and an estimate for every essay, by conjugate gradients.

    It never forms a matrix of all pairs, so its cost follows the amount of text.
    """
    from scipy.sparse.linalg import LinearOperator, cg

    def spread(dual: Floats) -> Floats:
        everyone = np.zeros(len(marks))
        everyone[rows] = dual
        return everyone

    def estimate(dual: Floats) -> Floats:
        parts = (weight * (each @ (each.T @ dual.astype(each.dtype))) for weight, each in weighted)
        return sum(parts, LEVEL * dual.sum())

    weighted = list(zip(fit.weights, features, strict=True))
    # The dense kernels hold the large eigenvalues that slow the descent; Woodbury's identity inverts them.
    dense = [np.sqrt(weight) * each[rows] for weight, each in weighted if isinstance(each, np.ndarray)]
    smooth = np.hstack([*dense, np.full((len(rows), 1), np.sqrt(LEVEL))])
    core = np.linalg.inv(smooth.T @ smooth + fit.noise * np.eye(smooth.shape[1]))
    shape = (len(rows), len(rows))
    dual, _ = cg(
        LinearOperator(shape, lambda dual: estimate(spread(dual))[rows] + fit.noise * dual, dtype=float),
        marks[rows],
        M=LinearOperator(shape, lambda left: left - smooth @ (core @ (smooth.T @ left)), dtype=float),
        rtol=1e-3,
        maxiter=1000,
    )
    return spread(dual), estimate(spread(dual))


def _trace(first: Floats, second: Floats) -> float:
    """The trace of the product of two symmetric matrices."""
    return float(np.einsum("ij,ij->i", first, second).sum(dtype=float))


def _inverse(matrices: Sequence[Floats], weights: Floats, precision: type[np.floating[Any]]) -> Floats:
    from scipy.linalg import get_lapack_funcs

    covariance = np.full(matrices[0].shape, LEVEL, precision)
    for weight, matrix in zip(weights[:-1], matrices, strict=True):
        covariance += np.float32(weight) * matrix
    covariance[np.diag_indices_from(covariance)] += weights[-1]
    factorise, invert = get_lapack_funcs(("potrf", "potri"), (covariance,))
    factor, _ = factorise(covariance.T, lower=True, overwrite_a=True)
    inverse, _ = invert(factor, lower=True, overwrite_c=True)
    inverse += inverse.T
    inverse[np.diag_indices_from(inverse)] /= 2
    return inverse.T
