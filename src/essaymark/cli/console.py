"""Results on stdout; notes and progress on stderr."""

import re
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from essaymark.progress import Progress, silent

if TYPE_CHECKING:
    from essaymark.model import Model

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Users' text, made unable to drive the terminal."""
    return _CONTROL.sub("\ufffd", text)


def note(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each task under way, on a terminal only. After Ctrl+C, what the work said of resuming."""
    try:
        with _bars() as progress:
            yield progress
    except KeyboardInterrupt as stop:
        note(*getattr(stop, "__notes__", ()))
        raise


@contextmanager
def _bars() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress as bars
    from rich.console import Console

    columns = bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.MofNCompleteColumn()
    with bars.Progress(
        *columns, bars.TimeElapsedColumn(), console=Console(stderr=True), transient=True
    ) as shown:
        tasks: dict[str, bars.TaskID] = {}

        def report(task: str, done: int, total: int) -> None:
            name = task.partition(" (")[0]
            if name not in tasks:
                tasks[name] = shown.add_task("", visible=False)
            shown.update(
                tasks[name], description=printable(task), completed=done, total=total, visible=done < total
            )
            if done >= total:  # its clock has stopped, and the next of this name needs its own
                shown.remove_task(tasks.pop(name))

        yield report


def print_table(
    header: Sequence[str],
    rows: Iterable[Sequence[str]],
    *,
    left: Collection[int] = (0,),
    title: str | None = None,
    stderr: bool = False,
) -> None:
    """Print cells as they are, with the columns in `left` aligned left and the others right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, name in enumerate(header):
        table.add_column(Text(printable(name)), justify="left" if place in left else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(stderr=stderr, width=None if (sys.stderr if stderr else sys.stdout).isatty() else 240)
    if title:
        console.print(Text(printable(title), style="bold"))
    console.print(table)


def print_agreement(model: "Model", stderr: bool) -> None:
    rows = [
        (
            row.prompts[0] or "-" if len(row.prompts) == 1 else f"{len(row.prompts)} together",
            row.trait, row.scale, row.language, f"{row.marked:,}",
            "undefined" if row.qwk is None else f"{row.qwk:.3f}", row.held_out_by,
        )
        for row in model.agreement
    ]  # fmt: skip
    header = ("prompt", "column", "scale", "language", "marks", "QWK", "held out by")
    print_table(header, rows, left=(0, 1, 2, 3, 6), stderr=stderr)
