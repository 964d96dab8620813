"""The starter prior: how good an English essay looks beside its class, before anyone has marked one."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from essaymark.arrays import Floats, Ints, State, checked
from essaymark.text.batch import Batch, chunks
from essaymark.text.measures import MEASURES, Standardiser

LANGUAGE = "en"
RIDGE = 0.5
CORRELATION = 0.8  # with people's marks, as expected of a class that is not yet marked
MOST_UNMARKED = 4000
# Anonymising a corpus replaces its names and numbers, so these would not carry over to other essays.
_PECULIAR = ("name", "number", "capitalised", "capitals", "inner_capital", "symbol", "bracket")
USED = tuple(name for name in MEASURES if name.removesuffix("_rate") not in _PECULIAR)
_COLUMNS, _WORDS = np.array([MEASURES.index(name) for name in USED]), MEASURES.index("words")
_IS_RATE = np.array([name.endswith("_rate") for name in USED])


@dataclass(frozen=True)
class Prior:
    standardiser: Standardiser  # of the class's measures
    weights: Floats
    centre: float

    @classmethod
    def for_class(cls, measures: Floats, weights: Mapping[str, float] | None = None) -> "Prior":
        """A prior whose values have mean 0 and standard deviation 1 over these essays."""
        standardiser = Standardiser.fit(measures)
        vector = np.array([(weights or shipped_weights()).get(name, 0.0) for name in USED])
        values = _inputs(measures, standardiser) @ vector
        spread = values.std() if values.std() > 1e-9 else 1.0
        return cls(standardiser, vector / spread, float(values.mean() / spread))

    def __call__(self, measures: Floats) -> Floats:
        return _inputs(measures, self.standardiser).dot(self.weights) - self.centre

    def state(self) -> State:
        return {"standardiser": list(self.standardiser), "weights": self.weights, "centre": self.centre}

    @classmethod
    def from_state(cls, state: State) -> "Prior":
        standardiser = Standardiser.from_state(state["standardiser"], len(MEASURES))
        return cls(standardiser, checked(state["weights"], np.float64, len(USED)), float(state["centre"]))


class PriorKernel:
    """The prior as a Gaussian process's mean, with a slope that marks can correct. Inert until started."""

    def __init__(self) -> None:
        self._prior: Prior | None = None
        self._slope, self._centre = np.zeros(1), 0.0

    def start(self, prior: Prior, marked: Batch) -> Floats:
        """The marked essays' standardised marks, as the prior expects them."""
        values = prior(marked.measures)
        self._prior, self._centre = prior, float(values.mean())
        # Where the marked essays are more alike than the class, their spread understates the class's.
        self._slope[:] = CORRELATION / np.sqrt(CORRELATION**2 * values.var() + 1 - CORRELATION**2)
        return self._slope * (values - self._centre)

    def learn(self, essays: Batch) -> None:
        self._values = self._column(essays)

    def matrix(self, rows: Ints) -> Floats:
        values = self._values[rows].astype(np.float32)
        return values * values.T

    def features(self) -> Floats:
        return self._values

    def fold(self, dual: Floats, exact: bool) -> None:
        self._slope = self._slope + self._values[:, 0] @ dual

    def predict(self, essays: Batch) -> Floats:
        return self._column(essays) * self._slope

    def state(self) -> State:
        return {"prior": self._prior and self._prior.state(), "slope": self._slope, "centre": self._centre}

    def restore(self, state: State, traits: int) -> None:
        self._prior = state["prior"] and Prior.from_state(state["prior"])
        self._slope, self._centre = checked(state["slope"], np.float64, traits), float(state["centre"])

    def _column(self, essays: Batch) -> Floats:
        if self._prior is None:
            return np.zeros((len(essays), 1))
        return self._prior(essays.measures)[:, None] - self._centre


def class_measures(marked: Batch, unmarked: Sequence[str]) -> Floats:
    sample = range(0, len(unmarked), 1 + len(unmarked) // MOST_UNMARKED)
    others = (Batch([unmarked[row] for row in rows], marked.language) for rows in chunks(unmarked, sample))
    return np.vstack([marked.measures, *(batch.measures for batch in others)])


def fit_weights(prompts: Sequence[tuple[Floats, Floats]]) -> dict[str, float]:
    """Ridge weights from each prompt's measures and marks. Every prompt counts the same."""
    gram, moments = RIDGE * np.eye(len(USED)), np.zeros(len(USED))
    for measures, marks in prompts:
        inputs, share = _inputs(measures, Standardiser.fit(measures)), 1 / (len(marks) * len(prompts))
        gram += share * inputs.T @ inputs
        moments += share * inputs.T @ (marks - marks.mean()) / marks.std()
    return dict(zip(USED, np.linalg.solve(gram, moments).round(4).tolist(), strict=True))


@cache
def shipped_weights() -> dict[str, float]:
    return json.loads(files(__package__).joinpath("prior.json").read_text(encoding="utf-8"))


def _inputs(measures: Floats, standardiser: Standardiser) -> Floats:
    words = measures[:, _WORDS, None] ** 2
    trust = np.where(_IS_RATE, 2.5 * words / (words + 500), 1)  # a rate says little in a short essay
    return standardiser.apply(measures).take(_COLUMNS, axis=1) * trust
