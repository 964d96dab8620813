"""The machine beside two people: their agreement with each other, its shortfall, and PRMSE."""

from dataclasses import dataclass, field

import numpy as np

from essaymark.arrays import Floats
from essaymark.essays.marks import read_marks
from essaymark.evaluation.agreement import agreement_draws, figures, moments
from essaymark.evaluation.bootstrap import Bootstrap, Draws, Figure, figure, ratio
from essaymark.evaluation.sample import Sample

COMPARED = ("qwk", "r", "kappa", "exact_pct", "adjacent_pct", "smd")
# Raters of one scale do not differ by this much, in standard deviations or in the ratio of theirs.
OTHER_SCALE_SMD = 0.5
OTHER_SCALE_SD_RATIO = 1.5


@dataclass(frozen=True)
class Raters:
    """The last three have an entry for `rounded` and one for `unrounded` scores."""

    n: int  # essays that both raters marked
    undefined: str | None = None
    basis: str = ""  # whose marks were compared, and how the machine's scores were put on their scale
    same_scale: bool = True
    human_human: dict[str, Figure] = field(default_factory=dict)
    machine_human: dict[str, dict[str, Figure]] = field(default_factory=dict)  # against the first rater
    degradation: dict[str, dict[str, Figure]] = field(default_factory=dict)
    true_score: dict[str, dict[str, Figure]] = field(default_factory=dict)


@dataclass(frozen=True)
class Ratings:
    first: Floats
    second: Floats
    step: float
    names: tuple[str, str]
    resolved: bool  # whether the score was made from the two, and is neither's own
    notes: list[str]


def read_ratings(sample: Sample, first: str | None, second: str) -> Ratings:
    def read(column: str) -> tuple[Floats, float, list[str]]:
        labels = sample.scale if sample.scale.labels else None
        positions, again = np.unique(sample.rows.essay, return_inverse=True)
        marks = read_marks(sample.essays, column, positions.tolist(), labels)
        return marks.values[again], (marks.scale or sample.scale).step, marks.notes

    seconds, second_step, notes = read(second)
    if first is None:
        return Ratings(sample.human, seconds, sample.scale.step, (sample.trait_name, second), False, notes)
    firsts, first_step, more = read(first)
    return Ratings(firsts, seconds, min(first_step, second_step), (first, second), True, more + notes)


def compare_raters(sample: Sample, ratings: Ratings) -> Raters:
    boot, first, second = sample.boot, ratings.first, ratings.second
    both = ~np.isnan(first + second)
    n, (first_name, second_name) = len(np.unique(sample.rows.essay[both])), ratings.names
    if n < 2:
        return Raters(n, f"fewer than two essays have a mark in both '{first_name}' and '{second_name}'")
    if not ratings.resolved and _on_other_scales(first[both], second[both]):
        return Raters(
            n,
            f"'{second_name}' ({_range(second[both])}) does not seem to be on the scale of '{first_name}' "
            f"({_range(first[both])}). If '{first_name}' is made from two raters' marks, name the other "
            "rater's column with --first. If it is one rater's own, on the same scale, give "
            f"--score {first_name} --first {first_name}",
        )
    slope, offset, how = _to_raters_scale(sample.human[both], first[both], second[both])
    if not ratings.resolved:
        slope, offset, how = 1, 0, ""
    same_scale = (slope, offset) == (1, 0)
    people = agreement_draws(boot, first, second, step=ratings.step)
    people["smd"] = moments(boot, first, second).pooled_smd[:, 0]
    people = {name: people[name] for name in COMPARED}
    result = Raters(n, None, _basis(ratings, how), same_scale, figures(people))
    for form, scores in [("rounded", sample.score), ("unrounded", sample.raw)]:
        machine = slope * scores + offset
        step = ratings.step if form == "rounded" and same_scale else None
        fold = None if ratings.resolved else sample.averaged_over
        draws = agreement_draws(boot, first, machine, step=step, fold=fold)
        names = [name for name in COMPARED if name in draws]
        result.machine_human[form] = figures({name: draws[name] for name in names})
        result.degradation[form] = figures({name: draws[name] - people[name] for name in names})
        why = "the raters disagree as much as the essays differ"
        true = true_score(boot, np.column_stack([first, second]), machine)
        result.true_score[form] = {name: figure(values, why) for name, values in true.items()}
    return result


def true_score(boot: Bootstrap, ratings: Floats, machine: Floats) -> dict[str, Draws]:
    """PRMSE and its parts, from a row of ratings per essay, with NaN where a rater gave none."""

    def total(values: Floats) -> Draws:
        return boot.sums(values)[:, 0]

    count = (~np.isnan(ratings)).sum(axis=1).astype(float)
    mean = np.nansum(ratings, axis=1) / np.maximum(count, 1)
    essays, c = total(np.minimum(count, 1)), total(count)
    error_variance = ratio(total(np.nansum((ratings - mean[:, None]) ** 2, axis=1)), c - essays)
    between = total(count * mean**2) - ratio(total(count * mean) ** 2, c)
    true_variance = ratio(between - (essays - 1) * error_variance, c - ratio(total(count**2), c))
    mse_true = ratio(total(count * (mean - machine) ** 2) - essays * error_variance, c)
    return {
        "prmse": 1 - ratio(mse_true, np.round(true_variance, 12)),
        "error_variance": error_variance,
        "true_score_variance": true_variance,
        "mse_true": mse_true,
    }


def _on_other_scales(first: Floats, second: Floats) -> bool:
    """Whether the two differ in level or spread by more than raters do, beyond what chance explains."""
    chance = 2 / np.sqrt(len(first))
    spreads = sorted([first.std(), second.std()])
    pooled = np.sqrt((first.var() + second.var()) / 2)
    apart = abs(np.mean(second - first)) - chance * np.std(second - first) > OTHER_SCALE_SMD * pooled
    return bool(apart or spreads[1] > spreads[0] * (OTHER_SCALE_SD_RATIO + chance) > 0)


def _to_raters_scale(score: Floats, first: Floats, second: Floats) -> tuple[float, float, str]:
    """The line that takes a resolved score to one rater's scale. Only people's marks decide it.

    Unless the score is the raters' sum or lies between them, it is given their average's mean and spread.
    """
    between = np.mean((np.minimum(first, second) <= score) & (score <= np.maximum(first, second)))
    summed = np.mean(np.isclose(score, first + second))
    if summed > max(0.5, between):
        return 0.5, 0, "The score is the sum of their marks, so the machine's scores are halved."
    average = (first + second) / 2
    if between > 0.5 or not _on_other_scales(score, average) or np.ptp(score) == 0:
        return 1, 0, ""
    slope = float(average.std() / score.std())
    offset = float(average.mean() - slope * score.mean())
    line = f"{slope:.3g} × score {'−' if offset < 0 else '+'} {abs(offset):.3g}"
    return slope, offset, f"The score is on another scale, so the machine's is put on theirs as {line}."


def _basis(ratings: Ratings, conversion: str) -> str:
    first, second = ratings.names
    if ratings.resolved:
        named = f"The raters are '{first}' and '{second}', and the machine is set against '{first}'."
        return f"{named} {conversion}".strip()
    return (
        f"'{first}' is taken as one rater's own mark, made without sight of '{second}'. If it was resolved "
        "from both, the people's agreement is overstated: name the first rater's column with --first."
    )


def _range(marks: Floats) -> str:
    return f"{marks.min():g} to {marks.max():g}, mean {marks.mean():.2f}"
