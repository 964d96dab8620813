"""Reading essays from a file."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from essaymark.errors import EssaymarkError
from essaymark.essays import limits
from essaymark.essays.columns import USUAL_KEYS, Header
from essaymark.essays.decoding import decode, tidy
from essaymark.essays.documents.collection import holds_documents, read_documents
from essaymark.essays.grid import known_names
from essaymark.essays.opening import RENAME, open_table
from essaymark.essays.table import Essays
from essaymark.essays.table_reader import TableReader


def read_essays(
    path: Path | str,
    *,
    id: str | None = None,
    text: str | None = None,
    scores: Sequence[str] = (),
    prompt: str | None = None,
    extra: Sequence[str] = (),
    encoding: str | None = None,
    needs_text: bool = True,
    likely_scores: Sequence[str] = (),
    question: str | None = None,
) -> Essays:
    """Read a table, a document, a folder or a zip. Columns that are not named are found by their usual names.

    The name "none" asks for no id, prompt or score column. `marks` and `extra` are keyed by the names
    as they were given here. `likely_scores`, such as a model's traits, are taken where the file has them.
    `question` is cut from the documents that open with it.
    """
    path = Path(path)
    if path.exists() and holds_documents(path):
        _refuse_columns(path, [id, text, prompt, *scores, *extra], encoding)
        return read_documents(path, question, encoding)
    reader = TableReader(
        path, id=id, text=text, scores=scores, prompt=prompt, extra=extra, encoding=encoding,
        needs_text=needs_text, likely_scores=likely_scores,
    )  # fmt: skip
    texts = [text for part in reader.parts() for text in part.texts]
    sheet = reader.sheet()
    return replace(sheet, ids=sheet.ids[:], texts=texts, rows=list(sheet.rows or ()))


def read_table(path: Path | str, encoding: str | None = None) -> tuple[list[str], list[list[str]]]:
    """Any table's header and rows, as text without outer spaces."""
    path = Path(path)
    table = open_table(path, encoding, USUAL_KEYS | {"fold"}, None)
    header, rows = Header(table.header, path).names, list[list[str]]()
    for _, cells in table.rows:
        limits.check_rows(len(rows) + 1, path)
        rows.append([cell.strip() for cell in cells[: len(header)]])
    return header, rows


def read_text(path: Path | str, encoding: str | None = None) -> str:
    """A plain text file, such as a question or a source passage."""
    text = tidy(decode(Path(path), encoding, []))
    if not text:
        raise EssaymarkError(f"{path} is empty. Put the text in it, or leave the option out.")
    if len(text) > limits.MAX_ESSAY_CHARACTERS:
        raise EssaymarkError(f"{path} is over the limit of {limits.MAX_ESSAY_CHARACTERS:,} characters.")
    return text


def _refuse_columns(path: Path, columns: list[str | None], encoding: str | None) -> None:
    """Documents have no columns, and a table that Excel saved as .txt must not pass for one long essay."""
    is_text = path.suffix.lower() == ".txt" and path.is_file()
    if is_text and path.stat().st_size:
        with suppress(EssaymarkError):
            cells = re.split("[\t,;]", decode(path, encoding, []).partition("\n")[0])
            columns = [*columns, *(cells if known_names(cells, USUAL_KEYS) > max(1, len(cells) // 8) else ())]
    if named := [name for name in columns if name and name != "none"]:
        raise EssaymarkError(
            f"{path} is read as documents, which have no column '{named[0]}'. Give a sheet of marks with "
            f"--marks FILE.{f' {RENAME}' * is_text}"
        )
