"""What the intervals and the review queue are worth, and how safe a pass mark is."""

from dataclasses import dataclass

import numpy as np

from essaymark.arrays import Bools, Floats
from essaymark.evaluation.agreement import ONE_LEVEL, agreement_draws
from essaymark.evaluation.bootstrap import Figure, figure, ratio
from essaymark.evaluation.sample import Sample
from essaymark.evaluation.tables import bands
from essaymark.metrics import qwk
from essaymark.review import within_budget

SHARES = np.linspace(0, 1, 21)


@dataclass(frozen=True)
class LevelCoverage:
    level: str
    n: int
    coverage: Figure
    width: float


@dataclass(frozen=True)
class Intervals:
    coverage: Figure  # the share of human marks from `low` to `high`; a withheld score covers none
    width: Figure  # high - low
    width_share: float  # of the scale's span
    by_human: list[LevelCoverage]
    by_score: list[LevelCoverage]


@dataclass(frozen=True)
class ReviewPoint:
    share: float
    qwk: float  # once the reviewed essays have the human mark
    random_qwk: float  # expected, had they been picked at random
    error_removed: float  # the share of all squared error that lay in the reviewed essays
    lift: float  # that, over what as many random essays hold


@dataclass(frozen=True)
class Review:
    at_share: ReviewPoint
    lift: Figure
    as_marked: ReviewPoint  # reviewing the essays that `score` marks for review
    curve: list[ReviewPoint]


@dataclass(frozen=True)
class Cut:
    mark: str  # the lowest that passes
    accuracy: Figure
    kappa: Figure
    false_pass: Figure  # the share of essays failed by people that the machine passes
    false_fail: Figure  # the share of essays passed by people that the machine fails
    human_pass_rate: float
    machine_pass_rate: float


def measure_intervals(sample: Sample) -> Intervals | None:
    low, high = sample.rows.low[:, sample.trait], sample.rows.high[:, sample.trait]
    width = high - low
    given = ~np.isnan(width)
    if not given.any():
        return None
    covered = (low - 1e-9 <= sample.human) & (sample.human <= high + 1e-9)

    def by_level(marks: Floats) -> list[LevelCoverage]:
        names, (band,) = bands(sample.scale, marks)
        coverage = sample.boot.means(covered, band, len(names))
        widths = sample.boot.means(width, np.where(given, band, -1), len(names))[0]
        counts = np.bincount(band, minlength=len(names))
        return [
            LevelCoverage(name, int(counts[index]), figure(coverage[:, index]), float(widths[index]))
            for index, name in enumerate(names)
            if counts[index]
        ]

    mean_width = figure(sample.boot.mean(width, given))
    share = float(ratio(mean_width.value, sample.scale.span))
    return Intervals(
        figure(sample.boot.mean(covered)), mean_width, share, by_level(sample.human), by_level(sample.score)
    )


def measure_review(sample: Sample, share: float) -> Review | None:
    """Review is picked as `score --review-share` picks it, and gives each essay the human mark."""
    rows, human, score = sample.rows, sample.human, sample.score
    if np.isnan(rows.doubt).all():
        return None
    required = rows.must_review | sample.withheld
    error = (score - human) ** 2

    def point(reviewed: Bools) -> ReviewPoint:
        part = float(reviewed.mean())
        removed = float(ratio(error[reviewed].sum(), error.sum()))
        after = qwk(human, np.where(reviewed, human, score))
        return ReviewPoint(
            part, after, _random_review(human, score, part), removed, float(ratio(removed, part))
        )

    reviewed = within_budget(required, rows.doubt, share)
    lift = ratio(sample.boot.mean(error, reviewed), sample.boot.mean(error))
    picks = [np.zeros_like(required), *(within_budget(required, rows.doubt, part) for part in SHARES)]
    curve = list({int(pick.sum()): point(pick) for pick in picks}.values())
    why = "no essay is reviewed, or the machine made no error"
    return Review(point(reviewed), figure(lift, why), point(rows.review), curve)


def _random_review(human: Floats, score: Floats, share: float) -> float:
    """QWK is 1 - observed / chance squared error, and both are linear in the share given the human mark."""
    chance = human.var() + score.var() + (human.mean() - score.mean()) ** 2
    observed = (1 - share) * np.mean((score - human) ** 2)
    return float(1 - ratio(observed, (1 - share) * chance + share * 2 * human.var()))


def measure_cut(sample: Sample, cut: float) -> Cut:
    people, machine = sample.human >= cut - 1e-9, sample.score >= cut - 1e-9
    kappa = agreement_draws(sample.boot, people.astype(float), machine.astype(float), step=1)["kappa"]
    return Cut(
        mark=sample.scale.spell(cut),
        accuracy=figure(sample.boot.mean(people == machine)),
        kappa=figure(kappa, ONE_LEVEL),
        false_pass=figure(sample.boot.mean(machine, ~people), "people failed no essay"),
        false_fail=figure(sample.boot.mean(~machine, people), "people passed no essay"),
        human_pass_rate=float(people.mean()),
        machine_pass_rate=float(machine.mean()),
    )
