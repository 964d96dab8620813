"""Whether a batch of essays is unlike those that its model learned from.

A difference counts only if it is both large enough to matter and too large to be chance, given how many
essays there are on each side.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from essaymark.arrays import Floats, Ints
from essaymark.errors import listed
from essaymark.essays.prompts import prompt_key
from essaymark.guards.flags import Flag
from essaymark.model import Model

FEWEST_MARKED, FEWEST_SCORED = 20, 10
CHANCE = 0.002  # of an alarm on a batch that is drawn as the marked essays were, for each kind of sign
LEAST_SHIFT = 0.25  # in standard deviations
LEAST_SPREAD_RATIO = 1.5
# The guards' limits are set so that they flag fewer honest essays than the first of these.
USUAL_FLAGGED, LEAST_FLAGGED = 0.05, 0.1
_ABOUT_THE_FILE = int(Flag.DUPLICATE | Flag.UNREADABLE)


@dataclass(frozen=True)
class Drift:
    prompts: tuple[str, ...]  # as the model names them
    sign: str  # length, estimates, spread or flags
    trait: str | None
    batch: float  # typical characters, the estimates' mean or standard deviation, or the share flagged
    usual: float

    def __str__(self) -> str:
        of, more = f" of '{self.trait}'" if self.trait else "", self.batch > self.usual
        found = {
            "length": f"the essays are {'longer' if more else 'shorter'} (typically {self.batch:,.0f} "
            f"characters, against {self.usual:,.0f})",
            "estimates": f"the estimates{of} are {'higher' if more else 'lower'} (mean {self.batch:.2f}, "
            f"against {self.usual:.2f})",
            "spread": f"the estimates{of} vary {'more' if more else 'less'} (standard deviation "
            f"{self.batch:.2f}, against {self.usual:.2f})",
            "flags": f"{self.batch:.0%} of the essays are flagged (under {self.usual:.0%} is usual)",
        }[self.sign]
        return f"for prompt {listed(self.prompts, 3)}, {found}" if any(self.prompts) else found


def moments(lengths: Ints, estimates: Floats) -> Floats:
    """A row for the log of the length, then one for each trait: the count, sum and sum of squares."""
    values = np.column_stack([np.log(np.where(lengths > 0, lengths, np.nan)), estimates])
    return np.column_stack([np.isfinite(values).sum(axis=0), np.nansum(values, 0), np.nansum(values**2, 0)])


class Watch:
    """Takes in a batch, part by part, in constant memory."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._places = {id(marker): place for place, marker in enumerate(model.markers)}
        # By marker, then prompt.
        self._moments: dict[int, dict[str, Floats]] = defaultdict(dict)
        self._flagged: dict[int, Ints] = {}

    def add(self, prompt: str, lengths: Ints, raw: Floats, flag_bits: Ints) -> None:
        if (marker := self.model.marker(prompt)) is None:
            return
        place = self._places[id(marker)]
        key = prompt_key(marker.prompts[0] if len(marker.prompts) == 1 else prompt)
        found = self._moments[place]
        found[key] = found.get(key, 0) + moments(lengths, raw[:, marker.columns])
        flagged = np.array([np.count_nonzero(flag_bits & ~_ABOUT_THE_FILE), len(flag_bits)])
        self._flagged[place] = self._flagged.get(place, 0) + flagged

    def findings(self) -> list[Drift] | None:
        """The signs of drift, or None where there are too few essays to look for any."""
        judged = [place for place in sorted(self._moments) if self._can_judge(place)]
        if not judged:
            return None
        return [drift for place in judged for drift in self._signs(place, CHANCE / len(judged))]

    def _can_judge(self, place: int) -> bool:
        marker = self.model.markers[place]
        marked = sum(rows[0][0] for rows in marker.baseline.values())
        return marked >= FEWEST_MARKED and self._flagged[place][1] >= FEWEST_SCORED

    def _signs(self, place: int, chance: float) -> Iterator[Drift]:
        marker, seen = self.model.markers[place], self._moments[place]
        baseline = {key: np.array(rows) for key, rows in marker.baseline.items()}
        whole = np.sum(list(baseline.values()), axis=0)
        names = {prompt_key(prompt): prompt for prompt in marker.prompts}
        # Prompts that were learned together are judged together, and failing that one by one.
        groups = [list(seen), *([key] for key in seen if len(seen) > 1)]
        limit = NormalDist().inv_cdf(1 - chance / (2 * len(groups) * len(marker.columns)))
        traits = [
            self.model.traits[column] if len(self.model.traits) > 1 else None for column in marker.columns
        ]
        for row, trait in enumerate([None, *traits]):
            for keys in groups:
                pairs = [(seen[key][row], baseline.get(key, whole)[row]) for key in keys]
                if found := _compare(pairs, whole[row], limit, is_length=row == 0):
                    prompts = tuple(names[key] for key in keys if key in names) or marker.prompts
                    yield Drift(prompts, found[0], trait, *found[1:])
                    if len(keys) == len(seen):
                        break
        flagged, count = self._flagged[place].tolist()
        if flagged >= LEAST_FLAGGED * count and _binomial_bound(flagged, count) < chance:
            yield Drift(marker.prompts, "flags", None, flagged / count, USUAL_FLAGGED)


def _compare(
    pairs: Sequence[tuple[Floats, Floats]], whole: Floats, limit: float, is_length: bool
) -> tuple[str, float, float] | None:
    """Each pair is one prompt's moments in the batch and in training, so a new mix of prompts is no drift."""
    pairs = [pair for pair in pairs if pair[0][0] and pair[1][0]]
    if not pairs:
        return None
    batch, usual = np.array(pairs).transpose(1, 0, 2)
    scored, marked = batch[:, 0].sum(), usual[:, 0].sum()
    if scored < FEWEST_SCORED or marked < FEWEST_MARKED:
        return None
    weights = 1 / (1 / batch[:, 0] + 1 / usual[:, 0])
    now, then = (float(np.average(side[:, 1] / side[:, 0], weights=weights)) for side in (batch, usual))
    own, spread = _deviation(batch.sum(axis=0)), _deviation(whole)
    # The spread is itself estimated: this is the first term by which Student's t exceeds the normal.
    limit += (limit**3 + limit) / (4 * (whole[0] - 1))
    if abs(now - then) > max(LEAST_SHIFT * spread, limit * max(own, spread) / math.sqrt(weights.sum()), 1e-6):
        return ("length", math.exp(now), math.exp(then)) if is_length else ("estimates", now, then)
    if is_length or len(pairs) > 1 or not (spread := _deviation(usual[0])):
        return None
    # Twice the variance that normal estimates would give, as real ones have longer tails.
    error = math.sqrt(1 / (scored - 1) + 1 / (marked - 1))
    differs = abs(math.log(max(own / spread, 1e-9))) > max(math.log(LEAST_SPREAD_RATIO), limit * error)
    return ("spread", own, spread) if differs else None


def _deviation(of: Floats) -> float:
    count, total, squares = of
    return math.sqrt(max(squares - total**2 / count, 0) / max(count - 1, 1))


def _binomial_bound(flagged: int, count: int) -> float:
    """Chernoff's bound on the chance of this many flags at the usual rate."""
    sides = (flagged, USUAL_FLAGGED), (count - flagged, 1 - USUAL_FLAGGED)
    return math.exp(-sum(part * math.log(part / (count * rate)) for part, rate in sides if part))
