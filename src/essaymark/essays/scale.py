"""The marks that an essay can get."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from essaymark.arrays import Floats, State
from essaymark.errors import EssaymarkError
from essaymark.essays.limits import MAX_LEVELS
from essaymark.essays.spelling import CEFR, LETTERS, label_key, read_number, spell_number

_DECIMAL = r"[-+]?(?:\d{1,15}(?:\.\d+)?|\.\d+)"
_RANGE = re.compile(
    rf"(?P<low>{_DECIMAL})%?\.\.(?P<high>{_DECIMAL})(?P<suffix>%|/{_DECIMAL})?"
    rf"(?::(?P<step>[1-9]\d?/[1-9]\d?|{_DECIMAL}))?"
)
_EXAMPLES = "Write it as 1..6, as 1..5:0.5 for half points, or as labels from lowest to highest: F,D,C,B,A."
# A third that was rounded to two decimals is this near to the real one.
ROUNDING = 0.0051


@dataclass(frozen=True)
class Scale:
    """Even steps from `low` to `high`. Labels, lowest first, stand for the values 0, 1, 2 and so on."""

    low: float
    high: float
    step: float = 1
    labels: tuple[str, ...] = ()
    suffix: str = ""  # what follows the number in a mark: "%" or "/5"

    def __post_init__(self) -> None:
        if not (math.isfinite(self.span) and self.span >= 0 and 1e-9 < self.step < math.inf):
            raise EssaymarkError(f"A scale runs from low to high in steps above zero. {_EXAMPLES}")
        steps = self.span / self.step
        if steps >= MAX_LEVELS:
            raise EssaymarkError(f"The scale {self} has over {MAX_LEVELS:,} levels. Give it a larger step.")
        if abs(steps - round(steps)) > 1e-6:
            raise EssaymarkError(f"The steps of the scale {self} do not end on its highest mark. {_EXAMPLES}")
        if self.labels and (self.low, self.high, self.step) != (0, len(self.labels) - 1, 1):
            raise EssaymarkError(f"The labels {self} must stand for the values 0 to {len(self.labels) - 1}.")
        if len(self._places) < len(self.labels):
            raise EssaymarkError(f"The scale {self} has a label twice. {_EXAMPLES}")

    @classmethod
    def of_labels(cls, labels: tuple[str, ...]) -> "Scale":
        return cls(0, len(labels) - 1, 1, labels)

    @classmethod
    def parse(cls, spec: str) -> "Scale":
        """Read `1..6`, `1..5:0.5`, `0..100%:5`, `0..5/5` or `F,D,C,B,A`."""
        scale = cls._read(spec)
        if not scale._can_be_spelled():
            raise EssaymarkError(
                f"Scores on the scale '{spec[:60]}' could not be written and read back. Keep to six "
                f"decimals or a fraction such as 1/3, and to marks under a billion. {_EXAMPLES}"
            )
        return scale

    @classmethod
    def _read(cls, spec: str) -> "Scale":
        if match := _RANGE.fullmatch(label_key(spec)):
            above, _, below = (match["step"] or "1").partition("/")
            step = float(above) / float(below or 1)
            return cls(float(match["low"]), float(match["high"]), step, suffix=match["suffix"] or "")
        labels = tuple(label.strip() for label in spec.split(","))
        if len(labels) < 2 or not all(map(label_key, labels)) or ".." in spec:
            raise EssaymarkError(f"'{spec}' is not a scale. {_EXAMPLES}")
        if all(re.fullmatch(_DECIMAL, label) for label in labels):
            numbers = sorted(float(label) for label in labels)
            gaps = np.round(np.diff(numbers), 10)
            if len(set(gaps)) == 1 and float(labels[0]) < float(labels[-1]):
                return cls(numbers[0], numbers[-1], float(gaps[0]))
        return cls.of_labels(labels[::-1] if _is_best_first(labels) else labels)

    def __str__(self) -> str:
        if self.labels:
            return ",".join(self.labels)
        step = str(Fraction(self.step).limit_denominator(99)) if self._recurs else spell_number(self.step)
        ends = f"{spell_number(self.low)}..{spell_number(self.high)}{self.suffix}"
        return ends if self.step == 1 else f"{ends}:{step}"

    @property
    def span(self) -> float:
        return self.high - self.low

    def levels(self) -> Floats:
        return np.round(self.low + self.step * np.arange(round(self.span / self.step) + 1.0), 10)

    def snap(self, values: ArrayLike) -> Floats:
        """The nearest level to each value, the higher of two that are as near. NaN stays NaN."""
        inside = np.clip(np.asarray(values, dtype=np.float64), self.low, self.high)
        return np.round(self.low + self.step * np.floor((inside - self.low) / self.step + 0.5 + 1e-9), 10)

    def spell(self, value: float) -> str:
        """Write a value as the marks are written. A number between two steps stays between them."""
        if math.isnan(value):
            return ""
        if self.labels:
            return self.labels[math.floor(min(max(value, 0), self.high) + 0.5)]
        ends_soon = abs(round(value, 6) - value) < 1e-9
        return spell_number(value, 6 if ends_soon else 2) + self.suffix

    def value(self, cell: str) -> float:
        """The value of a mark, or NaN for a blank. Anything that is not within the scale is an error."""
        if not label_key(cell):
            return math.nan
        if self.labels:
            found = self._places.get(_key(cell), math.nan)
        else:
            number = read_number(cell)
            agrees = number is not None and (not self.suffix or number.suffix in ("", self.suffix))
            found = number.value if number and agrees else math.nan
            if self._recurs and abs((level := float(self.snap(found))) - found) < ROUNDING:
                found = level
        if not self.low - 1e-9 <= found <= self.high + 1e-9:
            raise EssaymarkError(
                f"'{cell[:40]}' is not on the scale {self}. Correct the mark, or give another --scale."
            )
        return float(found)

    def state(self) -> State:
        ends = {"low": float(self.low), "high": float(self.high), "step": float(self.step)}
        return {**ends, "labels": list(self.labels), "suffix": self.suffix}

    @classmethod
    def from_state(cls, state: State) -> "Scale":
        labels = tuple(str(label) for label in state["labels"])
        return cls(
            float(state["low"]), float(state["high"]), float(state["step"]), labels, str(state["suffix"])
        )

    def _can_be_spelled(self) -> bool:
        if self._recurs and abs(Fraction(self.step).limit_denominator(99) - self.step) > 1e-10:
            return False
        levels = self.snap([self.low, self.low + self.step, self.high]).tolist()
        try:
            return all(abs(self.value(self.spell(level)) - level) < 1e-9 for level in levels)
        except EssaymarkError:
            return False

    @cached_property
    def _places(self) -> dict[str, float]:
        return {_key(label): float(place) for place, label in enumerate(self.labels)}

    @property
    def _recurs(self) -> bool:
        """Whether the step, like a third, has no exact decimal form."""
        return abs(round(self.step, 9) - self.step) > 1e-12


def _key(label: str) -> str:
    """Labels that are numbers match by value: a workbook shows the label 1.0 as 1."""
    key = label_key(label)
    number = key.replace(",", ".")
    return spell_number(float(number)) if re.fullmatch(_DECIMAL, number) else key


def _is_best_first(labels: tuple[str, ...]) -> bool:
    """Whether these are letter grades or CEFR levels in the order that people say them."""
    keys = [label_key(label) for label in labels]
    # A,B,C alone may well be bands of which C is the best, so it is taken as given.
    ladder = LETTERS if "F" in keys or any(key[-1:] in "+-" and key in LETTERS for key in keys) else CEFR
    return keys == [level for level in reversed(ladder) if level in keys]
