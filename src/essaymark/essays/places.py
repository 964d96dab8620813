"""Where in a table's rows the wanted cells are, and which rows are not essays."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from essaymark.errors import EssaymarkError
from essaymark.essays.columns import Header

_SUMMARY = re.compile(r"(grand |class )?(totals?|sum|average|mean|median):?|points possible", re.IGNORECASE)


@dataclass(frozen=True)
class Places:
    """Where in a row each wanted cell is."""

    id: int | None
    text: int | None
    prompt: int | None
    scores: dict[str, int]
    extra: dict[str, int]

    def wanted(self) -> set[int]:
        places = {self.id, self.text, self.prompt, *self.scores.values(), *self.extra.values()}
        return {place for place in places if place is not None}


def find_places(
    header: Header,
    id: str | None,
    text: str | None,
    scores: Sequence[str],
    prompt: str | None,
    extra: Sequence[str],
    needs_text: bool,
) -> Places:
    marks = {name: place for name in scores if (place := header.choose("score", name, ())) is not None}
    others = {name: header.named(name) for name in extra}
    given = {"id": id, "text": text, "prompt": prompt}
    found = {role: header.choose(role, name, ()) for role, name in given.items() if name is not None}
    taken = [place for place in (*found.values(), *marks.values()) if place is not None]
    if twice := [place for place, count in Counter(taken).items() if count > 1]:
        raise EssaymarkError(f"Column '{header.names[twice[0]]}' is named in two options. Use it for one.")
    for role in given:
        if role not in found:
            found[role] = header.usual(role, taken)
    if found["text"] is None and needs_text:
        raise EssaymarkError(
            f"No column of {header.path} has a usual name for the essay, such as 'essay' or 'text'. "
            f"{header.listing()} Name the right one with --text, or add a header row if there is none."
        )
    if not scores and (place := header.usual("score", [*taken, *others.values()])) is not None:
        marks = {header.names[place]: place}
    return Places(found["id"], found["text"], found["prompt"], marks, others)


def is_summary(row: list[str], places: Places) -> bool:
    text = "" if places.text is None else row[places.text]
    if len(text) > 20:
        return False
    label = (row[0] if places.id is None else row[places.id]).strip()
    if not text.strip():
        nameless = not label and places.id is not None and places.text is not None
        return nameless or _SUMMARY.fullmatch(label) is not None
    return not label and places.id is not None and _SUMMARY.fullmatch(text.strip()) is not None
