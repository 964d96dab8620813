"""Whether one method's lead over another is more than chance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from essaymark.arrays import Floats
from essaymark.evaluation.agreement import ONE_LEVEL, mean_over_prompts
from essaymark.evaluation.bootstrap import Draws, Figure, figure

# With five folds the test cannot reach p < .05, whatever they show.
WILCOXON_FOLDS = 10
WILCOXON_ESSAYS = 20  # in each fold


@dataclass(frozen=True)
class Outcome:
    """What a comparison needs of one method on one prompt."""

    prompt: str
    qwk: Draws
    by_fold: Floats  # empty where the folds are too small


@dataclass(frozen=True)
class Difference:
    qwk: Figure  # the first method's minus the second's
    bootstrap_p: float
    folds: int
    folds_won: int
    wilcoxon_p: float
    wilcoxon_undefined: str | None


@dataclass(frozen=True)
class Comparison:
    trait: str
    method: str
    against: str
    mean: Difference
    prompts: dict[str, Difference]


def compare(
    trait: str, names: tuple[str, str], ours: Sequence[Outcome], theirs: Sequence[Outcome], fisher: bool
) -> Comparison:
    """The two methods' outcomes must come from the same resamples of the same essays."""
    pairs = list(zip(ours, theirs, strict=True))
    prompts = {a.prompt: _difference(a.qwk - b.qwk, a.by_fold - b.by_fold) for a, b in pairs}
    defined = [(a, b) for a, b in pairs if np.isfinite(a.qwk[0] + b.qwk[0])] or pairs
    means = [mean_over_prompts([pair[side].qwk for pair in defined], fisher) for side in (0, 1)]
    by_fold = np.concatenate([a.by_fold - b.by_fold for a, b in pairs])
    return Comparison(trait, *names, _difference(means[0] - means[1], by_fold), prompts)


def _difference(lead: Draws, by_fold: Floats) -> Difference:
    by_fold = np.round(by_fold[np.isfinite(by_fold)], 12)
    wilcoxon_p, why = math.nan, None
    if len(by_fold) < WILCOXON_FOLDS:
        why = f"it needs {WILCOXON_FOLDS} folds of {WILCOXON_ESSAYS} essays or more (-k or --splits)"
    elif not by_fold.any():
        why = "the methods tie in every fold"
    else:
        from scipy.stats import wilcoxon

        wilcoxon_p = float(wilcoxon(by_fold).pvalue)
    won = int((by_fold > 0).sum())
    return Difference(figure(lead, ONE_LEVEL), _two_sided_p(lead), len(by_fold), won, wilcoxon_p, why)


def _two_sided_p(lead: Draws) -> float:
    resampled = np.round(lead[1:][np.isfinite(lead[1:])], 12)
    if not len(resampled):
        return math.nan
    rarer = min((resampled <= 0).sum(), (resampled >= 0).sum())
    return min(1.0, float(2 * (rarer + 1) / (len(resampled) + 1)))
