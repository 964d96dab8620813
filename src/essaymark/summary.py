"""What a run's results add up to."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from essaymark.drift import Drift
from essaymark.essays.scale import Scale


@dataclass(frozen=True)
class Scored:
    """One trait of the prompts that share a scorer."""

    prompts: tuple[str, ...]
    trait: str
    scale: Scale


@dataclass
class Summary:
    scored: int = 0
    kept: int = 0  # their marks
    unscored: int = 0
    review: int = 0
    flags: Counter[str] = field(default_factory=Counter)
    # How many essays the model gave each score. A labelled scale counts its labels from 0.
    scores: dict[Scored, Counter[float]] = field(default_factory=lambda: defaultdict(Counter))
    drift: list[Drift] | None = None  # None where there are too few essays or marks to tell
