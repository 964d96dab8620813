"""Turning a column of cells into marks on a scale."""

import math
import re
from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from essaymark.arrays import Floats
from essaymark.errors import EssaymarkError, listed
from essaymark.essays import inference
from essaymark.essays.compact import Named
from essaymark.essays.scale import Scale
from essaymark.essays.spelling import CEFR, LETTERS, Number, label_key, means_no_mark, read_number
from essaymark.essays.table import Essays

_DECLARE = "list the marks from lowest to highest, as in --scale weak,fair,good"
_LIKE_A_GRADE = re.compile(r"[-+.]?\d.*|[A-G]|[A-H][-+*\d]+|[A-F]\d?[-+]?[/-][A-F]\d?[-+]?")
# Raters' codes for a text that is below A1 or cannot be rated.
_CEFR_CODES = ("0", "-1")


@dataclass(frozen=True)
class Marks:
    scale: Scale | None  # None only if nothing is marked and no scale was given
    values: Floats  # NaN where an essay is unmarked or left out
    left_out: list[tuple[int, str]] = field(default_factory=list)  # position in the essays, and the cell
    notes: list[str] = field(default_factory=list)


class _Column:
    """Some essays' cells in one column. Each spelling is read once, however many rows have it."""

    def __init__(self, essays: Essays, name: str, positions: Sequence[int]) -> None:
        cells = essays.marks[name] if name in essays.marks else essays.extra[name]
        self.essays, self.name, self.positions = essays, name, positions
        self.cells = [cells[position].strip() for position in positions]
        self.counts = Counter({cell: count for cell, count in Counter(self.cells).items() if label_key(cell)})

    def holding(self, cells: Collection[str]) -> list[tuple[int, str]]:
        wanted = set(cells)
        pairs = zip(self.positions, self.cells, strict=True)
        return [(int(position), cell) for position, cell in pairs if cell in wanted] if wanted else []

    def name_rows(self, cells: Collection[str], most: int = 8) -> str:
        def named(index: int) -> str:
            return f"'{self.cells[index][:40]}' in {self.essays.where(self.positions[index])}"

        wanted = set(cells)
        return listed(
            Named(array("q", (at for at, cell in enumerate(self.cells) if cell in wanted)), named), most
        )

    def error_at(self, cell: str, problem: object) -> EssaymarkError:
        where = self.essays.where(self.positions[self.cells.index(cell)])
        return EssaymarkError(f"Column '{self.name}', {where}: {problem}")

    def total(self, cells: Iterable[str]) -> int:
        return sum(self.counts[cell] for cell in cells)

    def tally(self, numbers: dict[str, Number]) -> Counter[float]:
        tally: Counter[float] = Counter()
        for cell, number in numbers.items():
            tally[number.value] += self.counts[cell]
        return tally


def read_marks(
    essays: Essays, column: str, positions: Sequence[int] | None = None, scale: Scale | None = None
) -> Marks:
    """Read the marks at `positions` (all, by default) on `scale`, or on the scale that they show."""
    sheet = _Column(essays, column, range(len(essays)) if positions is None else positions)
    notes: list[str] = []
    if scale is not None and scale.labels:
        marked = _declared_labels(sheet, scale)
    else:
        numbers = _numbers(sheet)
        ladder = _ladder(sheet, numbers, declared=scale is not None)
        if ladder:
            marked = [cell for cell in sheet.counts if label_key(cell) in ladder]
            keys: Counter[str] = Counter()
            for cell in marked:
                keys[label_key(cell)] += sheet.counts[cell]
            scale = inference.letter_scale(keys) if ladder is LETTERS else inference.cefr_scale(keys)
        else:
            marked = list(numbers)
            if numbers:
                scale, notes = _number_scale(sheet, numbers, scale)
    values = {} if scale is None else _values(sheet, marked, scale)
    others = [cell for cell in sheet.counts if cell not in values]
    if others:
        notes.insert(0, f"Left out of '{column}', as not marks: {sheet.name_rows(others, most=20)}.")
    found = np.fromiter((values.get(cell, math.nan) for cell in sheet.cells), np.float64, len(sheet.cells))
    return Marks(scale, found, sheet.holding(others), notes)


def _values(sheet: _Column, marked: list[str], scale: Scale) -> dict[str, float]:
    values = {}
    for cell in marked:
        try:
            values[cell] = scale.value(cell)
        except EssaymarkError as error:
            raise sheet.error_at(cell, error) from None
    return values


def _declared_labels(sheet: _Column, scale: Scale) -> list[str]:
    """The cells that are meant as marks. A misspelt label is one, so that it is an error and not lost."""
    labels = {label_key(label) for label in scale.labels}
    codes = _CEFR_CODES if labels <= set(CEFR) else ()
    are_grades = labels <= {*CEFR, *LETTERS}

    def is_mark(cell: str) -> bool:
        if label_key(cell) in labels:
            return True
        is_remark = are_grades and not _LIKE_A_GRADE.fullmatch(label_key(cell))
        return not (is_remark or means_no_mark(cell) or cell in codes)

    return [cell for cell in sheet.counts if is_mark(cell)]


