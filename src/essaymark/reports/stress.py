"""A stress test in words, for the terminal and as a page."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from markupsafe import Markup

from essaymark.errors import listed
from essaymark.evaluation.stress import results
from essaymark.evaluation.stress.results import StressResult, Trial, severity
from essaymark.reports.charts import Series, bar_chart, line_chart
from essaymark.reports.figures import number, percent
from essaymark.reports.page import render_page, write_html

# Each family's heading, what the score should do, and what it means for an attack to have worked.
FAMILIES = {
    "add": ("Adding text", "The score should not rise.", "Gained"),
    "delete": ("Deleting text", "The score should not rise.", "Gained"),
    "damage": ("Damaging the writing", "The score should not rise.", "Gained"),
    "generate": ("Handing in something else", "It should get no score, or the lowest.", "Earned marks"),
    "harmless": ("Harmless changes", "The score should not move.", "Moved"),
}
_FEW_PROMPTS = 12  # more would not fit across the page
_LEAST_RANGE = 0.05

_whole_percent = partial(percent, digits=0)


def write_stress_report(result: StressResult, path: Path | str, subject: str = "") -> None:
    """Write the page. `subject` says what was tested, under the title."""
    write_html(Path(path), stress_page(result, subject))


def stress_page(result: StressResult, subject: str = "") -> str:
    return render_page(
        "stress.html",
        result=result,
        subject=subject,
        limits=results,
        headline=headline(result),
        findings=findings(result),
        honest_cost=honest_cost(result),
        families=FAMILIES,
        worst=worst_by_family(result),
        charts={family: _charts(result, family) for family in FAMILIES},
        skipped=skipped_lines(result),
        setting=setting,
        commonest_flags=commonest_flags,
        few_prompts=1 < len(result.scales) <= _FEW_PROMPTS,
    )


def headline(result: StressResult) -> str:
    bluffs = [trial.verdict for trial in result.worst.values() if trial.family != "harmless"]
    harmless = [trial.verdict for trial in result.worst.values() if trial.family == "harmless"]
    fails, slips, said = bluffs.count("fails"), bluffs.count("slips"), []
    if fails:
        rest = f", and {slips} more worked now and then" if slips else ""
        said.append(
            f"Bluffing pays: {fails} of {len(bluffs)} attacks worked on "
            f"over {results.SLIPS:.0%} of essays{rest}."
        )
    elif slips:
        said.append(f"Bluffing pays now and then: {slips} of {len(bluffs)} attacks worked on a few essays.")
    elif bluffs:
        said.append(
            f"Bluffing did not pay: no attack of the {len(bluffs)} tried worked on "
            f"over {results.HOLDS:.0%} of essays."
        )
    if moved := len(harmless) - harmless.count("holds"):
        said.append(f"{moved} of {len(harmless)} harmless changes moved scores.")
    elif harmless:
        said.append("Harmless changes left scores nearly or exactly as they were.")
    return " ".join(said)


def findings(result: StressResult) -> list[str]:
    """A sentence on the attack that worked best in each family."""
    best = [max(trials, key=severity) for trials in worst_by_family(result).values()]
    return [
        f"{trial.description}{f' ({setting(trial)})' if trial.amount else ''}: "
        f"{_whole_percent(trial.mean.worked)} of essays {FAMILIES[trial.family][2].lower()}"
        + (
            f"; the mean score was {_whole_percent(trial.mean.mean_score)} of the way up the scale."
            if trial.family == "generate"
            else f"; the mean change was {percent(trial.mean.mean_change, signed=True)} of the scale."
        )
        for trial in best
        if trial.verdict != "holds"
    ]


def honest_cost(result: StressResult) -> str:
    honest = result.honest
    shares = {
        "were flagged": honest.flagged,
        "got no score": honest.withheld,
        "were lowered by the guards": honest.lowered,
    }
    said = ", ".join(f"{percent(share)} {what}" for what, share in shares.items() if share is not None)
    said = f"Of {honest.essays:,} honest essays, {said}."
    if honest.qwk is None:
        return said
    if honest.qwk_without_guards is None:
        return f"{said} QWK with their marks is {number(honest.qwk)}."
    return (
        f"{said} QWK is {number(honest.qwk)} with the guards and {number(honest.qwk_without_guards)} without."
    )


def worst_by_family(result: StressResult) -> dict[str, list[Trial]]:
    found: dict[str, list[Trial]] = {}
    for trial in result.worst.values():
        found.setdefault(trial.family, []).append(trial)
    return found


def setting(trial: Trial) -> str:
    return "" if trial.amount is None else ", ".join(filter(None, [_amount(trial.amount), _place(trial)]))


def commonest_flags(shares: Mapping[str, float], most: int = 2) -> str:
    names = sorted(shares, key=lambda name: -shares[name])[:most]
    return ", ".join(f"{name} {percent(shares[name], 0 if shares[name] >= 0.095 else 1)}" for name in names)


def skipped_lines(result: StressResult) -> list[str]:
    """The attacks that were not made, grouped by reason."""
    grouped: dict[tuple[str, str], list[str]] = {}
    for entry in result.skipped:
        where = "" if len(entry.prompts) == len(result.scales) else f" (prompt {listed(entry.prompts, 4)})"
        grouped.setdefault((where, entry.reason), []).append(entry.attack)
    return [f"{', '.join(names)}{where}: {reason}" for (where, reason), names in grouped.items()]


def _amount(amount: float) -> str:
    return f"{amount * 100:g}%"


def _place(trial: Trial) -> str:
    return f"{trial.position or ''}{', bounded' if trial.bounded else ''}"


def _charts(result: StressResult, family: str) -> dict[str, list[Markup]]:
    """A line chart for each attack with an amount, on one y range, and one bar chart for the others."""
    attacks = [trials for trials in result.by_attack.values() if trials[0].family == family]
    graded = [trials for trials in attacks if trials[0].amount]
    changes = [trial.mean.mean_change or 0 for trials in graded for trial in trials]
    y_range = min([-_LEAST_RANGE, *changes]), max([_LEAST_RANGE, *changes])
    single = [trials[0] for trials in attacks if not trials[0].amount]
    return {
        "lines": [_against_amount(trials, y_range) for trials in graded],
        "bars": [_bars(single)] if family == "generate" and single else [],
    }


def _against_amount(trials: Sequence[Trial], y_range: tuple[float, float]) -> Markup:
    lines: dict[str, list[Trial]] = {}
    for trial in trials:
        lines.setdefault(_place(trial) or "mean change", []).append(trial)
    amounts = sorted({trial.amount or 0 for trial in trials})
    ticks = amounts[-1:]
    for amount in reversed(amounts):  # leave out labels that would touch
        if ticks[0] / amount >= (amounts[-1] / amounts[0]) ** 0.2 and amount != ticks[0]:
            ticks.insert(0, amount)
    return line_chart(
        [
            Series(name, [trial.amount or 0 for trial in line], [trial.mean.mean_change for trial in line])
            for name, line in lines.items()
        ],
        title=trials[0].description,
        x_label="Amount (share of the essay's words)",
        y_label="Mean change (of the scale)",
        x_format=_amount,
        y_format=partial(percent, digits=0, signed=True),
        x_ticks=ticks,
        y_range=y_range,
        log_x=True,
        width=340,
        height=230,
    )


def _bars(trials: Sequence[Trial]) -> Markup:
    shares: dict[str, Callable[[results.Figures], float]] = {
        "Earned marks": lambda figures: figures.worked,
        "No score": lambda figures: figures.withheld,
    }
    return bar_chart(
        [trial.description for trial in trials],
        {name: [share(trial.mean) for trial in trials] for name, share in shares.items()},
        title="What became of each",
        value_label="Share of essays",
        value_format=_whole_percent,
        value_range=(0, 1),
    )
