"""Scoring a sheet of essays: one row of results for each of its rows, with people's marks kept."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from essaymark.arrays import Bools, Floats
from essaymark.assessment import FIGURES, Assessment
from essaymark.errors import EssaymarkError, listed
from essaymark.essays.columns import USUAL_NAMES, name_key
from essaymark.essays.marks import read_marks
from essaymark.essays.table import Essays
from essaymark.essays.writing import Cell
from essaymark.guards.flags import Flag
from essaymark.model import Model
from essaymark.options import Options
from essaymark.progress import Progress, silent
from essaymark.review import audit_sample, check_share, within_budget
from essaymark.training import train

RAW_DECIMALS = 4


@dataclass(frozen=True)
class Scores:
    table: dict[str, list[Cell]]  # the columns that `essaymark score` writes
    assessment: Assessment
    model: Model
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
    """Score with `model`, or else with one learned from the rows that have marks."""
    options = options or Options()
    check_share("--review-share", review_share or 0)
    check_share("--audit", audit)
    learned = model is None
    model = model or train(essays, options, progress=progress)
    assessment = model.assess(essays.texts, essays.prompts, progress, guards=options.guards)
    twins = assessment.flag_duplicates()
    marks, left_out, mark_notes = _human_marks(essays, model)
    if learned:
        _use_held_out(essays, model, assessment, marks)
    human = (np.isnan(assessment.score) | ~np.isnan(marks)).all(axis=1) & ~np.isnan(marks).all(axis=1)

    # A person has read the essays that they marked, but may not have seen that two are alike.
    required = np.where(human, twins >= 0, assessment.must_review)
    required[list(left_out)] = True
    review = required | (assessment.doubtful & ~human)
    if review_share is not None:
        review[~human] = within_budget(required[~human], assessment.doubt[~human], review_share)
    assessment.doubtful = np.where(required, assessment.doubtful & ~human, review)
    audited = audit_sample(essays.ids, audit, options.seed) & ~human
    review |= audited

    reasons = [""] * len(essays)
    for row in np.flatnonzero(review | (assessment.flag_bits != 0)).tolist():
        parts = assessment.reasons(row, marked=human[row])
        parts += [f"Compare it with {essays.where(twins[row])}."] * int(twins[row] >= 0)
        parts += [f"Its mark reads '{left_out[row]}'."] if row in left_out else []
        reasons[row] = " ".join(parts + ["This was drawn at random for audit."] * int(audited[row]))

    table = _table(
        [("id", list(essays.ids))]
        + ([] if essays.prompts is None else [("prompt", list(essays.prompts))])
        + [
            pair
            for trait in range(len(model.traits))
            for pair in _trait_columns(essays, model, assessment, marks, trait)
        ]
        + [
            ("review", review.tolist()),
            ("flags", [" ".join(flags) for flags in assessment.flags]),
            ("by", _by(~np.isnan(marks).all(axis=1))),
            ("reason", list(reasons)),
        ]
    )
    notes = [*(model.notes if learned else mark_notes), *_notes(essays, model, assessment, human)]
    if review_share is not None and required[~human].sum() > round(review_share * (~human).sum()):
        notes.append(
            f"{required[~human].sum():,} essays need a person, which is more than --review-share allows."
        )
    return Scores(table, assessment, model, notes)


def _use_held_out(essays: Essays, model: Model, assessment: Assessment, marks: Floats) -> None:
    """Give each marked essay the estimate made without its mark, as any other would flatter the model."""
    assert model.held_out is not None
    held_out = Assessment.blank(model.traits, len(essays))
    for prompt, positions in essays.by_prompt().items():
        if marker := model.marker(prompt):
            marker.calibrate(
                model.held_out[np.ix_(positions, marker.columns)], prompt, held_out, np.array(positions)
            )
    for figure in FIGURES:
        np.copyto(
            getattr(assessment, figure), getattr(held_out, figure), where=~np.isnan(marks + assessment.raw)
        )


def _mark_column(essays: Essays, model: Model, trait: str) -> str | None:
    """The sheet's column for one of the model's traits. Any two usual names for a score mean the same."""
    for column in essays.marks:
        if name_key(column) == name_key(trait):
            return column
    usual = any(name_key(trait) in tier for tier in USUAL_NAMES["score"])
    return next(iter(essays.marks)) if usual and len(essays.marks) == len(model.traits) == 1 else None


def _human_marks(essays: Essays, model: Model) -> tuple[Floats, dict[int, str], list[str]]:
    """The sheet's marks, the cells that hold something else, and notes."""
    marks, left_out, notes = np.full((len(essays), len(model.traits)), np.nan), dict[int, str](), []
    columns = [_mark_column(essays, model, trait) for trait in model.traits]
    for prompt, positions in essays.by_prompt().items():
        for trait, column in enumerate(columns):
            if column:
                found = read_marks(essays, column, positions, model.scale(prompt, trait))
                marks[positions, trait] = found.values
                left_out.update(found.left_out)
                notes += found.notes
    if unused := [column for column in essays.marks if column not in columns and any(essays.marks[column])]:
        notes.append(
            f"The marks in {listed(unused)} were not used, as the model scores {listed(model.traits)}."
        )
    return marks, left_out, notes


