"""Opening a table of any format."""

from collections.abc import Collection
from pathlib import Path

from essaymark.errors import EssaymarkError
from essaymark.essays import limits
from essaymark.essays.columns import USUAL_NAMES, name_key
from essaymark.essays.delimited import read_delimited
from essaymark.essays.documents.collection import holds_documents
from essaymark.essays.grid import Grid
from essaymark.essays.records import read_jsonl, read_parquet

RENAME = "If it is a table, rename it to .csv or .tsv."
_TABLES = "csv, tsv, xlsx, xls, ods, jsonl or parquet"
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_STREAMED = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet")


def can_stream(path: Path) -> bool:
    """Whether this is a table that can be read without holding it all."""
    return path.suffix.lower() in _STREAMED and path.is_file()


def open_table(
    path: Path, encoding: str | None, names: Collection[str], text: str | None, streamed: bool = False
) -> Grid:
    suffix = path.suffix.lower()
    if not path.exists():
        raise EssaymarkError(f"{path} does not exist. Check the path.")
    if holds_documents(path):
        rename = f" {RENAME}" if suffix == ".txt" else ""
        raise EssaymarkError(f"{path} is not a table. Give a {_TABLES} file.{rename}")
    if not path.is_file():
        raise EssaymarkError(f"{path} is not a file, and a table is read more than once. Save it as a file.")
    limits.check_size(path, limits.MAX_STREAMED_BYTES if streamed else limits.MAX_FILE_BYTES)
    if not path.stat().st_size:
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
