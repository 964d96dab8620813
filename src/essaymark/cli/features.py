"""essaymark features"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from essaymark.cli import options as shared
from essaymark.cli.console import note, progress_bars


def features(
    essays: shared.EssaysFile,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="OUT", help="The table to write. Else CSV on stdout."),
    ] = None,
    corpus: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Text for the language models. Else the prompt's other essays."),
    ] = None,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="Another column to carry over.")
    ] = None,
    id: shared.IdColumn = None,
    text: shared.TextColumn = None,
    score: shared.ScoreColumns = None,
    prompt: shared.PromptColumn = None,
    encoding: shared.Encoding = None,
    language: shared.Language = None,
) -> None:
    """Write over 300 named features of each English essay as a table."""
    from essaymark.essays.writing import check_format, write_csv, write_table
    from essaymark.files import check_output
    from essaymark.methods.published.feature_table import feature_table

    if output:
        check_output(output, [essays, corpus])
        check_format(output)
    sheet = shared.read_sheet(essays, id, text, score, prompt, encoding, keep)
    with progress_bars() as progress:
        table = feature_table(sheet, corpus=corpus, language=language, progress=progress)
    if output:
        write_table(table, output)
        note(f"Wrote {len(sheet):,} rows of {len(table)} columns to {output}.")
    else:
        write_csv(table, sys.stdout)