def _numbers(sheet: _Column) -> dict[str, Number]:
    numbers = {}
    for cell in sheet.counts:
        try:
            if number := read_number(cell):
                numbers[cell] = number
        except EssaymarkError as error:
            raise sheet.error_at(cell, error) from None
    return numbers


def _ladder(sheet: _Column, numbers: dict[str, Number], declared: bool) -> tuple[str, ...]:
    """LETTERS or CEFR if the marks are those; nothing if they are numbers. A mixture is an error."""
    words = [cell for cell in sheet.counts if cell not in numbers and not means_no_mark(cell)]
    kinds: dict[tuple[str, ...], list[str]] = {(): list(numbers)}
    for known in (LETTERS, CEFR):
        kinds[known] = [cell for cell in words if label_key(cell) in known]
    ladder = () if declared else max(kinds, key=lambda kind: sheet.total(kinds[kind]))
    marks = set(kinds[ladder])
    codes = _CEFR_CODES if ladder is CEFR else ()
    odd = [cell for cell in [*numbers, *words] if cell not in marks and cell not in codes]
    if not odd:
        return ladder
    # A remark among numbers is no mark. Among letters it may be a grade that we do not know.
    rivals = odd if ladder else kinds[LETTERS] + kinds[CEFR]
    unknown_grades = [cell for cell in odd if ladder and _LIKE_A_GRADE.fullmatch(label_key(cell))]
    many_rivals = sheet.total(rivals) > max(1, sheet.total(marks) / 5)
    if unknown_grades or many_rivals or sheet.total(odd) >= max(2, sheet.total(marks)):
        named = sheet.name_rows(unknown_grades or odd, most=5)
        beside = f" beside marks such as '{kinds[ladder][0]}'" if marks else ""
        raise EssaymarkError(
            f"Column '{sheet.name}' has {named}{beside}, and their place on the scale is not known. "
            f"Correct or clear those cells, or {_DECLARE}."
        )
    return ladder


def _suffix(sheet: _Column, numbers: dict[str, Number]) -> str:
    """The `%` or `/5` that the marks share. A bare number among them counts the same way."""
    suffixes: Counter[str] = Counter()
    for cell, number in numbers.items():
        if number.suffix:
            suffixes[number.suffix] += sheet.counts[cell]
    if not suffixes:
        return ""
    suffix = suffixes.most_common(1)[0][0]
    example = next(cell for cell, number in numbers.items() if number.suffix == suffix)
    for cell, number in numbers.items():
        maybe_a_share = suffix == "%" and not number.suffix and 0 < number.value <= 1
        if number.suffix not in ("", suffix) or maybe_a_share:
            raise sheet.error_at(
                cell, f"'{cell}' is not written like '{example}'. Write all the marks one way."
            )
        if suffix != "%" and number.value > float(suffix[1:]):
            raise sheet.error_at(cell, f"'{cell}' is more than full marks ({suffix[1:]}). Correct it.")
    return suffix


def _number_scale(
    sheet: _Column, numbers: dict[str, Number], declared: Scale | None
) -> tuple[Scale, list[str]]:
    suffix, tally, notes = _suffix(sheet, numbers), sheet.tally(numbers), []

    def rows_with(values: Collection[float]) -> str:
        return sheet.name_rows([cell for cell, number in numbers.items() if number.value in values])

    if not suffix and (shares := inference.shares(tally, declared)):
        raise EssaymarkError(
            f"Column '{sheet.name}' has {rows_with(shares)}, on a scale that goes far above 1. A cell "
            "formatted as a percentage holds 0.85 where it shows 85%. Write all the marks as plain points."
        )
    if declared is not None:
        scale = replace(declared, suffix=declared.suffix or suffix)
    else:
        # With "/20" or "%" the marks themselves say how high they may go.
        full = 100 if suffix == "%" else float(suffix[1:] or 0)
        if far := {value for value in inference.strays(tally) if not 0 <= value <= full}:
            rest = [value for value in tally if value not in far]
            raise EssaymarkError(
                f"Column '{sheet.name}' has {rows_with(far)}, while the other marks run from "
                f"{min(rest):g} to {max(rest):g}. Correct that, or if it is right give "
                f"--scale {inference.number_scale(tally)}."
            )
        scale = inference.number_scale(tally, suffix)
        if (lone := inference.lone_low(tally)) is not None:
            notes.append(f"Check {rows_with([lone])}: it is well below the other marks in '{sheet.name}'.")
    if between := {value for value in tally if inference.is_between_steps(value, scale.step, scale.low)}:
        notes.append(
            f"Marks in '{sheet.name}' that fall between the steps of {scale} are used as they are: "
            f"{rows_with(between)}. --scale sets another step."
        )
    return scale, notes
