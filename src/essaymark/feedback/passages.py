"""Places in an essay's text. Offsets are into its composed form (NFC), as the guards' are."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

from essaymark.text.batch import Batch

_PARAGRAPH = re.compile(r"\S(?:(?!\n\s*\n).)*", re.DOTALL)


class Passage(NamedTuple):
    start: int
    end: int
    text: str

    @property
    def words(self) -> int:
        return len(self.text.split())


class Correction(NamedTuple):
    start: int
    end: int
    kind: str  # "spelling" or "grammar"
    replacement: str
    advice: str  # the rule, in a sentence


class Placed(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


def sentences_of(text: str) -> list[Passage]:
    """The model's own sentences, with a title or greeting kept apart from what follows it."""
    tokens = Batch([text]).tokens
    found = []
    for first, stop in pairwise(tokens.sentence_bounds.tolist()):
        for part in _PARAGRAPH.finditer(text, int(tokens.start[first]), int(tokens.end[stop - 1])):
            words = part[0].rstrip()
            found.append(Passage(part.start(), part.start() + len(words), words))
    return found


def overlaps(one: Placed, others: Iterable[Placed]) -> bool:
    return any(other.start < one.end and one.start < other.end for other in others)


def corrected(passage: Passage, corrections: Sequence[Correction]) -> str:
    """The passage with those corrections made that lie inside it. They are in order and do not overlap."""
    parts, at = [], 0
    for each in corrections:
        if passage.start <= each.start and each.end <= passage.end:
            parts += [passage.text[at : each.start - passage.start], each.replacement]
            at = each.end - passage.start
    return "".join([*parts, passage.text[at:]])


def cased_like(model: str, word: str) -> str:
    return word[:1].upper() + word[1:] if model[:1].isupper() else word


def pairs(words: str) -> dict[str, str]:
    """Read a list of `wrong:right`."""
    return dict(pair.split(":") for pair in words.split())
