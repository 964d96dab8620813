"""The text of an RTF file, with tracked changes accepted and text boxes read."""

import re

import ftfy.bad_codecs  # noqa: F401
from striprtf.striprtf import rtf_to_text

from essaymark.essays.documents.document import DAMAGED, Document, UnreadableError
from essaymark.essays.table import Removal

MAX_MARKUP_BYTES = 8 * 2**20  # without pictures

_CONTROL = re.compile(r"\\\\|\\(deleted|v|cell|nestcell)(?![a-z0-9]) ?")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_ASIDE = re.compile(r"\{(?:\\\*)?\\(shptxt|footnote|(?:head|foot)er[lrf]?)(?![a-z]) ?")


def read_rtf(data: bytes) -> Document:
    source = re.sub(r"[0-9a-fA-F]{64,}", "", data.decode("sloppy-windows-1252"))  # pictures are slow to skip
    if len(source) > MAX_MARKUP_BYTES:
        raise UnreadableError(
            f"Without pictures it is over the limit of {MAX_MARKUP_BYTES >> 20} MiB. Save it as .docx."
        )
    # striprtf would keep deleted and hidden text, put bars between cells, and write out each link's address.
    source = _CONTROL.sub(_plainer, source)
    source = re.sub(r"HYPERLINK(?=\s+[\\\"])", "", source)
    _group_end(source, source.index("{"))
    paragraphs, removed, end = [_text(source)], [], 0
    while aside := _ASIDE.search(source, end):
        end = _group_end(source, aside.start())
        text = _text("{" + source[aside.end() : end])
        if aside[1] == "shptxt":
            paragraphs.append(text)
        elif text:
            removed.append(Removal("footnote" if aside[1] == "footnote" else "header or footer", text))
    return Document("\n\n".join(filter(None, paragraphs)), tuple(removed), "\\pict" in source)


def _plainer(control: re.Match[str]) -> str:
    if not control[1]:
        return control[0]
    return "\\par " if control[1].endswith("cell") else "\\*"  # which ignores the rest of the group


def _group_end(source: str, start: int) -> int:
    depth = 0
    for brace in _BRACE.finditer(source, start):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if not depth:
            return brace.end()
    raise UnreadableError(DAMAGED)


def _text(source: str) -> str:
    text = rtf_to_text(source, errors="replace")  # type: ignore[no-untyped-call]
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # an emoji comes in halves
    return "\n\n".join(filter(None, map(str.strip, text.splitlines())))
