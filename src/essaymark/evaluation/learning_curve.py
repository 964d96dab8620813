"""How agreement grows with the number of marks, and what more marking would gain."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from essaymark.arrays import Bools, Floats
from essaymark.evaluation.agreement import moments
from essaymark.evaluation.predictions import Predictions
from essaymark.evaluation.sample import Sample, has_mark
from essaymark.options import Options
from essaymark.progress import Progress

if TYPE_CHECKING:
    from essaymark.evaluation.crossval import CrossValidation

SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2)
SHARES_OF_FEW = (1 / 8, 1 / 4, 1 / 2, 3 / 4)
FEW_MARKS = 100
DRAWS_OF_FEW = 4  # a point from fewer than FEW_MARKS is unsteady, so it is the mean of several draws
FEWEST_MARKS = 6
MARKS_TO_FORECAST = 30
FURTHEST = 4  # a forecast reaches at most this many times the marks there are
POWER = -0.25  # each doubling of the marks gains a little less than the one before
WORTHWHILE_GAIN = 0.01


@dataclass(frozen=True)
class LearningCurve:
    trait: str
    prompt: str
    marked: int  # in the file
    marks: list[int]  # learned from, at each point
    qwk: list[float]
    gain_from_doubling: float
    more_to_threshold: int | None  # None where the threshold is met, or out of reach
    answer: str


def learning_curves(
    validation: "CrossValidation",
    options: Options,
    samples: Sequence[Sample],
    goal: float,
    progress: Progress,
) -> list[LearningCurve]:
    """Hide a growing share of the marks from each fold, and score the same test essays."""
    marked = has_mark(validation.marks)
    points: dict[int, dict[float, list[tuple[float, float]]]] = {index: {} for index in range(len(samples))}
    jobs = []
    for family in validation.plan.families:
        mine = [index for index, sample in enumerate(samples) if sample.prompts[0] in family]
        if mine:
            fewest = min(_marks_learned(validation, samples[index], marked) for index in mine)
            for share in SHARES_OF_FEW if fewest < FEW_MARKS else SHARES:
                if share * fewest >= FEWEST_MARKS:
                    draws = DRAWS_OF_FEW if share * fewest < FEW_MARKS else 1
                    jobs += [(family, mine, share, draw) for draw in range(draws)]
    for done, (family, mine, share, draw) in enumerate(jobs):
        progress("Learning curve", done, len(jobs))
        kept = _keep(validation, marked, share, (options.seed, draw))
        cells = {
            name: np.where(kept, column, "").tolist() for name, column in validation.essays.marks.items()
        }
        parts, _ = replace(validation, essays=replace(validation.essays, marks=cells)).run(options, [family])
        for index in mine if parts else []:  # a draw can be too alike to learn from
            point = (
                _marks_learned(validation, samples[index], kept),
                _qwk(samples[index], Predictions.joined(parts)),
            )
            points[index].setdefault(share, []).append(point)
    progress("Learning curve", len(jobs), len(jobs))

    curves = []
    for index, sample in enumerate(samples):
        whole = _marks_learned(validation, sample, marked), _qwk(sample, sample.rows)
        curve = np.array([*(np.mean(draws, axis=0) for draws in points[index].values()), whole])
        total = int((validation.rows_of(sample.prompts) & ~np.isnan(validation.marks[:, sample.trait])).sum())
        sizes, qwks = curve[np.isfinite(curve[:, 1])].T
        forecast = forecast_marking(sizes, qwks, total, goal)
        curves.append(
            LearningCurve(
                sample.trait_name, sample.label, total, [round(n) for n in sizes], qwks.tolist(), *forecast
            )
        )
    return curves


def forecast_marking(sizes: Floats, qwks: Floats, marked: int, goal: float) -> tuple[float, int | None, str]:
    """Extend the curve as a - b * marks ** POWER from its last point, with b fitted to all."""
    if marked < MARKS_TO_FORECAST or len(sizes) < 3:
        more = max(MARKS_TO_FORECAST - marked, 10)
        return math.nan, None, f"{marked} marks are too few to tell. Mark {more} more and evaluate again."
    slope = max(0.0, float(np.polyfit(-(sizes**POWER), qwks, 1)[0]))
    counts = np.arange(marked, FURTHEST * marked + 1)
    expected = np.minimum(qwks[-1] + slope * (sizes[-1] ** POWER - counts**POWER), 1)
    now, gain = float(expected[0]), float(expected[marked] - expected[0])
    doubling = f"{marked:,} more would add about {gain:.3f} to a QWK of {now:.2f}"
    if now < goal <= expected[-1]:
        more = _rounded_up(int(np.argmax(expected >= goal)))
        return gain, more, f"Mark about {more:,} more to take QWK from {now:.2f} to {goal:.2f}."
    if now < goal:
        return gain, None, f"More marks alone are unlikely to reach a QWK of {goal:.2f}: {doubling}."
    if gain < WORTHWHILE_GAIN:
        return gain, None, f"You have marked enough: {doubling}."
    return (
        gain,
        None,
        f"You have enough marks for a QWK of {goal:.2f}, and more would still help: {doubling}.",
    )


def _rounded_up(count: int) -> int:
    step = 5 * 10 ** max(0, len(str(count)) - 2)
    return step * math.ceil(count / step)


def _keep(validation: "CrossValidation", marked: Bools, share: float, seed: tuple[int, int]) -> Bools:
    """A random share of each prompt's marks. With one seed, a larger share holds a smaller one."""
    random, kept = np.random.default_rng(seed), np.zeros_like(marked)
    for positions in validation.essays.by_prompt().values():
        rows = random.permutation([row for row in positions if marked[row]]).astype(int)
        kept[rows[: math.ceil(share * len(rows))]] = True
    return kept


def _marks_learned(validation: "CrossValidation", sample: Sample, kept: Bools) -> float:
    rows = kept & validation.rows_of(sample.prompts) & ~np.isnan(validation.marks[:, sample.trait])
    return float(np.mean([(fold.fitted & rows).sum() for fold in validation.folds]))


def _qwk(sample: Sample, predictions: Predictions) -> float:
    again = replace(sample, rows=predictions.take(np.isin(predictions.essay, sample.rows.essay)))
    return float(moments(sample.boot, sample.human, again.score, sample.averaged_over).qwk[0].mean())
