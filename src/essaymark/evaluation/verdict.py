"""The result in plain words. It rests on the rounded scores, since those are what students get."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from essaymark.errors import listed
from essaymark.evaluation.bootstrap import Figure
from essaymark.evaluation.checks import Check, is_judged
from essaymark.evaluation.compare import Comparison
from essaymark.evaluation.results import MethodResult, PromptResult
from essaymark.evaluation.scoring import FLOOR
from essaymark.evaluation.settings import Thresholds

# With fewer essays, QWK is too uncertain to pass anything on.
ENOUGH_ESSAYS = 50
MOST_FAULTS = 8


@dataclass(frozen=True)
class Verdict:
    method: str
    status: str  # "pass", "fail", or "unclear" where the essays cannot show either
    headline: str
    failed: list[str]
    findings: list[str]
    not_checked: list[str]


def reach_verdict(
    results: Sequence[MethodResult], comparisons: Sequence[Comparison], limits: Thresholds, trained_on: int
) -> Verdict:
    """`results` are one method's, a result per trait."""
    placed = [(_place(results, result, prompt), prompt) for result in results for prompt in result.prompts]
    judged = [
        (where, c) for where, p in placed for c in p.checks if c.form == "rounded" and c.passed is not None
    ]
    failed = [(where, check) for where, check in judged if not check.passed]
    unsure = [where for where, p in placed if p.n < ENOUGH_ESSAYS or p.rounded["qwk"].undefined]
    if trained_on:
        status = "unclear"
        headline = f"The model was trained on {trained_on:,} of these essays, so these figures flatter it."
    elif len(unsure) == len(placed) and all(check.close for _, check in failed):
        few = any(prompt.n < ENOUGH_ESSAYS for _, prompt in placed)
        cause = (
            f"too few marked essays (under {ENOUGH_ESSAYS})" if few else "no differences between the marks"
        )
        status, headline = "unclear", f"There are {cause} on which to pass or fail the scores."
    elif failed:
        status, headline = "fail", f"The scores miss {_misses(failed, len(judged), len(placed))}."
    elif unsure:
        status = "unclear"
        headline = (
            f"No threshold is missed, but there are too few marked essays to be sure of {listed(unsure, 3)}."
        )
    else:
        status, headline = "pass", "The scores meet every threshold that was checked."

    faults = [
        _sentence(where, _fault(check) + " (a close call)" * check.close)
        for where, check in failed[:MOST_FAULTS]
    ]
    if len(failed) > MOST_FAULTS:
        faults.append(f"{len(failed) - MOST_FAULTS} more are missed.")
    findings = [
        _sentence(result.trait if len(results) > 1 else "", _agreement(result, comparisons))
        for result in results
    ]
    if len(results) == 1:
        findings += _in_practice(results[0].prompts)
    if close := sum(check.close for _, check in judged if check.passed):
        findings.append(f"Passes that are close calls, and could fail on other essays: {close}.")
    if withheld := max(result.withheld for result in results):
        findings.append(f"Essays given no score, and counted as the lowest: {withheld:,}.")
    return Verdict(results[0].method, status, headline, faults, findings, _not_checked(placed, limits))


def _misses(failed: Sequence[tuple[str, Check]], checks: int, places: int) -> str:
    where = list(dict.fromkeys(where for where, _ in failed))
    if all(name.startswith("prompt ") for name in where):
        return f"a threshold on {len(where)} of the {places} prompts"
    return f"{len(failed)} of the {checks} thresholds checked"


def _place(results: Sequence[MethodResult], result: MethodResult, prompt: PromptResult) -> str:
    name = f"prompt {prompt.prompt}" if len(prompt.prompts) == 1 else prompt.prompt
    several = any(len(each.prompts) > 1 for each in results)
    return ", ".join([result.trait] * (len(results) > 1) + [name] * several)


