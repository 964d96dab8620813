"""Counts by score level, and the essays on which machine and people are furthest apart."""

import math
from dataclasses import dataclass

import numpy as np

from essaymark.arrays import Floats, Ints
from essaymark.essays.scale import Scale
from essaymark.evaluation.sample import Sample

MOST_BANDS = 13
MOST_DISAGREEMENTS = 10


@dataclass(frozen=True)
class Confusion:
    levels: list[str]
    counts: list[list[int]]  # a row per human level, a column per machine level
    human: list[int]
    machine: list[int]


@dataclass(frozen=True)
class Disagreement:
    id: str
    prompt: str
    human: str
    score: str  # "" where it was withheld
    raw: float
    flags: str
    review: bool
    text: str | None


def bands(scale: Scale, *marks: Floats) -> tuple[list[str], list[Ints]]:
    """Names for the scale's levels, and each mark's place among them. A long scale is cut into bands."""
    levels = scale.levels()
    size = 1 if scale.labels else math.ceil(len(levels) / MOST_BANDS)
    ends = [(part[0], part[-1]) for part in np.split(levels, range(size, len(levels), size))]
    names = ["–".join(scale.spell(end) for end in dict.fromkeys(pair)) for pair in ends]
    return names, [np.rint((scale.snap(side) - scale.low) / scale.step).astype(int) // size for side in marks]


def confusion(sample: Sample) -> Confusion:
    names, (human, machine) = bands(sample.scale, sample.human, sample.score)
    counts = np.bincount(human * len(names) + machine, minlength=len(names) ** 2).reshape(len(names), -1)
    return Confusion(names, counts.tolist(), counts.sum(axis=1).tolist(), counts.sum(axis=0).tolist())


def largest_disagreements(sample: Sample, quote: bool) -> list[Disagreement]:
    gap = np.abs(sample.score - sample.human)
    order = np.lexsort((-np.abs(sample.raw - sample.human), -gap))
    order = order[gap[order] > 1e-9]
    each_once = np.sort(np.unique(sample.rows.essay[order], return_index=True)[1])
    essays, rows, spell = sample.essays, sample.rows, sample.scale.spell
    return [
        Disagreement(
            id=essays.ids[rows.essay[row]],
            prompt=essays.prompts[rows.essay[row]] if essays.prompts else "",
            human=spell(sample.human[row]),
            score=spell(rows.score[row, sample.trait]),
            raw=float(rows.raw[row, sample.trait]),
            flags=str(rows.flags[row]),
            review=bool(rows.review[row]),
            text=essays.texts[rows.essay[row]] if quote else None,
        )
        for row in order[each_once[:MOST_DISAGREEMENTS]]
    ]
