"""From one file's bytes to its text, whatever its format."""

import re
from dataclasses import replace

import ftfy

from essaymark.errors import EssaymarkError
from essaymark.essays import limits
from essaymark.essays.decoding import tidy
from essaymark.essays.documents.archives import File, Unpacker
from essaymark.essays.documents.document import DAMAGED, PASSWORD, PICTURES, Document, UnreadableError

_BINARY = (".docx", ".docm", ".dotx", ".odt", ".pdf", ".rtf")
_HTML, _MARKDOWN = (".html", ".htm", ".xhtml"), (".md", ".markdown")
READABLE = (*_BINARY, *_HTML, *_MARKDOWN, ".txt", ".text")
IMAGES = (".jpg", ".jpeg", ".png", ".gif", ".heic", ".heif", ".tif", ".tiff", ".bmp", ".webp")
_OLD_WORD = "It is in the old Word format. Save it as .docx."
UNREADABLE = {
    ".doc": _OLD_WORD,
    ".pages": "It is a Pages document. Export it as .docx or .pdf.",
    ".gdoc": "It is only a link to a Google document. Download that as .docx.",
    **dict.fromkeys(IMAGES, PICTURES),
}
_OLE = b"\xd0\xcf\x11\xe0"  # .doc, and any Office file with a password
_INVISIBLE = re.compile("[\0\xad\u200b\ufeff]")


def read_document(file: File, unpacker: Unpacker, encoding: str | None = None) -> Document:
    if file.problem:
        raise UnreadableError(file.problem)
    try:
        document = _extract(file.data, file.path.suffix.lower(), unpacker, encoding)
    except (UnreadableError, EssaymarkError, ImportError):
        raise
    except Exception as error:  # however a parser fails, the rest of the class is still read
        raise UnreadableError(DAMAGED) from error
    _check_length(document.text)
    return replace(document, text=tidy(_INVISIBLE.sub("", document.text)))


def _check_length(text: str) -> None:
    if len(text) > limits.MAX_ESSAY_CHARACTERS:
        raise UnreadableError(
            f"It has {len(text):,} characters, and the limit is {limits.MAX_ESSAY_CHARACTERS:,}."
        )


def _extract(data: bytes, suffix: str, unpacker: Unpacker, encoding: str | None) -> Document:
    """Students rename files, so the first bytes count for more than the extension."""
    if suffix in UNREADABLE and suffix != ".doc":
        raise UnreadableError(UNREADABLE[suffix])
    if data.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in data[:1024]):
        from essaymark.essays.documents.pdf import read_pdf

        return read_pdf(data)
    if data[:64].lstrip().startswith(b"{\\rtf"):
        from essaymark.essays.documents.rtf import read_rtf

        return read_rtf(data)
    from essaymark.essays.documents.markup import read_html, read_package

    if data.startswith(b"PK\x03\x04") and suffix in (*READABLE, ".doc", ""):
        return read_package(data, unpacker)
    if suffix not in (*READABLE, ".doc"):
        kind = f"Files that end in {suffix}" if suffix else "Files with no extension"
        raise UnreadableError(f"{kind} cannot be read. Save it as .docx or .pdf.")
    if data.startswith(_OLE) or suffix == ".doc":
        raise UnreadableError(PASSWORD if "EncryptedPackage".encode("utf-16-le") in data else _OLD_WORD)
    if suffix in _BINARY:
        raise UnreadableError(DAMAGED)
    text = _decode(data, encoding)
    if suffix in _MARKDOWN:
        from markdown_it import MarkdownIt

        _check_length(text)
        text = re.sub(r"\A---\n(?:\w+:.*\n)+---\n", lambda front: front[0][4:-4] + "\n", text)
        return read_html(MarkdownIt("js-default", {"breaks": True}).render(text))
    return read_html(text) if suffix in _HTML else Document(text)


def _decode(data: bytes, encoding: str | None) -> str:
    try:
        text = data.decode(encoding) if encoding else ftfy.guess_bytes(data)[0]
    except LookupError:
        raise EssaymarkError(f"'{encoding}' is not an encoding. Try --encoding utf-8 or cp1252.") from None
    except UnicodeError:
        text = None
    if text is None or text.count("\0", 0, 400) > 3:
        raise UnreadableError(
            "It is not text in the expected encoding. Save it as UTF-8, or give --encoding."
        )
    return tidy(text.removeprefix("\ufeff"))
