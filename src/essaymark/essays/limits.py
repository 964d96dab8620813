"""How much input is accepted. docs/files.md states these."""

from pathlib import Path

from essaymark.errors import EssaymarkError

MAX_ESSAY_CHARACTERS = 1_000_000
MAX_ROWS = 5_000_000
MAX_ROW_CHARACTERS = 20_000_000  # a row of text is held whole, as is all that a stray quote may take in
MAX_FILE_BYTES = 4 * 2**30
MAX_STREAMED_BYTES = 256 * 2**30  # for a table that is scored part by part
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_SHEET_CELLS = 100_000_000  # in the rectangle that a sheet's values span, which is held in memory
MAX_LEVELS = 100_000


def check_size(path: Path, most: int) -> None:
    if (size := path.stat().st_size) > most:
        raise EssaymarkError(
            f"{path} is {size / 2**30:.1f} GiB, and the limit is {most / 2**30:g} GiB. "
            "Split it into several files."
        )


def check_rows(count: int, path: Path) -> None:
    if count > MAX_ROWS:
        raise EssaymarkError(
            f"{path} has more than the limit of {MAX_ROWS:,} rows. Split it into several files."
        )