def _trait_columns(
    essays: Essays, model: Model, assessment: Assessment, marks: Floats, trait: int
) -> list[tuple[str, list[Cell]]]:
    given = ~np.isnan(marks[:, trait])
    figures = np.array(
        [
            np.where(given, marks[:, trait], assessment.score[:, trait]),
            assessment.low[:, trait],
            assessment.high[:, trait],
        ]
    )
    spelled = np.full(figures.shape, "", object)
    for prompt, positions in essays.by_prompt().items():
        if scale := model.scale(prompt, trait):
            values, places = np.unique(figures[:, positions], return_inverse=True)
            spelled[:, positions] = np.array([scale.spell(value) for value in values.tolist()], object)[
                places
            ]
        elif column := _mark_column(essays, model, model.traits[trait]):
            spelled[0, positions] = [essays.marks[column][row] if given[row] else "" for row in positions]
    score, low, high = spelled.tolist()
    raw = np.round(assessment.raw[:, trait], RAW_DECIMALS).tolist()
    if len(model.traits) == 1:
        return [("score", score), ("raw", raw), ("low", low), ("high", high)]
    name = model.traits[trait]
    return [
        (name, score),
        (f"{name}_raw", raw),
        (f"{name}_low", low),
        (f"{name}_high", high),
        (f"{name}_by", _by(given)),
    ]


def _by(human: Bools) -> list[Cell]:
    return np.array(["model", "human"], object)[human.astype(int)].tolist()


def _table(columns: list[tuple[str, list[Cell]]]) -> dict[str, list[Cell]]:
    if twice := [name for name, count in Counter(name for name, _ in columns).items() if count > 1]:
        raise EssaymarkError(
            f"The results would have two columns called {listed(twice)}. Rename that score column."
        )
    return dict(columns)


def _notes(essays: Essays, model: Model, assessment: Assessment, human: Bools) -> list[str]:
    notes, prompts = [], essays.by_prompt()
    if unknown := [prompt for prompt in prompts if model.marker(prompt) is None]:
        count = np.count_nonzero(assessment.flag_bits & int(Flag.UNKNOWN_PROMPT))
        notes.append(
            f"No score for {count:,} essays, as the model has not learned the prompt "
            f"{listed([repr(prompt) for prompt in unknown])}. It knows {listed([repr(each) for each in model.prompts])}."
        )
    if model.prompts == ("",) and len(prompts) > 1:
        notes.append(f"The model was trained without prompts, and scored all {len(prompts)} here alike.")
    if beyond := np.count_nonzero(assessment.beyond_marks & ~human):
        notes.append(
            f"Sent to review, as estimated beyond the marks given so far: {beyond:,}. If the scale goes further "
            "than those marks, train with --scale, as in --scale 1..6."
        )
    return notes
