"""All the guards of one prompt."""

import numpy as np

from essaymark.arrays import State
from essaymark.guards.findings import Findings
from essaymark.text.batch import Batch


class Guards:
    @classmethod
    def fit(cls, essays: Batch, marked: int, question: str | None, source: str | None) -> "Guards":
        return cls()

    def inspect(self, essays: Batch) -> Findings:
        return Findings(
            np.zeros(len(essays), int), np.zeros(len(essays.sentence_words), int), np.zeros(len(essays))
        )

    def state(self) -> State:
        return {}

    @classmethod
    def from_state(cls, state: State) -> "Guards":
        return cls()
