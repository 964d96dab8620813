"""`essaymark score`."""

import io
import math
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from essaymark.cli import options as shared
from essaymark.cli.console import note, print_agreement, print_table, progress_bars
from essaymark.cli.gradebook import check_gradebook, fill_gradebook

if TYPE_CHECKING:
    from essaymark.essays.writing import Cell
    from essaymark.scoring import Scores

MOST_SHOWN = 500


def score(
    essays: shared.EssaysFile,
    model_file: shared.ModelFile = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="OUT", help="A table; its extension picks the format."),
    ] = None,
    marks: shared.MarksFile = None,
    gradebook: Annotated[
        Path | None, typer.Option(metavar="OUT.csv", help="Write the --marks file again, with the grades in.")
    ] = None,
    review_share: Annotated[
        float | None, typer.Option(metavar="SHARE", help="How much a person can review, such as 0.2.")
    ] = None,
    audit: Annotated[float, typer.Option(metavar="SHARE", help="Send a random share to review as well.")] = 0,
    method: shared.MethodName = "default",
    settings: shared.SetValues = None,
    scale: shared.ScaleSpec = None,
    question: shared.QuestionPath = None,
    source: shared.SourcePath = None,
    language: shared.Language = None,
    no_guards: shared.NoGuards = False,
    augment: shared.Augment = False,
    seed: shared.Seed = 0,
    device: shared.Device = None,
    id: shared.IdColumn = None,
    text: shared.TextColumn = None,
    score: shared.ScoreColumns = None,
    prompt: shared.PromptColumn = None,
    encoding: shared.Encoding = None,
) -> None:
    """Score essays with a model, or learn from the rows that have marks and score the others."""
    from essaymark.essays.writing import check_format, write_table
    from essaymark.files import check_output
    from essaymark.scoring import score_essays

    if output:
        check_output(output, [essays, marks, model_file, question, source])
        check_format(output)
    if gradebook:
        check_gradebook(marks, gradebook, output, [essays, model_file, question, source])
    model = shared.saved_model(
        model_file, method != "default", settings, scale, question, source, language, augment
    )
    sheet = shared.read_sheet(
        essays, id, text, score, prompt, encoding, model=model, marks=marks, question=question
    )
    options = shared.make_options(
        sheet, method, settings, scale, question, source, language, no_guards, augment, seed
    )
    with progress_bars() as progress:
        scores = score_essays(
            sheet, model, options, review_share=review_share, audit=audit, progress=progress
        )
    if model is None and scores.model:
        print_agreement(scores.model, stderr=True)
    filled = fill_gradebook(sheet, scores, marks, gradebook, encoding) if marks and gradebook else []
    if output:
        write_table(scores.table, output)
    try:
        if not output:
            _print(scores.table, scores.assessment.traits)
    finally:  # a closed pipe must not lose the warnings
        note(*scores.notes, _summary(scores) + (f" Wrote {output}." if output else ""), *filled)


def _print(table: "dict[str, list[Cell]]", traits: tuple[str, ...]) -> None:
    from essaymark.essays.writing import write_csv

    if not sys.stdout.isatty():
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        write_csv(table, sys.stdout)
        sys.stdout.flush()
        return
    shown = {name: [_shown(cell) for cell in cells[:MOST_SHOWN]] for name, cells in table.items()}
    reasons = shown.pop("reason")
    details = {f"{trait}_{part}" for trait in traits for part in ("raw", "low", "high", "by")}
    shown = {name: cells for name, cells in shown.items() if name not in details}  # too wide for a terminal
    left = [
        place for place, name in enumerate(shown) if name in ("id", "name", "prompt", "review", "flags", "by")
    ]
    print_table(list(shown), zip(*shown.values(), strict=True), left=left)
    note("", *(f"{id}: {reason}" for id, reason in zip(shown["id"], reasons, strict=True) if reason))
    if len(table["id"]) > MOST_SHOWN:
        note(
            f"These are the first {MOST_SHOWN} of {len(table['id']):,} rows. For them all, add -o scores.csv."
        )


def _shown(cell: "Cell") -> str:
    if isinstance(cell, bool):
        return "yes" if cell else ""
    if isinstance(cell, float):
        return "" if math.isnan(cell) else f"{cell:.2f}"
    return "" if cell is None else str(cell)


def _summary(scores: "Scores") -> str:
    table = scores.table
    unscored = sum(
        by == "model" and math.isnan(doubt)
        for by, doubt in zip(table["by"], scores.assessment.doubt.tolist(), strict=True)
    )
    counts = {
        "scored": table["by"].count("model") - unscored,
        "kept their marks": table["by"].count("human"),
        "without a score": unscored,
        "to review": table["review"].count(True),
    }
    flags = Counter(flag for flags in scores.assessment.flags for flag in flags)
    return (
        ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        + "."
        + (
            " Flags: " + ", ".join(f"{flag} {count:,}" for flag, count in flags.most_common()) + "."
            if flags
            else ""
        )
    )
