"""Reading a scale off the marks, and telling a slip of the finger from a long tail."""

import math
from collections import Counter
from collections.abc import Iterable

from essaymark.essays.limits import MAX_LEVELS
from essaymark.essays.scale import ROUNDING, Scale
from essaymark.essays.spelling import CEFR, LETTERS

# Tried after whole and half points, coarsest first.
_FINE_STEPS = (1 / 3, 0.25, 0.2, 1 / 6, 0.125, 0.1, 0.05)
# A few marks can fall on these by chance.
_RARE_STEPS = (0.2, 1 / 6, 0.125, 0.05)
_GRAIN = 1000


def number_scale(marks: Counter[float], suffix: str = "") -> Scale:
    """The scale that spans these marks, given with how often each occurs."""
    top = max(*marks, float(suffix[1:])) if suffix.startswith("/") else max(marks)
    step, origin = _step(Counter({top: 0, **marks}))
    if (top - min(marks)) / step >= MAX_LEVELS / 2:
        step, origin = 10.0 ** math.ceil(math.log10((top - min(marks)) / 1000)), 0
    # Thirds cannot be written as an end of the scale, so it ends on whole points.
    unit = 1 if step in (1 / 3, 1 / 6) else step
    low = origin + unit * math.floor((min(marks) - origin) / unit + 1e-9)
    high = origin + unit * math.ceil((top - origin) / unit - 1e-9)
    return Scale(round(low, 10), round(high, 10), step, suffix=suffix)


def letter_scale(marks: Counter[str]) -> Scale:
    """F, D, C, B, A, with E, signs and A+ where the marks use them."""
    letters = set("DCBA") | {mark[0] for mark in marks}
    if "E" not in letters:
        letters.add("F")
    signs = {mark[1:] for mark in marks} | {""}
    # A few marks with one sign suggest the other. Many marks that never use a sign rule it out.
    if len(signs) > 1 and marks.total() < 30:
        signs = {"-", "", "+"}
    elif not any(mark[1:] for mark in marks if mark != "A+"):
        signs = {""}
    usual = {mark for mark in LETTERS if mark[0] in letters and mark[1:] in signs} - {"A+"}
    if not {"E+", "E-"} & set(marks):
        usual -= {"E+", "E-"}
    return Scale.of_labels(tuple(mark for mark in LETTERS if mark in usual or mark in marks))


def cefr_scale(marks: Counter[str]) -> Scale:
    """A1 to C2, with a step between levels where any mark has a plus."""
    halves = any(mark.endswith("+") for mark in marks)
    levels = CEFR[:-1] if halves else CEFR[::2]
    return Scale.of_labels(tuple(level for level in CEFR if level in levels or level in marks))


def strays(marks: Counter[float]) -> set[float]:
    """Marks too far out to belong with the rest: a 44 among 1-6, or a -99.

    Distance is measured against the others' reach from zero, not their spread, since a class that
    mostly gets 60-65 may still have a 95 or a 0.
    """
    values, total = sorted(marks), marks.total()
    least_gap = 5 * max(_common_divisor(values), 1)
    found: set[float] = set()
    for side in (1, -1):
        ordered, beyond = values[::side], 0
        for split in range(len(ordered) - 1, 0, -1):
            outer, inner = ordered[split], ordered[split - 1]
            beyond += marks[outer]
            if 3 * beyond > total or outer * side <= 0:
                break
            reach = max(ordered[0], inner, 0) - min(ordered[0], inner, 0)
            rare = total >= 10 and beyond <= max(1, total / 20)
            gap = abs(outer - inner)
            if reach and gap >= least_gap and gap > reach * (0.75 if rare else 2):
                found.update(ordered[split:])
    return found


def shares(marks: Counter[float], declared: Scale | None) -> set[float]:
    """Marks such as 0.85, which is what a cell that shows 85% holds, where the scale is in points."""
    small = {mark for mark in marks if 0 < mark < 1} - {0.5}
    if declared and declared.high >= 20 and max(marks) <= 1:
        return small
    return small if max(marks) >= 20 and not any(1 < mark < 20 for mark in marks) else set()


def lone_low(marks: Counter[float]) -> float | None:
    """A lowest mark that may be real, or may be a slip or a code: an 8 among 70-95, a -1 among 1-6."""
    values = sorted(marks)
    if len(values) < 4 or marks.total() < 10 or values[0] == 0:
        return None
    gap = values[1] - values[0]
    far = gap > max(values[-1] - values[1], values[1] / 2) and marks[values[0]] <= max(1, marks.total() / 20)
    return values[0] if far or (values[0] < 0 < values[1] and gap > values[2] - values[1]) else None


def is_between_steps(mark: float, step: float, origin: float = 0) -> bool:
    slack = ROUNDING if step in (1 / 3, 1 / 6) else 1e-9
    return abs(math.remainder(mark - origin, step)) > slack


def _step(marks: Counter[float]) -> tuple[float, float]:
    """The step, and a value from which the steps are counted."""
    total, low = marks.total(), min(marks)

    def between(step: float, origin: float = 0) -> int:
        return sum(count for mark, count in marks.items() if is_between_steps(mark, step, origin))

    for step in (1.0, 0.5):
        if not between(step):
            # A wider step needs enough marks that chance would line them up once in a thousand sheets.
            wide = _common_divisor(mark - low for mark in marks)
            enough = total >= (5 if len(marks) > 2 else 20)
            if wide > 1 and enough and (total - 1) * math.log10(wide / step) >= 3:
                return wide, low
            return step, 0
    # One compromise of 3.7 does not put a sheet of whole marks on a scale of tenths.
    span = max(marks) - low
    for step in (1.0, 0.5) if span >= 2 else ():
        if between(step) <= total / 20:
            return step, 0
    for step in _FINE_STEPS:
        if not between(step) and (total >= 10 or step not in _RARE_STEPS):
            return step, 0
    return (0.1 if span >= 2 else 0.01), 0


def _common_divisor(values: Iterable[float]) -> float:
    return math.gcd(*(round(value * _GRAIN) for value in values)) / _GRAIN
