"""The essays of one file, as text, in the file's order."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

_Cell = TypeVar("_Cell")


@dataclass(frozen=True)
class Columns:
    """Which column served for what. None where the file has no such column."""

    id: str | None = None
    text: str | None = None
    prompt: str | None = None
    scores: tuple[str, ...] = ()


class Removal(NamedTuple):
    """Text that is in a document and not in its essay."""

    kind: str  # heading, header or footer, question, footnote, hidden text, or other file
    text: str


@dataclass(frozen=True)
class Essays:
    ids: list[str]
    texts: list[str]
    prompts: list[str] | None = None
    marks: dict[str, list[str]] = field(default_factory=dict)  # cells by score column; "" is unmarked
    extra: dict[str, list[str]] = field(default_factory=dict)  # other columns that were asked for
    rows: list[int] | None = None  # each essay's row as a spreadsheet numbers it
    columns: Columns = Columns()
    notes: tuple[str, ...] = ()  # what the reader did that the user should know
    # For documents, with an entry for each essay; "" where there is nothing to say.
    names: list[str] | None = None  # the writers': shown to the teacher, never scored
    files: list[tuple[str, ...]] | None = None
    unreadable: list[str] | None = None  # why there is no text
    cautions: list[str] | None = None  # why the text may not be the essay as it was meant
    removed: list[tuple[Removal, ...]] | None = None
    lms: str = ""  # "Canvas" or "Moodle", where the ids are theirs
    # From a gradebook of marks.
    gradebook_ids: list[str] | None = None
    full_marks: float | None = None
    scale: str | None = None  # for `Options.scale`, where it is safe to take it from full marks

    def __len__(self) -> int:
        return len(self.ids)

    def where(self, index: int) -> str:
        """Name an essay in a message."""
        if self.rows is None:
            name = self.names and self.names[index]
            return f"{name} (id {self.ids[index]})" if name else f"essay {self.ids[index]}"
        return f"row {self.rows[index]}" + (f" (id {self.ids[index]})" if self.columns.id else "")

    def by_prompt(self) -> dict[str, list[int]]:
        """The essays' positions for each prompt, in order of appearance. With no prompts, the key is ""."""
        return positions_of(self.prompts or [""] * len(self))

    def take(self, positions: Sequence[int]) -> "Essays":
        def pick(cells: list[_Cell]) -> list[_Cell]:
            return [cells[index] for index in positions]

        optional = ("prompts", "rows", "names", "files", "unreadable", "cautions", "removed", "gradebook_ids")
        picked: dict[str, Any] = {
            name: pick(cells) for name in optional if (cells := getattr(self, name)) is not None
        }
        return replace(
            self,
            ids=pick(self.ids),
            texts=pick(self.texts),
            marks={name: pick(cells) for name, cells in self.marks.items()},
            extra={name: pick(cells) for name, cells in self.extra.items()},
            **picked,
        )


def positions_of(prompts: Sequence[str]) -> dict[str, list[int]]:
    positions: dict[str, list[int]] = {}
    for index, prompt in enumerate(prompts):
        positions.setdefault(prompt, []).append(index)
    return positions
