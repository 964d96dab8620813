"""The one way that loops are compiled, and what they share."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from essaymark.arrays import Ints

Function = TypeVar("Function", bound=Callable[..., object])

# 2^64 over the golden ratio: multiplying by it spreads any input over the high bits.
SPREAD = np.uint64(0x9E3779B97F4A7C15)
# Loops index with unsigned numbers, which spares a test for a negative index at every step.
ZERO, ONE = np.uint64(0), np.uint64(1)


def compiled(function: Function) -> Function:
    """Compile on first use, and keep the machine code on disk.

    The loops take their outputs as arguments and call no NumPy routine, which keeps that first use short.
    """
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def step(function: Function) -> Function:
    """A part of a compiled loop. The loop's code on disk is renewed only when the loop's own file changes."""
    return register_jitable(error_model="numpy")(function)


@step
def within(bounds: Ints, run: int) -> range:
    """The places in one run, such as the tokens of a sentence."""
    return range(np.uint64(bounds[run]), np.uint64(bounds[run + 1]))


def sizes_of(bounds: Ints) -> Ints:
    """The size of each run. `np.diff` says the same, and takes five times as long over one essay."""
    return bounds[1:] - bounds[:-1]


def checked(saved: object, dtype: type[np.generic], *shape: int | None) -> NDArray[Any]:
    """An array from a model file, as the loops need it, for they check no bounds. None is any size."""
    array = np.asarray(saved)
    fits = array.ndim == len(shape) and all(
        wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
    )
    if not (fits and array.dtype.kind == np.dtype(dtype).kind and np.isfinite(array).all()):
        raise ValueError(f"expected finite {np.dtype(dtype)} of shape {shape}")
    return np.ascontiguousarray(array, dtype)
