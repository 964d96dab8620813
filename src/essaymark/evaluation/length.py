"""How much of the marks an essay's length alone explains, for the people and for the machine."""

from dataclasses import dataclass

import numpy as np

from essaymark.arrays import Floats
from essaymark.evaluation.agreement import moments
from essaymark.evaluation.bootstrap import Figure, figure, ratio
from essaymark.evaluation.sample import Sample


@dataclass(frozen=True)
class LengthEffect:
    """The first three are R² of a straight line in the logarithm of the number of words."""

    human: Figure
    rounded: Figure
    unrounded: Figure
    partial_r: Figure  # between unrounded scores and human marks, among essays of the same length


def measure_length(sample: Sample, words: Floats) -> LengthEffect | None:
    """`words` has the length of every essay in the file."""
    length = np.log1p(words[sample.rows.essay])
    if not length.any():
        return None
    human, rounded, unrounded = (
        moments(sample.boot, marks, length).r[:, 0] for marks in (sample.human, sample.score, sample.raw)
    )
    together = moments(sample.boot, sample.human, sample.raw).r[:, 0]
    unexplained = np.round((1 - human**2) * (1 - unrounded**2), 12)
    partial = ratio(together - human * unrounded, np.sqrt(np.maximum(unexplained, 0)))
    why = "the lengths or the scores do not vary"
    shares = [figure(r**2, why) for r in (human, rounded, unrounded)]
    return LengthEffect(shares[0], shares[1], shares[2], figure(partial, "length leaves nothing to explain"))
