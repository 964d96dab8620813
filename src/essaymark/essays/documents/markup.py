"""The visible text of .docx, .odt and HTML, which are all paragraphs marked up in a tree."""

import io
import re
from collections.abc import Callable, Mapping
from enum import Enum, auto

from lxml import etree

from essaymark.essays.documents.archives import Unpacker, open_zip
from essaymark.essays.documents.document import DAMAGED, PASSWORD, Document, UnreadableError
from essaymark.essays.table import Removal

MAX_PART_BYTES = 16 * 2**20
MAX_TAGS = 2_000_000  # each takes microseconds, and a file of nothing else would take minutes

Attributes = Mapping[str, str]


class Role(Enum):
    INLINE = auto()
    BLOCK = auto()
    VERBATIM = auto()  # a block whose line ends count
    BOX = auto()  # a text box, which is read after the paragraph that it is anchored in
    LINE_BREAK = auto()
    SPACE = auto()
    TAB = auto()
    HYPHEN = auto()
    PICTURE = auto()
    SKIPPED = auto()
    HIDDEN = "hidden text"
    FOOTNOTE = "footnote"
    MARGIN = "header or footer"


def _roles(**tags: str) -> dict[str, Role]:
    return {tag: Role[role] for role, names in tags.items() for tag in names.split()}


_CHARACTERS = {Role.LINE_BREAK: "\n", Role.SPACE: " ", Role.TAB: "\t", Role.HYPHEN: "-"}
_SPACES = re.compile(r"[ \t\r\n]+")
_WORD_ROLES = _roles(
    BLOCK="p", BOX="txbxContent", LINE_BREAK="br cr", TAB="tab ptab", HYPHEN="noBreakHyphen",
    PICTURE="blip imagedata", SKIPPED="del moveFrom rt tabs rPrChange pPrChange",
)  # fmt: skip
_ODT_ROLES = _roles(
    BLOCK="p h", BOX="text-box custom-shape", LINE_BREAK="line-break", SPACE="s", TAB="tab", PICTURE="image",
    SKIPPED="tracked-changes annotation note-citation ruby-text title desc binary-data meta settings number",
    FOOTNOTE="note-body", MARGIN="header footer header-first footer-first header-left footer-left",
)  # fmt: skip
_HTML_ROLES = _roles(
    BLOCK="p div h1 h2 h3 h4 h5 h6 li ul ol dl dt dd td th tr table caption blockquote section article main "
    "header footer aside figure figcaption address center hr",
    VERBATIM="pre", LINE_BREAK="br", PICTURE="img",
    SKIPPED="title script style template del rt svg xml iframe",
)  # fmt: skip
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


class _Paragraphs:
    """A target for lxml's parsers that gathers paragraphs without building a tree."""

    def __init__(self, role_of: Callable[[str, Attributes], Role]) -> None:
        self.role_of = role_of
        self.roles: list[Role] = []
        self.paragraphs: list[str] = []
        self.pieces: list[str] = []
        self.boxes: list[str] = []
        self.interrupted: list[tuple[list[str], list[str], list[str]]] = []
        self.removed: list[Removal] = []
        self.has_pictures, self.verbatim = False, 0

    def start(self, tag: str, attributes: Attributes) -> None:
        skipping = self.roles[-1:] == [Role.SKIPPED]
        role = Role.SKIPPED if skipping else self.role_of(tag.rpartition("}")[2], attributes)
        self.roles.append(role)
        self.has_pictures |= role is Role.PICTURE
        self.verbatim += role is Role.VERBATIM
        if role in (Role.BLOCK, Role.VERBATIM):
            self._end_paragraph()
        elif role in _CHARACTERS:
            self.pieces.append(_CHARACTERS[role])
        elif role is Role.BOX or isinstance(role.value, str):
            self.interrupted.append((self.paragraphs, self.pieces, self.boxes))
            self.paragraphs, self.pieces, self.boxes = [], [], []

    def end(self, tag: str) -> None:
        role = self.roles.pop()
        self.verbatim -= role is Role.VERBATIM
        if role in (Role.BLOCK, Role.VERBATIM):
            self._end_paragraph()
        elif role is Role.BOX or isinstance(role.value, str):
            text = self.text()
            self.paragraphs, self.pieces, self.boxes = self.interrupted.pop()
            if text and isinstance(role.value, str):
                self.removed.append(Removal(role.value, text))
            elif text:
                self.boxes.append(text)

    def data(self, text: str) -> None:
        if self.roles[-1:] != [Role.SKIPPED]:
            self.pieces.append(text if self.verbatim else _SPACES.sub(" ", text))

    def close(self) -> Document:
        return Document(self.text(), tuple(self.removed), self.has_pictures)

    def text(self) -> str:
        self._end_paragraph()
        return "\n\n".join(self.paragraphs)

    def _end_paragraph(self) -> None:
        lines = "".join(self.pieces).split("\n")
        if text := "\n".join(line.strip() for line in lines).strip():
            self.paragraphs.append(text)
        self.paragraphs += self.boxes
        self.pieces, self.boxes = [], []


