"""The essays of one file, as text, in the file's order."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Columns:
    """Which column served for what. None where the file has no such column."""

    id: str | None = None
    text: str | None = None
    prompt: str | None = None
    scores: tuple[str, ...] = ()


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

    def __len__(self) -> int:
        return len(self.ids)

    def where(self, index: int) -> str:
        """Name an essay in a message."""
        if self.rows is None:
            return f"essay {self.ids[index]}"
        return f"row {self.rows[index]}" + (f" (id {self.ids[index]})" if self.columns.id else "")

    def by_prompt(self) -> dict[str, list[int]]:
        """The essays' positions for each prompt, in order of appearance. With no prompts, the key is ""."""
        positions: dict[str, list[int]] = {}
        for index, prompt in enumerate(self.prompts or [""] * len(self)):
            positions.setdefault(prompt, []).append(index)
        return positions

    def take(self, positions: Sequence[int]) -> "Essays":
        def pick(cells: list[str]) -> list[str]:
            return [cells[index] for index in positions]

        return replace(
            self,
            ids=pick(self.ids),
            texts=pick(self.texts),
            prompts=None if self.prompts is None else pick(self.prompts),
            marks={name: pick(cells) for name, cells in self.marks.items()},
            extra={name: pick(cells) for name, cells in self.extra.items()},
            rows=None if self.rows is None else [self.rows[index] for index in positions],
        )
