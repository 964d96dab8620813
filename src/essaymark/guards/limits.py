"""Where each guard draws its line: from held-out marked essays, and further out the fewer there are."""

import math

import numpy as np

from essaymark.arrays import Floats

# For each sign that sets text aside or asks for review: the share of honest essays that may pass its limit,
# and the least that the limit can be.
ALLOWANCES = {
    "strays": (0.024, 0.06),
    "lists": (0.002, 0.25),
    "repeated": (0.012, 0.06),
    "fillers": (0.001, 0.08),
    "copied": (0.005, 0.1),
    "disorder": (0.012, -3.0),
    "distance": (0.001, 1.5),
}
# The signs that withhold a score have fixed limits, raised only if the marked essays would often pass them.
WITHHOLDING_LIMITS = {"salad": 2.0, "unknown": 0.55, "far_fetched": 0.26, "off_topic": -1.2}
UNREAD_SUSPECTS, MOST_UNREAD_SUSPECTS = 0.03, 4
CAUTION = 15  # with this many marked essays, a guard takes half of its allowance
FAR_BEYOND = 1.25  # the weakest writers are the farthest from the rest, and are not unusual for that
MOST_WITHHELD = 0.007
OFF_TOPIC_COST = 0.004  # the QWK that withholding marked essays as off topic may cost
OFF_TOPIC_CAUTION, SALAD_CAUTION = 50, 100  # nats, shared among the marked essays


def set_limits(levels: dict[str, Floats], credit: Floats | None) -> dict[str, float]:
    """`credit` is how far each essay's mark is above the lowest of the scale, in standard deviations."""
    if credit is None:
        # Nobody has vouched for these essays, so the most suspect in each way cannot set the limit.
        count = len(levels["strays"])
        kept = count - min(math.ceil(UNREAD_SUSPECTS * count), MOST_UNREAD_SUSPECTS)
        levels, credit = {name: np.sort(level)[:kept] for name, level in levels.items()}, np.full(kept, 2.0)
    limits = {name: _allowing(levels[name], *allowance) for name, allowance in ALLOWANCES.items()}
    for name, floor in WITHHOLDING_LIMITS.items():
        # An essay among the lowest marks may really be nonsense, so it does not move the limit.
        credited = np.where(credit > 0, levels[name], -np.inf)
        limits[name] = max(floor, float(np.quantile(credited, 1 - MOST_WITHHELD, method="higher")))
    limits["distance"] *= FAR_BEYOND
    limits["salad"] += SALAD_CAUTION / len(credit)
    # Where people gave credit to essays that stray, as they do with stories, the topic is taken more widely.
    farthest = np.argsort(-levels["off_topic"])
    passed = int(np.searchsorted(np.cumsum(credit[farthest] ** 2) / (2 * len(credit)), OFF_TOPIC_COST))
    widest = float(levels["off_topic"][farthest[min(passed, len(credit) - 1)]])
    limits["off_topic"] = max(limits["off_topic"], widest) + OFF_TOPIC_CAUTION / len(credit)
    return limits


def _allowing(honest: Floats, share: float, floor: float) -> float:
    """A value that about `share` of honest essays exceed, or fewer, and at least `floor`."""
    ordered = np.sort(honest[np.isfinite(honest)])
    if len(ordered) < 3:
        return 1e9
    beyond = share * (len(honest) + 1) * len(honest) / (len(honest) + CAUTION)
    if beyond >= 1:
        return max(floor, float(ordered[-min(int(beyond), len(ordered) // 10 + 1)]))
    # Too few to show that quantile: go on along an exponential tail with the spread of the upper quarter.
    upper = ordered[-max(3, len(ordered) // 4) :]
    return max(floor, float(ordered[-1] - math.log(beyond) * (upper[1:].mean() - upper[0])))
