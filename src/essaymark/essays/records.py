"""Reading JSON Lines and Parquet, whose columns have names and types."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from ftfy.fixes import fix_surrogates

from essaymark.errors import EssaymarkError
from essaymark.essays import limits
from essaymark.essays.decoding import BLOCK, decode_lines, opened
from essaymark.essays.grid import Grid, Row, cell_text

_PARQUET_ROWS = 256  # at a time


def read_jsonl(path: Path, encoding: str | None) -> Grid:
    notes: list[str] = []
    # An unmarked essay often has no key for its mark, so a first reading finds every key that occurs.
    keys: dict[str, Any] = {}
    nested, count = set[str](), 0
    for count, (_, record) in enumerate(_records(path, encoding, notes), 1):
        limits.check_rows(count, path)
        keys.update(record)
        nested.update(key for key, value in record.items() if isinstance(value, list | dict))
    header = list(keys)
    rows = (
        (number, [cell_text(record.get(key)) for key in header])
        for number, record in _records(path, encoding, [])
    )
    return Grid(header, rows, notes, nested, lambda: count)


def _records(path: Path, encoding: str | None, notes: list[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    # Numbers stay as written, so that a long id keeps every digit.
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, object_pairs_hook=_unique_keys)
    blocks = (block.removesuffix("\n").split("\n") for block in decode_lines(path, encoding, notes))
    for number, line in enumerate(chain.from_iterable(blocks), 1):
        if not line or line.isspace():
            continue
        try:
            record = decoder.decode(line)
            if not isinstance(record, dict):
                raise ValueError("it holds another kind of value")
        except (ValueError, RecursionError) as error:
            raise EssaymarkError(
                f"Line {number} of {path}, which starts {line[:20]!r}, is not one JSON object "
                f"({getattr(error, 'msg', error)}). "
                'Write each essay on a line of its own, as in {"id": "1", "essay": "...", "score": 3}.'
            ) from None
        if "\\" in line and ("\\ud" in line or "\\uD" in line):  # half an emoji cannot be written out again
            record = {key: fix_surrogates(v) if isinstance(v, str) else v for key, v in record.items()}
        yield number, record


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("it has a key twice")
    return record


def read_parquet(path: Path) -> Grid:
    import pyarrow as pa

    with _parquet(path) as file:
        count, schema = file.metadata.num_rows, file.schema_arrow
    limits.check_rows(count, path)
    binary = pa.binary(), pa.large_binary(), pa.binary_view()
    nested = {each.name for each in schema if pa.types.is_nested(each.type) or each.type in binary}

    def cells(name: str, column: Any) -> list[str]:
        if name in nested:
            return [""] * len(column)
        if column.type == pa.float32():  # by way of text, a 32-bit 3.3 stays 3.3
            column = column.cast(pa.string()).cast(pa.float64())
        elif pa.types.is_temporal(column.type) and getattr(column.type, "unit", "") == "ns":
            column = column.cast(pa.string())  # Python's times stop at microseconds
        return list(map(cell_text, column.to_pylist()))

    def rows() -> Iterator[Row]:
        with _parquet(path) as file:
            batches = file.iter_batches(_PARQUET_ROWS, use_threads=False)
            tables = (zip(*map(cells, schema.names, batch.columns), strict=True) for batch in batches)
            yield from enumerate(map(list, chain.from_iterable(tables)), 1)

    return Grid(schema.names, rows(), [], nested, lambda: count)


@contextmanager
def _parquet(path: Path) -> Iterator[Any]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    with opened(path) as file:
        try:
            # With a buffer it is read page by page. One row group can be the whole file.
            yield ParquetFile(file, buffer_size=BLOCK, pre_buffer=False)
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise EssaymarkError(
                f"{path} is damaged or is not Parquet ({error}). Export it again."
            ) from error
