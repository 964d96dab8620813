"""essaymark sweep"""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from essaymark.cli import options as shared
from essaymark.cli.console import note, print_table, progress_bars


def sweep(
    essays: shared.EssaysFile,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="REPORT.html", help="The page of charts to write."),
    ] = None,
    as_json: shared.AsJson = False,
    folds: Annotated[int, typer.Option("-k", metavar="N", help="The number of folds.")] = 10,
    second: Annotated[
        str | None, typer.Option(metavar="COL", help="A second rater's marks, to be averaged with --score.")
    ] = None,
    exhaustive: Annotated[
        bool,
        typer.Option(
            "--exhaustive", help="Try every combination of the steps, which takes 25 times as long."
        ),
    ] = False,
    id: shared.IdColumn = None,
    text: shared.TextColumn = None,
    score: shared.ScoreColumns = None,
    prompt: shared.PromptColumn = None,
    encoding: shared.Encoding = None,
    scale: shared.ScaleSpec = None,
    language: shared.Language = None,
    seed: shared.Seed = 0,
    cluster: shared.Cluster = None,
) -> None:
    """Compare ways to normalise, discretise and select features, for the method `optimized`."""
    from essaymark.errors import EssaymarkError
    from essaymark.evaluation import sweep as experiments
    from essaymark.files import check_output
    from essaymark.reports.sweep import write_sweep
    from essaymark.workers import open_pool

    if output:
        check_output(output, [essays])
        if output.suffix.lower() not in (".html", ".htm"):
            raise EssaymarkError("-o writes a web page, so end its name in .html. For data, use --json.")
    sheet = shared.read_sheet(essays, id, text, score, prompt, encoding, [second] if second else None)
    options = shared.make_options(sheet, scale=scale, language=language, seed=seed)
    with nullcontext() if cluster is None else open_pool(cluster) as pool, progress_bars() as progress:
        results = experiments.sweep(
            sheet, options, folds=folds, second=second, exhaustive=exhaustive, pool=pool, progress=progress
        )
    note(*results["notes"])
    if as_json:
        print(json.dumps(results, indent=2))
    else:
        _print_summary(results)
    if output:
        write_sweep(output, results, essays.name)
        note(f"Wrote {output}.")


def _print_summary(results: dict[str, Any]) -> None:
    from essaymark.reports.figures import number
    from essaymark.reports.sweep import HEADLINES, as_options

    rows = [
        (label, number(results[key]["r"]), number(results[key]["qwk"])) for key, label in HEADLINES.items()
    ]
    print_table(("", "Pearson's r", "QWK"), rows)
    print(f"\nTo use the best setting: {as_options(results['best']['settings'])}")
    print(f"Chosen most often: {', '.join(feature['name'] for feature in results['chosen_features'][:5])}")
