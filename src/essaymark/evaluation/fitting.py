"""Learning from one fold and scoring its test essays, by the same calls that users make."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from essaymark.arrays import Bools, Floats, Ints
from essaymark.essays.scale import Scale
from essaymark.essays.table import Essays
from essaymark.evaluation.cache import remembered
from essaymark.evaluation.predictions import ESTIMATES, Predictions
from essaymark.model import Model
from essaymark.options import Options
from essaymark.plan import Plan
from essaymark.progress import Progress, silent
from essaymark.training import train

# Prompts with different scales are put on this one to be learned together.
COMMON_SCALE = Scale(0, 100)


def assess(
    model: Model, essays: Essays, rows: Ints, progress: Progress = silent, guards: bool = True
) -> Predictions:
    tested = essays.take(rows.tolist())
    shared = np.zeros(len(rows), dtype=bool)
    for prompt, positions in tested.by_prompt().items():
        marker = model.marker(prompt)
        shared[positions] = marker is not None and (len(marker.prompts) > 1 or marker.prompts == ("",))
    return Predictions.of(model.assess(tested.texts, tested.prompts, progress, guards=guards), rows, shared)


def fit_and_score(
    fitted: Essays,
    tested: Essays,
    options: Options,
    *,
    dev: Bools | None,
    plan: Plan | None,
    cache: bool,
    progress: Progress,
) -> Predictions:
    """A row for each of `tested`, of which only the text and the prompt are read."""

    def compute() -> Predictions:
        return assess(
            train(fitted, options, dev=dev, plan=plan, progress=progress), tested, np.arange(len(tested))
        )

    if not cache:
        return compute()
    inputs = {
        "options": asdict(options),
        "files": [_version_of(value) for value in options.settings.values() if value],
        "fitted": [
            fitted.texts,
            fitted.prompts,
            list(fitted.marks.items()),
            dev is not None and dev.tolist(),
        ],
        "tested": [tested.texts, tested.prompts],
        "scales": plan and [[prompt, plan.scales[prompt]] for family in plan.families for prompt in family],
    }
    return remembered(inputs, compute)


def fit_across_prompts(
    fitted: Essays, tested: Essays, options: Options, *, plan: Plan, cache: bool, progress: Progress
) -> Predictions:
    """Score a prompt that has no marks of its own. Of that prompt, only its scale is used."""
    low, span = _ranges(fitted, plan)
    common = COMMON_SCALE.snap((plan.values(fitted) - low) / span * COMMON_SCALE.span)
    marks = {name: [COMMON_SCALE.spell(mark) for mark in common[:, i]] for i, name in enumerate(plan.traits)}
    options = replace(options, scale=str(COMMON_SCALE), question=None, source=None)
    pooled = replace(fitted, prompts=None, marks=marks)
    found = fit_and_score(
        pooled, replace(tested, prompts=None), options, dev=None, plan=None, cache=cache, progress=progress
    )
    low, span = _ranges(tested, plan)
    estimates = {name: low + getattr(found, name) / COMMON_SCALE.span * span for name in ESTIMATES}
    for prompt, rows in tested.by_prompt().items():
        for trait in range(len(plan.traits)):
            if scale := plan.scale(prompt, trait):
                for name in ("score", "low", "high"):
                    estimates[name][rows, trait] = scale.snap(estimates[name][rows, trait])
    return replace(found, **estimates, shared=np.ones(len(tested), dtype=bool))


def _ranges(essays: Essays, plan: Plan) -> tuple[Floats, Floats]:
    """The lowest mark and the span of each essay's scale, for each trait."""
    ranges = np.full((2, len(essays), len(plan.traits)), np.nan)
    for prompt, rows in essays.by_prompt().items():
        for trait in range(len(plan.traits)):
            if scale := plan.scale(prompt, trait):
                ranges[0, rows, trait], ranges[1, rows, trait] = scale.low, scale.span or np.nan
    return ranges[0], ranges[1]


def _version_of(setting: object) -> list[tuple[int, int]] | None:
    """The sizes and times of the file or folder that a setting names, so new files meet no old results."""
    try:
        path = Path(str(setting))
        found = [each.stat() for each in (sorted(path.iterdir()) if path.is_dir() else [path])]
    except (OSError, ValueError):
        return None
    return [(status.st_size, status.st_mtime_ns) for status in found]
