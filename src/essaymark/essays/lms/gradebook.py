"""Where the students and their grades are in a Canvas gradebook or a Moodle grading worksheet."""

import re
from dataclasses import dataclass
from pathlib import Path

from essaymark.errors import EssaymarkError, listed
from essaymark.essays.columns import Header, name_key

_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_PARTICIPANT = re.compile(r"(?P<word>[^\W\d_][^\d_]{2,}?) ?(?P<id>\d+)")
_ASSIGNMENT_ID = re.compile(r" ?\(\d+\)$")
_CANVAS_OWN = frozenset(
    (
        "student",
        "lastname",
        "firstname",
        "id",
        "sisuserid",
        "sisloginid",
        "integrationid",
        "rootaccount",
        "section",
    )
)
_COMMENTS = re.compile(r"feedback|comm?ent|komment|retroaliment|opmerking", re.IGNORECASE)


@dataclass(frozen=True)
class Gradebook:
    lms: str
    rows: dict[str, int]  # each student's place among the rows under the header, by id
    names: dict[str, str]
    grade: int  # the column's place
    column: str
    comments: int | None = None
    full_marks: float | None = None
    locked: frozenset[str] = frozenset()  # students whose grade the LMS will not change


def find_gradebook(header: Header, rows: list[list[str]], column: str | None) -> Gradebook | None:
    """None for a table that is neither. `column` names the grade's, where there are several."""
    rows = [[cell.strip() for cell in row] + [""] * (len(header.names) - len(row)) for row in rows]
    return _canvas(header, rows, column) or _moodle(header, rows, column)


def _canvas(header: Header, rows: list[list[str]], column: str | None) -> Gradebook | None:
    keys = header.keys
    if "id" not in keys[1:3]:
        return None
    id = keys.index("id")
    top = [row for row in rows[:3] if not row[id]]
    points = next(
        (row for row in top if row[0] and (name_key(row[0]) == "pointspossible" or "sisloginid" in keys)),
        None,
    )
    if not points and "sisloginid" not in keys:
        return None
    places = [at for at, name in enumerate(header.names) if _ASSIGNMENT_ID.search(name)]
    places = places or [
        at for at, key in enumerate(keys)
        if key and key not in _CANVAS_OWN and not (points and points[at].startswith("("))
    ]  # fmt: skip
    choices = listed([repr(header.names[at]) for at in places], 40)
    if column:
        short = [
            at for at in places if name_key(_ASSIGNMENT_ID.sub("", header.names[at])) == name_key(column)
        ]
        places = short if short and column not in header.names else [header.named(column, "--score")]
    if len(places) != 1:
        raise EssaymarkError(
            f"{header.path} has {len(places)} assignments that could be this one: {choices}. "
            "Name it with --score."
            if places
            else f"{header.path} has no assignment. Make one in Canvas, and export the gradebook again."
        )
    grade = places[0]
    if points and points[grade].startswith("("):
        raise EssaymarkError(
            f"Canvas works out '{header.names[grade]}' itself. Give --score one of {choices}."
        )
    found = _by_id([(row[id], at) for at, row in enumerate(rows) if row[id]], header.path)
    names = {student: ", ".join(rows[at][:id]) for student, at in found.items()}
    full_marks = _number(points[grade]) if points else None
    return Gradebook("Canvas", found, names, grade, header.names[grade], full_marks=full_marks)


def _moodle(header: Header, rows: list[list[str]], column: str | None) -> Gradebook | None:
    """Moodle translates the headers, so the columns are known by what they hold and by their order."""
    keys = header.keys
    filled = [(at, row) for at, row in enumerate(rows) if any(row)]
    found = [(match, at) for at, row in filled if (match := _PARTICIPANT.fullmatch(row[0]))]
    if not found or len(found) < len(filled) or len({match["word"] for match, _ in found}) > 1:
        return None

    def is_maximum(at: int) -> bool:
        cells = {row[at] for _, row in filled}
        return len(cells) == 1 and bool(_number(cells.pop()))

    maxima = [at for at in range(2, len(keys)) if is_maximum(at)]
    if keys[0] == "identifier" and "grade" in keys:
        grade = keys.index("grade")
    elif len(keys) >= 6 and maxima and len(found[0][0]["word"]) >= 6 and maxima[-1] < len(keys) - 1:
        grade = maxima[-1] - 1
    elif keys[0] == "identifier" or (
        column and len(keys) >= 6 and found[0][0]["word"].startswith(("Partic", "Teiln"))
    ):
        grade = header.named(column or "Grade", "--score")
    else:
        return None
    grade = header.named(column, "--score") if column else grade
    students = _by_id([(match["id"], at) for match, at in found], header.path)
    has_names = grade > 2 and keys[1] != "status"  # anonymous marking leaves them out
    editable = keys.index("gradecanbechanged") if "gradecanbechanged" in keys else None
    return Gradebook(
        "Moodle", students, {id: rows[at][1] if has_names else "" for id, at in students.items()},
        grade, header.names[grade],
        comments=next((at for at in range(len(keys) - 1, grade, -1) if _COMMENTS.search(keys[at])), None),
        full_marks=_number(filled[0][1][grade + 1]) if grade + 1 in maxima else None,
        locked=frozenset(id for id, at in students.items() if editable and rows[at][editable] == "No"),
    )  # fmt: skip


def _by_id(students: list[tuple[str, int]], path: Path) -> dict[str, int]:
    rows = dict(students)
    if twice := sorted({id for id, at in students if rows[id] != at}):
        raise EssaymarkError(f"{path} has more than one row for the id {listed(twice)}. Export it again.")
    return rows


def _number(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None
