"""Scoring a sheet of essays: one row of results for each of its rows, with people's marks kept."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from essaymark.arrays import Bools, Floats
from essaymark.assessment import FIGURES, Assessment
from essaymark.errors import EssaymarkError, listed
from essaymark.essays.table import Essays
from essaymark.essays.writing import Cell
from essaymark.guards.flags import Flag
from essaymark.kept_marks import KeptMarks, kept_marks, spell
from essaymark.model import Model
from essaymark.options import Options
from essaymark.progress import Progress, silent
from essaymark.review import audit_sample, check_share, within_budget
from essaymark.starter import FirstLook, first_look
from essaymark.training import TooFewMarksError, train

RAW_DECIMALS = 4


@dataclass(frozen=True)
class Scores:
    table: dict[str, list[Cell]]  # the columns that `essaymark score` writes
    assessment: Assessment
    model: Model | None  # None where there were too few marks to learn from
    notes: list[str]


def score_essays(
    essays: Essays,
    model: Model | None = None,
    options: Options | None = None,
    *,
    review_share: float | None = None,
    audit: float = 0,
    progress: Progress = silent,
) -> Scores:
    """Score with `model`, or else with one learned from the rows that have marks.

    Without a model, a prompt that has no marks yet gets an order and the essays to mark first, and no scores.
    """
    options = options or Options()
    check_share("--review-share", review_share or 0)
    check_share("--audit", audit)
    learning = model is None
    if learning and essays.marks:
        with suppress(TooFewMarksError):
            model = train(essays, options, progress=progress)
    if model:
        assessment = model.assess(essays.texts, essays.prompts, progress, guards=options.guards)
    else:
        assessment = Assessment.blank(tuple(essays.marks) or ("score",), len(essays))
    kept = kept_marks(essays, assessment.traits, model, (model.options if model else options).scale)
    if learning and model:
        _use_held_out(essays, model, assessment, kept.given)
    unlearned = [prompt for prompt in essays.by_prompt() if not (model and model.marker(prompt))]
    first = first_look(essays, unlearned, options, assessment) if learning and unlearned else None

    if essays.unreadable:
        assessment.flag_bits[np.array(essays.unreadable) != ""] = int(Flag.UNREADABLE)

    has_mark = np.asarray(kept.given.any(axis=1))
    human = has_mark & (np.isnan(assessment.score) | kept.given).all(axis=1)
    review, reasons = _review(essays, assessment, human, kept, first, review_share, audit, options.seed)
    given: dict[str, Sequence[Cell] | None] = {
        "id": essays.ids,
        "name": essays.names,
        "prompt": essays.prompts,
    }
    table = _table(
        [
            *((name, list(cells)) for name, cells in given.items() if cells is not None),
            *_score_columns(essays, model, assessment, kept),
            *([("percentile", _whole_numbers(first.percentile))] if first else []),
            ("review", review.tolist()),
            ("flags", [" ".join(flags) for flags in assessment.flags]),
            ("by", _by(has_mark)),
            ("reason", list(reasons)),
        ]
    )
    notes = list(model.notes if learning and model else kept.notes)
    if first:
        notes.append(_first_look_note(unlearned))
    if model:
        notes += _notes(essays, model, assessment, human, [] if first else unlearned)
    if review_share is not None and (needed := (assessment.must_review & ~human).sum()) > round(
        review_share * (~human).sum()
    ):
        notes.append(f"{needed:,} essays need a person, which is more than --review-share allows.")
    return Scores(table, assessment, model, notes)


def _use_held_out(essays: Essays, model: Model, assessment: Assessment, given: Bools) -> None:
    """Give each marked essay the estimate made without its mark, as any other would flatter the model."""
    assert model.held_out is not None
    held_out = Assessment.blank(model.traits, len(essays))
    for prompt, positions in essays.by_prompt().items():
        if marker := model.marker(prompt):
            estimates = model.held_out[np.ix_(positions, marker.columns)]
            marker.calibrate(estimates, prompt, held_out, np.array(positions))
    replaced = given & ~np.isnan(assessment.raw)
    for figure in FIGURES:
        np.copyto(getattr(assessment, figure), getattr(held_out, figure), where=replaced)


def _review(
    essays: Essays,
    assessment: Assessment,
    human: Bools,
    kept: KeptMarks,
    first: FirstLook | None,
    share: float | None,
    audit: float,
    seed: int,
) -> tuple[Bools, list[str]]:
    """Which essays go to a person, and each essay's reasons."""
    twins = assessment.flag_duplicates()
    more = {
        row: [f"Compare it with {essays.where(twins[row])}."] for row in np.flatnonzero(twins >= 0).tolist()
    }
    for row, problem in (*enumerate(essays.unreadable or ()), *enumerate(essays.cautions or ())):
        if problem and not human[row]:
            more.setdefault(row, []).append(problem)
    for row, cell in kept.left_out.items():
        more.setdefault(row, []).append(f"Its mark reads '{cell}'.")
    for row in first.mark_first if first else ():
        if not human[row]:
            more.setdefault(row, []).append("Mark this one first.")
    required = assessment.must_review & ~human  # a person has read the essays that they marked
    required[list(more)] = True
    assessment.doubtful &= ~human
    if share is not None:
        chosen = np.zeros_like(required)
        chosen[~human] = within_budget(required[~human], assessment.doubt[~human], share)
        assessment.doubtful = np.where(required, assessment.doubtful, chosen)
    audited = audit_sample(essays.ids, audit, seed) & ~human
    for row in np.flatnonzero(audited).tolist():
        more.setdefault(row, []).append("This was drawn at random for audit.")
    review, reasons = required | assessment.doubtful | audited, [""] * len(essays)
    for row in np.flatnonzero(review | (assessment.flag_bits != 0)).tolist():
        reasons[row] = " ".join([*assessment.reasons(row, marked=human[row]), *more.get(row, ())])
    return review, reasons


