"""How closely two sets of scores agree, by the definitions of ETS's RSMTool."""

from dataclasses import dataclass

import numpy as np

from essaymark.arrays import Floats, Ints
from essaymark.evaluation.bootstrap import Bootstrap, Draws, Figure, figure, ratio

ROUNDING = 1e-9

ONE_LEVEL = "all the scores are the same"
ONE_HUMAN_LEVEL = "the human marks are all the same"
ONE_SIDE_CONSTANT = "one side gives every essay the same score"
WHY_UNDEFINED = {"r": ONE_SIDE_CONSTANT} | dict.fromkeys(["smd", "r2", "sd_ratio"], ONE_HUMAN_LEVEL)


@dataclass(frozen=True)
class Moments:
    """Of a human's marks and another's scores: a row per draw, a column per part. Variances divide by n."""

    n: Floats
    human_mean: Floats
    other_mean: Floats
    human_var: Floats
    other_var: Floats
    cov: Floats

    @property
    def gap(self) -> Floats:
        return self.other_mean - self.human_mean

    @property
    def human_sd(self) -> Floats:
        return np.sqrt(self.human_var * ratio(self.n, self.n - 1))

    @property
    def other_sd(self) -> Floats:
        return np.sqrt(self.other_var * ratio(self.n, self.n - 1))

    @property
    def qwk(self) -> Floats:
        squared_gap = np.where(np.abs(self.gap) < ROUNDING, 0, self.gap**2)
        return ratio(2 * self.cov, self.human_var + self.other_var + squared_gap)

    @property
    def r(self) -> Floats:
        return ratio(self.cov, np.sqrt(self.human_var * self.other_var))

    @property
    def smd(self) -> Floats:
        return ratio(self.gap, self.human_sd)

    @property
    def pooled_smd(self) -> Floats:
        return ratio(self.gap, np.sqrt((self.human_sd**2 + self.other_sd**2) / 2))


def moments(boot: Bootstrap, human: Floats, other: Floats, part: Ints | None = None) -> Moments:
    """Rows where either is NaN are left out."""
    both = ~np.isnan(human + other)
    parts = 1 if part is None else max(1, int(part.max()) + 1)
    part = np.where(both, 0 if part is None else part, -1)
    n = boot.sums(1, part, parts)

    def mean(values: Floats) -> Floats:
        return ratio(boot.sums(values, part, parts), n)

    def spread(values: Floats) -> tuple[Floats, Floats, Floats, float]:
        centre = float(values[both][0]) if both.any() else 0.0
        centred = values - centre
        first, second = mean(centred), mean(centred**2)
        variance = second - first**2
        return centred, first, np.where(variance <= ROUNDING * second, 0, variance), centre

    h, h_mean, h_var, h_centre = spread(human)
    o, o_mean, o_var, o_centre = spread(other)
    cov = np.where(h_var * o_var == 0, 0, mean(h * o) - h_mean * o_mean)
    return Moments(n, h_mean + h_centre, o_mean + o_centre, h_var, o_var, cov)


def agreement_draws(
    boot: Bootstrap, human: Floats, other: Floats, *, step: float | None = None, fold: Ints | None = None
) -> dict[str, Draws]:
    """Every figure, averaged over `fold` if given. Those that count matches need the scale's `step`."""
    both = ~np.isnan(human + other)
    folds = 1 if fold is None else int(fold.max()) + 1
    part = np.where(both, 0 if fold is None else fold, -1)
    m = moments(boot, human, other, fold)
    mse = boot.means((other - human) ** 2, part, folds)
    draws = {
        "qwk": m.qwk,
        "r": m.r,
        "smd": m.smd,
        "mse": mse,
        "rmse": np.sqrt(mse),
        "r2": 1 - ratio(mse, m.human_var),
        "sd_ratio": ratio(m.other_sd, m.human_sd),
    }
    if step is not None:
        steps_apart = np.round(np.abs(other - human) / step, 6)
        exact = boot.means(steps_apart == 0, part, folds)
        by_chance = ratio(_chance_matches(boot, human, other, part, folds), m.n**2)
        draws["kappa"] = ratio(exact - by_chance, 1 - by_chance)
        draws["exact_pct"] = 100 * exact
        draws["adjacent_pct"] = 100 * boot.means(steps_apart <= 1, part, folds)
    return {name: by_fold.mean(axis=1) for name, by_fold in draws.items()}


def _chance_matches(boot: Bootstrap, human: Floats, other: Floats, part: Ints, parts: int) -> Floats:
    """The sum over levels of one side's count times the other's."""
    sides = np.round([human, other], 6)
    shared = np.intersect1d(*sides)
    levels = max(1, len(shared))
    counts = []
    for side in sides:
        cell = part * levels + np.searchsorted(shared, side)
        counts.append(boot.sums(1, np.where((part >= 0) & np.isin(side, shared), cell, -1), parts * levels))
    return (counts[0] * counts[1]).reshape(-1, parts, levels).sum(axis=2)


def figures(draws: dict[str, Draws]) -> dict[str, Figure]:
    return {name: figure(values, WHY_UNDEFINED.get(name, ONE_LEVEL)) for name, values in draws.items()}


def mean_over_prompts(draws: list[Draws], fisher: bool = False) -> Draws:
    """The mean of a figure over the prompts where it is defined, through Fisher's z if asked."""
    defined = np.array([values for values in draws if np.isfinite(values[0])] or draws)
    if not fisher or len(defined) == 1:
        return defined.mean(axis=0)
    return np.tanh(np.arctanh(np.clip(defined, -0.999, 0.999)).mean(axis=0))  # z is infinite at 1
