"""Names for the array types, and for what a model file can hold."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

# JSON values and numeric arrays, nested in dicts and lists.
State = dict[str, Any]
