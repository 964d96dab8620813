"""Writing grades into a gradebook's empty cells, and changing no other byte."""

import codecs
import html
import io
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import ftfy

from essaymark.errors import EssaymarkError, listed
from essaymark.essays import grid
from essaymark.essays.columns import Header
from essaymark.essays.decoding import read_bytes
from essaymark.essays.lms.gradebook import Gradebook, find_gradebook
from essaymark.essays.spelling import Number, read_number, spell_number
from essaymark.essays.writing import write_csv
from essaymark.files import check_output, replacing

_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


@dataclass(frozen=True)
class Filled:
    """What became of each id that had a grade to write."""

    written: list[str]
    kept: list[str]  # the cell already held something, or the LMS has locked it
    absent: list[str]  # the gradebook has no such student


class _Sheet:
    """A CSV file's cells exactly as they are spelled, with their quotes and spaces."""

    def __init__(self, text: str, separator: str) -> None:
        self.separator = separator
        self.mark = "\ufeff" * text.startswith("\ufeff")
        self.rows: list[list[str]] = [[]]
        self.line_ends: list[str] = []
        cell = re.compile(
            rf'( *"(?:[^"]|"")*+"[^{separator}\r\n]*|[^{separator}\r\n]*)({separator}|\r\n?|\n|\Z)'
        )
        for found in cell.finditer(text, len(self.mark)):
            self.rows[-1].append(found[1])
            if found[2] != separator:
                self.line_ends.append(found[2])
                if not found[2]:
                    break
                self.rows.append([])
        self.values = [[_value(cell) for cell in row] for row in self.rows]

    def get(self, row: int, column: int) -> str:
        return "".join(self.values[row][column : column + 1])

    def put(self, row: int, column: int, value: str) -> None:
        cells, stream = self.rows[row], io.StringIO()
        cells += [""] * (column + 1 - len(cells))
        write_csv({value.replace("\r\n", "\n").replace("\r", "\n"): []}, stream, self.separator)
        spelled = stream.getvalue()[:-1]
        cells[column] = f'"{spelled}"' if cells[column][:1] == '"' != spelled[0] else spelled

    def text(self) -> str:
        lines = (self.separator.join(row) + end for row, end in zip(self.rows, self.line_ends, strict=True))
        return self.mark + "".join(lines)


def write_gradebook(
    original: Path,
    out: Path,
    grades: Mapping[str, str | None],
    comments: Mapping[str, str] | None = None,
    column: str | None = None,
    *,
    overrides: Collection[str] = (),
    encoding: str | None = None,
) -> Filled:
    """Copy a Canvas gradebook or Moodle worksheet to `out`, with grades by the LMS's id.

    A cell that holds anything is kept, unless its id is among `overrides`: the grades that a person has
    changed. Canvas has no column for comments.
    """
    check_output(out, [original])
    data = read_bytes(original)
    text, encoding = _decode(data, _UTF16.get(data[:2], encoding), original)
    sheet, first, book = _find(text, original, column)
    rows = {id: first + at for id, at in book.rows.items()}
    numbers = [cell for row in sheet.values[first:] for cell in row if re.fullmatch(r"\d+[.,]\d\d?", cell)]
    point = "," if 2 * sum("," in cell for cell in numbers) > len(numbers) else "."
    filled = Filled([], [], [])
    for id, grade in grades.items():
        if not grade:
            continue
        if id not in rows:
            filled.absent.append(id)
        elif id in book.locked or (sheet.get(rows[id], book.grade) and id not in overrides):
            filled.kept.append(id)
        else:
            sheet.put(rows[id], book.grade, _as_points(grade, book, point))
            filled.written.append(id)
    if filled.absent and not (filled.written or filled.kept):
        raise EssaymarkError(
            f"{original} has none of these students ({listed(filled.absent, 3)}). "
            "Export the one for their assignment."
        )
    for id, comment in (comments or {}).items():
        if comment and book.comments and id in rows and not sheet.get(rows[id], book.comments):
            sheet.put(rows[id], book.comments, html.escape(comment, quote=False))  # Moodle shows it as HTML
    with replacing(out) as draft:
        draft.write_bytes(sheet.text().encode(encoding, "xmlcharrefreplace"))
    return filled


def _decode(data: bytes, encoding: str | None, path: Path) -> tuple[str, str]:
    if path.suffix.lower() not in (".csv", ".tsv"):
        raise EssaymarkError(
            f"Grades can be written only into the LMS's own .csv file, and {path} is not one."
        )
    try:
        text, encoding = (data.decode(encoding), encoding) if encoding else ftfy.guess_bytes(data)
        if text.encode(encoding) == data:
            return text, encoding
    except (UnicodeError, LookupError):
        pass
    raise EssaymarkError(f"{path} cannot be written back in its own encoding. Save it as CSV UTF-8.")


def _find(text: str, path: Path, column: str | None) -> tuple[_Sheet, int, Gradebook]:
    """The sheet, the place of the first row under its header, and its layout."""
    for separator in ",;\t":
        sheet = _Sheet(text, separator)
        top = sheet.values[: grid.HEADER_SEARCH_ROWS]
        at = next((at for at, cells in enumerate(top) if grid.filled(cells) > 2), None)
        if at is not None and (book := find_gradebook(Header(top[at], path), sheet.values[at + 1 :], column)):
            return sheet, at + 1, book
    raise EssaymarkError(
        f"{path} is not a Canvas gradebook or a Moodle grading worksheet. "
        "Export one, or write the scores with -o."
    )


def _value(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1].replace('""', '"').strip() if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def _as_points(grade: str, book: Gradebook, point: str) -> str:
    """A grade as the LMS imports it: `17/20` and `85%` are 17 of 20 points."""
    number = read_number(grade) if re.fullmatch(r"-?[\d.]+(%|/[\d.]+)?", grade) else None
    if number is None:
        return grade
    if number.suffix and book.full_marks:
        out_of = 100 if number.suffix == "%" else float(number.suffix[1:])
        if not out_of:
            raise EssaymarkError(f"The grade {grade} is out of nothing. Check the marks and the scale.")
        number = Number(round(number.value * book.full_marks / out_of, 2), "")
    if book.full_marks and number.value > book.full_marks and book.lms == "Moodle":
        raise EssaymarkError(
            f"The grade {grade} is above the maximum of {book.full_marks:g}. Check the scale."
        )
    return spell_number(number.value).replace(".", point) + number.suffix
