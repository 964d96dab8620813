"""The text of one document, and what was taken out of it."""

import re
import unicodedata
from dataclasses import dataclass

from essaymark.essays.table import Removal

DAMAGED = "It is damaged, or was not saved or downloaded in full. Get another copy."
PASSWORD = "It is protected by a password. Save a copy without one."
PICTURES = "It is a scan or a picture, with no text to read. Mark it yourself, or ask for a typed copy."

_WORD = re.compile(r"[^\W_]+")


class UnreadableError(Exception):
    """One file gives no essay. The message is the reason in its row; the other files are still read."""


@dataclass(frozen=True)
class Document:
    text: str
    removed: tuple[Removal, ...] = ()
    has_pictures: bool = False
    caution: str = ""  # why the text may not be the whole essay


def words(text: str) -> list[str]:
    """Words without case or accents, for telling whether two passages or names are the same."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return _WORD.findall(text.casefold())


def name_spellings(name: str) -> set[str]:
    """What `Jane Doe`, `DOE, Jane` and Canvas's `doejane` share: the letters, starting from each word."""
    parts = words(name)[:12]
    return {"".join(parts[start:] + parts[:start]) for start in range(len(parts))}


def phrases(sequence: list[str], size: int) -> list[tuple[str, ...]]:
    return list(zip(*(sequence[start:] for start in range(size)), strict=False))
