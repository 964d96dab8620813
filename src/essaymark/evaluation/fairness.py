"""Whether the machine treats groups of writers as the people do."""

import math
from dataclasses import dataclass, replace

import numpy as np

from essaymark.arrays import Floats, Ints
from essaymark.errors import EssaymarkError
from essaymark.evaluation.agreement import ONE_SIDE_CONSTANT, figures, moments
from essaymark.evaluation.bootstrap import Figure, figure, ratio
from essaymark.evaluation.sample import Sample

MOST_GROUPS = 100
FEWEST_FOR_INTERVAL = 5  # resampling fewer essays shows too little of how they vary
NOT_GIVEN = "(not given)"


@dataclass(frozen=True)
class Group:
    name: str
    n: int
    human_mean: float
    machine_mean: float
    rounded: dict[str, Figure]  # qwk, r, smd and dsm
    unrounded: dict[str, Figure]


@dataclass(frozen=True)
class Explained:
    """The share of an error's variance that the group explains, and the p of its F test."""

    adj_r2: float
    p: float
    undefined: str | None = None


@dataclass(frozen=True)
class Fairness:
    column: str
    groups: list[Group]
    rounded: dict[str, Explained]
    unrounded: dict[str, Explained]


def name_groups(cells: list[str], column: str) -> tuple[list[str], Ints]:
    """The groups' names and each row's group. Spellings that differ in case or spacing are one group."""
    spelling: dict[str, str] = {}
    tidy = (" ".join(cell.split()) or NOT_GIVEN for cell in cells)
    names, group = np.unique(
        [spelling.setdefault(cell.casefold(), cell) for cell in tidy], return_inverse=True
    )
    if len(names) > MOST_GROUPS:
        raise EssaymarkError(
            f"Column '{column}' has {len(names):,} different values. "
            f"Give --group a column with at most {MOST_GROUPS}."
        )
    return names.tolist(), group


def measure_fairness(sample: Sample, column: str) -> Fairness:
    names, group = name_groups(sample.cells(sample.essays.extra[column]), column)
    forms = [_by_group(sample, scores, group) for scores in (sample.score, sample.raw)]
    groups = []
    for index, name in enumerate(names):
        rows = group == index
        n = len(np.unique(sample.rows.essay[rows]))
        means = float(sample.human[rows].mean()), float(sample.score[rows].mean())
        own = [form[index] for form in forms]
        if n < FEWEST_FOR_INTERVAL:
            own = [
                {key: replace(each, low=math.nan, high=math.nan) for key, each in form.items()}
                for form in own
            ]
        groups.append(Group(name, n, *means, own[0], own[1]))
    # An F test takes rows as independent, so an essay that was tested more than once enters once.
    once = np.unique(sample.rows.essay, return_index=True)[1]
    rounded, unrounded = (
        explain_errors(sample.human[once], scores[once], group[once]) for scores in (sample.score, sample.raw)
    )
    return Fairness(column, groups, rounded, unrounded)


def _by_group(sample: Sample, scores: Floats, group: Ints) -> list[dict[str, Figure]]:
    each, whole = (
        moments(sample.boot, sample.human, scores, group),
        moments(sample.boot, sample.human, scores),
    )
    machine_z = ratio(each.other_mean - whole.other_mean, whole.other_sd)
    dsm = machine_z - ratio(each.human_mean - whole.human_mean, whole.human_sd)
    draws = {"qwk": each.qwk, "r": each.r, "smd": each.smd}
    return [
        figures({name: values[:, index] for name, values in draws.items()})
        | {"dsm": figure(dsm[:, index], ONE_SIDE_CONSTANT)}
        for index in range(dsm.shape[1])
    ]


def explain_errors(human: Floats, machine: Floats, group: Ints) -> dict[str, Explained]:
    error, nothing = machine - human, np.zeros_like(group)
    return {
        "overall_score_accuracy": _added_by_group(error**2, nothing, group),
        "overall_score_difference": _added_by_group(error, nothing, group),
        "conditional_score_difference": _added_by_group(
            error, np.unique(human, return_inverse=True)[1], group
        ),
    }


def _added_by_group(outcome: Floats, level: Ints, group: Ints) -> Explained:
    """What `group` adds to a least-squares model that has a mean for each `level`."""
    from scipy.special import fdtrc

    n, levels, groups = len(outcome), int(level.max()) + 1, int(group.max()) + 1
    per_level = np.bincount(level)
    residual = outcome - (np.bincount(level, outcome) / per_level)[level]
    # The normal equations, with the levels' means taken out, need only the table of counts.
    table = np.bincount(level * groups + group, minlength=levels * groups).reshape(levels, groups)
    gram = np.diag(table.sum(axis=0)) - table.T @ (table / per_level[:, None])
    sizes, directions = np.linalg.eigh(gram)
    kept = sizes > 1e-9 * n
    explained = float(((directions.T @ np.bincount(group, residual))[kept] ** 2 / sizes[kept]).sum())
    added, before = int(kept.sum()), float(residual @ residual)
    left, after = n - levels - added, max(before - explained, 0)
    if added == 0:
        return Explained(math.nan, math.nan, "there are no groups to compare")
    if left < 1 or before < 1e-12:
        return Explained(math.nan, math.nan, "there are too few essays, or their errors are all the same")
    adj_r2 = (before / (n - levels) - after / left) / outcome.var(ddof=1)
    return Explained(
        float(adj_r2), float(fdtrc(added, left, explained / added / (after / left))) if after else 0.0
    )
