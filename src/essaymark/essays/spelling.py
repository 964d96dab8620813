"""How people write one mark: as a number, a letter, a CEFR level, or a code for no mark."""

import re
from typing import NamedTuple

from essaymark.errors import EssaymarkError

LETTERS = ("F", *(letter + sign for letter in "EDCBA" for sign in ("-", "", "+")))
CEFR = tuple(level + sign for level in ("A1", "A2", "B1", "B2", "C1", "C2") for sign in ("", "+"))

_NO_MARK = re.compile(
    r"EX|EXC|EXCUSED|EXEMPT|AB|ABS|ABSENT|MISSING|INC|INCOMPLETE|LATE|SICK|ILL|N/?A|N\.A\.?|NAN|NULL|NONE"
    r"|TB[ACD]|PENDING|UNMARKED|UNGRADED|NOT(MARKED|GRADED|SUBMITTED)|X|[-?.]+|#[A-Z/0_]+[!?]?"
)
_PLAIN = str.maketrans({"−": "-", "–": "-", "—": "-", "‐": "-", "‑": "-", "\u200b": None, "\ufeff": None})
_FRACTIONS = {"½": ".5", "¼": ".25", "¾": ".75"}
_NUMBER = re.compile(
    r"(?P<number>[-+]?(?:\d{1,15}(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d\d?)?)\s*"
    r"(?:(?P<percent>%)|(?:/|out of)\s*(?P<top>\d{1,15}(?:[.,]\d+)?)|pts?\.?|points?|marks?)?",
    re.IGNORECASE,
)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DATE = re.compile(
    rf"\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}([ T].*)?"
    rf"|\d\d?[-. ]+{_MONTH}([- ]\d+)?|{_MONTH}[- ]\d+|\d+:\d\d(:\d\d)?",
    re.IGNORECASE,
)


class Number(NamedTuple):
    value: float
    suffix: str  # "%", "/5" or ""


def label_key(cell: str) -> str:
    """What two spellings of one label share: `b +` is `B+`."""
    return "".join(cell.translate(_PLAIN).split()).upper()


def means_no_mark(cell: str) -> bool:
    """Whether this is a gradebook's code for work that was not marked, or a formula's error."""
    return _NO_MARK.fullmatch(label_key(cell)) is not None


def read_number(cell: str) -> Number | None:
    """The number in a cell, or None for a word. What only resembles a number is an error."""
    text = cell.translate(_PLAIN).strip().removeprefix("'")
    for sign, decimals in _FRACTIONS.items():
        if sign in text:
            text = re.sub(rf"\s*{sign}", decimals, text)
    if match := _NUMBER.fullmatch(text):
        if _THOUSANDS.fullmatch(match["number"]):
            whole, part = match["number"].split(",")
            raise EssaymarkError(
                f"'{cell}' could be {whole}{part} or {whole}.{part}. Write it as one of those."
            )
        value = float(match["number"].replace(",", "."))
        if abs(value) > 1e9:
            raise EssaymarkError(
                f"'{cell}' is too large to be a mark. Correct it, or choose another --score."
            )
        top = match["top"] and f"/{spell_number(float(match['top'].replace(',', '.')))}"
        return Number(value, match["percent"] or top or "")
    if _DATE.fullmatch(text):
        raise EssaymarkError(
            f"'{cell}' is a date or a time. Spreadsheets turn marks such as 3/5 and 3.5 into dates: "
            "format the column as text and type the marks again."
        )
    if re.match(r"[-+(<>=~$€£]*\d", text):
        raise EssaymarkError(
            f"'{cell[:40]}' is not one number. Write one, or list the labels from lowest to highest "
            "with --scale."
        )
    return None


def spell_number(value: float, decimals: int = 10) -> str:
    """Write a number without an exponent or trailing zeros."""
    text = f"{value:.{decimals}f}".rstrip("0").rstrip(".")
    return "0" if text == "-0" else text
