"""Arrays from a model file, checked before they are used."""

from essaymark.arrays import Floats, Ints, State, shaped


def stored_floats(state: State, key: str, *shape: int | None) -> Floats:
    """Finite numbers in this shape, where None stands for any size."""
    return shaped(state[key], "f", *shape, name=f"the array {key!r}")


def stored_ints(state: State, key: str, *shape: int | None, below: int | None = None) -> Ints:
    """Whole numbers in this shape; with `below`, places in something of that length."""
    array = shaped(state[key], "iu", *shape, name=f"the array {key!r}")
    if below is not None and ((array < 0) | (array >= below)).any():
        raise ValueError(f"the array {key!r} points outside the model")
    return array
