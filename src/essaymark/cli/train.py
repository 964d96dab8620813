"""`essaymark train`."""

from pathlib import Path
from typing import Annotated

import typer

from essaymark.cli import options as shared
from essaymark.cli.console import note, print_agreement, progress_bars


def train(
    essays: shared.EssaysFile,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="Where to save the model.")],
    marks: shared.MarksFile = None,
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
    """Learn from marked essays, and save the model."""
    from essaymark import training
    from essaymark.files import check_output
    from essaymark.model_file import save_model

    check_output(output, [essays, marks, question, source, *shared.files_in(settings)])
    sheet = shared.read_sheet(essays, id, text, score, prompt, encoding, marks=marks, question=question)
    options = shared.make_options(
        sheet, method, settings, scale, question, source, language, no_guards, augment, seed
    )
    with progress_bars() as progress:
        model = training.train(sheet, options, progress=progress)
    save_model(model, output)
    print_agreement(model, stderr=False)
    note(*model.notes, f"Saved {output}.")
