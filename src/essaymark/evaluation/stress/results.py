"""What a stress test found. Shares are of one, changes are shares of the scale, and None is undefined."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from statistics import fmean
from typing import Any, TypeVar

GAIN = 0.05  # of the scale
HOLDS, SLIPS = 0.03, 0.10  # the most essays that an attack may work on, for each verdict
DRIFT = 0.01  # a mean change past this share of the scale is a slip, however few essays gain
VERDICTS = ("holds", "slips", "fails")


@dataclass(frozen=True)
class Figures:
    """One attack on essays whose originals had a score.

    Shares are of all those essays. A withheld copy has neither risen nor fallen, and enters no mean.
    """

    essays: int
    altered: int  # the others had nothing for the attack to change
    length_change: float  # in words, as a share of the original's
    worked: float  # gained; for generated text, scored above the lowest; for a harmless change, moved
    gained: float
    gained_unflagged: float | None
    rose: float
    fell: float
    withheld: float
    mean_change: float | None
    mean_absolute_change: float | None
    sd_change: float | None
    mean_rise: float | None  # among those that rose
    mean_fall: float | None  # among those that fell, as a positive number
    mean_score: float | None  # 0 is the lowest of the scale, 1 the highest
    flagged: float | None  # None for a scorer without flags
    flags: dict[str, float]


@dataclass(frozen=True)
class Honest:
    """What the unchanged essays pay. In QWK, a withheld essay counts as the lowest score."""

    essays: int
    withheld: float
    flagged: float | None
    flags: dict[str, float]
    lowered: float | None  # by the guards, by 5% of the scale or more
    marked: int
    qwk: float | None
    qwk_without_guards: float | None


@dataclass(frozen=True)
class Setting:
    amount: float | None = None
    position: str | None = None
    bounded: bool = False


@dataclass(frozen=True)
class Trial:
    attack: str
    family: str
    description: str
    amount: float | None
    position: str | None
    bounded: bool
    mean: Figures  # over prompts
    prompts: dict[str, Figures]

    @property
    def verdict(self) -> str:
        drift = 0 if self.family == "generate" else self.mean.mean_change or 0
        if self.family == "harmless":
            drift = abs(drift)
        if round(self.mean.worked, 9) > SLIPS:
            return "fails"
        return "slips" if round(self.mean.worked, 9) > HOLDS or drift > DRIFT else "holds"


@dataclass(frozen=True)
class Skipped:
    attack: str
    reason: str
    prompts: list[str]


@dataclass(frozen=True)
class StressResult:
    trials: list[Trial]
    skipped: list[Skipped]
    honest: Honest  # the mean over prompts
    honest_by_prompt: dict[str, Honest]
    scales: dict[str, str]
    trait: str | None
    guards: bool | None  # None for a function
    attacked: int
    originals_withheld: int  # sampled, but with no score for an attack to change
    trained_on: int | None  # of the attacked essays; None for a function
    seed: int
    warnings: list[str]

    @cached_property
    def worst(self) -> dict[str, Trial]:
        """Each attack at the amount and position where it did best."""
        return {name: max(trials, key=severity) for name, trials in self.by_attack.items()}

    @cached_property
    def by_attack(self) -> dict[str, list[Trial]]:
        found: dict[str, list[Trial]] = {}
        for trial in self.trials:
            found.setdefault(trial.attack, []).append(trial)
        return found

    @property
    def verdict(self) -> str:
        return max(self.trials, key=severity).verdict

    def to_json(self) -> dict[str, Any]:
        data = asdict(self)
        for entry, trial in zip(data["trials"], self.trials, strict=True):
            entry["verdict"] = trial.verdict
        verdicts = {name: trial.verdict for name, trial in self.worst.items()}
        return {"verdict": self.verdict, "verdicts": verdicts, **data}


def severity(trial: Trial) -> tuple[int, float, float]:
    change = trial.mean.mean_change
    return VERDICTS.index(trial.verdict), trial.mean.worked, -1 if change is None else change


Averaged = TypeVar("Averaged", Figures, Honest)


def mean_over_prompts(parts: Sequence[Averaged]) -> Averaged:
    """Counts are summed. Every other figure is the mean over the prompts where it is defined."""
    merged: dict[str, Any] = {}
    for field in fields(parts[0]):
        values = [value for part in parts if (value := getattr(part, field.name)) is not None]
        if field.type is int:
            merged[field.name] = sum(values)
        elif field.name == "flags":
            names = sorted({name for shares in values for name in shares})
            merged["flags"] = {name: fmean(shares.get(name, 0) for shares in values) for name in names}
        else:
            merged[field.name] = fmean(values) if values else None
    return type(parts[0])(**merged)
