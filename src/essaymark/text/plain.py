"""Text in the form that taggers and word lists expect, and its words."""

import re
import unicodedata

LONGEST_TOKEN = 60

_PLAIN_MARKS = str.maketrans("‘’´`“”", "''''\"\"", "\u200b\u200c\u200d\u2060\ufeff\u00ad")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
# spaCy's tokeniser takes quadratic time over a long run with no space in it.
_LONG_RUN = re.compile(rf"\S{{{LONGEST_TOKEN}}}(?=\S)")
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")


def plain(text: str) -> str:
    """Straight quotes, composed letters and single spaces."""
    text = _UNPRINTABLE.sub(" ", unicodedata.normalize("NFKC", text.translate(_PLAIN_MARKS)))
    return _LONG_RUN.sub(r"\g<0> ", " ".join(text.split()))


def lower_words(text: str) -> list[str]:
    """The words of plain text in lower case. A contraction is one word."""
    return _WORD.findall(text.lower())
