"""Scoring a sheet of essays: one row of results for each of its rows, with people's marks kept."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from essaymark.assessment import Assessment
from essaymark.essays.table import Essays
from essaymark.essays.writing import Cell
from essaymark.guards.flags import Flag
from essaymark.kept_marks import kept_marks
from essaymark.model import Model
from essaymark.options import Options
from essaymark.progress import Progress, silent
from essaymark.results import Part, Results, prompts_in, use_held_out
from essaymark.review import Review
from essaymark.spreading import spread
from essaymark.starter import first_look
from essaymark.summary import Summary
from essaymark.training import TooFewMarksError, train
from essaymark.workers import Pool


@dataclass(frozen=True)
class Scores:
    table: dict[str, list[Cell]]  # the columns that `essaymark score` writes
    assessment: Assessment
    model: Model | None  # None where there were too few marks to learn from
    notes: list[str]
    summary: Summary


def score_essays(
    essays: Essays,
    model: Model | None = None,
    options: Options | None = None,
    *,
    review_share: float | None = None,
    audit: float = 0,
    pool: Pool | None = None,
    progress: Progress = silent,
) -> Scores:
    """Score with `model`, or else with one learned from the rows that have marks.

    Without a model, a prompt that has no marks yet gets an order and the essays to mark first, and no scores.
    A `pool`, from `open_pool`, shares the scoring among its workers.
    """
    options, rows = options or Options(), slice(0, len(essays))
    review, learning = Review(review_share, audit, options.seed), model is None
    if learning and essays.marks:
        with suppress(TooFewMarksError):
            model = train(essays, options, progress=progress)
    if model:
        assessment = spread(model, pool).assess(essays.texts, essays.prompts, progress, guards=options.guards)
    else:
        assessment = Assessment.blank(tuple(essays.marks) or ("score",), len(essays))
    kept = kept_marks(essays, assessment.traits, model, (model.options if model else options).scale)
    if learning and model and model.held_out is not None:
        use_held_out(model, model.held_out, prompts_in(essays, rows), assessment, kept.given(rows))
    unlearned = [prompt for prompt in essays.by_prompt() if not (model and model.marker(prompt))]
    first = first_look(essays, unlearned, options, assessment) if learning and unlearned else None
    if essays.unreadable:
        assessment.flag_bits[np.array(essays.unreadable) != ""] = int(Flag.UNREADABLE)

    whole = Part(rows, assessment, np.fromiter(map(len, essays.texts), int))
    results = Results(
        essays, lambda: [whole], model, kept, assessment.flag_duplicates(), review, learning, first
    )
    (table,) = results.tables()
    return Scores(table, assessment, model, results.notes(), results.summary)