def _score_columns(
    essays: Essays, model: Model | None, assessment: Assessment, kept: KeptMarks
) -> Iterator[tuple[str, list[Cell]]]:
    figures = np.array([assessment.score, assessment.low, assessment.high])
    for trait, name in enumerate(assessment.traits):
        spelled = np.full((3, len(essays)), "", object)
        for prompt, positions in essays.by_prompt().items():
            if scale := model and model.scale(prompt, trait):
                spelled[:, positions] = spell(scale, figures[:, positions, trait])
        np.copyto(spelled[0], kept.spelled[:, trait], where=kept.given[:, trait])
        score, low, high = spelled.tolist()
        raw = (np.round(assessment.raw[:, trait], RAW_DECIMALS) + 0.0).tolist()
        if len(assessment.traits) == 1:
            yield from [("score", score), ("raw", raw), ("low", low), ("high", high)]
        else:
            yield from [(name, score), (f"{name}_raw", raw), (f"{name}_low", low), (f"{name}_high", high)]
            yield f"{name}_by", _by(kept.given[:, trait])


def _whole_numbers(values: Floats) -> list[Cell]:
    return [None if math.isnan(value) else int(value) for value in values.tolist()]


def _quoted(prompts: Iterable[str]) -> str:
    return listed([repr(prompt) for prompt in prompts])


def _first_look_note(prompts: list[str]) -> str:
    where = f" for the prompt {_quoted(prompts)}" if any(prompts) else ""
    return (
        f"There are too few marks to learn from{where}, so there are no scores. `raw` and `percentile` give "
        "a first order, which leans on length: it is not a grade. Mark the essays sent to review and run "
        "this again. If the marks are in a column that was not found, name it with --score."
    )


def _by(human: Bools) -> list[Cell]:
    return np.array(["model", "human"], object)[human.astype(int)].tolist()


def _table(columns: list[tuple[str, list[Cell]]]) -> dict[str, list[Cell]]:
    if twice := [name for name, count in Counter(name for name, _ in columns).items() if count > 1]:
        raise EssaymarkError(
            f"The results would have two columns called {listed(twice)}. Rename that score column."
        )
    return dict(columns)


def _notes(
    essays: Essays, model: Model, assessment: Assessment, human: Bools, unknown: list[str]
) -> list[str]:
    notes, prompts = [], essays.by_prompt()
    if unknown:
        count = np.count_nonzero(assessment.flag_bits & int(Flag.UNKNOWN_PROMPT))
        notes.append(
            f"No score for {count:,} essays, as the model has not learned the prompt "
            f"{_quoted(unknown)}. It knows {_quoted(model.prompts)}."
        )
    if model.prompts == ("",) and len(prompts) > 1:
        notes.append(f"The model was trained without prompts, and scored all {len(prompts)} here alike.")
    if beyond := np.count_nonzero(assessment.beyond_marks & ~human):
        notes.append(
            f"Sent to review, as estimated beyond the marks given so far: {beyond:,}. If the scale goes "
            "further than those marks, train with --scale, as in --scale 1..6."
        )
    return notes
