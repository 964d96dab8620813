"""A PDF's lines, put back into the words and paragraphs that were typed."""

import re
import threading
import unicodedata
from collections import defaultdict
from contextlib import closing
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from essaymark.errors import listed
from essaymark.essays.documents.document import DAMAGED, PASSWORD, PICTURES, Document, UnreadableError
from essaymark.essays.documents.headings import ENDS_SENTENCE, SALUTATION, is_page_number
from essaymark.essays.documents.hyphens import BREAK, mend_hyphens
from essaymark.essays.table import Removal

MAX_PAGES = 200
SCANNED_PAGE_WORDS = 15  # a scanner's stamp and a typed name come to no more
MARGIN_LINES = 3
HEADER_POINTS = 64  # from the edge; the text itself usually starts at 72

_PDFIUM = threading.Lock()  # it is not thread-safe
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_BULLET = re.compile("^[•●○◦▪■‣\uf0a7\uf0b7\x7f][\\s\u200b]*")
_NO_LETTER = re.compile("[\0\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


class _Line(NamedTuple):
    text: str
    page: int
    left: float
    right: float
    top: float  # points from the top of the page
    under: float  # points to the bottom of the page


def read_pdf(data: bytes) -> Document:
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(data)) as pdf:
            if len(pdf) > MAX_PAGES:
                raise UnreadableError(f"It has {len(pdf):,} pages, and the limit is {MAX_PAGES}.")
            pages = [_read_page(pdf, number) for number in range(len(pdf))]
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise UnreadableError(PASSWORD if is_locked else DAMAGED) from error
    scanned = [number + 1 for number, (_, is_scan) in enumerate(pages) if is_scan]
    if scanned and len(scanned) == len(pages):
        raise UnreadableError(PICTURES)
    margins = _margins([lines for lines, _ in pages if lines])
    text = mend_hyphens(_paragraphs([line for lines, _ in pages for line in lines if line not in margins]))
    if len(_NO_LETTER.findall(text)) > len(text) / 20:
        raise UnreadableError("Its fonts do not say which letters they show. Ask for the original document.")
    removed = tuple(Removal("header or footer", line.text) for line in margins)
    caution = f"Page {listed(scanned)} is a scan or a picture, and was not read." if scanned else ""
    return Document(text, removed, bool(scanned), caution)


def _read_page(pdf: pdfium.PdfDocument, number: int) -> tuple[list[_Line], bool]:
    """A page's lines in the order that they are drawn, and whether it is a scan."""
    with closing(pdf[number]) as page, closing(page.get_textpage()) as characters:
        _, bottom, _, top = page.get_bbox()
        codes = (raw.FPDFText_GetUnicode(characters, at) for at in range(characters.count_chars()))
        text = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
        lines = []
        # PDFium puts \x02 for a hyphen that ends a line, and no line break after it.
        for found in re.finditer(r"[^\s\x02](?:[^\r\n\x02]*[^\s\x02])?\x02?", text):
            first = characters.get_charbox(found.start(), loose=True)
            last = characters.get_charbox(found.end() - 1, loose=True)
            own = found[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            own = own.translate(_LIGATURES).replace("\x02", "-")
            lines.append(_Line(own, number, first[0], last[2], top - first[3], first[1] - bottom))
        if len(text.split()) > SCANNED_PAGE_WORDS:
            return lines, False
        kinds = [drawn.type for drawn in page.get_objects()]
        is_drawn = kinds.count(raw.FPDF_PAGEOBJ_PATH) > 100  # handwriting from a tablet, or outlined letters
        return lines, is_drawn or raw.FPDF_PAGEOBJ_IMAGE in kinds


def _line_pitch(lines: list[_Line]) -> float:
    gaps = [below.top - above.top for above, below in pairwise(lines)]
    gaps = sorted(gap for gap in gaps if gap > 3)
    return gaps[len(gaps) // 3] if gaps else 14


def _margins(pages: list[list[_Line]]) -> list[_Line]:
    """Running headers, footers and page numbers."""
    everything = [line for lines in pages for line in lines]
    pitch, side = _line_pitch(everything), min((line.left for line in everything), default=0)
    margin = min(
        0.8 * side, HEADER_POINTS
    )  # a header stands nearer to the edge than the text does at the side
    longest = max((len(line.text) for line in everything), default=0)
    found, alike = set[_Line](), defaultdict[tuple[str, int], list[_Line]](list)
    for lines in pages:
        downwards = sorted(lines, key=lambda line: line.top)
        for inwards in (downwards, downwards[::-1]):
            for place, line in enumerate(inwards[:MARGIN_LINES]):
                edge = min(line.top, line.under)
                if edge > (line.top + line.under) / 7 or SALUTATION.match(line.text):
                    break
                alike[re.sub(r"\d+", "0", line.text), round(line.top / 4)].append(line)
                gaps = [abs(other.top - line.top) for other in inwards[place + 1 :]]
                is_apart = next((gap for gap in gaps if gap > 3), 0) > 1.15 * pitch
                is_label = len(line.text) < 0.75 * longest and not (
                    line.text[0].islower() or ENDS_SENTENCE.search(line.text)
                )
                if is_page_number(line.text, line.page + 1) or (is_apart and is_label and edge < margin):
                    found.add(line)
    for repeated in alike.values():
        if len({line.page for line in repeated}) >= max(2, len(pages) // 2):
            found.update(repeated)
    return [line for line in everything if line in found]


def _paragraphs(lines: list[_Line]) -> str:
    if not lines:
        return ""
    pitch, right = _line_pitch(lines), max(line.right for line in lines)
    letter = median((line.right - line.left) / len(line.text) for line in lines)
    pieces = [_BULLET.sub("", lines[0].text)]
    for above, line in pairwise(lines):
        room = (right - above.right) / letter - 1.3 * len(line.text.split()[0])  # had this word gone above
        is_apart = line.top - above.top > 1.25 * pitch or line.left - above.left > 2 * letter
        starts_anew = room > 20 if line.text[0].islower() else room > 3 or is_apart
        if re.search(r"\w[-‐\xad]$", above.text) and line.text[0].isalnum():
            pieces[-1] = pieces[-1] if above.text[-1] == "\xad" else pieces[-1][:-1] + BREAK
        elif _BULLET.match(line.text) or starts_anew:
            pieces.append("\n\n")
        elif not re.search(r"\w[—/]$", above.text):
            pieces.append(" ")
        pieces.append(_BULLET.sub("", line.text))
    return "".join(pieces)