def _sentence(where: str, words: str) -> str:
    if where and not where.startswith("prompt "):
        return f"{where}: {words}."  # a column's name keeps its case
    whole = f"{where}: {words}" if where else words
    return f"{whole[0].upper()}{whole[1:]}."


def _fault(check: Check) -> str:
    value, limit = check.figure.value, abs(check.least or 0)
    size = f"{abs(value):.{3 if round(abs(value), 3) != limit else 6}f}"  # never "0.700, under 0.7"
    metric = "QWK" if check.name.startswith("qwk") else "the correlation"
    if check.name in ("qwk", "r"):
        return f"{metric} with the human marks is {'-' * (value < 0)}{size}, under {limit:g}"
    if check.name.endswith("degradation"):
        return f"{metric} is {size} lower than between two people, more than the {limit:g} allowed"
    shift = f"{size} standard deviations {'higher' if value > 0 else 'lower'} than people"
    if check.group is None:
        return f"the machine scores {shift} do, more than the {limit:g} allowed"
    verb, measure = ("scores", "SMD") if check.name == "group_smd" else ("ranks", "DSM")
    who = f"{check.column} '{check.group}'"
    return f"the machine {verb} {who} {shift} do ({measure}), more than the {limit:g} allowed"


def _spell(figure: Figure) -> str:
    interval = f" (95% interval {figure.low:.3f} to {figure.high:.3f})" if figure.low <= figure.high else ""
    return f"{figure.value:.3f}{interval}"


def _agreement(result: MethodResult, comparisons: Sequence[Comparison]) -> str:
    if result.qwk.undefined:
        return f"agreement cannot be measured, as {result.qwk.undefined}"
    over = f", averaged over {len(result.prompts)} prompts," if len(result.prompts) > 1 else ""
    words = f"agreement with the human marks on {result.n:,} essays{over} is a QWK of {_spell(result.qwk)}"
    for comparison in comparisons:
        lead = comparison.mean.qwk
        if (comparison.trait, comparison.method, comparison.against) == (result.trait, result.method, FLOOR):
            if lead.low > 0 or lead.high < 0:
                words += (
                    f", {abs(lead.value):.3f} {'better' if lead.value > 0 else 'worse'} than length alone"
                )
            elif lead.low <= lead.high:
                words += f", not clearly different from that of length alone ({lead.value:+.3f})"
    return words


def _in_practice(prompts: Sequence[PromptResult]) -> list[str]:
    findings = []
    if len(prompts) == 1:
        exact, adjacent = (prompts[0].rounded[name].value for name in ("exact_pct", "adjacent_pct"))
        findings.append(
            f"{exact:.1f}% of scores equal the human mark, and {adjacent:.1f}% are within a step."
        )
    if not any(p.raters.undefined or p.raters.degradation["rounded"]["qwk"].undefined for p in prompts):
        people = fmean(p.raters.human_human["qwk"].value for p in prompts)
        machine = fmean(p.raters.machine_human["rounded"]["qwk"].value for p in prompts)
        findings.append(
            f"Two people agree at a QWK of {people:.3f}, and the machine with one at {machine:.3f}."
        )
    return findings


def _not_checked(placed: Sequence[tuple[str, PromptResult]], limits: Thresholds) -> list[str]:
    places: dict[str, list[str]] = {}
    for where, prompt in placed:
        if prompt.raters.undefined:
            places.setdefault(prompt.raters.undefined, []).append(where)
    gaps = [
        f"Agreement beside two people{'' if len(where) == len(placed) else f' ({listed(where)})'}: {reason}."
        for reason, where in places.items()
    ]
    groups = [(by.column, group) for _, prompt in placed for by in prompt.fairness for group in by.groups]
    small = list(dict.fromkeys(f"{column} '{g.name}'" for column, g in groups if not is_judged(g, limits)))
    if not groups:
        gaps.append("Fairness: no groups were named (--group).")
    elif small:
        gaps.append(
            f"Groups that are unnamed or have under {limits.group_size:g} essays: {listed(small, 6)}."
        )
    return gaps
