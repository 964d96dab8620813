"""The one way that loops are compiled, and what they share."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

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
