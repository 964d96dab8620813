"""Reading CSV and TSV without losing a row.

Essays are full of quotation marks, commas and line breaks, and the programs that export them do not
always escape those. A general reader lets one stray quote swallow the rows after it, so this one
checks each row against the header, and reads a line alone when its quotes do not add up.
"""

import re
from array import array
from collections.abc import Collection, Iterator
from itertools import pairwise
from pathlib import Path

from essaymark.errors import EssaymarkError, listed
from essaymark.essays import decoding, grid, limits
from essaymark.essays.grid import Grid, Row
from essaymark.essays.joints import CODE, Joints, Lines

_SEPARATORS = {",": "comma", "\t": "tab", ";": "semicolon", "|": "bar"}
_QUOTED = re.compile(r'"([^"]*+(?:""[^"]*+)*+)" *+')
_TOP_CHARACTERS = 2**21
_RESAVE = "or save the sheet from a spreadsheet program as .xlsx"


class _Window:
    """The whole lines of a file that are in memory."""

    def __init__(self, blocks: Iterator[str]) -> None:
        self.blocks, self.text = blocks, ""
        self.passed = 0  # characters before `text`

    def reaches(self, position: int) -> bool:
        """Read on until the text has this position, if the file does."""
        while position >= len(self.text):
            if (block := next(self.blocks, None)) is None:
                return False
            self.text += block
        return True

    def drop(self, count: int) -> None:
        self.text, self.passed = self.text[count:], self.passed + count

    def quoted(self, start: int) -> re.Match[str] | None:
        """The cell that opens with the quote at `start`, however many lines it has."""
        while not (match := _QUOTED.match(self.text, start)):
            if len(self.text) - start > limits.MAX_ROW_CHARACTERS or not self.reaches(len(self.text)):
                break
        return match


class _Text:
    """Delimited text, read one record at a time from a given position."""

    def __init__(self, window: _Window, separator: str) -> None:
        self.window, self.separator = window, separator

    @property
    def text(self) -> str:
        return self.window.text

    def line_end(self, start: int) -> int:
        end = (text := self.window.text).find("\n", start)
        return len(text) if end < 0 else end

    def record(self, start: int) -> tuple[list[str] | None, int]:
        """The cells under standard quoting, or None if the quotes break it, and where the record ends.

        Quoted cells lose their outer spaces, so a cell that starts with one was not quoted.
        """
        text, separator = self.window.text, self.separator
        cells: list[str] = []
        end, search = self.line_end(start), start
        while (quote := text.find('"', search, end)) >= 0:
            cell_start = max(start, text.rfind(separator, start, quote) + 1)
            if text[cell_start:quote].strip(" "):  # inside an unquoted cell, a quote is only text
                if (search := text.find(separator, quote, end)) < 0:
                    break
                continue
            if not (match := _QUOTED.match(text, quote) or self.window.quoted(quote)):
                return None, end
            text = match.string
            if cell_start > start:
                cells += text[start : cell_start - 1].split(separator)
            cell, after = match[1], match.end()
            cells.append((cell.replace('""', '"') if '"' in cell else cell).strip(" "))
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
        while self.window.reaches(start) and found < grid.HEADER_SEARCH_ROWS:
            cells, end = self.record(start)
            if cells is None:
                end = self.line_end(start)
                cells = self.text[start:end].split(self.separator)
            records.append((cells, end))
            start, found = end + 1, found + (not grid.is_blank(cells))
            if found > 1 and start > _TOP_CHARACTERS:  # or a few rows above many blank ones are held whole
                break
        return records


