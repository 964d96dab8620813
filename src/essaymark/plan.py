"""Each prompt's scale for each trait, and which prompts seem to share one."""

import math
from contextlib import suppress
from dataclasses import dataclass, field
from typing import cast

import numpy as np

from essaymark.arrays import Floats
from essaymark.errors import EssaymarkError
from essaymark.essays.marks import Marks, read_marks
from essaymark.essays.scale import Scale
from essaymark.essays.table import Essays
from essaymark.marker import RELIABLE_MARKS
from essaymark.options import Options

STANDS_ALONE = 400  # marks; two prompts with this many each have nothing to gain from the other
SHOWS_SCALE = 30  # marks; another prompt may then reach only a little beyond them
FARTHEST_MEAN = 2.0  # standard deviations
ODD_MARKS = 3  # a rare mark can turn up in one prompt alone
IMPLAUSIBLE = math.log(1e-4)


@dataclass(frozen=True)
class Plan:
    traits: tuple[str, ...]
    families: list[tuple[str, ...]]
    scales: dict[str, dict[str, Scale]]  # by prompt, then trait
    notes: list[str] = field(default_factory=list)

    def scale(self, prompt: str, trait: str | int = 0) -> Scale | None:
        return self.scales.get(prompt, {}).get(trait if isinstance(trait, str) else self.traits[trait])

    def values(self, essays: Essays) -> Floats:
        """The marks as numbers, a column per trait, and NaN where there is none."""
        values = np.full((len(essays), len(self.traits)), np.nan)
        for prompt, positions in essays.by_prompt().items():
            for column, trait in enumerate(self.traits):
                if scale := self.scale(prompt, trait):
                    values[positions, column] = read_marks(essays, trait, positions, scale).values
        return values


def read_scales(essays: Essays, options: Options) -> Plan:
    traits = tuple(essays.marks)
    if not traits:
        raise EssaymarkError(
            "There is no column of marks to learn from. Name it with --score, or score with a trained "
            "model: -m MODEL."
        )
    declared = Scale.parse(spec) if (spec := options.scale or essays.scale) else None
    positions = essays.by_prompt()

    def read(family: list[str]) -> list[Marks]:
        rows = sorted(row for prompt in family for row in positions[prompt])
        return [read_marks(essays, trait, rows, declared) for trait in traits]

    own = {prompt: read([prompt]) for prompt in positions}
    families: dict[str, tuple[list[str], list[Marks]]] = {}
    for prompt in sorted(positions, key=lambda prompt: -_count(own[prompt])):
        for first, (family, theirs) in families.items() if 0 < _count(own[prompt]) < STANDS_ALONE else ():
            with suppress(EssaymarkError):  # marks that cannot be read as one column share no scale
                together = read([*family, prompt])
                if all(map(_share_scale, theirs, own[prompt], together)):
                    families[first] = ([*family, prompt], together)
                    break
        else:
            families[prompt] = ([prompt], own[prompt])
    order = {prompt: place for place, prompt in enumerate(positions)}
    found = sorted(families.values(), key=lambda pair: min(map(order.__getitem__, pair[0])))
    return Plan(
        traits,
        [tuple(sorted(family, key=order.__getitem__)) for family, _ in found],
        {
            prompt: {trait: each.scale for trait, each in zip(traits, marks, strict=True) if each.scale}
            for family, marks in found
            for prompt in family
        },
        [note for _, marks in found for each in marks for note in each.notes],
    )


def _count(marks: list[Marks]) -> int:
    return max((len(_given(each)) for each in marks), default=0)


def _given(marks: Marks) -> Floats:
    return marks.values[~np.isnan(marks.values)]


def _share_scale(larger: Marks, smaller: Marks, together: Marks) -> bool:
    """Whether both sets of marks could have been drawn from the two together."""
    if not (larger.scale and smaller.scale and together.scale):
        return larger.scale is smaller.scale
    if larger.scale == smaller.scale:
        return True
    if bool(larger.scale.labels) != bool(smaller.scale.labels) or larger.scale.suffix != smaller.scale.suffix:
        return False
    if together.scale.labels:
        return True
    many, few, step = _given(larger), _given(smaller), together.scale.step
    if len(many) >= RELIABLE_MARKS and together.scale.span > 1.5 * larger.scale.span + step:
        return False
    if abs(few.mean() - many.mean()) > (FARTHEST_MEAN + 1 / len(few)) * max(many.std(), step):
        return False
    for own, other in ((larger, smaller), (smaller, larger)):
        # Could the other's marks have kept to this one's scale by chance? A few stand for too little alone.
        sample = _given(other if len(_given(other)) >= RELIABLE_MARKS else together)
        gaps = np.abs(cast(Scale, own.scale).snap(sample) - sample)
        off_scale = int(np.sum(gaps >= together.scale.step / 2))
        chance = 1 - max(off_scale - min(len(sample) // RELIABLE_MARKS, ODD_MARKS), 0) / len(sample)
        if len(_given(own)) * math.log(max(chance, 1e-9)) < IMPLAUSIBLE:
            return False
    return True
