"""Reading Excel and OpenDocument workbooks."""

import io
import re
import shutil
import zipfile
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetVisibleEnum

from essaymark.errors import EssaymarkError, listed
from essaymark.essays import grid, limits
from essaymark.essays.decoding import read_bytes
from essaymark.essays.grid import Grid, Row

_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')
# A formula as a script leaves it: with no result, or (in a workbook not yet calculated) with a 0 for one.
_FORMULA = rb'<c r="([A-Z]+\d+)"(?: s="\d+")?><f>[^<]*</f>'
_NO_RESULT = rb"(?:<v ?/>|<v></v>|</c>)"


def read_workbook(path: Path, names: Collection[str], text_names: Collection[str]) -> Grid:
    """The one visible sheet with an essay column, or else the one that has anything in it."""
    notes: list[str] = []
    sheets = {sheet.name: table for sheet in _visible_sheets(path, notes) if (table := _grid(sheet, names))}
    if not sheets:
        return Grid([], iter(()), [])
    with_essays = [name for name, table in sheets.items() if grid.known_names(table.header, text_names)]
    with_names = [name for name, table in sheets.items() if grid.known_names(table.header, names)]
    likely = with_essays or with_names or list(sheets)
    if len(likely) > 1:
        raise EssaymarkError(
            f"{path} has several sheets that could be the table: {listed([repr(name) for name in likely])}. "
            "Save one as a file of its own, or put them in one sheet with a 'prompt' column."
        )
    table = sheets.pop(likely[0])
    table.notes.extend(notes)
    if sheets:
        table.notes.append(
            f"Read the sheet '{likely[0]}', and not {listed([repr(name) for name in sheets])}."
        )
    return table


def _visible_sheets(path: Path, notes: list[str]) -> list[CalamineSheet]:
    data = io.BytesIO(read_bytes(path))
    try:
        if zipfile.is_zipfile(data):
            _inspect(zipfile.ZipFile(data), path, notes)
        data.seek(0)
        book = CalamineWorkbook.from_filelike(data)
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        return [book.get_sheet_by_name(name, load_merged_cells=False) for name in visible]
    except PasswordError:
        raise EssaymarkError(f"{path} has a password. Save a copy without one.") from None
    except MemoryError:
        raise EssaymarkError(f"{path} does not fit in memory. Save it as .csv, or split it.") from None
    except (EssaymarkError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine is not an Exception
        raise EssaymarkError(
            f"{path} is damaged, has a password or is not a workbook ({error}). Open it in a spreadsheet "
            "program and save it as .xlsx, or rename it to .csv if it is text."
        ) from error


def _inspect(archive: zipfile.ZipFile, path: Path, notes: list[str]) -> None:
    """Look for what calamine would not survive, or would not mention."""
    if (size := sum(member.file_size for member in archive.infolist())) > limits.MAX_UNPACKED_BYTES:
        raise EssaymarkError(
            f"{path} unpacks to {size / 2**30:.1f} GiB, and the limit is "
            f"{limits.MAX_UNPACKED_BYTES / 2**30:g} GiB. Split it into several files."
        )
    names = archive.namelist()
    unfinished = "xl/workbook.xml" in names and b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
    uncalculated = re.compile(_FORMULA + (rb"(?:<v>0</v>|%b)" % _NO_RESULT if unfinished else _NO_RESULT))
    for name in names:
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            with archive.open(name) as member:  # `read` would hold it twice
                shutil.copyfileobj(member, buffer := io.BytesIO())
            sheet = buffer.getvalue()
            _check_extent(sheet, path)
            if b"<f>" in sheet and (cells := [cell.decode() for cell in uncalculated.findall(sheet)]):
                notes.append(
                    f"The formulas in {listed(cells)} seem never to have been calculated, and read as blank "
                    "or 0. If they hold marks, open the file in a spreadsheet program and save it."
                )


def _check_extent(sheet: bytes, path: Path) -> None:
    """calamine holds every cell up to the farthest value, and ends the process if they do not fit."""
    stated = _DIMENSION.search(sheet, 0, 4096)
    if stated and _column_number(stated[1]) * int(stated[2]) <= limits.MAX_SHEET_CELLS:
        return
    columns, last_row = set(), 0  # formatting alone can inflate the stated size
    for cell in _FILLED_CELL.finditer(sheet):
        columns.add(cell[1])
        last_row = max(last_row, int(cell[2]))
    last_column = max(columns, key=_column_number, default=b"A")
    if _column_number(last_column) * last_row > limits.MAX_SHEET_CELLS:
        raise EssaymarkError(
            f"A sheet of {path} has values as far as column {last_column.decode()} and row {last_row:,}, "
            f"and the limit is {limits.MAX_SHEET_CELLS:,} cells. Delete those outside the table."
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _grid(sheet: CalamineSheet, names: Collection[str]) -> Grid | None:
    rows = _rows(sheet)
    top = list(islice(rows, grid.HEADER_SEARCH_ROWS))
    if not top:
        return None
    index = grid.find_header([cells for _, cells in top], names)
    number, header = top[index]
    notes: list[str] = []
    grid.note_title([cells for _, cells in top[:index]], number, notes)
    return Grid(header, chain(top[index + 1 :], rows), notes)


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for number, values in enumerate(rows, 1):
        cells = [value.value if isinstance(value, CellError) else grid.cell_text(value) for value in values]
        if not grid.is_blank(cells):
            yield number, cells
