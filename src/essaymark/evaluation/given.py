"""Scores that are not made by cross-validation: those of a saved model, and those in a column."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from essaymark.arrays import Floats
from essaymark.errors import EssaymarkError, listed
from essaymark.essays.columns import name_key
from essaymark.essays.marks import read_marks
from essaymark.essays.scale import Scale
from essaymark.essays.spelling import read_number
from essaymark.essays.table import Essays
from essaymark.evaluation.predictions import ESTIMATES, Predictions
from essaymark.evaluation.sample import has_mark, prompts_of
from essaymark.evaluation.scoring import Run, Scored
from essaymark.options import Options
from essaymark.plan import Plan, read_scales
from essaymark.progress import Progress

if TYPE_CHECKING:
    from essaymark.model import Model

# As in RSMTool, an unrounded score may lie this share of a step beyond the scale.
TRIM = 0.4998
UNLEARNED = "the model has not learned its prompt"


def from_model(essays: Essays, model: "Model", guards: bool, progress: Progress) -> Scored:
    from essaymark.evaluation.fitting import assess

    columns = _model_columns(list(essays.marks), model.traits)
    model.assess([], None if essays.prompts is None else [])  # refuses essays that need a prompt and lack one
    served: dict[tuple[str, ...], list[str]] = {}
    for prompt in essays.by_prompt():
        if marker := model.marker(prompt):
            served.setdefault(marker.prompts, []).append(prompt)
    scales: dict[str, dict[str, Scale]] = {prompt: {} for prompt in essays.by_prompt()}
    plan = Plan(tuple(essays.marks), [tuple(family) for family in served.values()], scales)
    marks = np.full((len(essays), len(columns)), np.nan)
    scorable, notes = np.zeros(marks.shape, dtype=bool), list[str]()
    for family in plan.families:
        rows = np.flatnonzero(np.isin(prompts_of(essays), family))
        for trait, name in enumerate(plan.traits):
            if own := model.scale(family[0], columns[trait]):
                scale, marks[rows, trait], said = _marks_for_model(essays, name, rows.tolist(), own)
                scorable[rows, trait], notes = True, notes + said
                for prompt in family:
                    plan.scales[prompt][name] = scale
    left_out = dict.fromkeys([(row, trait) for row, trait in np.argwhere(~scorable).tolist()], UNLEARNED)
    if unknown := [prompt for prompt in essays.by_prompt() if not model.marker(prompt)]:
        notes.append(
            f"Prompt {listed(unknown)} is left out: the model has learned only {listed(model.prompts)}."
        )

    rows = np.flatnonzero(has_mark(marks))
    found = assess(model, essays, rows, progress, guards)
    found = replace(found, **{name: getattr(found, name)[:, columns] for name in ESTIMATES})
    seen = [essays.ids[row] for row in rows[model.trained_on(essays.texts[row] for row in rows)]]
    if seen:
        notes.append(
            f"The model was trained on {len(seen):,} of these {len(rows):,} essays ({listed(seen)}). "
            "Take them out, or leave out -m to cross-validate."
        )
    run = Run(model.options.method, found, replace(model.options, guards=guards and model.options.guards))
    return Scored(essays, "a saved model", [run], marks, plan, found.shared, left_out, notes, len(seen))


def _model_columns(names: list[str], traits: Sequence[str]) -> list[int]:
    """The model's trait for each column of marks."""
    keys = [name_key(trait) for trait in traits]
    if len(names) == len(traits) == 1:
        return [0]
    if strays := [name for name in names if name_key(name) not in keys]:
        raise EssaymarkError(
            f"The model does not score '{strays[0]}'. Give --score any of: {listed(traits)}."
        )
    return [keys.index(name_key(name)) for name in names]


def _marks_for_model(
    essays: Essays, column: str, rows: list[int], own: Scale
) -> tuple[Scale, Floats, list[str]]:
    """The marks on the model's scale, which is extended if they reach beyond it."""
    try:
        marks = read_marks(essays, column, rows, own)
    except EssaymarkError:
        marks = read_marks(essays, column, rows)
        if own.labels or not marks.scale or marks.scale.labels:
            raise EssaymarkError(
                f"The marks in '{column}' are on the scale {marks.scale}, and the model scores on {own}. "
                "Train it again with a --scale that holds them all."
            ) from None
    if marks.scale and bool(marks.scale.labels) != bool(own.labels):
        raise EssaymarkError(f"The marks in '{column}' are not on the model's scale, {own}. Check --score.")
    _check_scale(column, marks.values, own, "the model's scores")
    steps = (marks.values[~np.isnan(marks.values)] - own.low) / own.step
    scale = widened(own, own.low + own.step * np.concatenate([np.floor(steps + 1e-9), np.ceil(steps - 1e-9)]))
    beyond = [f"The marks in '{column}' reach beyond {own}, the only scores that the model gives."]
    return scale, marks.values, marks.notes + beyond * (scale != own)


