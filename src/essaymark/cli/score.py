"""`essaymark score`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from essaymark.cli import options as shared
from essaymark.cli.console import note, print_agreement, progress_bars
from essaymark.cli.gradebook import check_gradebook, fill_gradebook
from essaymark.cli.score_output import Printer, summary_lines

# Without a model, a larger table is not held whole: the marked rows are learned from, and the rest streamed.
MOST_HELD_BYTES = 100 * 2**20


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
    workers: shared.Workers = None,
    cluster: shared.Cluster = None,
    id: shared.IdColumn = None,
    text: shared.TextColumn = None,
    score: shared.ScoreColumns = None,
    prompt: shared.PromptColumn = None,
    encoding: shared.Encoding = None,
) -> None:
    """Score essays with a model, or learn from the rows that have marks and score the others."""
    from essaymark.essays.opening import can_stream
    from essaymark.essays.writing import check_format, write_table
    from essaymark.files import check_output
    from essaymark.options import Options
    from essaymark.scoring import score_essays
    from essaymark.streaming import score_file
    from essaymark.workers import open_pool

    inputs = [essays, model_file, question, source, *shared.files_in(settings)]
    if output:
        check_output(output, [marks, *inputs])
        check_format(output)
    if gradebook:
        check_gradebook(marks, gradebook, output, inputs)
    shared.check_untrained(
        model_file, method != "default", settings, scale, question, source, language, augment
    )
    options_for = partial(
        shared.make_options, method=method, settings=settings, scale=scale, question=question, source=source,
        language=language, no_guards=no_guards, augment=augment, seed=seed,
    )  # fmt: skip
    printer, wrote = Printer(), f" Wrote {output}." if output else ""

    if can_stream(essays) and not marks and (model_file or essays.stat().st_size > MOST_HELD_BYTES):
        with progress_bars() as progress:
            found = score_file(
                essays, model_file, output or printer.take,
                Options(guards=not no_guards, seed=seed) if model_file else options_for,
                id=id, text=text, scores=score or (), prompt=prompt, encoding=encoding,
                review_share=review_share, audit=audit, cluster=cluster, workers=workers, progress=progress,
            )  # fmt: skip
        shared.note_reading(found.essays)
        if not model_file:
            print_agreement(found.model, stderr=True)
        if found.resumed:
            note(f"Resumed an earlier run, which had scored {found.resumed:,} of them.")
        printer.show(found.model.traits)
        note(*found.notes, *summary_lines(found.summary, wrote))
    else:
        with open_pool(cluster, workers) as pool:
            model = shared.saved_model(model_file)
            sheet = shared.read_sheet(
                essays, id, text, score, prompt, encoding, model=model, marks=marks, question=question
            )
            options = options_for(sheet)
            with progress_bars() as progress:
                scores = score_essays(
                    sheet,
                    model,
                    options,
                    review_share=review_share,
                    audit=audit,
                    pool=pool,
                    progress=progress,
                )
        if model is None and scores.model:
            print_agreement(scores.model, stderr=True)
        filled = fill_gradebook(sheet, scores, marks, gradebook, encoding) if marks and gradebook else []
        if output:
            write_table(scores.table, output)
        else:
            printer.take([scores.table])
            printer.show(scores.assessment.traits)
        note(*scores.notes, *summary_lines(scores.summary, wrote), *filled)
    if printer.failure:  # only now, as a closed pipe must not lose the warnings
        raise printer.failure
