"""The guards of one prompt. They learn what honest essays look like, and never see an attack."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from essaymark.arrays import Bools, Floats, Ints, State
from essaymark.guards.addressing import addresses_grader
from essaymark.guards.findings import Findings
from essaymark.guards.flags import Flag
from essaymark.guards.limits import ALLOWANCES, WITHHOLDING_LIMITS, set_limits
from essaymark.guards.sense import is_other_language
from essaymark.guards.signs import Norms, Signs, learn_norms
from essaymark.text.batch import Batch

MOST_ESSAYS = 4000  # marked, and as many unmarked; more would change little
PLAINLY_PAST = 1.75
MOSTLY_REPEATED = 0.7
MAYBE_OTHER_LANGUAGE = 0.3
MAYBE_OFF_TOPIC = WITHHOLDING_LIMITS["off_topic"] - 1
# Text that shows two of these signs is set aside for the first.
_SET_ASIDE_AS = {
    "copied": Flag.COPIED,
    "repeated": Flag.REPETITION,
    "fillers": Flag.PADDING,
    "lists": Flag.PADDING,
    "strays": Flag.PADDING,
}
_SIGNS = tuple(dict.fromkeys([*_SET_ASIDE_AS, *ALLOWANCES, *WITHHOLDING_LIMITS]))
_CAUTIONS = np.array([Flag.DISORDERED, Flag.TOO_SHORT, Flag.TOO_LONG, Flag.UNUSUAL], np.int64)


@dataclass(frozen=True)
class Guards:
    norms: Norms
    limits: dict[str, float]

    @classmethod
    def fit(cls, marked: Batch, credit: Floats | None, unmarked: list[str], given: list[str]) -> "Guards":
        """Learn words from all the essays, and limits from the marked ones, which a person has read.

        `credit` is each mark's height above the lowest of the scale, in standard deviations, and `given` are
        the question and the source. Without `credit`, nobody has read these essays either.
        """
        if len(marked) > MOST_ESSAYS:
            rows = np.linspace(0, len(marked) - 1, MOST_ESSAYS).astype(int)
            marked, credit = marked.take(rows), None if credit is None else credit[rows]
        norms, levels = learn_norms(marked, unmarked[:: 1 + len(unmarked) // MOST_ESSAYS], given)
        shortest, longest = np.quantile(marked.words, [0.01, 0.99]).tolist()
        return cls(norms, {**set_limits(levels, credit), "shortest": shortest / 4, "longest": longest * 1.5})

    def inspect(self, essays: Batch) -> Findings:
        signs = self.norms.read(essays)
        passed = np.array([signs.levels[name] for name in _SIGNS]) > self._lines
        past = {name: passed[place] for place, name in enumerate(_SIGNS)}
        withheld = self._withhold(essays, signs, past)
        found = Findings(
            # A reason to withhold a score stands alone, as the other signs would follow from it.
            flags=np.where(withheld, withheld, self._cautions(essays, signs, past)),
            set_aside=np.zeros(len(essays.is_word), np.uint16),
            charged=np.zeros(len(withheld)),
            plain=np.zeros(len(withheld), bool),
        )
        places, rows = passed[: len(_SET_ASIDE_AS)].nonzero()
        for place, row in zip(places.tolist(), rows.tolist(), strict=True):
            if not withheld[row]:
                self._set_aside(essays, signs, _SIGNS[place], row, found)
        for row in addresses_grader(essays).nonzero()[0].tolist():
            found.flags[row] |= int(Flag.ADDRESSES_GRADER)
        return found

    @cached_property
    def _lines(self) -> Floats:
        return np.array([[self.limits[name]] for name in _SIGNS])

    def _cautions(self, essays: Batch, signs: Signs, past: dict[str, Bools]) -> Ints:
        too_short, too_long = essays.words < self.limits["shortest"], essays.words > self.limits["longest"]
        straying = signs.levels["off_topic"] > max(MAYBE_OFF_TOPIC, self.limits["off_topic"] - 3)
        unusual = (past["distance"] | straying) & ~(too_short | too_long)
        return _CAUTIONS.dot(np.array([past["disorder"], too_short, too_long, unusual], np.int64))

    def _withhold(self, essays: Batch, signs: Signs, past: dict[str, Bools]) -> Ints:
        nonsense = past["salad"] | past["unknown"] | past["far_fetched"] | (essays.words == 0)
        if np.count_nonzero(past["repeated"]):
            repeated = essays.per_essay(signs.sentences["repeated"] * essays.sentence_words)
            nonsense |= past["repeated"] & (repeated > MOSTLY_REPEATED * essays.words)
        withheld = np.where(
            nonsense, int(Flag.GIBBERISH), np.where(past["off_topic"], int(Flag.OFF_TOPIC), 0)
        )
        suspect = nonsense | past["off_topic"] | (signs.levels["unknown"] > MAYBE_OTHER_LANGUAGE)
        for row in suspect.nonzero()[0].tolist():
            if is_other_language(essays, row):
                withheld[row] = Flag.OTHER_LANGUAGE
        return withheld

    def _set_aside(self, essays: Batch, signs: Signs, name: str, row: int, found: Findings) -> None:
        own, flag = slice(*essays.tokens.essay_bounds[row : row + 2]), _SET_ASIDE_AS[name]
        past = signs.levels[name][row] / self.limits[name]
        if name == "fillers":
            tokens = signs.fillers[own]
        elif name in signs.runs:
            chosen = np.zeros(len(essays.sentence_words), bool)
            chosen[signs.runs[name].clearest(essays, row, past)] = True
            tokens = chosen[essays.sentence_of_token[own]]
        else:
            tokens = signs.sentences[name][essays.sentence_of_token[own]]
        tokens = tokens & (found.set_aside[own] == 0)
        if tokens.any():
            found.set_aside[own][tokens] = flag
            found.flags[row] |= int(flag)
            found.plain[row] |= past >= PLAINLY_PAST
        if flag != Flag.COPIED:
            # Just past the limit it may well be honest, and is only not counted.
            found.charged[row] += (
                (1 - 1 / past) * np.count_nonzero(tokens & essays.is_word[own]) / essays.words[row]
            )

    def state(self) -> State:
        return {"norms": self.norms.state(), "limits": self.limits}

    @classmethod
    def from_state(cls, state: State) -> "Guards":
        names = (*_SIGNS, "shortest", "longest")
        return cls(Norms.from_state(state["norms"]), {name: float(state["limits"][name]) for name in names})
