"""Reading CSV and TSV without losing a row.

Essays are full of quotation marks, commas and line breaks, and the programs that export them do not
always escape those. A general reader lets one stray quote swallow the rows after it, so this one
checks each row against the header, and reads a line alone when its quotes do not add up.
"""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from pathlib import Path

from essaymark.errors import EssaymarkError, listed
from essaymark.essays import grid
from essaymark.essays.decoding import decode
from essaymark.essays.grid import Grid, Row

_SEPARATORS = {",": "comma", "\t": "tab", ";": "semicolon", "|": "bar"}
_QUOTED = re.compile(r'"([^"]*+(?:""[^"]*+)*+)" *+')
_SHAPE = re.compile(r"\d+|[^\W\d]+")
_RESAVE = "or save the sheet from a spreadsheet program as .xlsx"


class _Text:
    """Delimited text, read one record at a time from a given position."""

    def __init__(self, text: str, separator: str) -> None:
        self.text, self.separator = text, separator

    def line_end(self, start: int) -> int:
        end = self.text.find("\n", start)
        return len(self.text) if end < 0 else end

    def record(self, start: int) -> tuple[list[str] | None, int]:
        """The cells under standard quoting, or None if the quotes break it, and where the record ends.

        Quoted cells lose their outer spaces, so a cell that starts with one was not quoted.
        """
        text, separator = self.text, self.separator
        cells: list[str] = []
        end, search = self.line_end(start), start
        while (quote := text.find('"', search, end)) >= 0:
            cell_start = max(start, text.rfind(separator, start, quote) + 1)
            if text[cell_start:quote].strip(" "):  # inside an unquoted cell, a quote is only text
                if (search := text.find(separator, quote, end)) < 0:
                    break
                continue
            if not (match := _QUOTED.match(text, quote)):
                return None, end
            if cell_start > start:
                cells += text[start : cell_start - 1].split(separator)
            cell, after = match[1], match.end()
            cells.append((cell.replace('""', '"') if '"' in cell else cell).strip())
            if after > end:
                end = self.line_end(after)
            if after == end:
                return cells, end
            if text[after] != separator:
                return None, end
            start = search = after + 1
        return cells + text[start:end].split(separator), end

    def line(self, start: int, width: int) -> list[str] | None:
        """One line as a row of `width` cells, for a writer that did not escape the quotes in an essay."""
        cells = self.text[start : self.line_end(start)].split(self.separator)
        if len(cells) > width and self.separator != "\t":
            opens = [index for index, cell in enumerate(cells) if cell.lstrip().startswith('"')]
            closes = [index for index, cell in enumerate(cells) if cell.rstrip().endswith('"')]
            if opens and closes and closes[-1] - opens[0] == len(cells) - width:
                cells[opens[0] : closes[-1] + 1] = [self.separator.join(cells[opens[0] : closes[-1] + 1])]
        return [_unwrap(cell) for cell in cells] if len(cells) == width else None

    def top(self) -> list[tuple[list[str], int]]:
        """The first records, each with its end."""
        records: list[tuple[list[str], int]] = []
        start = found = 0
        while start < len(self.text) and found < grid.HEADER_SEARCH_ROWS:
            cells, end = self.record(start)
            if cells is None:
                end = self.line_end(start)
                cells = self.text[start:end].split(self.separator)
            records.append((cells, end))
            start, found = end + 1, found + (not grid.is_blank(cells))
        return records


