"""`essaymark stress`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from essaymark.cli import options as shared
from essaymark.cli.console import note, print_table, printable, progress_bars
from essaymark.errors import EssaymarkError

if TYPE_CHECKING:
    from essaymark.arrays import Floats
    from essaymark.essays.table import Essays
    from essaymark.evaluation.stress import StressResult
    from essaymark.model import Model


def _repeated(name: str, metavar: str, help: str) -> typer.models.OptionInfo:
    return typer.Option(name, metavar=metavar, help=f"{help} Can be repeated.", show_default=False)


Names = list[str] | None


def stress(
    essays: shared.EssaysFile,
    model: Annotated[Path, typer.Option("--model", "-m", metavar="MODEL", help="The model to test.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="REPORT", help="Write the report, as .html or .json."),
    ] = None,
    as_json: shared.AsJson = False,
    attack: Annotated[
        Names,
        _repeated("--attack", "NAME", "Only this attack, or add, delete, damage, generate or harmless."),
    ] = None,
    amount: Annotated[
        Names, _repeated("--amount", "PERCENT", "Of the essay's words. Else 5, 10, 15, 20, 25 and 100.")
    ] = None,
    position: Annotated[Names, _repeated("--position", "WHERE", "start, middle, end or scattered.")] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Every combination of amount, position and bounded.")
    ] = False,
    sample: Annotated[
        int, typer.Option("--sample", min=0, metavar="N", help="How many essays to attack; 0 is all.")
    ] = 200,
    pool: Annotated[
        Names, _repeated("--pool", "NAME=FILE", "Your own text to add, or a folder with a file per prompt.")
    ] = None,
    question: shared.QuestionPath = None,
    source: shared.SourcePath = None,
    trait: Annotated[
        str | None,
        typer.Option("--trait", metavar="NAME", help="Which of the model's scores. Else the first."),
    ] = None,
    no_guards: Annotated[
        bool, typer.Option("--no-guards", help="Test the model with its guards off.")
    ] = False,
    seed: shared.Seed = 0,
    device: shared.Device = None,
    id: shared.IdColumn = None,
    text: shared.TextColumn = None,
    score: Annotated[
        str | None, typer.Option("--score", metavar="COL", help="The column of marks, for QWK.")
    ] = None,
    prompt: shared.PromptColumn = None,
    encoding: shared.Encoding = None,
) -> None:
    """Try to bluff a model, and report what each attack earned."""
    from essaymark.attacks.adding import POSITIONS
    from essaymark.evaluation.stress import run, subjects, suite
    from essaymark.files import check_output, replacing
    from essaymark.model_file import load_model
    from essaymark.reports.stress import write_stress_report

    paths = {name: Path(path).expanduser() for name, path in shared.parse_pairs("--pool", pool).items()}
    if len(paths) < len(pool or ()) or "" in paths:
        raise EssaymarkError("Give each --pool a name of its own, as in --pool verse=poems.txt.")
    if output:
        check_output(output, [essays, model, question, source, *paths.values()])
        if output.suffix.lower() not in (".html", ".htm", ".json"):
            raise EssaymarkError(f"Cannot write a report to {output}. End its name in .html or .json.")
    amounts = [_share(percent) for percent in amount or ()]
    scorer = load_model(model)
    named = [name for name in scorer.traits if name.casefold() == (score or "").casefold()]
    column = subjects.trait_index(scorer, trait or next(iter(named), None))
    sheet = shared.read_sheet(essays, id, text, [score] if score else None, prompt, encoding)
    if len(scorer.traits) > 1 and not trait:
        note(f"Testing the model's '{scorer.traits[column]}' scores. --trait picks another.")
    with progress_bars() as progress:
        result = run.stress(
            scorer,
            sheet.texts,
            prompts=sheet.prompts,
            marks=_marks(sheet, scorer, column, was_named=score is not None),
            trait=scorer.traits[column],
            guards=not no_guards,
            question=shared.read_per_prompt("--question", question, sheet),
            source=shared.read_per_prompt("--source", source, sheet),
            pools={name: shared.read_per_prompt("--pool", path, sheet) or "" for name, path in paths.items()},
            attacks=attack,
            amounts=amounts or suite.AMOUNTS,
            positions=position or POSITIONS,
            full=full,
            sample=sample or None,
            seed=seed,
            progress=progress,
        )
    data = json.dumps(result.to_json(), indent=2, allow_nan=False)
    if output and output.suffix.lower() == ".json":
        with replacing(output) as draft:
            draft.write_text(data, encoding="utf-8")
    elif output:
        write_stress_report(result, output, f"{model.name} on {essays.name}")
    if as_json:
        print(data)
    else:
        _print_result(result)
    note(*(f"Warning: {warning}" for warning in result.warnings), *([f"Saved {output}."] if output else []))


def _share(percent: str) -> float:
    try:
        value = float(percent.strip().removesuffix("%"))
    except ValueError:
        value = 0
    if not value >= 1:  # 0.25 was surely meant as a quarter
        raise EssaymarkError(f"--amount takes a percentage of at least 1, not '{percent}'. A quarter is 25.")
    return value / 100


def _marks(sheet: "Essays", model: "Model", trait: int, was_named: bool) -> "Floats | None":
    """The file's marks for this trait, on the model's scales. They serve only for QWK."""
    import numpy as np

    from essaymark.essays.marks import read_marks

    column = next(iter(sheet.marks), None)
    if column is None:
        return None
    if not was_named and column.casefold() != model.traits[trait].casefold():
        note(
            f"The model scores '{model.traits[trait]}', not '{column}'. For QWK, name the marks with --score."
        )
        return None
    marks = np.full(len(sheet), np.nan)
    for prompt, rows in sheet.by_prompt().items():
        if scale := model.scale(prompt, trait):
            try:  # a few new marks may lie beyond a scale that was read off the training marks
                marks[rows] = read_marks(sheet, column, rows, scale if scale.labels else None).values
            except EssaymarkError as error:
                note(f"There is no QWK, as the marks could not be read. {error}")
                return None
    return marks


def _print_result(result: "StressResult") -> None:
    from essaymark.reports import stress as words
    from essaymark.reports.figures import percent

    for family, trials in words.worst_by_family(result).items():
        heading, expected, worked = words.FAMILIES[family]
        generated = family == "generate"
        header = [
            "attack",
            "verdict",
            "worst setting",
            worked.lower(),
            "mean score" if generated else "change",
        ]
        header += ["no score", "flagged"]
        rows = [
            [
                trial.attack,
                trial.verdict,
                words.setting(trial),
                percent(trial.mean.worked),
                percent(trial.mean.mean_score) if generated else percent(trial.mean.mean_change, signed=True),
                percent(trial.mean.withheld),
                percent(trial.mean.flagged),
            ]
            for trial in trials
        ]
        has_setting = any(trial.amount for trial in trials)
        for row in [] if has_setting else [header, *rows]:
            del row[2]
        print_table(header, rows, left=(0, 1, 2) if has_setting else (0, 1), title=f"{heading}. {expected}")
        print()
    lines = [
        *(f"Not made: {line}" for line in words.skipped_lines(result)),
        f"{result.attacked:,} essays were attacked. A gain is a score higher by 5% of the scale or more. "
        "'change' is the mean, as a share of the scale, over the essays that still got a score.",
        "",
        words.headline(result),
        words.honest_cost(result),
    ]
    print(printable("\n".join(lines)))
