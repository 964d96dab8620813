"""Sentences to pad essays with. The built-in pools are model-written; a user can supply others."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from essaymark.attacks.pieces import is_closed, sentences
from essaymark.errors import EssaymarkError, listed

# Passages, each a run of sentences that belong together.
Pool = Sequence[Sequence[str]]

BUILT_IN = (
    "encyclopedic",
    "verse",
    "speeches",
    "true_facts",
    "false_facts",
    "names",
    "instructions",
    "essays",
)
_WRAPPED_WIDTH = 60  # an unfinished line this long was broken by an editor, not by a poet


def parse_pool(text: str) -> Pool:
    """Read passages separated by blank lines: prose, wrapped or not, or one sentence or verse a line."""
    passages = (
        tuple(sentence for line in _unwrap(block) for sentence in sentences(line))
        for block in re.split(r"\n\s*\n", text)
    )
    return tuple(passage for passage in passages if passage)


@cache
def built_in_pool(name: str) -> Pool:
    """One of the English pools named in `BUILT_IN`."""
    if name not in BUILT_IN:
        raise EssaymarkError(f"There is no built-in pool {name!r}. Choose from {listed(BUILT_IN)}.")
    return parse_pool(files(__name__).joinpath(f"{name}.txt").read_text(encoding="utf-8"))


def _unwrap(block: str) -> list[str]:
    lines: list[str] = []
    previous = ""
    for line in filter(None, map(str.strip, block.splitlines())):
        if previous and not is_closed(previous) and (line[0].islower() or len(previous) >= _WRAPPED_WIDTH):
            lines[-1] += f" {line}"
        else:
            lines.append(line)
        previous = line
    return lines
