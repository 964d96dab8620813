"""An essay as an encoder reads it: in one form however it was typed, and in windows that cover all of it."""

import re
from itertools import pairwise

import numpy as np

from essaymark.arrays import Ints
from essaymark.text.batch import Batch

SLACK = 40  # tokens by which a cut may move to fall between sentences

_QUOTED = re.compile(r"'(?!\w) ?((?:[^']|'(?=\w)){1,600}+)'")
_RESPACINGS = [(re.compile(r"([-/]) "), r"\1"), (re.compile(r"([($£€#¿¡]+) "), r" \1")]
_SENTENCE_END = re.compile(r'[.!?。]["\')]?')


def canonical_texts(essays: Batch) -> list[str]:
    """Each essay rebuilt from its tokens, so that quotes, white space and wrapping leave no trace."""
    tokens = essays.tokens
    joined = tokens.characters[: tokens.character_bounds[-1]].astype("<u4").tobytes()
    characters = joined.decode("utf-32-le", "replace")
    return [_as_printed(characters[first:stop]) for first, stop in pairwise(tokens.character_bounds)]


def _as_printed(text: str) -> str:
    """Tokens have a space before each word and none before a mark. Encoders learned from ordinary spacing."""
    for pattern, spaced in _RESPACINGS:
        text = pattern.sub(spaced, text)
    return _QUOTED.sub(r' "\1"', text).replace("…", "...")


def sentence_starts(text: str, token_ends: Ints) -> Ints:
    """The tokens, after the first, that open a sentence, given where in the text each token ends."""
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    starts = np.unique(np.searchsorted(token_ends, ends, side="right"))
    return starts[(starts > 0) & (starts < len(token_ends))]


def window_bounds(tokens: int, starts: Ints, widest: int) -> list[int]:
    """Cut tokens into the fewest windows, of like size, between sentences where that is near."""
    bounds = [0]
    for later in range(-(-tokens // widest) - 1, 0, -1):
        first = bounds[-1]
        even = first + (tokens - first) // (later + 1)
        low, high = max(even - SLACK, tokens - later * widest, first + 1), min(even + SLACK, first + widest)
        near = starts[np.searchsorted(starts, low) : np.searchsorted(starts, high, side="right")]
        bounds.append(int(near[np.abs(near - even).argmin()]) if len(near) else even)
    return [*bounds, tokens] if tokens else bounds