class _Body:
    """The rows under a header, each checked to be one whole row."""

    def __init__(self, source: _Text, header: list[str], path: Path, notes: list[str]) -> None:
        self.source, self.width, self.path, self.notes = source, len(header), path, notes
        self.separator, self.size = source.separator, path.stat().st_size
        # Where the header has no spaces after its separators, "a, b" is prose and not two cells.
        self.tight = self.separator != "\t" and not any(cell.startswith(" ") for cell in header[1:])
        self.joints = Joints(self.separator, self.width, self.tight)
        self.repaired = array("q")
        self.reached = 0, 1  # rows, and the characters that they took

    def expected_rows(self) -> int:
        rows, characters = self.reached
        return rows * self.size // characters

    def _records(self, start: int, number: int) -> Iterator[tuple[int, list[str], int]]:
        """Each row's number, cells and end, with its quotes sorted out."""
        source, window, tabs = self.source, self.source.window, self.separator == "\t"
        unsure = array("q")
        whole = 0  # essays of several lines
        while True:
            if start >= len(window.text) or start > decoding.BLOCK:
                window.drop(start)
                start = 0
                if not window.reaches(0):
                    break
            number += 1
            self.reached = number, window.passed + start
            cells, end = source.record(start)
            if cells is not None and not cells[0].strip() and grid.is_blank(cells):
                start = end + 1
                continue
            line_end = window.text.find("\n", start, end)
            if line_end < 0:
                line_end = end
                if cells is not None and len(cells) >= self.width:  # the usual row, with nothing to sort out
                    yield number, cells, end
                    start = end + 1
                    continue
            lines = self.joints.judge(cells) if cells and end > line_end else None
            whole += lines is Lines.ESSAY
            if lines is Lines.UNSURE:
                unsure.append(number)
            if lines is Lines.ROWS and not tabs:
                raise self._stray_quote(number)
            broken = cells is None or lines is Lines.ROWS
            if broken or (tabs and len(cells or ()) < self.width):
                if alone := source.line(start, self.width):
                    cells, end = alone, line_end
                    self.repaired.append(number)
                elif broken:
                    cells = None
            if cells is None:
                raise self._stray_quote(number)
            yield number, cells, end
            start = end + 1
        if len(unsure) > whole:
            raise self._stray_quote(unsure[0])

    def rows(self, start: int, header_row: int) -> Iterator[Row]:
        source, width, repaired = self.source, self.width, self.repaired
        short = array("q")
        padded: tuple[int, int] | None = None  # the first row and its width
        for number, cells, end in self._records(start, header_row):
            padded = padded or (number, max(len(cells), width))
            if len(cells) == padded[1] == width and not (self.tight and _has_outer_space(cells)):
                yield number, cells
                continue
            if padded[1] > width and len(cells) != padded[1]:
                raise self._ragged(*padded)
            if len(cells) > width and (len(cells) != padded[1] or not grid.is_blank(cells[width:])):
                raise self._ragged(number, len(cells))
            if self.tight:
                doubtful = len(cells) != width or (short and short[-1] == number - 1)
                doubtful = bool(doubtful or (repaired and repaired[-1] == number))
                self._check_prose(cells, number, doubtful)
            if len(cells) < width:
                # An essay's second paragraph is not a short row: that starts with an id or ends in a quote.
                whole = source.text[end - 1] == '"' or CODE.fullmatch(cells[0].strip())
                if len(cells) < 2 or not whole:
                    raise self._ragged(number, len(cells), cells[0])
                short.append(number)
                cells += [""] * (width - len(cells))
            yield number, cells
        if repaired:
            self.notes.append(
                f"Read quotation marks that are not escaped as text, in rows: {listed(repaired)}."
            )
        if short:
            self.notes.append(f"Took the missing last cells as blank, in rows: {listed(short)}.")

    def _stray_quote(self, number: int) -> EssaymarkError:
        return EssaymarkError(
            f"Row {number} of {self.path} opens a quotation mark that is not closed where its cell ends, "
            "so it would run into the rows after it. Put the whole essay in quotation marks and "
            f'double those inside it (""), {_RESAVE}.'
        )

    def _check_prose(self, cells: list[str], number: int, doubtful: bool) -> None:
        for before, cell in pairwise(cells):
            if cell[:1] != " " or not (rest := cell.lstrip())[:1].isalpha():
                continue
            if doubtful or (rest[0].islower() and before.count(" ") > 2):
                raise EssaymarkError(
                    f"Row {number} of {self.path} seems to be cut at a {_SEPARATORS[self.separator]} in its "
                    f"text, before '{rest[:30]}'. Put the whole essay in quotation marks, {_RESAVE}."
                )

    def _ragged(self, number: int, count: int, first_cell: str = "") -> EssaymarkError:
        cause = f"a {_SEPARATORS.get(self.separator)}" if count > self.width else "a line break"
        start = f", which starts {first_cell[:30]!r}," if first_cell else ""
        return EssaymarkError(
            f"Row {number} of {self.path}{start} has {count} cell{'s' * (count != 1)} where the header has "
            f"{self.width}. An essay or a mark with {cause} in it must be in quotation marks. "
            f"Correct or delete the row, {_RESAVE}."
        )


def read_delimited(path: Path, encoding: str | None, names: Collection[str]) -> Grid:
    notes: list[str] = []
    window = _Window(decoding.decode_lines(path, encoding, notes))
    while not window.text or window.text.isspace():
        if not window.reaches(len(window.text)):
            return Grid([], iter(()), notes)
    preferred = "," if path.suffix.lower() == ".csv" else "\t"
    trials = []
    for separator in sorted(_SEPARATORS, key=lambda separator: separator != preferred):
        source = _Text(window, separator)
        top = source.top()
        index = grid.find_header([cells for cells, _ in top], names)
        header = top[index][0]
        fit = grid.known_names(header, names), len(header) > 1, -index, grid.filled(header)
        trials.append((fit, source, top, index))
    _, source, top, index = max(trials, key=lambda trial: trial[0])
    header, end = top[index]
    if len(header) == 1:
        source = _Text(window, "\n")  # with one column, nothing in a line separates cells
    grid.note_title([cells for cells, _ in top[:index]], index + 1, notes)
    body = _Body(source, header, path, notes)
    return Grid(header, body.rows(end + 1, index + 1), notes, expected_rows=body.expected_rows)


def _has_outer_space(cells: list[str]) -> bool:
    for cell in cells:  # noqa: SIM110 (twice as fast as `any`, and it sees every row)
        if cell[:1] == " ":
            return True
    return False


def _unwrap(cell: str) -> str:
    inner = cell.strip()
    return inner[1:-1].strip() if len(inner) > 1 and inner[0] == inner[-1] == '"' else cell
