"""Giving essays the marks that are in a sheet, a Canvas gradebook or a Moodle worksheet."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from essaymark.errors import EssaymarkError, listed
from essaymark.essays import inference
from essaymark.essays.columns import USUAL_NAMES, Header, is_usual_score, name_key
from essaymark.essays.lms.gradebook import Gradebook, find_gradebook
from essaymark.essays.lms.matching import Entry, match_entries
from essaymark.essays.own_scores import by_column, human_only
from essaymark.essays.reading import read_table
from essaymark.essays.scale import Scale
from essaymark.essays.spelling import read_number
from essaymark.essays.table import Essays

_NAMES = ("fullname", "studentname", "name", "student", "pupil", "candidate", "author")
_FIRST_NAMES, _LAST_NAMES = (
    ("firstname", "forename", "givenname", "first"),
    ("lastname", "surname", "familyname", "last"),
)
_IDS = {"file", "filename", "document", "path", "userid", "participantid", "identifier"}.union(
    *USUAL_NAMES["id"]
)


def join_marks(
    essays: Essays,
    path: Path | str,
    *,
    scores: Sequence[str] = (),
    likely_scores: Sequence[str] = (),
    id: str | None = None,
    extra: Sequence[str] = (),
    encoding: str | None = None,
) -> Essays:
    """The essays with the sheet's marks, and notes that name everyone who is on one side only.

    `scores` names the columns of marks, `id` the one that says whose they are, and `extra` others to keep.
    `likely_scores`, such as a model's traits, are taken where a plain sheet has them.
    """
    path = Path(path)
    if essays.files is None and essays.columns.id is None:
        raise EssaymarkError(f"The essays have no ids to find their marks in {path} by. Name them with --id.")
    names, rows = read_table(path, encoding)
    header = Header(names, path)
    book = find_gradebook(header, rows, scores[0] if scores else None)
    if book:
        entries = [Entry((own,), book.names[own], rows[at]) for own, at in book.rows.items()]
        places = {name: (find_gradebook(header, rows, name) or book).grade for name in scores}
        # An assignment's name means nothing to a model that is used on another class.
        places = places if len(places) > 1 else {"score": book.grade}
    else:
        places = _score_places(
            header, scores or [name for name in likely_scores if name_key(name) in header.keys]
        )
        entries = _entries(header, rows, id, places)
    if book and essays.lms not in ("", book.lms):
        raise EssaymarkError(
            f"The essays are from {essays.lms}, and {path} is from {book.lms}. "
            "Give the one that goes with them."
        )
    if not entries:
        raise EssaymarkError(f"{path} has a header and no students. Add a row for each.")
    matched = match_entries(essays, entries, path, by_id_only=bool(book and essays.lms))
    if not matched:
        raise EssaymarkError(
            f"No row of {path} ({listed(entries, 3)}) matches an essay "
            f"({listed([essays.where(at) for at in range(len(essays))], 3)}). "
            "Give the sheet for this assignment, with each student's id, name or file name."
        )

    def column(place: int) -> list[str]:
        return [matched[at].cells[place] if at in matched else "" for at in range(len(essays))]

    marks, notes = {name: column(place) for name, place in places.items()}, list(essays.notes)
    for name, place in places.items():
        if (by := by_column(header, place)) is not None:
            marks[name] = human_only(marks[name], column(by), name, notes)
    _keep_own_marks(essays, marks, path, notes)

    own_names = essays.names or [""] * len(essays)
    known = [(at in matched and matched[at].name) or name for at, name in enumerate(own_names)]
    joined = replace(
        essays,
        marks=marks,
        extra=essays.extra | {name: column(header.named(name)) for name in extra},
        names=known if any(known) else None,
        columns=replace(essays.columns, scores=tuple(header.names[place] for place in places.values())),
        notes=(*notes, *_unmatched(essays, entries, matched, path)),
    )
    if not book:
        return joined
    ids = [matched[at].ids[0] if at in matched else "" for at in range(len(essays))]
    joined = replace(joined, gradebook_ids=ids, full_marks=book.full_marks)
    return _with_scale(joined, book) if len(places) == 1 else joined


def _keep_own_marks(essays: Essays, marks: dict[str, list[str]], path: Path, notes: list[str]) -> None:
    """Fill the sheet's blanks from the essays' own marks, where both are for the same thing."""
    for column, own in essays.marks.items():
        key, usual = name_key(column), is_usual_score(column)
        same = [name for name in marks if name_key(name) == key or (usual and is_usual_score(name))]
        if same and any(own):
            marks[same[0]] = [given or cell for given, cell in zip(marks[same[0]], own, strict=True)]
            notes.append(f"Took the essays' own marks in '{column}' too, where {path.name} has none.")
        elif any(own):
            notes.append(
                f"The essays' own marks in '{column}' are not used, as {path.name} has {listed(list(marks))}."
            )


def _score_places(header: Header, scores: Sequence[str]) -> dict[str, int]:
    if scores:
        return {name: header.named(name, "--score") for name in scores}
    if (place := header.usual("score", ())) is None:
        raise EssaymarkError(
            f"No column of {header.path} has a usual name for marks. {header.listing()} Name it with --score."
        )
    return {header.names[place]: place}


def _entries(header: Header, rows: list[list[str]], id: str | None, scores: dict[str, int]) -> list[Entry]:
    def first_of(keys: Sequence[str]) -> list[int]:
        return [header.keys.index(key) for key in keys if key in header.keys][:1]

    split = first_of(_FIRST_NAMES) + first_of(_LAST_NAMES)
    name = split if len(split) == 2 else first_of(_NAMES)
    ids = [at for at, key in enumerate(header.keys) if key in _IDS and key not in _NAMES]
    if id:
        ids = [] if id == "none" else [header.named(id, "--id")]
    elif not ids and not name:
        ids = [at for at in range(len(header.keys)) if at not in scores.values()][:1]
    entries = [
        Entry(tuple(row[at] for at in ids if row[at]), " ".join(row[at] for at in name).strip(), row)
        for row in rows
    ]
    if nameless := [
        mark for entry in entries if not str(entry) for at in scores.values() if (mark := entry.cells[at])
    ]:
        raise EssaymarkError(
            f"{header.path} has marks in rows with no id or name: {listed(nameless)}. "
            "Fill those in, or delete the rows."
        )
    return [entry for entry in entries if str(entry)]


def _unmatched(essays: Essays, entries: list[Entry], matched: dict[int, Entry], path: Path) -> list[str]:
    used = {id(entry) for entry in matched.values()}
    sides = {
        f"In {path.name}, but with no essay": [str(entry) for entry in entries if id(entry) not in used],
        f"With an essay, but not in {path.name}": [
            essays.where(at) for at in range(len(essays)) if at not in matched
        ],
    }
    return [f"{side}: {'; '.join(students)}." for side, students in sides.items() if students]


def _with_scale(essays: Essays, book: Gradebook) -> Essays:
    """Take 0 to full marks as the scale, unless the marks say that they are on some other."""
    if not book.full_marks:
        return essays
    try:
        numbers = [
            number for cell in next(iter(essays.marks.values())) if cell and (number := read_number(cell))
        ]
        tally = Counter(number.value for number in numbers)
        if not tally or any(number.suffix for number in numbers):
            return essays
        scale = Scale(0, book.full_marks, inference.number_scale(tally).step)
    except EssaymarkError:  # a cell that is no mark is reported when the marks are read
        return essays
    if min(tally) < 0 or not book.full_marks / 2 <= max(tally) <= book.full_marks:
        note = (
            f"'{book.column}' is out of {book.full_marks:g}, but its marks run from {min(tally):g} to "
            f"{max(tally):g}, so the scale is read off the marks. --scale sets another."
        )
        return replace(essays, notes=(*essays.notes, note))
    return replace(essays, scale=str(scale))
