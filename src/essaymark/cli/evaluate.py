"""`essaymark evaluate`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from essaymark.cli import options as shared
from essaymark.cli.console import note, progress_bars
from essaymark.errors import EssaymarkError


def _option(names: str, metavar: str | None, help: str, **more: Any) -> Any:
    return typer.Option(*names.split(), metavar=metavar, help=help, show_default=False, **more)


Names = list[str] | None
Report = Annotated[Path | None, _option("--output -o", "REPORT", "Write the full report, as .html or .json.")]
Methods = Annotated[Names, _option("--method", "NAME", "One of `essaymark methods`. Repeat it to compare.")]
Predicted = Annotated[Names, _option("--predicted", "COL", "Evaluate the scores in this column instead.")]
Second = Annotated[Names, _option("--second", "COL", "A second rater's marks, for some essays or all.")]
First = Annotated[Names, _option("--first", "COL", "The first rater's, if the score is resolved from both.")]
Groups = Annotated[Names, _option("--group", "COL", "Check fairness to the groups in this column.")]
K = Annotated[int | None, _option("-k", "N", "The number of folds (5).")]
Folds = Annotated[Path | None, _option("--folds", "FILE", "Ids, then train, dev or test for each fold.")]
FoldNumber = Annotated[int | None, _option("--fold", "N", "Run this fold alone. The first is 0.")]
Splits = Annotated[int | None, _option("--splits", "N", "Use this many random 70/10/20 splits.")]
CrossPrompt = Annotated[bool, _option("--cross-prompt", None, "Score each prompt from the others' marks.")]
TrainOnly = Annotated[bool, _option("--train-only", None, "Fit on the train parts without the dev parts.")]
OnDev = Annotated[bool, _option("--on-dev", None, "Fit on train and score dev, leaving test unseen.")]
Cuts = Annotated[Names, _option("--cut", "[PROMPT=]MARK", "The lowest mark that passes.")]
ReviewShare = Annotated[float, _option("--review-share", "SHARE", "The share that people review (0.2).")]
Limits = Annotated[
    Names, _option("--threshold", "NAME=VALUE", "qwk, r, smd, degradation, group_smd, group_size.")
]
Fisher = Annotated[bool, _option("--fisher", None, "Average over prompts through Fisher's z.")]
Resamples = Annotated[int, _option("--resamples", "N", "Bootstrap resamples (1,000).")]
Curve = Annotated[
    bool | None,
    _option("--learning-curve/--no-learning-curve", None, "Say how many more to mark. On with -o."),
]
Quote = Annotated[bool, _option("--quote-essays", None, "Put the worst-scored essays' text in the report.")]
Predictions = Annotated[Path | None, _option("--predictions", "FILE", "Write each essay's held-out score.")]
NoCache = Annotated[bool, _option("--no-cache", None, "Neither use nor keep the folds' results.")]


def evaluate(
    essays: shared.EssaysFile,
    output: Report = None,
    as_json: shared.AsJson = False,
    marks: shared.MarksFile = None,
    method: Methods = None,
    model: shared.ModelFile = None,
    predicted: Predicted = None,
    second: Second = None,
    first: First = None,
    group: Groups = None,
    k: K = None,
    folds: Folds = None,
    fold: FoldNumber = None,
    splits: Splits = None,
    cross_prompt: CrossPrompt = False,
    train_only: TrainOnly = False,
    on_dev: OnDev = False,
    cut: Cuts = None,
    review_share: ReviewShare = 0.2,
    threshold: Limits = None,
    fisher: Fisher = False,
    resamples: Resamples = 1000,
    learning_curve: Curve = None,
    quote_essays: Quote = False,
    predictions: Predictions = None,
    no_cache: NoCache = False,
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
    """Measure how well the scores agree with human marks."""
    from essaymark.cli.evaluation_table import print_evaluation
    from essaymark.essays.writing import write_table
    from essaymark.evaluation import evaluate as library
    from essaymark.evaluation.folds import Design
    from essaymark.evaluation.reading import read_with_raters
    from essaymark.evaluation.settings import Analysis, Thresholds
    from essaymark.reports.evaluation import write_report
    from essaymark.workers import open_pool

    _check_outputs(
        output, predictions, [essays, marks, model, folds, question, source, *shared.files_in(settings)]
    )
    if learning_curve and (model or predicted or cross_prompt):
        raise EssaymarkError(
            "--learning-curve needs cross-validation. Leave out -m, --predicted and --cross-prompt."
        )
    design = Design(k, folds, splits, cross_prompt, fold, train_only, on_dev)
    analysis = Analysis(
        second=tuple(second or ()),
        first=tuple(first or ()),
        groups=tuple(dict.fromkeys(group or ())),
        cuts={name.strip(): mark for name, _, mark in (each.rpartition("=") for each in cut or ())},
        review_share=review_share,
        thresholds=Thresholds.parse(shared.parse_pairs("--threshold", threshold)),
        fisher=fisher,
        resamples=resamples,
        learning_curve=output is not None if learning_curve is None else learning_curve,
        quote_essays=quote_essays,
    )
    saved = None
    if model:
        from essaymark.model_file import load_model

        saved = load_model(model)
        score = score or (list(saved.traits) if len(saved.traits) > 1 else None)
    sheet, analysis = read_with_raters(
        lambda extra: shared.read_sheet(
            essays, id, text, score, prompt, encoding, extra, needs_text=not predicted,
            marks=marks, question=question, model=saved,
        ),
        analysis,
        predicted or (),
    )  # fmt: skip
    if analysis.first and not first:
        note(f"Took the first rater's marks from {', '.join(analysis.first)}. --first names another column.")
    options = shared.make_options(
        sheet, "default", settings, scale, question, source, language, no_guards, augment, seed
    )
    with open_pool(cluster, workers) as pool, progress_bars() as progress:
        found = library.evaluate(
            sheet, method or (), options=options, design=design, analysis=analysis, model=saved,
            predicted=list(dict.fromkeys(predicted or ())), cache=not no_cache, pool=pool,
            progress=progress,
        )  # fmt: skip

    note(*found.notes)
    if as_json:
        print(json.dumps(found.to_json(), indent=2))
    else:
        print_evaluation(found)
    if predictions:
        write_table(found.predictions(), predictions)
        note(f"Wrote {predictions}.")
    if output:
        write_report(found, output, essays.name)
        note(f"Wrote {output}.")


def _check_outputs(report: Path | None, predictions: Path | None, inputs: list[Path | None]) -> None:
    from essaymark.essays.writing import check_format
    from essaymark.files import check_output

    if report:
        check_output(report, inputs)
        if report.suffix.lower() not in (".html", ".htm", ".json"):
            raise EssaymarkError(f"Cannot write a report to {report}. End its name in .html or .json.")
    if predictions:
        check_output(predictions, inputs)
        check_format(predictions)
