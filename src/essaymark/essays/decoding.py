"""From a file's bytes to clean text."""

import re
import unicodedata
from pathlib import Path

import ftfy

from essaymark.errors import EssaymarkError
from essaymark.essays import limits

# ftfy takes a millisecond over an essay, so it gets only those with a trace of misread UTF-8: a control
# character, a sign typical of it in Windows-1252, Mac Roman or Windows-1251, or a first and a second byte.
_SECOND_BYTES = bytes(range(0x80, 0xC0)).decode("cp1252", errors="ignore")
_MAYBE_GARBLED = re.compile(f"[\x80-\x9fÂ-ô√¬‚Ђ](?:(?<=[\x80-\x9fÂÃ√¬Ђ])|[{_SECOND_BYTES}Ä])")


def read_bytes(path: Path) -> bytes:
    try:
        if (size := path.stat().st_size) > limits.MAX_FILE_BYTES:
            raise EssaymarkError(
                f"{path} is {size / 2**30:.1f} GiB, and the limit is {limits.MAX_FILE_BYTES / 2**30:g} GiB. "
                "Split it into several files."
            )
        return path.read_bytes()
    except OSError as error:
        raise EssaymarkError(f"Could not read {path}: {error.strerror or error}. Check the path.") from error


def decode(path: Path, encoding: str | None, notes: list[str]) -> str:
    """A file's text, with no byte-order mark and with newlines for line ends."""
    data = read_bytes(path)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF-")):
        raise EssaymarkError(
            f"{path} is a workbook, a document or an archive, not plain text. "
            "Give it its real extension, such as .xlsx, or save it as text."
        )
    try:
        text, used = (data.decode(encoding), encoding) if encoding else ftfy.guess_bytes(data)
    except LookupError:
        raise EssaymarkError(f"'{encoding}' is not an encoding. Try --encoding utf-8 or cp1252.") from None
    except UnicodeError as error:
        raise EssaymarkError(f"Could not read {path} as text: {error}. Give another --encoding.") from None
    del data
    if text.count("\0", 0, 200) > min(len(text), 200) / 4:
        raise EssaymarkError(f"{path} is not text, or is UTF-16 or UTF-32. Try --encoding utf-16-le.")
    if not encoding and not used.startswith("utf"):
        name = used.removeprefix("sloppy-")
        notes.append(f"Read {path.name} as {name}, since it is not UTF-8. --encoding names another.")
    text = text.removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def tidy(text: str) -> str:
    """The same text however it was saved: garbling undone, accents composed, plain spaces and line ends."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        if _MAYBE_GARBLED.search(text):
            text = ftfy.fix_encoding(text)
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    return text.strip()
