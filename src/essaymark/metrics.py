"""The measure of agreement that training and evaluation share."""

import numpy as np

from essaymark.arrays import Floats


def qwk(human: Floats, machine: Floats) -> float:
    """Quadratic weighted kappa, in the form that holds for halves and unrounded scores too.

    NaN where it is undefined: no essays, or one score throughout.
    """
    if len(human) == 0:
        return float("nan")
    by_chance = human.var() + machine.var() + (human.mean() - machine.mean()) ** 2
    return float(1 - np.mean((human - machine) ** 2) / by_chance) if by_chance > 0 else float("nan")
