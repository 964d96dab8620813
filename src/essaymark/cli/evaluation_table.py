"""An evaluation as the terminal shows it: the main figures, then the verdict."""

from collections.abc import Callable

from essaymark.cli.console import print_table, printable
from essaymark.errors import listed
from essaymark.evaluation.bootstrap import Figure
from essaymark.evaluation.findings import Evaluation
from essaymark.evaluation.results import MethodResult, PromptResult
from essaymark.reports.figures import MISSING, count, number, percent


def print_evaluation(evaluation: Evaluation) -> None:
    traits = list(dict.fromkeys(result.trait for result in evaluation.methods))
    for trait in traits:
        results = [result for result in evaluation.methods if result.trait == trait]
        _print_agreement(results, f"'{trait}', from {evaluation.design}")
        print()
        _print_details(results[0])
    verdict = evaluation.verdict
    answers = [
        " ".join(
            [f"{curve.trait}:"] * (len(traits) > 1)
            + [f"Prompt {curve.prompt}:"] * (len(evaluation.methods[0].prompts) > 1)
            + [curve.answer]
        )
        for curve in evaluation.learning_curves
    ]
    failed, unchecked = (
        [f"  {line}" for line in verdict.failed],
        [f"  {line}" for line in verdict.not_checked],
    )
    for line in [
        verdict.headline,
        *failed,
        *verdict.findings,
        *answers,
        *["Not checked:"] * bool(unchecked),
        *unchecked,
    ]:
        print(printable(line))


def _print_agreement(results: list[MethodResult], title: str) -> None:
    several, rows = len(results[0].prompts) > 1, []
    for index, first in enumerate(results[0].prompts):
        for result in results:
            own = result.prompts[index]
            calibrated = own.calibrated and own.calibrated["qwk"]
            figures = _figures(
                own.rounded["qwk"], calibrated or None, own.unrounded["r"], own.unrounded["rmse"]
            )
            name = first.prompt if result is results[0] else ""
            rows.append([name, result.method, count(own.n), *figures, count(own.withheld)])
    for result in results if several else []:
        figures = _figures(result.qwk, result.calibrated_qwk, result.r, result.rmse)
        rows.append(
            [
                "mean" * (result is results[0]),
                result.method,
                count(result.n),
                *figures,
                count(result.withheld),
            ]
        )
    header = [
        "prompt",
        "method",
        "essays",
        "QWK",
        "95% interval",
        "calibrated",
        "raw r",
        "raw RMSE",
        "withheld",
    ]
    _print_filled(header, rows, title)


def _figures(qwk: Figure, calibrated: Figure | None, r: Figure, rmse: Figure) -> list[str]:
    interval = f"{number(qwk.low)} to {number(qwk.high)}" if qwk.low <= qwk.high else MISSING
    value = "undefined" if qwk.undefined else number(qwk.value)
    return [
        value,
        interval,
        number(calibrated.value if calibrated else None),
        number(r.value),
        number(rmse.value),
    ]


def _print_details(result: MethodResult) -> None:
    """The figures that were asked for by --second and --cut."""
    columns: dict[str, Callable[[PromptResult], str]] = {}
    if any(not prompt.raters.undefined for prompt in result.prompts):
        columns["two people's QWK"] = lambda p: _of_raters(p, lambda: p.raters.human_human["qwk"])
        columns["machine with one"] = lambda p: _of_raters(
            p, lambda: p.raters.machine_human["rounded"]["qwk"]
        )
        columns["PRMSE"] = lambda p: _of_raters(p, lambda: p.raters.true_score["unrounded"]["prmse"])
    if any(prompt.cut for prompt in result.prompts):
        columns["same pass or fail"] = lambda p: percent(p.cut.accuracy.value if p.cut else None)
    if columns:
        rows = [[p.prompt, result.method, *(cell(p) for cell in columns.values())] for p in result.prompts]
        _print_filled(["prompt", "method", *columns], rows, None)
        bases: dict[str, list[str]] = {}
        for prompt in result.prompts:
            bases.setdefault(prompt.raters.basis, []).append(prompt.prompt)
        for basis, prompts in bases.items():
            if basis:
                print(printable(f"Prompt {listed(prompts)}: " * (len(bases) > 1) + basis))
        print()


def _of_raters(prompt: PromptResult, figure: Callable[[], Figure]) -> str:
    return MISSING if prompt.raters.undefined else number(figure().value)


def _print_filled(header: list[str], rows: list[list[str]], title: str | None) -> None:
    """Print the columns that have something in them."""
    kept = [at for at in range(len(header)) if any(row[at] not in ("", MISSING) for row in rows)]
    left = [place for place, at in enumerate(kept) if at < 2]
    print_table(
        [header[at] for at in kept], [[row[at] for at in kept] for row in rows], left=left, title=title
    )
