"""The encoder method beside the default, through `essaymark.evaluate`, with guards on.

The first run encodes every essay, which takes about 90 minutes on one core. It resumes if it is stopped.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
from corpora import ASAP_SCALES, asap, asap_options, merlin, parser, show

from essaymark import Essays, Options, evaluate, read_essays
from essaymark.essays.reading import read_table
from essaymark.evaluation.folds import Design
from essaymark.evaluation.settings import Analysis

NO_INTERVALS = Analysis(resamples=0)
ELLIPSE_TRAITS = ("Cohesion", "Syntax", "Vocabulary", "Phraseology", "Grammar", "Conventions")
RATED_TRAITS = {"7": 4, "8": 6}  # prompts whose traits are in ASAP itself, as the sum of two raters' marks


def results(essays: Essays, options: Options, design: Design) -> list:
    """The result for each trait."""
    found = evaluate(essays, options=options, design=design, analysis=NO_INTERVALS)
    return [each for each in found.methods if not each.floor]


def mean_qwk(essays: Essays, options: Options, design: Design) -> float:
    """The mean over traits of the mean over folds."""
    return float(
        np.mean([list(each.prompts[0].qwk_by_fold.values()) for each in results(essays, options, design)])
    )


def with_traits(corpora: Path, prompt: str) -> Essays:
    """A prompt's essays with their overall score, and then each trait of ASAP++."""
    essays = asap(corpora)[prompt]
    header, rows = read_table(corpora / "asap" / ("asap.tsv" if prompt in RATED_TRAITS else "traits.csv"))
    by_id = {row[0]: dict(zip(header, row, strict=True)) for row in rows}
    own = [by_id.get(id, {}) for id in essays.ids]
    if prompt in RATED_TRAITS:
        names = [f"trait{number + 1}" for number in range(RATED_TRAITS[prompt])]
        traits = {
            name: [str(int(row[f"rater1_{name}"]) + int(row[f"rater2_{name}"])) for row in own]
            for name in names
        }
    else:
        traits = {name: [row.get(name, "") for row in own] for name in header[2:]}
    return replace(essays, marks=essays.marks | {name: cells for name, cells in traits.items() if any(cells)})


def compare_precisions(corpora: Path, options: dict[str, Options], design: Design) -> None:
    """Rounding to the scale adds chance to a small difference, so QWK is given before it too."""
    for precision in ("float32", "int8"):
        chosen = {
            prompt: replace(each, settings={**each.settings, "precision": precision})
            for prompt, each in options.items()
        }
        found = [
            results(asap(corpora)[prompt], each, design)[0].prompts[0] for prompt, each in chosen.items()
        ]
        show(f"{precision}, QWK", [np.mean(list(each.qwk_by_fold.values())) for each in found], 4)
        show(f"{precision}, QWK of `raw`", [each.unrounded["qwk"].value for each in found], 4)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument(
        "tables", nargs="+", choices=["asap", "train-only", "traits", "ellipse", "merlin", "precision"]
    )
    arguments.add_argument(
        "--methods", nargs="+", choices=["encoder", "default"], default=["encoder", "default"]
    )
    arguments.add_argument("--prompts", nargs="+", choices=list(ASAP_SCALES), default=list(ASAP_SCALES))
    given = arguments.parse_args()
    corpora, folds = given.corpora, Design(folds=given.corpora / "asap" / "folds.csv")
    for method in given.methods:
        options = {prompt: asap_options(corpora, prompt, method=method) for prompt in given.prompts}
        for table, design in (("asap", folds), ("train-only", replace(folds, train_only=True))):
            if table in given.tables:
                kappas = [mean_qwk(asap(corpora)[prompt], each, design) for prompt, each in options.items()]
                show(f"{method}, {table}", kappas, 4)
        if "precision" in given.tables and method == "encoder":
            compare_precisions(corpora, options, folds)
        if "traits" in given.tables:
            kappas = [
                mean_qwk(with_traits(corpora, prompt), replace(each, scale=None), folds)
                for prompt, each in options.items()
            ]
            show(f"{method}, traits", kappas, 4)
        if "ellipse" in given.tables:
            essays = read_essays(corpora / "ellipse" / "ellipse.csv", scores=ELLIPSE_TRAITS, prompt="none")
            found = results(essays, Options(method), Design())
            show(f"{method}, ELLIPSE, RMSE", [each.rmse.value for each in found], 4)
            show(f"{method}, ELLIPSE, QWK", [each.qwk.value for each in found], 4)
        if "merlin" in given.tables:
            show(f"{method}, MERLIN", [mean_qwk(merlin(corpora), Options(method), Design())], 4)


if __name__ == "__main__":
    main()