class _Body:
    """The rows under a header, each checked to be one whole row."""

    def __init__(self, source: _Text, header: list[str], path: Path, notes: list[str]) -> None:
        self.source, self.width, self.path, self.notes = source, len(header), path, notes
        self.separator = source.separator
        # Where the header has no spaces after its separators, "a, b" is prose and not two cells.
        self.tight = self.separator != "\t" and not any(cell.startswith(" ") for cell in header[1:])

    def rows(self, start: int, number: int) -> Iterator[Row]:
        source, width = self.source, self.width
        repaired: list[int] = []
        short: list[int] = []
        padded: tuple[int, int] | None = None  # the first row and its width
        while start < len(source.text):
            number += 1
            cells, end = source.record(start)
            if cells is not None and grid.is_blank(cells):
                start = end + 1
                continue
            line_end = source.line_end(start)
            if cells is None or (end > line_end and self._swallows_rows(cells, start, end)):
                cells, end = self._line_alone(start, number, ambiguous=cells is not None), line_end
                repaired.append(number)
            elif len(cells) < width and (alone := source.line(start, width)) and self.separator == "\t":
                cells, end = alone, line_end
                repaired.append(number)
            padded = padded or (number, max(len(cells), width))
            if padded[1] > width and len(cells) != padded[1]:
                raise self._ragged(*padded)
            if len(cells) > width and (len(cells) != padded[1] or not grid.is_blank(cells[width:])):
                raise self._ragged(number, len(cells))
            doubtful = len(cells) != width or number - 1 in short[-1:] or number in repaired[-1:]
            if self.tight:
                self._check_prose(cells, number, doubtful)
            if len(cells) < width:
                # An essay's second paragraph is not a short row: that starts with an id or ends in a quote.
                whole = source.text[end - 1] == '"' or re.fullmatch(r"\S*\d\S*", cells[0].strip())
                if len(cells) < 2 or not whole:
                    raise self._ragged(number, len(cells))
                short.append(number)
                cells += [""] * (width - len(cells))
            yield number, cells
            start = end + 1
        if repaired:
            self.notes.append(
                f"Read quotation marks that are not escaped as text, in rows: {listed(repaired)}."
            )
        if short:
            self.notes.append(f"Took the missing last cells as blank, in rows: {listed(short)}.")

    def _line_alone(self, start: int, number: int, ambiguous: bool) -> list[str]:
        cells = None if ambiguous and self.separator != "\t" else self.source.line(start, self.width)
        if cells is None:
            raise EssaymarkError(
                f"Row {number} of {self.path} opens a quotation mark that is not closed where its cell ends, "
                "so it would run into the rows after it. Put the whole essay in quotation marks and "
                f'double those inside it (""), {_RESAVE}.'
            )
        return cells

    def _swallows_rows(self, cells: list[str], start: int, end: int) -> bool:
        """Whether a record of several lines is several rows, joined by two stray quotes."""
        separator, text = self.separator, self.source.text
        if separator == "\t" and text.count("\t", start, self.source.line_end(start)) == self.width - 1:
            lines = [line.split("\t") for line in text[start:end].split("\n") if line.strip()]
            return all(len(line) > 1 and line[0].strip() for line in lines)
        index = next((index for index, cell in enumerate(cells) if "\n" in cell), None)
        if index is None or self.width == 1:
            return False
        lines_in_cell = [line for line in cells[index].split("\n") if line]
        joints = []
        for above, below in pairwise(lines_in_cell):
            # Rows would have left their last cells above the line break, and their first ones below.
            after = max(self.width - index - 1, 0)
            tail, head = above.rsplit(separator, after)[1:], below.split(separator, index)
            if len(tail) < after or len(head) <= index:
                return False
            if self.tight and any(cell.startswith(" ") for cell in tail + head[1:]):
                return False
            if index and (not _alike(head[0], cells[0]) or re.match(r"\d{1,3},\d{3}\b", below)):
                return False
            if not self.tight and any(len(cell.split()) > 2 for cell in tail):
                return False
            joints.append("".join(tail + head[:index]))
        return any(map(str.isdigit, "".join(joints))) or (index > 0 and len(joints) > 1)

    def _check_prose(self, cells: list[str], number: int, doubtful: bool) -> None:
        for index in range(1, len(cells)):
            cell = cells[index]
            if cell[:1] != " " or not cell[1:2].isalpha():
                continue
            if doubtful or (cell[1].islower() and cells[index - 1].count(" ") > 2):
                raise EssaymarkError(
                    f"Row {number} of {self.path} seems to be cut at a {_SEPARATORS[self.separator]} in its "
                    f"text, before '{cell[1:30]}'. Put the whole essay in quotation marks, {_RESAVE}."
                )

    def _ragged(self, number: int, count: int) -> EssaymarkError:
        cause = f"a {_SEPARATORS.get(self.separator)}" if count > self.width else "a line break"
        return EssaymarkError(
            f"Row {number} of {self.path} has {count} cell{'s' * (count != 1)} where the header has "
            f"{self.width}. An essay or a mark with {cause} in it must be in quotation marks. "
            f"Correct the row, {_RESAVE}."
        )


def read_delimited(path: Path, encoding: str | None, names: Collection[str]) -> Grid:
    notes: list[str] = []
    text = decode(path, encoding, notes)
    if not text or text.isspace():
        return Grid([], iter(()), notes)
    preferred = "," if path.suffix.lower() == ".csv" else "\t"
    trials = []
    for separator in sorted(_SEPARATORS, key=lambda separator: separator != preferred):
        source = _Text(text, separator)
        top = source.top()
        index = grid.find_header([cells for cells, _ in top], names)
        header = top[index][0]
        fit = grid.known_names(header, names), len(header) > 1, -index, grid.filled(header)
        trials.append((fit, source, top, index))
    _, source, top, index = max(trials, key=lambda trial: trial[0])
    header, end = top[index]
    if len(header) == 1:
        source = _Text(text, "\n")  # with one column, nothing in a line separates cells
    grid.note_title([cells for cells, _ in top[:index]], index + 1, notes)
    return Grid(header, _Body(source, header, path, notes).rows(end + 1, index + 1), notes)


def _unwrap(cell: str) -> str:
    inner = cell.strip()
    return inner[1:-1].strip() if len(inner) > 1 and inner[0] == inner[-1] == '"' else cell


def _alike(one: str, other: str) -> bool:
    """Whether two cells could be ids from one list."""

    def shape(cell: str) -> str:
        if re.fullmatch(r"\S*\d\S*", cell):
            return "code"
        return _SHAPE.sub(lambda run: "9" if run[0].isdigit() else "a", cell)

    return shape(one.strip()) == shape(other.strip())
