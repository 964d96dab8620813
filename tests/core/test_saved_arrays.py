"""The compiled loops check no bounds, so a model's arrays are checked when they are restored."""

import numpy as np
import pytest

from essaymark.marker import Marker

DAMAGE = {
    "shorter": lambda array: array[:-1],
    "narrower": lambda array: array[..., :-1],
    "longer": lambda array: np.concatenate([array, array]),
    "flat": lambda array: array.ravel()[0],
    "deeper": lambda array: array[None],
    "not a number": lambda array: array * np.nan,
}


def arrays_in(state, path=()):
    for key, value in state.items() if isinstance(state, dict) else enumerate(state):
        if isinstance(value, np.ndarray):
            yield state, key, (*path, key)
        elif isinstance(value, dict | list):
            yield from arrays_in(value, (*path, key))


@pytest.mark.parametrize("damage", DAMAGE)
def test_an_array_of_another_shape_or_kind_is_refused(model, damage):
    state, accepted = model.markers[0].state(), []
    for holder, key, path in list(arrays_in(state)):
        whole = holder[key]
        if whole.size:
            holder[key] = DAMAGE[damage](whole)
            try:
                Marker.from_state(state, model.options)
                accepted.append(path[-1] if isinstance(path[-1], str) else path[-2])
            except (ValueError, TypeError):
                pass
            holder[key] = whole
    # Any number of references makes a sound model, and so do fewer named words.
    sound = {"shorter": ["references", "skeleton"], "narrower": ["skeleton"], "longer": ["references"]}
    assert accepted == sound.get(damage, [])
