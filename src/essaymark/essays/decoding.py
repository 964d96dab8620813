"""From a file's bytes to clean text."""

import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

import ftfy

from essaymark.errors import EssaymarkError
from essaymark.essays import limits

BLOCK = 2**19  # how much of a file is held at a time
_NOT_ASCII = bytes(range(0x80, 0x100))
# ftfy takes a millisecond over an essay, so it gets only those with a trace of misread UTF-8: a control
# character, a sign typical of it in Windows-1252, Mac Roman or Windows-1251, or a first and a second byte.
_SECOND_BYTES = bytes(range(0x80, 0xC0)).decode("cp1252", errors="ignore")
_MAYBE_GARBLED = re.compile(f"[\x80-\x9fÂ-ô√¬‚Ђ](?:(?<=[\x80-\x9fÂÃ√¬Ђ])|[{_SECOND_BYTES}Ä])")


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise EssaymarkError(f"Could not read {path}: {error.strerror or error}. Check the path.") from error


def read_bytes(path: Path) -> bytes:
    with opened(path) as file:
        limits.check_size(path, limits.MAX_FILE_BYTES)
        return file.read()


def decode(path: Path, encoding: str | None, notes: list[str]) -> str:
    """A file's text, with no byte-order mark and with newlines for line ends."""
    return "".join(_decoded(io.BytesIO(read_bytes(path)), path, encoding, notes))


def decode_lines(path: Path, encoding: str | None, notes: list[str]) -> Iterator[str]:
    """The same text in blocks of whole lines, so that a file of any size can be read."""
    with opened(path) as file:
        rest = ""
        for block in _decoded(file, path, encoding, notes):
            if end := block.rfind("\n") + 1:
                yield rest + block[:end]
                rest = ""
            rest += block[end:]
            if len(rest) > limits.MAX_ROW_CHARACTERS:
                raise EssaymarkError(
                    f"A line of {path} is over the limit of {limits.MAX_ROW_CHARACTERS:,} characters. "
                    "Put each essay in a row of its own."
                )
        if rest:
            yield rest


def _decoded(file: BinaryIO, path: Path, encoding: str | None, notes: list[str]) -> Iterator[str]:
    if file.read(5).startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF-")):
        raise EssaymarkError(
            f"{path} is a workbook, a document or an archive, not plain text. "
            "Give it its real extension, such as .xlsx, or save it as text."
        )
    used = encoding or _guess_encoding(file)
    file.seek(0)
    try:
        text = io.TextIOWrapper(file, used)
    except LookupError:
        raise EssaymarkError(f"'{encoding}' is not an encoding. Try --encoding utf-8 or cp1252.") from None
    try:
        first = text.read(BLOCK)
        if first.count("\0", 0, 200) > min(len(first), 200) / 4:
            raise EssaymarkError(f"{path} is not text, or is UTF-16 or UTF-32. Try --encoding utf-16-le.")
        if not encoding and not used.startswith("utf"):
            name = used.removeprefix("sloppy-")
            notes.append(f"Read {path.name} as {name}, since it is not UTF-8. --encoding names another.")
        yield first.removeprefix("\ufeff")
        yield from iter(partial(text.read, BLOCK), "")
    except UnicodeError as error:
        cause = str(error)
        if isinstance(error, UnicodeDecodeError):  # which counts from the start of a block
            cause = f"byte {file.tell() - len(error.object) + error.start + 1:,} is not {used}"
        raise EssaymarkError(f"Could not read {path} as text: {cause}. Give another --encoding.") from None
    finally:
        text.close()


def _guess_encoding(file: BinaryIO) -> str:
    """ftfy's guess. It is slow and takes bytes whole, so it is shown only the blocks that are not UTF-8."""
    file.seek(0)
    if (used := ftfy.guess_bytes(file.read(2))[1]) == "utf-16":
        return used
    file.seek(0)
    used, first = "utf-8", b""
    for block in _whole_characters(file):
        try:
            block.isascii() or block.decode()
        except UnicodeDecodeError:
            if not (used := ftfy.guess_bytes(first + block)[1]).startswith("utf"):
                break
        first = first or block
    return used


def _whole_characters(file: BinaryIO) -> Iterator[bytes]:
    """Blocks that end where no character of UTF-8 is cut."""
    rest = b""
    while block := file.read(BLOCK):
        if whole := block.rstrip(_NOT_ASCII):
            yield rest + whole
            rest = b""
        rest += block[len(whole) :]
    yield rest


def tidy(text: str) -> str:
    """The same text however it was saved: garbling undone, accents composed, plain spaces and line ends."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        if _MAYBE_GARBLED.search(text):
            text = ftfy.fix_encoding(text)
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    return text.strip()
