"""The command line: a module per command, each thin over a function of the library."""

import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from essaymark.errors import EssaymarkError
from essaymark.version import __version__

# Each is a module here with a function of the same name.
COMMANDS = [
    "score",
    "train",
    "evaluate",
    "features",
    "sweep",
    "methods",
    "stress",
    "explain",
    "serve",
    "cache",
]

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
for _name in COMMANDS:
    app.command(_name)(getattr(import_module(f"{__name__}.{_name}"), _name))


def _show_version(asked: bool) -> None:
    if asked:
        print(f"essaymark {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Learn how people mark essays, and mark the rest on this computer."""


def main() -> None:
    try:
        app(prog_name="essaymark")
    except (EssaymarkError, OSError) as error:
        from essaymark.cli.console import note

        if not isinstance(error, BrokenPipeError):
            note(f"Error: {error}")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python fails again as it flushes
        sys.exit(1)
