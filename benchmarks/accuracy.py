"""The default method on ASAP's five folds, and on ELLIPSE and MERLIN, through `essaymark.evaluate`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from corpora import asap, asap_options, ellipse, merlin, parser, show

from essaymark import evaluate
from essaymark.evaluation.folds import Design
from essaymark.evaluation.settings import Analysis

RATERS = Analysis(first=("rater1_domain1",), second=("rater2_domain1",))


def on_asap(corpora: Path, design: Design, analysis: Analysis) -> list[list]:
    """For the default and then for the floor, each prompt's result."""
    runs = [
        evaluate(essays, options=asap_options(corpora, prompt), design=design, analysis=analysis)
        for prompt, essays in asap(corpora).items()
    ]
    return [[run.methods[place].prompts[0] for run in runs] for place in (0, 1)]


def qwks(results: list) -> list[float]:
    return [float(np.mean(list(result.qwk_by_fold.values()))) for result in results]


def show_uncertainty(results: list) -> None:
    show("Coverage of the 90% interval", [each.intervals.coverage.value for each in results])
    show("Its mean width, in points", [each.intervals.width.value for each in results], 2)
    for name, pick in (("lowest", 0), ("highest", -1)):
        common = [[level for level in each.intervals.by_human if level.n >= 20] for each in results]
        show(
            f"Coverage at the {name} mark that 20 essays have",
            [levels[pick].coverage.value for levels in common],
            2,
        )
    show("Lift of a 20% review", [each.review.lift.value for each in results], 2)


def show_failures(name: str, result) -> None:
    for check in result.checks:
        if check.passed is False:
            print(f"{name} fails {check.name} ({check.form}) {check.group or ''}: {check.figure.value:.3f}")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("tables", nargs="+", choices=["asap", "train-only", "others"])
    given = arguments.parse_args()
    folds = Design(folds=given.corpora / "asap" / "folds.csv")
    if "asap" in given.tables:
        default, floor = on_asap(given.corpora, folds, RATERS)
        show("default", qwks(default), 4)
        show("length", qwks(floor))
        show("Pearson's r", [each.rounded["r"].value for each in default])
        show("SMD", [each.rounded["smd"].value for each in default])
        show("One rater against the other", [each.raters.human_human["qwk"].value for each in default])
        show("default against one", [each.raters.machine_human["rounded"]["qwk"].value for each in default])
        show("Withheld", [each.withheld for each in default], 1)
        show_uncertainty(default)
        for result in default:
            show_failures(f"Prompt {result.prompt}", result)
    if "train-only" in given.tables:
        default, _ = on_asap(given.corpora, replace(folds, train_only=True), Analysis())
        show("default, train parts alone", qwks(default))
    if "others" in given.tables:
        for read in (ellipse, merlin):
            essays = read(given.corpora)
            found = evaluate(essays, analysis=Analysis(groups=tuple(essays.extra)))
            for method in found.methods:
                figures = f"QWK {method.qwk.value:.3f}, r {method.r.value:.3f}"
                print(f"{read.__name__.upper()}, {method.method}: {figures}")
            show_uncertainty(found.methods[0].prompts)
            show_failures(read.__name__.upper(), found.methods[0].prompts[0])
            for check in found.methods[0].prompts[0].checks:
                if check.group and check.form == "rounded":
                    print(f"| {check.group} | {check.name} | {check.figure.value:+.3f} | {check.passed} |")


if __name__ == "__main__":
    main()
