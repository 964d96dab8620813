"""Reading essays from a file."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from essaymark.errors import EssaymarkError, listed
from essaymark.essays import limits
from essaymark.essays.columns import USUAL_KEYS, USUAL_NAMES, Header, name_key
from essaymark.essays.decoding import decode, tidy
from essaymark.essays.delimited import read_delimited
from essaymark.essays.documents.collection import holds_documents, read_documents
from essaymark.essays.grid import Grid, Row, known_names
from essaymark.essays.own_scores import by_column, human_only
from essaymark.essays.prompts import unify_prompts
from essaymark.essays.records import read_jsonl, read_parquet
from essaymark.essays.table import Columns, Essays

_TABLES = "csv, tsv, xlsx, xls, ods, jsonl or parquet"
_RENAME = "If it is a table, rename it to .csv or .tsv."
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_SUMMARY = re.compile(r"(grand |class )?(totals?|sum|average|mean|median):?|points possible", re.IGNORECASE)
_SHEET_ERRORS = frozenset(("#NAME?", "#VALUE!", "#REF!", "#ERROR!", "#DIV/0!", "#N/A"))
_WORKBOOK_CELL_CHARACTERS = 32_767


@dataclass(frozen=True)
class _Places:
    """Where in a row each wanted cell is."""

    id: int | None
    text: int | None
    prompt: int | None
    scores: dict[str, int]
    extra: dict[str, int]

    def wanted(self) -> set[int]:
        places = {self.id, self.text, self.prompt, *self.scores.values(), *self.extra.values()}
        return {place for place in places if place is not None}


def read_essays(
    path: Path | str,
    *,
    id: str | None = None,
    text: str | None = None,
    scores: Sequence[str] = (),
    prompt: str | None = None,
    extra: Sequence[str] = (),
    encoding: str | None = None,
    needs_text: bool = True,
    likely_scores: Sequence[str] = (),
    question: str | None = None,
) -> Essays:
    """Read a table, a document, a folder or a zip. Columns that are not named are found by their usual names.

    The name "none" asks for no id, prompt or score column. `marks` and `extra` are keyed by the names
    as they were given here. `likely_scores`, such as a model's traits, are taken where the file has them.
    `question` is cut from the documents that open with it.
    """
    path = Path(path)
    if path.exists() and holds_documents(path):
        _refuse_columns(path, [id, text, prompt, *scores, *extra], encoding)
        return read_documents(path, question, encoding)
    named = {name_key(name) for name in (id, text, prompt, *scores, *extra) if name and name != "none"}
    table = _open(path, encoding, USUAL_KEYS | named, text)
    header = Header(table.header, path)
    scores = scores or [name for name in likely_scores if name_key(name) in header.keys]
    places = _find_places(header, id, text, scores, prompt, extra, needs_text)
    if nested := [header.names[place] for place in places.wanted() if table.header[place] in table.nested]:
        raise EssaymarkError(
            f"Column '{nested[0]}' of {path} holds lists, objects or bytes. Make each value text or a number."
        )

    numbers: list[int] = []
    by = {
        column: at for column, place in places.scores.items() if (at := by_column(header, place)) is not None
    }
    cells: dict[int, list[str]] = {place: [] for place in {*places.wanted(), *by.values()}}
    gather = [(place, tidy if place == places.text else str.strip, cells[place].append) for place in cells]
    for number, row in _essay_rows(table, places, path):
        numbers.append(number)
        for place, clean, append in gather:
            append(clean(row[place]))
    if not numbers:
        raise EssaymarkError(f"{path} has a header and no rows. Add a row for each essay.")

    def name(place: int | None) -> str | None:
        return None if place is None else header.names[place]

    notes = table.notes
    for column, at in by.items():
        cells[places.scores[column]] = human_only(cells[places.scores[column]], cells[at], column, notes)
    essays = Essays(
        ids=[str(number) for number in numbers] if places.id is None else cells[places.id],
        texts=[""] * len(numbers) if places.text is None else cells[places.text],
        prompts=None if places.prompt is None else unify_prompts(cells[places.prompt], notes),
        marks={column: cells[place] for column, place in places.scores.items()},
        extra={column: cells[place] for column, place in places.extra.items()},
        rows=numbers,
        columns=Columns(name(places.id), name(places.text), name(places.prompt), tuple(places.scores)),
    )
    essays = _with_whole_prompts(_with_whole_ids(essays, numbers, notes), notes)
    if not scores:
        essays = _without_school_year(essays, notes)
    _check_texts(essays, notes)
    return replace(essays, notes=tuple(notes))


def read_table(path: Path | str, encoding: str | None = None) -> tuple[list[str], list[list[str]]]:
    """Any table's header and rows, as text without outer spaces."""
    path = Path(path)
    table = _open(path, encoding, USUAL_KEYS | {"fold"}, None)
    header, rows = Header(table.header, path).names, list[list[str]]()
    for _, cells in table.rows:
        limits.check_rows(len(rows) + 1, path)
        rows.append([cell.strip() for cell in cells[: len(header)]])
    return header, rows


