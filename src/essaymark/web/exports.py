"""The files that a teacher takes away."""

import io
import re
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from essaymark.errors import EssaymarkError
from essaymark.essays.columns import Header
from essaymark.essays.lms.filling import write_gradebook
from essaymark.essays.lms.gradebook import find_gradebook
from essaymark.essays.lms.joining import join_marks
from essaymark.essays.reading import read_table
from essaymark.essays.table import Essays
from essaymark.essays.writing import write_table
from essaymark.feedback.explain import explain_scores
from essaymark.grades import grades_to_write
from essaymark.reports.feedback import feedback_files
from essaymark.web.classroom import Scored, scale_of
from essaymark.web.views import status_of


class Export(NamedTuple):
    name: str
    content: bytes
    notes: tuple[str, ...] = ()


class ChoiceError(EssaymarkError):
    """A question for the teacher. Each choice is a label, and the fields to send again with the file."""

    def __init__(self, question: str, choices: Mapping[str, Mapping[str, str]]) -> None:
        super().__init__(question)
        self.choices = choices


def export_table(scored: Scored, path: Path) -> Export:
    write_table(
        {**scored.scores.table, "review": [status_of(each) == "review" for each in scored.results]}, path
    )
    return Export(path.name, path.read_bytes())


def export_feedback(scored: Scored) -> Export:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, page in feedback_files(
            explain_scores(scored.essays, scored.scores, scored.prepared.options)
        ):
            archive.writestr(name, page)
    return Export("feedback.zip", content.getvalue())


def export_gradebook(scored: Scored, original: Path, column: str, convert: bool, existing: str) -> Export:
    """`existing` says what becomes of a grade that differs from the teacher's mark: "keep" or "replace"."""
    column = _grade_column(original, column)
    joined = join_marks(scored.essays, original, scores=[column])
    ids, [cells] = joined.gradebook_ids or joined.ids, joined.marks.values()
    out_of = _conversion(scored, joined.full_marks, convert)
    grades = grades_to_write(replace(joined, full_marks=None), scored.scores)
    statuses = [status_of(result) for result in scored.results]
    for id, status in zip(ids, statuses, strict=True):
        if id:
            grades[id] = f"{grades[id]}{out_of}" if grades[id] and status != "review" else None

    differing = [
        row for row, id in enumerate(ids)
        if id and statuses[row] == "marked" and cells[row] and not _same_grade(cells[row], str(grades[id]))
    ]  # fmt: skip
    if differing and not existing:
        raise ChoiceError(
            f"The gradebook already has something other than your mark for {_names(joined, differing)}.",
            {"Keep the gradebook’s": {"existing": "keep"}, "Replace with my marks": {"existing": "replace"}},
        )
    out = original.with_stem(f"{original.stem} graded")
    overrides = [ids[row] for row in differing] if existing == "replace" else []
    filled = write_gradebook(original, out, grades, None, column, overrides=overrides)

    kept = [row for row, id in enumerate(ids) if id in filled.kept]
    blank = [row for row, id in enumerate(ids) if id and not grades[id] and not cells[row]]
    notes = [f"“{out.name}” is downloaded, ready to import. New grades in “{column}”: {len(filled.written)}."]
    notes += [f"Left blank for you to mark: {_names(joined, blank)}."] * bool(blank)
    notes += [f"Already graded or locked, so unchanged: {_names(joined, kept)}."] * bool(kept)
    notes += [note for note in joined.notes if original.name in note]  # who is on one side only
    return Export(out.name, out.read_bytes(), tuple(notes))


def _grade_column(path: Path, named: str) -> str:
    """The grade's column, or a question if there is more than one that it could be."""
    names, rows = read_table(path)
    try:
        book = find_gradebook(Header(names, path), rows, named or None)
    except EssaymarkError:
        # Canvas ends each assignment's name with its id in brackets.
        if len(choices := [name for name in names if name.endswith(")")]) > 1:
            raise ChoiceError(
                "Which assignment is this?", {name: {"column": name} for name in choices}
            ) from None
        raise
    if book is None:
        raise EssaymarkError(f"{path.name} is not a Canvas gradebook or a Moodle grading worksheet.")
    return book.column


def _conversion(scored: Scored, full_marks: float | None, convert: bool) -> str:
    """What to put after each grade so that 5 out of 6 never becomes 5 out of 100."""
    scales = (scale_of(scored.prepared, prompt) for prompt in scored.essays.by_prompt())
    tops = {scale.spell(scale.high) for scale in scales if scale}
    # Letters, percentages and fractions say for themselves what they are worth.
    others = [float(top) for top in tops if re.fullmatch(r"-?\d+(\.\d+)?", top) and float(top) != full_marks]
    if not (full_marks and others):
        return ""
    high = others[0]
    mismatch = f"Your marks go up to {high:g}, and the assignment is out of {full_marks:g}."
    if len(tops) > 1 or high <= 0:
        raise EssaymarkError(f"{mismatch} Make them agree.")
    if not convert:
        raise ChoiceError(
            f"{mismatch} Change the assignment’s points and export it again, or convert in proportion.",
            {f"Convert: {high / 2:g} becomes {full_marks / 2:g}": {"convert": "true"}},
        )
    return f"/{high:g}"


def _same_grade(cell: str, grade: str) -> bool:
    try:
        return float(cell.replace(",", ".")) == float(grade)
    except ValueError:
        return cell == grade


def _names(essays: Essays, rows: list[int]) -> str:
    return "; ".join((essays.names and essays.names[row]) or essays.ids[row] for row in rows)
