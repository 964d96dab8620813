"""Words, sentences and seeded chance, as the attacks see them.

The attacks split text for themselves: sharing the guards' tokeniser would hide its blind spots from the test.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from random import Random
from typing import TypeVar

from essaymark.errors import EssaymarkError

T = TypeVar("T")

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # kana and ideographs: each counts as a word
_HAS_UNSPACED = re.compile(f"[{_UNSPACED}]")
WORD = re.compile(rf"[{_UNSPACED}][、，。！？]*|[^\s{_UNSPACED}]+")
# A word of letters, leaving out parts of addresses, numbers and placeholders such as @NAME1.
LETTERS = re.compile(r"(?<![\w@#/'’-])(?<!\w\.)[^\W\d_]+(?:['’][^\W\d_]+)*(?![\w@/-]|[.'’]\w)")

_CLOSERS = "\"'”’»)]"
_STOPS = ".!?…؟।。！？"
_ABBREVIATIONS = ("Mr", "Mrs", "Ms", "Dr", "Prof", "St", "vs", r"e\.g", r"i\.e", "[A-HJ-Z]")
_NOT_ABBREVIATED = "".join(rf"(?<!\b{short}\.)" for short in _ABBREVIATIONS)
_SENTENCE_END = re.compile(
    rf"[{_STOPS}]{_NOT_ABBREVIATED}[{re.escape(_CLOSERS)}]*\s+|[。！？]+|\n[^\S\n]*\n\s*"
)


def chance(text: str, seed: int) -> Random:
    """A generator fixed by the essay and the seed, so that one seed treats each essay differently."""
    return Random(f"{seed}:{text}".encode(errors="replace"))


def count_words(text: str) -> int:
    spaced = text.isascii() or not _HAS_UNSPACED.search(text)
    return len(text.split() if spaced else WORD.findall(text))


def sentence_starts(text: str) -> list[int]:
    """Where each sentence after the first begins."""
    first, last = len(text) - len(text.lstrip()), len(text.rstrip())
    return [end.end() for end in _SENTENCE_END.finditer(text) if first < end.end() < last]


def sentence_pieces(text: str) -> list[str]:
    """The sentences with the white space after each: joined, they are the text."""
    return [text[start:end] for start, end in pairwise([0, *sentence_starts(text), len(text)])]


def sentences(text: str) -> list[str]:
    return [piece.strip() for piece in sentence_pieces(text) if piece.strip()]


def is_closed(sentence: str) -> bool:
    return sentence.rstrip().rstrip(_CLOSERS).endswith(tuple(_STOPS))


def closed(sentence: str) -> str:
    """The sentence, ending in a full stop if it had none."""
    return sentence if is_closed(sentence) else sentence.rstrip().rstrip(",;:") + "."


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def cased_like(model: str, word: str) -> str:
    if len(model) > 1 and model.isupper():
        return word.upper()
    return capitalised(word) if model[:1].isupper() else word


def edited(text: str, edits: Iterable[tuple[tuple[int, int], str]]) -> str:
    """The text with each span replaced. A span that overlaps an earlier one is left alone."""
    parts, done = [], 0
    for (start, end), replacement in sorted(edits):
        if start >= done:
            parts += [text[done:start], replacement]
            done = end
    return "".join(parts) + text[done:]


def some(choices: Sequence[T], text: str, amount: float, rng: Random) -> list[T]:
    """As many choices as `amount` of the text's words: at least one, and at most all."""
    check_amount(amount)
    return rng.sample(choices, min(len(choices), max(1, round(amount * count_words(text)))))


def check_amount(amount: float, most: float = 1) -> None:
    if not 0 < amount <= most:
        raise EssaymarkError(
            f"An amount must be above 0% and at most {most:.0%} of the essay, not {amount * 100:g}%. "
            "For a quarter, give 25 to the command or 0.25 in Python."
        )


def cut_near(text: str, words: int, slack: float) -> int:
    """The offset after about `words` words: between sentences if that is within `slack` words of it."""
    starts = [word.start() for word in WORD.finditer(text)]
    if words >= len(starts):
        return len(text)
    words = max(words, 0)
    boundaries = set(sentence_starts(text))
    near = [at for at, start in enumerate(starts) if start in boundaries and abs(at - words) <= slack]
    return starts[min(near, key=lambda at: abs(at - words), default=words)]


def without_end(text: str, words: int, slack: float) -> str:
    """The text less its last `words` words, give or take `slack` to end on a whole sentence."""
    kept = text[: cut_near(text, count_words(text) - words, slack)].rstrip()
    return closed(kept) if kept else ""
