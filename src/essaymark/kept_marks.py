"""The marks that people gave in a sheet that is being scored. They are kept as they are."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress, count

import numpy as np
from numpy.typing import NDArray

from essaymark.arrays import Bools, Floats
from essaymark.errors import EssaymarkError, listed
from essaymark.essays.columns import is_usual_score, name_key
from essaymark.essays.marks import read_marks
from essaymark.essays.scale import Scale
from essaymark.essays.table import Essays
from essaymark.model import Model


@dataclass(frozen=True)
class KeptMarks:
    spelled: NDArray[np.object_]  # a row per essay and a column per trait; "" where there is no mark
    left_out: NDArray[np.object_]  # for each essay, a cell that holds something else, or ""
    notes: list[str] = field(default_factory=list)

    def given(self, rows: slice) -> Bools:
        return self.spelled[rows] != ""


def kept_marks(
    essays: Essays, traits: tuple[str, ...], model: Model | None, declared: str | None
) -> KeptMarks:
    columns = [_column(essays, traits, trait) for trait in traits]
    shape, blank = (len(essays), len(traits)), np.array("", object)
    kept = KeptMarks(np.broadcast_to(blank, shape), np.broadcast_to(blank, len(essays)))  # takes no memory
    if any(column and any(essays.marks[column]) for column in columns):
        kept = KeptMarks(kept.spelled.copy(), kept.left_out.copy())
    for prompt, positions in _filled_by_prompt(essays).items():
        for trait, column in enumerate(columns):
            if column is None:
                continue
            scale = (model and model.scale(prompt, trait)) or (Scale.parse(declared) if declared else None)
            try:
                marks = read_marks(essays, column, positions, scale)
            except EssaymarkError as error:
                if declared or scale is None:
                    raise
                # The model's scale was only read off its own marks, and a person may go a little beyond them.
                marks = read_marks(essays, column, positions)
                if not (marks.scale and _is_near(marks.scale, scale)):
                    advice = "or leave the marks out with --score none"
                    raise EssaymarkError(str(error).replace("or give another --scale", advice)) from None
                kept.notes.append(
                    f"Some marks in '{column}' are not on the model's scale, {scale}. They are kept."
                )
            if marks.scale and kept.spelled.flags.writeable:
                kept.spelled[np.asarray(positions, int), trait] = spell(marks.scale, marks.values)
            for row, cell in marks.left_out:
                kept.left_out[row] = cell
            kept.notes.extend(marks.notes)
    if unused := [column for column in essays.marks if column not in columns and any(essays.marks[column])]:
        kept.notes.append(
            f"The marks in {listed(unused)} were not used, as the model scores {listed(traits)}."
        )
    return kept


def _filled_by_prompt(essays: Essays) -> dict[str, Sequence[int]]:
    """The positions of the rows with anything in a column of marks. In a large file these are often few."""
    filled = {prompt: array("q") for prompt in dict.fromkeys(essays.prompts or [""])}
    for row in compress(count(), map(any, zip(*essays.marks.values(), strict=True))):
        filled[essays.prompts[row] if essays.prompts else ""].append(row)
    return dict(filled)


def _is_near(own: Scale, known: Scale) -> bool:
    if own.labels or known.labels:
        return bool(own.labels and known.labels)
    slack = max(known.span, 2 * known.step)
    return known.low - slack <= own.low and own.high <= known.high + slack


def spell(scale: Scale, values: Floats) -> NDArray[np.object_]:
    distinct = np.unique(values)
    return np.array([scale.spell(value) for value in distinct.tolist()], object)[
        np.searchsorted(distinct, values)
    ]


def _column(essays: Essays, traits: tuple[str, ...], trait: str) -> str | None:
    """The sheet's column for one of the model's traits. Any two usual names for a score mean the same."""
    for column in essays.marks:
        if name_key(column) == name_key(trait):
            return column
    return (
        next(iter(essays.marks)) if is_usual_score(trait) and len(essays.marks) == len(traits) == 1 else None
    )
