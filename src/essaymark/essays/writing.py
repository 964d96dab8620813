"""Writing a table of results, in which users' text stays text."""

import csv
import json
import math
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from html import escape
from itertools import chain
from pathlib import Path
from typing import TextIO, cast

from essaymark.errors import EssaymarkError
from essaymark.files import replacing

Cell = str | float | bool | None
Table = Mapping[str, Sequence[Cell]]

_FORMULA_STARTS = frozenset("=+-@\t\r")
_SIGNED_NUMBER = re.compile(r"[-+]\d+(\.\d+)?([eE][-+]?\d+)?%?")
# Written as a number, this is shown exactly as it is spelled.
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,8})(\.[0-9]{0,5}[1-9])?")
_NAME_COLUMNS = ("id", "prompt")
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_576, 16_384, 32_767


def check_format(path: Path | str) -> None:
    """Refuse, before any work is done, a name whose extension we cannot write."""
    if Path(path).suffix.lower() not in _WRITERS:
        raise EssaymarkError(f"Cannot write a table to {path}. End its name in one of {', '.join(_WRITERS)}.")


def write_table(columns: Table, path: Path | str) -> None:
    """Write the columns in the format of the path's extension. None and NaN are blank cells."""
    write_parts([columns], path)


def write_parts(parts: Iterable[Table], path: Path | str, draft_name: str | None = None) -> None:
    """Write tables with the same columns as one. Only for a workbook are they all held at once."""
    path = Path(path)
    check_format(path)
    with replacing(path, draft_name) as draft:
        _WRITERS[path.suffix.lower()](parts, draft)


def write_csv(columns: Table, stream: TextIO, separator: str = ",", header: bool = True) -> None:
    """Write CSV, with an apostrophe before any text that a spreadsheet would run as a formula."""
    writer = csv.writer(stream, delimiter=separator, lineterminator="\n")
    if header:
        writer.writerow(map(_csv_cell, columns))
    writer.writerows(zip(*map(_csv_column, columns.values()), strict=True))


def _plain(cell: Cell) -> Cell:
    """A cell as one of Python's own types, with None for a number that is missing."""
    if hasattr(cell, "item"):
        cell = cell.item()  # type: ignore[union-attr]
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell


def _csv_cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return f"'{cell}" if cell[:1] in _FORMULA_STARTS and not _SIGNED_NUMBER.fullmatch(cell) else cell
    if isinstance(cell, float):
        return str(cell) if math.isfinite(cell) else ""
    cell = _plain(cell)
    return "" if cell is None else str(cell).lower()


def _csv_column(cells: Sequence[Cell]) -> Iterable[str]:
    """`_csv_cell` of each, with less work for the two commonest kinds of column."""
    kinds = set(map(type, cells))
    if kinds == {bool}:
        return ["true" if cell else "false" for cell in cells]
    texts = cast(Sequence[str], cells)
    if kinds == {str} and _FORMULA_STARTS.isdisjoint(text[:1] for text in set(texts)):
        return texts
    return map(_csv_cell, cells)


