"""Where the students and their grades are in a Canvas gradebook or a Moodle grading worksheet."""

import re
from dataclasses import dataclass
from pathlib import Path

from essaymark.errors import EssaymarkError, listed
from essaymark.essays.columns import Header, name_key
from essaymark.essays.decoding import tidy

FEWEST_MOODLE_COLUMNS = 6

_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_PARTICIPANT = re.compile(r"(?P<word>[^\W\d_][^\d_]{2,}?) ?(?P<id>\d+)")
# The word for "participant" is long, or is not in Latin letters. A plain sheet's ids start "s" or "id".
_PARTICIPANT_WORD = re.compile(r"(?!(?i:student|candidate|pupil|essay)).{6}|[^\0-\x7f]")
_ASSIGNMENT_ID = re.compile(r" ?\(\d+\)$")
_CANVAS_OWN = frozenset(
    ("student", "lastname", "firstname", "id", "section", "notes",
     "sisuserid", "sisloginid", "integrationid", "rootaccount")
)  # fmt: skip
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
    rows = [[tidy(cell) for cell in row] + [""] * (len(header.names) - len(row)) for row in rows]
    return _canvas(header, rows, column) or _moodle(header, rows, column)


def _canvas(header: Header, rows: list[list[str]], column: str | None) -> Gradebook | None:
    keys = header.keys
    named = [at for at, key in enumerate(keys) if key in ("student", "lastname", "firstname")] or [0]
    if "id" not in keys:
        return None
    id, has_logins = keys.index("id"), "sisloginid" in keys
    labelled = [row for row in rows[:4] if row[named[0]] and not row[id]]
    points = next((row for row in labelled if name_key(row[named[0]]) == "pointspossible"), None)
    if not points and not has_logins:
        return None
    points = points or [""] * len(keys)
    grade = _assignment(header, points, column)
    # Canvas's ids are whole numbers, which some programs save as 11.0.
    found = _by_id([(row[id].removesuffix(".0"), at) for at, row in enumerate(rows) if row[id]], header.path)
    names = {student: ", ".join(rows[row][at] for at in named if at != id) for student, row in found.items()}
    return Gradebook("Canvas", found, names, grade, header.names[grade], full_marks=_number(points[grade]))


def _assignment(header: Header, points: list[str], column: str | None) -> int:
    """Canvas ends each assignment's name with its id, and has `(read only)` under the totals it works out."""
    places = [at for at, name in enumerate(header.names) if _ASSIGNMENT_ID.search(name)]
    places = places or [
        at for at, key in enumerate(header.keys) if key and key not in _CANVAS_OWN and points[at][:1] != "("
    ]
    if not places:
        raise EssaymarkError(f"{header.path} has no assignment. Make one in Canvas, and export it again.")
    choices = listed([repr(header.names[at]) for at in places], 40)
    if column:
        short = [
            at for at in places if name_key(_ASSIGNMENT_ID.sub("", header.names[at])) == name_key(column)
        ]
        places = short if short and column not in header.names else [header.named(column, "--score")]
    if len(places) > 1 or points[places[0]][:1] == "(" or header.keys[places[0]] in _CANVAS_OWN:
        raise EssaymarkError(f"The assignments in {header.path} are {choices}. Name this one with --score.")
    return places[0]


def _moodle(header: Header, rows: list[list[str]], column: str | None) -> Gradebook | None:
    """Moodle translates the headers, so other languages' columns are known by their cells and their order."""
    keys = header.keys
    is_english = "identifier" in keys
    id = keys.index("identifier") if is_english else 0
    found = [(match, at) for at, row in enumerate(rows) if (match := _PARTICIPANT.fullmatch(row[id]))]
    if 2 * len(found) <= sum(any(row) for row in rows) or len({match["word"] for match, _ in found}) > 1:
        return None

    def maximum(at: int) -> float | None:
        cells = {rows[row][at] for _, row in found}
        return _number(cells.pop()) if len(cells) == 1 else None

    if is_english:
        top, name, editable = (
            keys.index(key) if key in keys else None
            for key in ("maximumgrade", "fullname", "gradecanbechanged")
        )
    elif len(keys) >= FEWEST_MOODLE_COLUMNS and _PARTICIPANT_WORD.match(found[0][0]["word"]):
        top = next((at for at in range(len(keys) - 2, 2, -1) if maximum(at)), None)
        name, editable = None if top == 3 else 1, None  # anonymous marking leaves the names out
    else:
        return None
    grade = top - 1 if top and not (is_english or column) else header.named(column or "Grade", "--score")
    students = _by_id([(match["id"], at) for match, at in found], header.path)
    return Gradebook(
        "Moodle", students, {id: "" if name is None else rows[at][name] for id, at in students.items()},
        grade, header.names[grade],
        comments=next((at for at in range(len(keys) - 1, grade, -1) if _COMMENTS.search(keys[at])), None),
        full_marks=None if top is None else maximum(top),
        locked=frozenset(id for id, at in students.items() if editable and rows[at][editable] == "No"),
    )  # fmt: skip


def _by_id(students: list[tuple[str, int]], path: Path) -> dict[str, int]:
    rows = dict(students)
    if twice := sorted({id for id, at in students if rows[id] != at}):
        raise EssaymarkError(f"{path} has more than one row for the id {listed(twice)}. Export it again.")
    return rows


def _number(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None
