"""A table as rows of text under a header, whatever its file format."""

import datetime
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field

from essaymark.essays.columns import name_key

Row = tuple[int, list[str]]  # its number as a spreadsheet shows it, and its cells

HEADER_SEARCH_ROWS = 50


@dataclass
class Grid:
    header: list[str]
    rows: Iterator[Row]  # each at least as wide as the header; a sheet's empty rows are skipped
    notes: list[str]  # complete once the rows have been read
    nested: set[str] = field(default_factory=set)  # columns that hold lists or objects, not plain values
    expected_rows: Callable[[], int] = lambda: 0  # in all, as far as can be told from those read so far


def filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def is_blank(cells: Sequence[str]) -> bool:
    return not any(map(str.strip, cells))


def known_names(cells: Sequence[str], names: Collection[str]) -> int:
    return len({key for cell in cells if len(cell) < 500 and (key := name_key(cell)) in names})


def find_header(top: Sequence[Sequence[str]], names: Collection[str]) -> int:
    """Which of a table's first rows is the header, given the keys of the column names that we expect."""
    known = [known_names(cells, names) for cells in top]
    widths = [filled(cells) for cells in top]
    best = max(range(len(top)), key=lambda index: (known[index], min(widths[index], 2)))
    if known[best] > 1:
        return best
    # One familiar word may be chance, so a row above it that is as full is the likelier header.
    full = widths[best] if known[best] else max(widths) // 2 + 1
    return next((index for index, width in enumerate(widths) if width >= full), 0)


def note_title(above: Sequence[Sequence[str]], header_row: int, notes: list[str]) -> None:
    if any(filled(cells) for cells in above):
        notes.append(f"Took row {header_row} as the header, and left out what is above it.")


def cell_text(value: object) -> str:
    """A typed cell as a person would read it: the id 7.0 is 7."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        if math.isnan(value):
            return ""
        return str(int(value)) if value.is_integer() and abs(value) <= 2**53 else f"{value:.15g}"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return "" if value is None else str(value)
