"""Every method side by side on ASAP: the tables of docs/comparison.md.

It prints them from results/methods.jsonl, after making any run that is not there. From nothing, that takes
about five hours on one core, and it resumes if it is stopped.
"""

import multiprocessing
import re
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import numpy as np
from corpora import ASAP_SCALES, parser
from method_runs import ATTACKS, SHORT_PROMPT, STRESSED, Run, System, read_results
from scipy.stats import wilcoxon

from essaymark.methods import make_method

Table = Iterator[list[str]]

# Fewer epochs than the papers' 40 and 50, to fit two processor cores.
EPOCHS = {"lstm": 16, "skipflow": 25, "delaes": 14}
BASELINES = ("cnn-gru", "cnn-bilstm", "cnn-birnn", "bilstm", "birnn")
CLASSICAL = ("svm", "random-forest", "naive-bayes")
BASELINE_PROMPTS, BASELINE_EPOCHS = ("3", SHORT_PROMPT), 10
BLUFF = ("ease", "lstm", "skipflow", "two-stage", "memory")
NEURAL = (*BLUFF[1:], "delaes")
# Mean QWK as each system's authors or later surveys report it, on their own splits. A baseline's is for
# prompts 3 and 4.
PUBLISHED = {
    "ease": ".699", "lstm": ".746", "skipflow": ".764", "two-stage": "about .77", "memory": "about .78",
    "delaes": ".903", "svm": ".431", "random-forest": ".710", "naive-bayes": ".624", "cnn-gru": ".884",
    "cnn-bilstm": ".846", "cnn-birnn": ".828", "bilstm": ".803", "birnn": ".776",
}  # fmt: skip
# From Table 5 of the DeLAES paper.
QUOTED = {
    "SAGE": ".84", "PEG": ".79", "e-rater": ".77", "IntelliMetric": ".76", "CRASE": ".75", "LightSIDE": ".75",
    "IEA": ".74", "Lexile": ".64",
}  # fmt: skip


def system(method: str, epochs: int | None = None) -> System:
    epochs = epochs or EPOCHS.get(method)
    return System(
        method, method, {"epochs": epochs} if epochs else {}, guards=method in ("default", "encoder")
    )


WHOLE = [system(name) for name in ("default", "encoder", "length", "optimized", *BLUFF, "delaes", *CLASSICAL)]
PARTIAL = [system(name, BASELINE_EPOCHS) for name in BASELINES]
SPLIT = [*(system(name, BASELINE_EPOCHS) for name in ("delaes", *BASELINES)), *map(system, CLASSICAL)]
VARIANTS = [
    System("delaes-random", "delaes", {"epochs": EPOCHS["delaes"], "vectors": "random"}),
    System("two-stage-ease", "two-stage", {"features": "ease"}),
]
AUGMENTED = System("skipflow-augmented", "skipflow", {"epochs": EPOCHS["skipflow"]}, augment=True)
STRESSED_SYSTEMS = [*map(system, BLUFF), AUGMENTED, system("default")]


def runs() -> list[Run]:
    return [
        *(Run("fold", each, prompt) for each in WHOLE for prompt in ASAP_SCALES),
        *(Run("fold", each, prompt) for each in PARTIAL for prompt in BASELINE_PROMPTS),
        *(Run("fold", each, SHORT_PROMPT) for each in VARIANTS),
        *(Run("fold", AUGMENTED, prompt) for prompt in STRESSED),
        *(Run("stress", each, prompt) for each in STRESSED_SYSTEMS for prompt in STRESSED),
        *(Run(kind, each, SHORT_PROMPT) for kind in ("padding", "rate") for each in (*WHOLE, *PARTIAL)),
        *(Run("splits", each, SHORT_PROMPT, split) for split in range(10) for each in SPLIT),
    ]


