"""Reading JSON Lines and Parquet, whose columns have names and types."""

import io
import json
from pathlib import Path
from typing import Any

from ftfy.fixes import fix_surrogates

from essaymark.errors import EssaymarkError
from essaymark.essays import limits
from essaymark.essays.decoding import decode, read_bytes
from essaymark.essays.grid import Grid, cell_text


def read_jsonl(path: Path, encoding: str | None) -> Grid:
    notes: list[str] = []
    # Numbers stay as written, so that a long id keeps every digit.
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, object_pairs_hook=_unique_keys)
    records: list[tuple[int, dict[str, Any]]] = []
    for number, line in enumerate(decode(path, encoding, notes).split("\n"), 1):
        if not line or line.isspace():
            continue
        limits.check_rows(len(records) + 1, path)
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
        records.append((number, record))
    # An unmarked essay often has no key for its mark, so the header is every key that occurs.
    header = list({key: None for _, record in records for key in record})
    nested = {key for _, record in records for key, value in record.items() if isinstance(value, list | dict)}
    rows = ((number, [cell_text(record.get(key)) for key in header]) for number, record in records)
    return Grid(header, rows, notes, nested)


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("it has a key twice")
    return record


def read_parquet(path: Path) -> Grid:
    import polars as pl

    data = read_bytes(path)
    try:
        limits.check_rows(pl.scan_parquet(io.BytesIO(data)).select(pl.len()).collect().item(), path)
        frame = pl.read_parquet(data)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise EssaymarkError(f"{path} is damaged or is not Parquet ({error}). Export it again.") from error
    nested = {name for name, kind in frame.schema.items() if kind.is_nested() or kind == pl.Binary}
    frame = frame.with_columns(
        # By way of text, a 32-bit 3.3 stays 3.3.
        pl.col(pl.Float32).cast(pl.String).cast(pl.Float64)
    ).with_columns(pl.lit(None).alias(name) for name in nested)

    rows = ((number, list(map(cell_text, values))) for number, values in enumerate(frame.iter_rows(), 1))
    return Grid(frame.columns, rows, [], nested)
