"""From a method's estimate to a score, an interval and a doubt, all learned on held-out estimates."""

import math
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import numpy as np

from essaymark.arrays import Floats, State, checked
from essaymark.essays.scale import Scale
from essaymark.metrics import qwk

COVERAGE = 0.9
MOST_STRETCH = 1.75  # estimates that spread less than this implies are mostly noise, not to be magnified
GRID = 33
SMOOTHING = 0.18  # in standard deviations of the marks
EVEN_ERROR_ESSAYS = 15  # how strongly the error at each score is drawn toward the error overall
# A few marks can be matched by luck, so what they show is tempered by what is usual, in standard deviations.
LUCKY_ESSAYS, LEAST_REACH, USUAL_ERROR = 15, 1.1, 0.45
DOUBTFUL_SHARE = 0.05


class Calibrated(NamedTuple):
    raw: Floats
    stretched: Floats
    score: Floats
    low: Floats
    high: Floats
    doubt: Floats

    def within(self, lowest: float, highest: float) -> "Calibrated":
        kept = _between(np.array([self.raw, self.score, self.low, self.high]), lowest, highest)
        return Calibrated(kept[0], self.stretched, kept[1], kept[2], kept[3], self.doubt)


@dataclass(frozen=True)
class Calibration:
    scale: Scale
    as_published: bool  # plain rounding, with no stretch
    essays: int  # held out
    mark_mean: float
    mark_spread: float
    estimate_mean: float
    stretch: float
    grid: Floats
    error: Floats  # the typical error of an estimate at each point of the grid
    reach: float = 0.0  # the interval's half width, in typical errors
    doubtful: float = 0.0  # the doubt that few held-out essays exceed
    agreement: float | None = None  # held-out QWK
    mean_error: float = 0.0  # to be expected, in the scale's own points

    @classmethod
    def fit(cls, estimates: Floats, marks: Floats, scale: Scale, as_published: bool) -> "Calibration":
        """Learn from the essays that have both a mark and a held-out estimate."""
        spread = float(np.nanstd(marks))
        held_out = ~np.isnan(estimates + marks)
        estimates, marks = estimates[held_out], marks[held_out]
        raw = np.clip(estimates, scale.low, scale.high)
        squared = (marks - raw) ** 2
        grid = np.linspace(raw.min(), raw.max(), GRID)
        near = np.exp(-0.5 * ((grid[:, None] - raw) / (SMOOTHING * spread)) ** 2)
        variance = (near @ squared + EVEN_ERROR_ESSAYS * squared.mean()) / (
            near.sum(axis=1) + EVEN_ERROR_ESSAYS
        )
        error = np.maximum(np.sqrt(variance), scale.step / 100)
        # Split conformal prediction. Under nine essays there is no such rank, and the interval is the scale.
        misses = np.sort(np.sqrt(squared) / np.interp(raw, grid, error))
        rank = math.ceil(COVERAGE * (len(marks) + 1))
        least = LEAST_REACH * spread * math.sqrt(LUCKY_ESSAYS / (LUCKY_ESSAYS + len(marks))) / error.mean()
        fitted = cls(
            scale=scale,
            as_published=as_published,
            essays=len(marks),
            mark_mean=float(marks.mean()),
            mark_spread=spread,
            estimate_mean=float(estimates.mean()),
            stretch=float(np.clip(marks.std() / max(estimates.std(), 1e-12), 1, MOST_STRETCH))
            * (1 + 1 / len(marks)),
            grid=grid,
            error=error,
            reach=float(max(misses[rank - 1] if rank <= len(marks) else scale.span / error.min(), least)),
        )
        own = fitted.apply(estimates)
        agreement = qwk(marks, own.score)
        return replace(
            fitted,
            doubtful=float(np.quantile(own.doubt, 1 - DOUBTFUL_SHARE, method="higher")),
            agreement=None if math.isnan(agreement) else agreement,
            mean_error=float(np.append(np.abs(marks - own.score), [USUAL_ERROR * spread] * 3).mean()),
        )

    def apply(self, estimates: Floats) -> Calibrated:
        scale = self.scale
        estimates = np.rint(estimates * 1e8) / 1e8  # the last bits of a matrix product depend on the batch
        raw = _between(estimates, scale.low, scale.high)
        # Regression shrinks toward the mean; people do not, so scores are stretched to their spread.
        stretched = self.mark_mean + self.stretch * (estimates - self.estimate_mean)
        error = np.interp(raw, self.grid, self.error)
        within = self.reach * error - scale.step * (
            0.5 - 1e-6
        )  # so that rounding keeps only marks within reach
        snapped = scale.snap([raw if self.as_published else stretched, raw - within, raw + within])
        score, low, high = snapped[0], snapped[1], snapped[2]
        doubt = ((score - raw) ** 2 + error**2) / self.mark_spread**2
        return Calibrated(raw, stretched, score, np.minimum(low, score), np.maximum(high, score), doubt)

    def state(self) -> State:
        return {**asdict(self), "scale": self.scale.state()}

    @classmethod
    def from_state(cls, state: State) -> "Calibration":
        grid, error = checked([state["grid"], state["error"]], np.float64, 2, GRID)
        return cls(**{**state, "scale": Scale.from_state(state["scale"]), "grid": grid, "error": error})


def _between(values: Floats, lowest: float, highest: float) -> Floats:
    """As `np.clip`, which takes three times as long over one essay."""
    return np.minimum(np.maximum(values, lowest), highest)
