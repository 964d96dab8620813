"""What `essaymark score` prints."""

import io
import math
import sys
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate
from typing import TYPE_CHECKING

from essaymark.cli.console import note, print_table
from essaymark.errors import listed

if TYPE_CHECKING:
    from essaymark.essays.scale import Scale
    from essaymark.essays.writing import Cell, Table
    from essaymark.summary import Summary

MOST_SHOWN = 500
MOST_LEVELS, MOST_LINES = 13, 12


class Printer:
    """Results on stdout: CSV for a pipe, and the first rows as a table for a terminal."""

    def __init__(self) -> None:
        self.failure: OSError | None = None
        self._first: dict[str, list[str]] = {}
        self._rows = 0

    def take(self, parts: "Iterable[Table]") -> None:
        from essaymark.essays.writing import write_csv

        if sys.stdout.isatty():
            for table in parts:
                for name, cells in table.items():
                    self._first.setdefault(name, []).extend(
                        map(_shown, cells[: max(MOST_SHOWN - self._rows, 0)])
                    )
                self._rows += len(table["id"])
            return
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        for number, table in enumerate(parts):
            try:
                write_csv(table, sys.stdout, header=not number)
                sys.stdout.flush()
            except OSError as error:
                self.failure = error
                return

    def show(self, traits: tuple[str, ...]) -> None:
        if not self._first:
            return
        details = {f"{trait}_{part}" for trait in traits for part in ("raw", "low", "high", "by")}
        # These would make it too wide for a terminal.
        shown = {name: cells for name, cells in self._first.items() if name not in {"reason", *details}}
        words = ("id", "name", "prompt", "review", "flags", "by")
        left = [place for place, name in enumerate(shown) if name in words]
        print_table(list(shown), zip(*shown.values(), strict=True), left=left)
        reasons = zip(shown["id"], self._first["reason"], strict=True)
        note("", *(f"{id}: {reason}" for id, reason in reasons if reason))
        if self._rows > MOST_SHOWN:
            note(f"These are the first {MOST_SHOWN} of {self._rows:,} rows. For them all, add -o scores.csv.")


def _shown(cell: "Cell") -> str:
    if isinstance(cell, bool):
        return "yes" if cell else ""
    if isinstance(cell, float):
        return "" if math.isnan(cell) else f"{cell:.2f}"
    return "" if cell is None else str(cell)


def summary_lines(summary: "Summary", ending: str) -> list[str]:
    several_traits = len({scored.trait for scored in summary.scores}) > 1
    several_prompts = len({scored.prompts for scored in summary.scores}) > 1
    lines = []
    for scored, tally in summary.scores.items():
        which = (
            f" in '{scored.trait}'" * several_traits
            + f" for prompt {listed(scored.prompts, 3)}" * several_prompts
        )
        lines.append(f"Scores{which}: {_distribution(scored.scale, tally)}.")
    lines = _first_lines(lines)
    if summary.drift:
        lines += _first_lines([f"Drift from the training essays: {drift}." for drift in summary.drift])
        lines.append("Have a person mark a sample of these (--audit 0.02), and check the model: evaluate -m.")
    counts = {
        "scored": summary.scored,
        "kept their marks": summary.kept,
        "without a score": summary.unscored,
        "to review": summary.review,
    }
    totals = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    flags = ", ".join(f"{flag} {count:,}" for flag, count in summary.flags.most_common())
    return [*lines, f"{totals}.{f' Flags: {flags}.' * bool(flags)}{ending}"]


def _first_lines(lines: list[str]) -> list[str]:
    return lines[:MOST_LINES] + [f"And {len(lines) - MOST_LINES:,} more."] * (len(lines) > MOST_LINES)


def _distribution(scale: "Scale", counts: Counter[float]) -> str:
    levels = sorted(counts)
    if len(levels) <= MOST_LEVELS:
        return ", ".join(f"{counts[level]:,} got {scale.spell(level)}" for level in levels)
    up_to = list(accumulate(counts[level] for level in levels))
    low, *quartiles, high = (scale.spell(levels[bisect_left(up_to, up_to[-1] * at / 4)]) for at in range(5))
    return f"from {low} to {high}, with quartiles {', '.join(quartiles)}"
