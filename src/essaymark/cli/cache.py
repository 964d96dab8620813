"""`essaymark cache`."""

from typing import Annotated

import typer

from essaymark.cli.console import note, print_table


def cache(clear: Annotated[bool, typer.Option("--clear", help="Delete it all.")] = False) -> None:
    """Show or clear the results kept on disk to save work: encodings, annotations and evaluations."""
    from essaymark.cache import cache_parts, clear_cache

    if clear:
        note(f"Cleared {clear_cache() / 1e6:,.1f} MB.")
        return
    rows = [(str(part.folder), f"{part.size / 1e6:,.1f}", part.holds) for part in cache_parts()]
    print_table(("folder", "MB", "holds"), rows, left=(0, 2))
    note("None of it holds an essay's text. To delete it all: essaymark cache --clear")