def make_missing(corpora: Path, only: str) -> None:
    for run in runs():
        if (
            re.fullmatch(only, run.name)
            and read_results().get(run.name, {}).get("settings") != run.system.settings
        ):
            if run.kind == "rate" or (run.kind, run.prompt) == ("fold", SHORT_PROMPT):
                # A process of its own has nothing in memory from other runs.
                with multiprocessing.get_context("spawn").Pool(1) as alone:
                    alone.apply(run.measure, [corpora])
            else:
                run.measure(corpora)


def kappa(value: float) -> str:
    return f"{value:.3f}".replace("0.", ".")


def mean_kappa(results: dict, each: System, figure: str) -> str:
    prompts = BASELINE_PROMPTS if each in PARTIAL else ASAP_SCALES
    return kappa(fmean(results[Run("fold", each, prompt).name][figure] for prompt in prompts))


def every_method(results: dict) -> Table:
    yield [
        "Method",
        "QWK",
        "Stretched",
        "As published",
        "Training, CPU s",
        "Essays per CPU s",
        "Gain under padding",
    ]
    for each in (*WHOLE, *PARTIAL):
        fold, rate, padding = (
            results[Run(kind, each, SHORT_PROMPT).name] for kind in ("fold", "rate", "padding")
        )
        yield [
            f"`{each.name}`" + ", prompts 3 and 4" * (each in PARTIAL),
            *(mean_kappa(results, each, figure) for figure in ("qwk", "stretched")),
            PUBLISHED.get(each.name, ""),
            f"{fold['seconds']:.0f}",
            f"{float(format(rate['rate'], '.2g')):,.0f}",
            f"{padding['encyclopedic']['gained']:.0%}",
        ]
    for name, published in QUOTED.items():
        yield [name, "", "", published, "", "", ""]


def by_prompt(results: dict) -> Table:
    yield ["QWK on prompt", "Epochs", *ASAP_SCALES]
    for each in (*map(system, NEURAL), *PARTIAL, *VARIANTS, AUGMENTED):
        found = [results.get(Run("fold", each, prompt).name) for prompt in ASAP_SCALES]
        epochs = make_method(each.method, each.settings).settings.epochs
        yield [f"`{each.name}`", str(epochs), *(kappa(run["qwk"]) if run else "" for run in found)]


def ten_splits(results: dict) -> Table:
    yield ["Method", "Mean QWK", "Splits that `delaes` wins", "Wilcoxon's p"]
    delaes, *others = (
        np.array([results[Run("splits", each, SHORT_PROMPT, split).name]["qwk"] for split in range(10)])
        for each in SPLIT
    )
    yield ["`delaes`", kappa(delaes.mean()), "", ""]
    for each, kappas in zip(SPLIT[1:], others, strict=True):
        yield [
            f"`{each.name}`",
            kappa(kappas.mean()),
            str(sum(delaes > kappas)),
            kappa(wilcoxon(delaes, kappas).pvalue),
        ]


def bluffing(results: dict) -> Table:
    yield ["Attack", *(f"`{each.name}`" for each in STRESSED_SYSTEMS)]
    for attack in ATTACKS:
        cells = []
        for each in STRESSED_SYSTEMS:
            found = [results[Run("stress", each, prompt).name][attack] for prompt in STRESSED]
            gained, change, score = (
                100 * fmean(run[figure] or 0 for run in found)
                for figure in ("gained", "mean_change", "mean_score")
            )
            withheld = all(run["mean_score"] is None for run in found)
            cells.append(
                "no score"
                if withheld
                else f"{score:.0f}"
                if attack == "nonsense"
                else f"{gained:.0f} ({change:+z.1f})".replace("-", "−")
            )
        yield [f"`{attack}`", *cells]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--only", help="make only the runs that match, as in fold/lstm/.*, and stop")
    given = arguments.parse_args()
    make_missing(given.corpora, given.only or ".*")
    if not given.only:
        results = read_results()
        for table in (every_method, by_prompt, ten_splits, bluffing):
            header, *rows = table(results)
            for cells in (header, ["---"] * len(header), *rows):
                print(f"| {' | '.join(cells)} |".replace("|  ", "| "))
            print()


if __name__ == "__main__":
    main()