def from_columns(essays: Essays, columns: Sequence[str], options: Options) -> Scored:
    """One column for each trait; or, for one trait, a column for each system to compare."""
    plan = read_scales(essays, options)
    marks, traits = plan.values(essays), len(plan.traits)
    if traits > 1 and len(columns) != traits:
        raise EssaymarkError(
            f"There are {traits} --score columns. Give a --predicted column for each, in order."
        )
    notes = list(plan.notes)
    raw = np.full((len(essays), len(columns)), np.nan)
    score = raw.copy()
    for trait in range(traits):
        mine = [trait] if traits > 1 else list(range(len(columns)))
        for family in plan.families:
            if (scale := plan.scale(family[0], trait)) is None:
                continue
            rows = np.flatnonzero(np.isin(prompts_of(essays), family) & ~np.isnan(marks[:, trait]))
            for column in mine:
                cells = [essays.extra[columns[column]][row] for row in rows.tolist()]
                values = {cell: _read_score(cell, scale) for cell in set(cells)}
                raw[rows, column] = [values[cell] for cell in cells]
                _check_scale(columns[column], raw[rows, column], scale, "the marks")
            block = rows[:, None], np.array(mine)
            if options.scale is None:
                scale = widened(scale, raw[block])
            trimmed = np.clip(raw[block], scale.low - TRIM * scale.step, scale.high + TRIM * scale.step)
            if beyond := int((np.abs(trimmed - raw[block]) > 0).sum()):
                notes.append(
                    f"{beyond:,} predicted scores beyond {scale} were trimmed. --scale sets the scale."
                )
            raw[block], score[block] = trimmed, scale.snap(trimmed)
            for prompt in family:
                plan.scales[prompt][plan.traits[trait]] = scale

    left_out = {}
    for row, column in np.argwhere(np.isnan(raw) & ~np.isnan(marks)).tolist():
        name, cell = columns[column], essays.extra[columns[column]][row].strip()
        reason = f"'{cell[:40]}' in '{name}' is not a score" if cell else f"'{name}' is blank"
        left_out[row, column % traits] = reason
    if left_out:
        notes.append(
            f"{len({row for row, _ in left_out}):,} marked essays have no predicted score and are left out. "
            "If the system declined to score them, these figures flatter it."
        )
    marked = has_mark(marks)
    systems = [list(range(traits))] if traits > 1 else [[column] for column in range(len(columns))]
    runs = [
        Run(", ".join(columns[c] for c in mine), _bare(score[:, mine], raw[:, mine]).take(marked))
        for mine in systems
    ]
    design = f"the scores in {listed([repr(column) for column in columns])}"
    return Scored(essays, design, runs, marks, plan, None, left_out, notes)


def widened(scale: Scale, scores: Floats) -> Scale:
    """The scale with room for these scores, if they are whole steps: a few marks may not show its ends."""
    scores = scores[~np.isnan(scores)]
    steps = (scores - scale.low) / scale.step
    if scale.labels or not len(scores) or not np.allclose(steps, np.rint(steps), rtol=0, atol=1e-6):
        return scale
    return replace(scale, low=min(scale.low, float(scores.min())), high=max(scale.high, float(scores.max())))


def _read_score(cell: str, scale: Scale) -> float:
    try:
        if scale.labels:
            return scale.value(cell)
        # "3,578" cannot be thousands on a scale that stops short of them.
        number = read_number(cell.replace(",", ".") if scale.high < 1000 else cell)
    except EssaymarkError:
        return math.nan
    return math.nan if number is None else number.value


def _check_scale(column: str, values: Floats, scale: Scale, whose: str) -> None:
    values = values[~np.isnan(values)]
    outside = (values < scale.low - scale.step) | (values > scale.high + scale.step)
    if outside.sum() > len(values) / 2:
        raise EssaymarkError(
            f"Column '{column}' runs from {values.min():g} to {values.max():g}, and {whose} are on the scale "
            f"{scale}. Put the two on one scale."
        )
    slack = 2 * max(scale.span, 3 * scale.step)
    if len(far := np.unique(values[(values < scale.low - slack) | (values > scale.high + slack)])):
        raise EssaymarkError(
            f"Column '{column}' has {far[0]:g}, far outside the scale of {whose}, {scale}. "
            "If that stands for no score, clear those cells."
        )


def _bare(score: Floats, raw: Floats) -> Predictions:
    """Scores for every essay of the file, with no interval, doubt or flag."""
    n, unknown = len(score), np.full_like(score, np.nan)
    no = np.zeros(n, dtype=bool)
    return Predictions(
        np.arange(n),
        np.zeros(n, dtype=int),
        score,
        raw,
        raw,
        unknown,
        unknown,
        unknown[:, 0],
        no,
        no,
        np.full(n, ""),
        no,
    )
