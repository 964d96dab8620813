"""All that `evaluate` finds, and its form as JSON and as a table of predictions."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any

import numpy as np

from essaymark.arrays import Floats
from essaymark.essays.scale import Scale
from essaymark.essays.writing import Cell
from essaymark.evaluation.compare import Comparison
from essaymark.evaluation.learning_curve import LearningCurve
from essaymark.evaluation.results import MethodResult
from essaymark.evaluation.sample import prompts_of
from essaymark.evaluation.scoring import Scored
from essaymark.evaluation.settings import Thresholds
from essaymark.evaluation.verdict import Verdict


@dataclass(frozen=True)
class LeftOut:
    id: str
    row: int | None
    trait: str
    reason: str


@dataclass(frozen=True)
class Provenance:
    essays: int  # in the file
    only_learned_from: int  # marked, and in the test part of no fold that was run
    data_sha256: str  # of the ids, texts, prompts and marks as read, whatever the file's format
    seed: int
    resamples: int
    fisher: bool
    options: dict[str, dict[str, Any]]  # by method
    versions: dict[str, str]


@dataclass(frozen=True)
class Evaluation:
    verdict: Verdict  # on the first method
    design: str
    methods: list[MethodResult]  # one for each trait of each method
    comparisons: list[Comparison]
    learning_curves: list[LearningCurve]
    thresholds: Thresholds
    left_out: list[LeftOut]
    notes: list[str]
    provenance: Provenance
    scored: Scored = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        """Everything but the predictions, at full precision, with None for an undefined figure."""
        return {f.name: _plain(getattr(self, f.name)) for f in fields(self) if f.name != "scored"}

    def predictions(self) -> dict[str, Sequence[Cell]]:
        """Columns for `write_table`, with a row for each time an essay was tested."""
        essays, plan, runs = self.scored.essays, self.scored.plan, self.scored.runs
        rows = runs[0].predictions.essay
        tested, prompts = essays.take(rows.tolist()), prompts_of(essays)[rows].tolist()
        columns: dict[str, Sequence[Cell]] = {"id": tested.ids}
        if tested.prompts:
            columns["prompt"] = tested.prompts
        columns["fold"] = runs[0].predictions.fold.tolist()
        for trait, name in enumerate(plan.traits):
            scales = [plan.scale(prompt, trait) for prompt in prompts]
            start = f"{name}_" * (len(plan.traits) > 1)
            columns[f"{start}human"] = _spelled(self.scored.marks[rows, trait], scales)
            for run in runs:
                found = run.predictions
                own = start if run is runs[0] else f"{start}{run.name}_"
                columns[f"{own}machine"] = _spelled(found.score[:, trait], scales)
                columns[f"{own}raw"] = found.raw[:, trait].tolist()
                if run is runs[0]:
                    columns[f"{own}low"] = _spelled(found.low[:, trait], scales)
                    columns[f"{own}high"] = _spelled(found.high[:, trait], scales)
        columns |= {
            "review": runs[0].predictions.review.tolist(),
            "flags": runs[0].predictions.flags.tolist(),
        }
        return columns | {
            f"input_{name}" if name in columns else name: cells for name, cells in tested.extra.items()
        }


def _spelled(values: Floats, scales: Sequence[Scale | None]) -> list[str]:
    return [scale.spell(value) if scale else "" for value, scale in zip(values.tolist(), scales, strict=True)]


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if is_dataclass(value):
        return {f.name: _plain(getattr(value, f.name)) for f in fields(value)}
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value if isinstance(value, str | int | float | None) else str(value)
