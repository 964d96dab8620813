"""The one way that loops are compiled, and the hash that they share."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., object])

# 2^64 over the golden ratio: multiplying by it spreads any input over the high bits.
SPREAD = np.uint64(0x9E3779B97F4A7C15)


def compiled(function: Function) -> Function:
    """Compile on first use, and keep the machine code on disk.

    The loops take their outputs as arguments and call no NumPy routine, which keeps that first use short.
    """
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
