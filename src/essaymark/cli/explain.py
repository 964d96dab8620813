"""`essaymark explain`."""

from pathlib import Path
from typing import Annotated

import typer

from essaymark.cli import options as shared
from essaymark.cli.console import note, progress_bars
from essaymark.errors import EssaymarkError


def explain(
    essays: shared.EssaysFile,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where the pages go.")],
    model_file: shared.ModelFile = None,
    marks: shared.MarksFile = None,
    method: shared.MethodName = "default",
    settings: shared.SetValues = None,
    scale: shared.ScaleSpec = None,
    question: shared.QuestionPath = None,
    source: shared.SourcePath = None,
    language: shared.Language = None,
    id: shared.IdColumn = None,
    text: shared.TextColumn = None,
    score: shared.ScoreColumns = None,
    prompt: shared.PromptColumn = None,
    encoding: shared.Encoding = None,
) -> None:
    """Write a printable page of feedback for each student, and an index for the teacher."""
    from essaymark.feedback.explain import explain_scores
    from essaymark.reports.feedback import check_folder, write_feedback
    from essaymark.scoring import score_essays

    if essays.is_dir() and output.resolve().is_relative_to(essays.resolve()):
        raise EssaymarkError(
            f"Pages inside {essays} would be read as essays next time. Give -o another folder."
        )
    model = shared.saved_model(model_file, method != "default", settings, scale, question, source, language)
    sheet = shared.read_sheet(
        essays, id, text, score, prompt, encoding, model=model, marks=marks, question=question
    )
    check_folder(output, sheet.ids)
    options = shared.make_options(sheet, method, settings, scale, question, source, language)
    with progress_bars() as progress:
        scores = score_essays(sheet, model, options, progress=progress)
        feedback = explain_scores(sheet, scores, options, progress=progress)
    index = write_feedback(feedback, output, scores.notes)
    waiting = sum(each.result.review for each in feedback)
    check = f", and check the {waiting:,} that it points out" if waiting else ""
    note(*scores.notes, f"Wrote {len(feedback):,} pages. Before you hand them out, open {index}{check}.")
