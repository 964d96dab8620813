"""Prompt names, which people type in more than one way."""

import re
from collections import Counter

from essaymark.errors import listed
from essaymark.essays.decoding import tidy


def prompt_name(cell: str) -> str:
    """A prompt with its spacing evened out. A number is the same from a workbook (1.0) as from text (1)."""
    name = " ".join(tidy(cell).split())
    return match[1] if (match := re.fullmatch(r"(-?\d+)[.,]0+", name)) else name


def prompt_key(cell: str) -> str:
    """What all spellings of one prompt share, in one file or across files."""
    return prompt_name(cell).casefold().replace("’", "'")


def unify_prompts(cells: list[str], notes: list[str]) -> list[str]:
    """Give every row its prompt's commonest spelling."""
    chosen: dict[str, str] = {}
    names = {
        cell: chosen.setdefault(prompt_key(cell), prompt_name(cell))
        for cell, _ in Counter(cells).most_common()
    }
    if merged := [
        f"'{prompt_name(cell)}' as '{name}'" for cell, name in names.items() if prompt_name(cell) != name
    ]:
        notes.append(f"Took the prompt {listed(merged)}.")
    return cells if all(cell == name for cell, name in names.items()) else [names[cell] for cell in cells]