class _WordParagraphs(_Paragraphs):
    """Word keeps text in `t` elements alone, and marks what is hidden or deleted in its properties."""

    def __init__(self) -> None:
        super().__init__(self._role)
        self.tags: list[str] = []
        self.is_hidden = self.has_choice = self.mark_is_deleted = self.runs_on = False

    def start(self, tag: str, attributes: Attributes) -> None:
        self.tags.append(tag.rpartition("}")[2])
        super().start(tag, attributes)

    def end(self, tag: str) -> None:
        name = self.tags.pop()
        if name == "p" and self.roles[-1] is not Role.SKIPPED:
            self.runs_on, self.mark_is_deleted = self.mark_is_deleted, False
            self.roles[-1] = Role.INLINE if self.runs_on else Role.BLOCK
        if name == "Choice":
            self.has_choice = True
        super().end(tag)

    def data(self, text: str) -> None:
        if self.tags[-1] == "t":
            super().data(text)

    def _role(self, tag: str, attributes: Attributes) -> Role:
        if tag == "r":
            self.is_hidden = False
        elif tag == "vanish" and self.tags[-3:-1] == ["r", "rPr"]:
            self.is_hidden = not {"0", "false", "off"} & set(attributes.values())
        elif tag == "t" and self.is_hidden:
            return Role.HIDDEN
        elif tag in ("del", "moveFrom") and self.tags[-3:-1] == ["pPr", "rPr"]:
            self.mark_is_deleted = True
        elif tag == "p" and self.runs_on:
            self.runs_on = False
            return Role.INLINE
        elif tag == "AlternateContent":
            self.has_choice = False
        elif tag == "Fallback" and self.has_choice:  # the same text box again, for old versions of Word
            return Role.SKIPPED
        return _WORD_ROLES.get(tag, Role.INLINE)


def read_package(data: bytes, unpacker: Unpacker) -> Document:
    """A .docx or an .odt, told apart by what it holds."""
    with open_zip(io.BytesIO(data)) as package:
        names = package.namelist()

        def part(name: str) -> bytes:
            return unpacker.member(package, package.getinfo(name), MAX_PART_BYTES)

        if main := next((name for name in names if re.fullmatch(r"word/document\d*\.xml", name)), None):
            body = _parse(part(main), _WordParagraphs())
            removed = list(body.removed)
            for name in names:
                if aside := re.fullmatch(r"word/(?:((?:head|foot)er)\d*|(?:foot|end)notes)\.xml", name):
                    text = _parse(part(name), _WordParagraphs()).text
                    removed += [
                        Removal(str((Role.MARGIN if aside[1] else Role.FOOTNOTE).value), text)
                    ] * bool(text)
            return Document(body.text, tuple(removed), body.has_pictures)
        if "content.xml" in names and ("mimetype" not in names or b".text" in part("mimetype")):
            if "META-INF/manifest.xml" in names and b"encryption-data" in part("META-INF/manifest.xml"):
                raise UnreadableError(PASSWORD)
            body = _parse(part("content.xml"), _Paragraphs(_odt_role))
            margins = (
                _parse(part("styles.xml"), _Paragraphs(_odt_role)).removed if "styles.xml" in names else ()
            )
            return Document(body.text, body.removed + margins, body.has_pictures)
        if "encrypted-package" in names:
            raise UnreadableError(PASSWORD)
    raise UnreadableError("It is not a word processor's document inside. Save it as .docx or .pdf.")


def read_html(text: str) -> Document:
    parser = etree.HTMLParser(target=_Paragraphs(_html_role), encoding="utf-8", huge_tree=True)
    return etree.fromstring(_with_few_tags(text.encode(errors="replace")) or b" ", parser)


def _parse(xml: bytes, target: _Paragraphs) -> Document:
    try:
        parser = etree.XMLParser(target=target, resolve_entities=False, no_network=True)
        return etree.fromstring(_with_few_tags(xml), parser)
    except etree.XMLSyntaxError as error:
        raise UnreadableError(DAMAGED) from error


def _with_few_tags(markup: bytes) -> bytes:
    if (count := markup.count(b"<")) > MAX_TAGS:
        raise UnreadableError(f"It has {count:,} tags of markup, and the limit is {MAX_TAGS:,}.")
    return markup


def _odt_role(tag: str, attributes: Attributes) -> Role:
    return _ODT_ROLES.get(tag, Role.INLINE)


def _html_role(tag: str, attributes: Attributes) -> Role:
    role = _HTML_ROLES.get(tag, Role.INLINE)
    if tag == "div" and attributes.get("title") in ("header", "footer"):  # as LibreOffice saves them
        return Role.MARGIN
    is_hidden = "hidden" in attributes or _HIDING_STYLE.search(attributes.get("style", ""))
    return Role.HIDDEN if is_hidden and role is not Role.SKIPPED else role
