"""Arrays from a model file, checked before they are used."""

from typing import Any

import numpy as np

from essaymark.arrays import Floats, Ints, State


def _shaped(state: State, key: str, kinds: str, shape: tuple[int | None, ...]) -> Any:
    array = np.asarray(state[key])
    fits = array.ndim == len(shape) and all(
        size in (None, got) for size, got in zip(shape, array.shape, strict=True)
    )
    if array.dtype.kind not in kinds or not fits or not np.isfinite(array).all():
        raise ValueError(f"the array {key!r} has the wrong shape or values")
    return array


def stored_floats(state: State, key: str, *shape: int | None) -> Floats:
    """Finite numbers in this shape, where None stands for any size."""
    return _shaped(state, key, "f", shape)


def stored_ints(state: State, key: str, *shape: int | None, below: int | None = None) -> Ints:
    """Whole numbers in this shape; with `below`, places in something of that length."""
    array = _shaped(state, key, "iu", shape)
    if below is not None and ((array < 0) | (array >= below)).any():
        raise ValueError(f"the array {key!r} points outside the model")
    return array
