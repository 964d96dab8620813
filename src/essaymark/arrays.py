"""The array types, and the check of an array that comes from a model file."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

# JSON values and numeric arrays, nested in dicts and lists.
State = dict[str, Any]


def shaped(saved: object, kinds: str, *shape: int | None, name: str = "an array") -> NDArray[Any]:
    """Finite numbers of one of NumPy's kinds and in this shape, where None stands for any size."""
    array = np.asarray(saved)
    fits = array.ndim == len(shape) and all(
        wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
    )
    if not (fits and array.dtype.kind in kinds and np.isfinite(array).all()):
        raise ValueError(f"{name} has the wrong shape or values")
    return array


def checked(saved: object, dtype: type[np.generic], *shape: int | None) -> NDArray[Any]:
    """The same, laid out as the compiled loops need it, for they check no bounds."""
    return np.ascontiguousarray(shaped(saved, np.dtype(dtype).kind, *shape), dtype)
