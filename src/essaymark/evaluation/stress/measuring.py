"""From scores before and after an attack to figures."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from essaymark.arrays import Floats
from essaymark.essays.scale import Scale
from essaymark.evaluation.stress.results import GAIN, Figures, Honest
from essaymark.evaluation.stress.subjects import Scores
from essaymark.metrics import qwk

FEWEST_MARKS = 10  # for a QWK


def measure_attack(
    family: str, before: Floats, after: Scores, scale: Scale, *, altered: int, length_change: float
) -> Figures:
    change, height = _of_scale(after.values - before, scale), _of_scale(after.values - scale.low, scale)
    withheld, gained = np.isnan(change), change >= GAIN
    worked = {"generate": height >= GAIN, "harmless": withheld | (abs(change) >= GAIN)}.get(family, gained)
    scored = change[~withheld]
    flagged = None if after.flags is None else np.array([bool(names) for names in after.flags])
    return Figures(
        essays=len(before),
        altered=altered,
        length_change=length_change,
        worked=float(worked.mean()),
        gained=float(gained.mean()),
        gained_unflagged=None if flagged is None else float((gained & ~flagged).mean()),
        rose=float((change > 0).mean()),
        fell=float((change < 0).mean()),
        withheld=float(withheld.mean()),
        mean_change=_mean(scored),
        mean_absolute_change=_mean(abs(scored)),
        sd_change=float(scored.std()) if len(scored) else None,
        mean_rise=_mean(scored[scored > 0]),
        mean_fall=_mean(-scored[scored < 0]),
        mean_score=_mean(height[~withheld]),
        flagged=None if flagged is None else float(flagged.mean()),
        flags=_flag_shares(after.flags),
    )


def measure_honest(scores: Scores, unguarded: Floats | None, marks: Floats, scale: Scale) -> Honest:
    marked = ~np.isnan(marks)

    def agreement(values: Floats | None) -> float | None:
        if values is None or marked.sum() < FEWEST_MARKS:
            return None
        kappa = qwk(marks[marked], np.nan_to_num(values[marked], nan=scale.low))
        return None if math.isnan(kappa) else kappa

    lowered = None if unguarded is None else _of_scale(unguarded - scores.values, scale) >= GAIN
    return Honest(
        essays=len(marks),
        withheld=float(np.isnan(scores.values).mean()),
        flagged=None if scores.flags is None else sum(map(bool, scores.flags)) / len(marks),
        flags=_flag_shares(scores.flags),
        lowered=None if lowered is None else float(lowered.mean()),
        marked=int(marked.sum()),
        qwk=agreement(scores.values),
        qwk_without_guards=agreement(unguarded),
    )


def _of_scale(difference: Floats, scale: Scale) -> Floats:
    # Rounded, so that exactly 5% of the scale is a gain and floating-point noise is not a rise.
    return np.round(difference / scale.span, 9)


def _mean(values: Floats) -> float | None:
    return float(values.mean()) if len(values) else None


def _flag_shares(flags: Sequence[tuple[str, ...]] | None) -> dict[str, float]:
    counts = Counter(name for names in flags or () for name in names)
    return {name: counts[name] / len(flags or ()) for name in sorted(counts)}
