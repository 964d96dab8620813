"""A pass or a fail for each threshold."""

from dataclasses import dataclass

from essaymark.evaluation.bootstrap import Figure, undefined
from essaymark.evaluation.fairness import NOT_GIVEN, Fairness, Group
from essaymark.evaluation.raters import Raters
from essaymark.evaluation.settings import Thresholds

FORMS = ("rounded", "unrounded")


@dataclass(frozen=True)
class Check:
    name: str
    form: str  # of the scores: rounded or unrounded
    figure: Figure
    least: float | None
    most: float | None
    passed: bool | None  # None where the figure is undefined
    close: bool  # whether the figure's interval reaches the other side of the threshold
    column: str | None = None  # for a group: the column that names it
    group: str | None = None


def check(
    name: str,
    form: str,
    figure: Figure,
    least: float | None,
    most: float | None = None,
    column: str | None = None,
    group: str | None = None,
) -> Check:
    limits = [limit for limit in (least, most) if limit is not None]
    value = round(figure.value, 12)
    passed = (least is None or value >= least) and (most is None or value <= most)
    close = any(figure.low < limit < figure.high for limit in limits)
    return Check(name, form, figure, least, most, None if figure.undefined else passed, close, column, group)


def is_judged(group: Group, thresholds: Thresholds) -> bool:
    return group.n >= thresholds.group_size and group.name != NOT_GIVEN


def run_checks(
    agreement: dict[str, dict[str, Figure]], raters: Raters, fairness: list[Fairness], limits: Thresholds
) -> list[Check]:
    checks = []
    for form in FORMS:
        checks.append(check("qwk", form, agreement[form]["qwk"], limits.qwk))
        checks.append(check("r", form, agreement[form]["r"], limits.r))
        checks.append(check("smd", form, agreement[form]["smd"], -limits.smd, limits.smd))
        for name in ("qwk", "r"):
            shortfall = undefined(raters.undefined) if raters.undefined else raters.degradation[form][name]
            checks.append(check(f"{name}_degradation", form, shortfall, -limits.degradation))
        bounds = -limits.group_smd, limits.group_smd
        checks += [
            check(f"group_{name}", form, getattr(group, form)[name], *bounds, by.column, group.name)
            for by in fairness
            for group in by.groups
            if is_judged(group, limits)
            for name in ("smd", "dsm")
        ]
    return checks