def _write_delimited(parts: Iterable[Table], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for number, columns in enumerate(parts):
            write_csv(columns, file, "\t" if path.suffix.lower() == ".tsv" else ",", header=not number)


def _write_jsonl(parts: Iterable[Table], path: Path) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    with path.open("w", encoding="utf-8", newline="") as file:
        for columns in parts:
            for row in zip(*(map(_plain, cells) for cells in columns.values()), strict=True):
                file.write(encode(dict(zip(columns, row, strict=True))) + "\n")


def _write_parquet(parts: Iterable[Table], path: Path) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    def column(cells: Sequence[Cell]) -> object:
        values = [_plain(cell) for cell in cells]
        kinds = {type(value) for value in values} - {type(None)}
        if str in kinds:
            values = [None if value is None else str(value) for value in values]
        return pa.array(values, pa.float64() if kinds in (set(), {int, float}) else None)

    tables = (pa.table({name: column(cells) for name, cells in columns.items()}) for columns in parts)
    first = next(tables)
    with path.open("wb") as file, ParquetWriter(file, first.schema, compression="zstd") as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def joined(parts: Iterable[Table]) -> dict[str, list[Cell]]:
    whole: dict[str, list[Cell]] = {}
    for columns in parts:
        for name, cells in columns.items():
            whole.setdefault(name, []).extend(cells)
    return whole


def _sheet_rows(columns: Table) -> Iterator[Sequence[Cell]]:
    """The header and rows for a workbook, in which marks are numbers that can be summed."""
    height = max(map(len, columns.values()), default=0) + 1
    if height > _SHEET_ROWS or len(columns) > _SHEET_COLUMNS:
        raise EssaymarkError(
            f"A worksheet holds {_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns, and this table has "
            f"{height:,} and {len(columns):,}. Write it as .csv or .parquet."
        )

    def typed(name: str) -> Iterator[Cell]:
        for cell in map(_plain, columns[name]):
            if isinstance(cell, str) and len(cell) > _CELL_CHARACTERS:
                raise EssaymarkError(
                    f"A cell of '{name}' is longer than the {_CELL_CHARACTERS:,} characters that a worksheet "
                    "holds. Write the table as .csv."
                )
            is_number = isinstance(cell, str) and name not in _NAME_COLUMNS and _PLAIN_NUMBER.fullmatch(cell)
            yield float(str(cell)) if is_number else cell

    yield list(columns)
    yield from zip(*map(typed, columns), strict=True)


def _write_xlsx(parts: Iterable[Table], path: Path) -> None:
    import xlsxwriter

    with path.open("wb") as file:
        book = xlsxwriter.Workbook(file, {"in_memory": True})
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for row, cells in enumerate(_sheet_rows(joined(parts))):
            for column, cell in enumerate(cells):
                if isinstance(cell, str):
                    if cell.startswith("<r>") and cell.endswith("</r>"):
                        # xlsxwriter takes such a string for its own markup, unless it comes in pieces.
                        sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:])
                    elif cell:
                        sheet.write_string(row, column, cell)
                elif cell is not None:
                    sheet.write(row, column, cell)
        book.close()


def _write_ods(parts: Iterable[Table], path: Path) -> None:
    columns = joined(parts)
    kind, space = "application/vnd.oasis.opendocument.spreadsheet", "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{name}="{space}:{name}:1.0"' for name in ("office", "table", "text"))
    rows = (
        f"<table:table-row>{''.join(map(_ods_cell, row))}</table:table-row>" for row in _sheet_rows(columns)
    )
    declaration = '<?xml version="1.0" encoding="UTF-8"?>'
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", kind, zipfile.ZIP_STORED)
        archive.writestr(
            "META-INF/manifest.xml",
            f'{declaration}<manifest:manifest xmlns:manifest="{space}:manifest:1.0" manifest:version="1.2">'
            f'<manifest:file-entry manifest:full-path="/" manifest:media-type="{kind}"/>'
            '<manifest:file-entry manifest:full-path="content.xml" manifest:media-type="text/xml"/>'
            "</manifest:manifest>",
        )
        archive.writestr(
            "content.xml",
            f'{declaration}<office:document-content {spaces} office:version="1.2"><office:body>'
            '<office:spreadsheet><table:table table:name="Sheet1">'
            f'<table:table-column table:number-columns-repeated="{len(columns)}"/>{"".join(rows)}'
            "</table:table></office:spreadsheet></office:body></office:document-content>",
        )


def _ods_cell(cell: Cell) -> str:
    if cell is None or cell == "":
        return "<table:table-cell/>"
    if isinstance(cell, bool):
        return f'<table:table-cell office:value-type="boolean" office:boolean-value="{_csv_cell(cell)}"/>'
    if not isinstance(cell, str):
        return f'<table:table-cell office:value-type="float" office:value="{cell}"/>'
    text = re.sub("[\0-\x08\x0b-\x1f\ufffe\uffff]", "\ufffd", escape(cell))  # XML cannot hold these
    text = re.sub(r"(?<!\S) ", "<text:s/>", text).replace("\n", "</text:p><text:p>")
    return f'<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>'


_WRITERS: dict[str, Callable[[Iterable[Table], Path], None]] = {
    ".csv": _write_delimited,
    ".tsv": _write_delimited,
    ".xlsx": _write_xlsx,
    ".ods": _write_ods,
    ".jsonl": _write_jsonl,
    ".parquet": _write_parquet,
}