def read_text(path: Path | str, encoding: str | None = None) -> str:
    """A plain text file, such as a question or a source passage."""
    text = tidy(decode(Path(path), encoding, []))
    if not text:
        raise EssaymarkError(f"{path} is empty. Put the text in it, or leave the option out.")
    if len(text) > limits.MAX_ESSAY_CHARACTERS:
        raise EssaymarkError(f"{path} is over the limit of {limits.MAX_ESSAY_CHARACTERS:,} characters.")
    return text


def _refuse_columns(path: Path, columns: list[str | None], encoding: str | None) -> None:
    """Documents have no columns, and a table that Excel saved as .txt must not pass for one long essay."""
    is_text = path.suffix.lower() == ".txt" and path.is_file()
    if is_text and path.stat().st_size:
        with suppress(EssaymarkError):
            cells = re.split("[\t,;]", decode(path, encoding, []).partition("\n")[0])
            columns = [*columns, *(cells if known_names(cells, USUAL_KEYS) > max(1, len(cells) // 8) else ())]
    if named := [name for name in columns if name and name != "none"]:
        raise EssaymarkError(
            f"{path} is read as documents, which have no column '{named[0]}'. Give a sheet of marks with "
            f"--marks FILE.{f' {_RENAME}' * is_text}"
        )


def _open(path: Path, encoding: str | None, names: Collection[str], text: str | None) -> Grid:
    suffix = path.suffix.lower()
    if not path.exists():
        raise EssaymarkError(f"{path} does not exist. Check the path.")
    if holds_documents(path):
        rename = f" {_RENAME}" if suffix == ".txt" else ""
        raise EssaymarkError(f"{path} is not a table. Give a {_TABLES} file.{rename}")
    if path.is_file() and not path.stat().st_size:
        table = Grid([], iter(()), [])
    elif suffix in (".csv", ".tsv"):
        table = read_delimited(path, encoding, names)
    elif suffix in _WORKBOOKS:
        from essaymark.essays.workbooks import read_workbook

        table = read_workbook(path, names, {name_key(text)} if text else USUAL_NAMES["text"][0])
    elif suffix in (".jsonl", ".ndjson"):
        table = read_jsonl(path, encoding)
    elif suffix == ".parquet":
        table = read_parquet(path)
    else:
        raise EssaymarkError(f"The name {path.name} does not end in a known format. Give a {_TABLES} file.")
    if not table.header:
        raise EssaymarkError(f"{path} is empty. It needs a header, and a row for each essay.")
    return table


def _find_places(
    header: Header,
    id: str | None,
    text: str | None,
    scores: Sequence[str],
    prompt: str | None,
    extra: Sequence[str],
    needs_text: bool,
) -> _Places:
    marks = {name: place for name in scores if (place := header.choose("score", name, ())) is not None}
    others = {name: header.named(name) for name in extra}
    given = {"id": id, "text": text, "prompt": prompt}
    found = {role: header.choose(role, name, ()) for role, name in given.items() if name is not None}
    taken = [place for place in (*found.values(), *marks.values()) if place is not None]
    if twice := [place for place, count in Counter(taken).items() if count > 1]:
        raise EssaymarkError(f"Column '{header.names[twice[0]]}' is named in two options. Use it for one.")
    for role in given:
        if role not in found:
            found[role] = header.usual(role, taken)
    if found["text"] is None and needs_text:
        raise EssaymarkError(
            f"No column of {header.path} has a usual name for the essay, such as 'essay' or 'text'. "
            f"{header.listing()} Name the right one with --text, or add a header row if there is none."
        )
    if not scores and (place := header.usual("score", [*taken, *others.values()])) is not None:
        marks = {header.names[place]: place}
    return _Places(found["id"], found["text"], found["prompt"], marks, others)


def _essay_rows(table: Grid, places: _Places, path: Path) -> Iterator[Row]:
    """The rows that are essays. A total or a repeated header is left out, and named in a note."""
    left_out: list[int] = []
    for count, (number, row) in enumerate(table.rows, 1):
        limits.check_rows(count, path)
        if row == table.header or _is_summary(row, places):
            left_out.append(number)
        else:
            yield number, row
    if left_out:
        table.notes.append(f"Left out rows that hold a heading or a total, not an essay: {listed(left_out)}.")


def _is_summary(row: list[str], places: _Places) -> bool:
    text = "" if places.text is None else row[places.text]
    if len(text) > 20:
        return False
    label = (row[0] if places.id is None else row[places.id]).strip()
    if not text.strip():
        nameless = not label and places.id is not None and places.text is not None
        return nameless or _SUMMARY.fullmatch(label) is not None
    return not label and places.id is not None and _SUMMARY.fullmatch(text.strip()) is not None


def _with_whole_ids(essays: Essays, numbers: list[int], notes: list[str]) -> Essays:
    ids = essays.ids
    if essays.columns.id is None:
        if gaps := [above + 1 for above, below in pairwise(numbers) if below > above + 1]:
            notes.append(f"The ids are row numbers, and skip the rows with no essay: {listed(gaps)}.")
        return essays
    if "" in ids:
        blank = [number for number, id in zip(numbers, ids, strict=True) if not id]
        notes.append(f"Rows with no id are named by their number, as 'row {blank[0]}': {listed(blank)}.")
        ids = [id or f"row {number}" for number, id in zip(numbers, ids, strict=True)]
    if len(set(ids)) == len(ids):
        return replace(essays, ids=ids)
    rows: dict[str, list[int]] = {id: [] for id, count in Counter(ids).items() if count > 1}
    for number, id in zip(numbers, ids, strict=True):
        if id in rows:
            rows[id].append(number)
    rounded = any(re.fullmatch(r"\d([.,]\d+)?[eE]\+\d+", id) for id in rows)
    cause = " A spreadsheet has rounded long ids, so the essays may well differ." if rounded else ""
    repeats = listed([f"'{id[:40]}' (rows {listed(at, 4)})" for id, at in rows.items()])
    raise EssaymarkError(
        f"Column '{essays.columns.id}' has duplicate ids: {repeats}.{cause} Give each row its own, "
        "name another column with --id, or number the rows with --id none."
    )


def _with_whole_prompts(essays: Essays, notes: list[str]) -> Essays:
    if essays.prompts is None or "" not in essays.prompts:
        return essays
    if not any(essays.prompts):
        notes.append(f"Ignored the column '{essays.columns.prompt}', which is empty.")
        return replace(essays, prompts=None, columns=replace(essays.columns, prompt=None))
    blank = [essays.where(index) for index, prompt in enumerate(essays.prompts) if not prompt]
    raise EssaymarkError(
        f"Column '{essays.columns.prompt}' is blank in {listed(blank, 5)}. Give every row its prompt "
        "(a merged cell fills only its first row), or ignore the column with --prompt none."
    )


def _without_school_year(essays: Essays, notes: list[str]) -> Essays:
    """A `grade` from 1 to 13 in nearly every row may be the writers' year, and must not pass for a mark."""
    for column, cells in essays.marks.items():
        years = sum(cell.isdecimal() and len(cell) < 3 and 1 <= int(cell) <= 13 for cell in cells)
        if name_key(column) == "grade" and years > 0.9 * len(cells):
            notes.append(f"'{column}' may be the school year. If it holds marks, give --score '{column}'.")
            return replace(essays, marks={}, columns=replace(essays.columns, scores=()))
    return essays


def _check_texts(essays: Essays, notes: list[str]) -> None:
    if essays.columns.text and not any(essays.texts):
        notes.append(f"Column '{essays.columns.text}' is empty in every row. --text names another.")
    lost = []
    for index, text in enumerate(essays.texts):
        size = len(text)
        if size > limits.MAX_ESSAY_CHARACTERS:
            raise EssaymarkError(
                f"The essay in {essays.where(index)} has {size:,} characters, and the limit is "
                f"{limits.MAX_ESSAY_CHARACTERS:,}. Shorten it or take it out."
            )
        if size == _WORKBOOK_CELL_CHARACTERS or (size < 10 and text in _SHEET_ERRORS):
            lost.append(essays.where(index))
    if lost:
        notes.append(f"A spreadsheet seems to have cut or replaced the essay in {listed(lost)}. Check it.")
