"""The experiments of the feature-optimisation paper, on any marked essays."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from essaymark.arrays import Floats, Ints
from essaymark.errors import EssaymarkError, listed
from essaymark.essays.marks import read_marks
from essaymark.essays.scale import Scale
from essaymark.essays.table import Essays
from essaymark.evaluation.folds import Design, make_folds
from essaymark.evaluation.sweep_summary import Outcome, summarise
from essaymark.evaluation.sweep_trials import run_trial
from essaymark.methods.published.feature_table import check_english
from essaymark.methods.published.features import profiles
from essaymark.options import Options
from essaymark.plan import read_scales
from essaymark.progress import Progress, silent
from essaymark.workers import Pool, in_parallel

FEWEST_FOLDS, MOST_FOLDS = 4, 20
FEWEST_MARKS = 20
OWN_SWEEP = 100  # marks; prompts that share a scale are swept as one if any has fewer
ESSAYS_PER_WORKER = 50


@dataclass(frozen=True)
class Topic:
    """The marked essays of a prompt, or of several small ones on one scale."""

    name: str
    texts: list[str]
    marks: Floats
    scale: Scale
    fold: Ints


def sweep(
    essays: Essays,
    options: Options | None = None,
    *,
    folds: int = 10,
    second: str | None = None,
    exhaustive: bool = False,
    pool: Pool | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Cross-validate the settings of `optimized` on each prompt, and return the figures as JSON's types.

    With `second`, a column among `essays.extra`, the mark is the mean of the two raters'. Of the options, the
    scale, language and seed count. The folds run on `pool`, or else on this machine's cores.
    """
    topics, notes = make_topics(essays, options or Options(), folds, second)
    outcomes = [run_topic(topic, folds, exhaustive, progress, pool) for topic in topics]
    mark = next(iter(essays.marks))
    return {
        "mark": f"the mean of {mark} and {second}" if second else mark,
        "notes": notes,
        **summarise(outcomes, blocks_of(folds), exhaustive),
    }


def make_topics(
    essays: Essays, options: Options, folds: int, second: str | None
) -> tuple[list[Topic], list[str]]:
    if not FEWEST_FOLDS <= folds <= MOST_FOLDS:
        raise EssaymarkError(f"Give -k a number from {FEWEST_FOLDS} to {MOST_FOLDS}, not {folds}.")
    if len(essays.marks) != 1:
        raise EssaymarkError(
            "A sweep takes one column of marks. Name it with --score, and a second rater's with --second."
        )
    plan = read_scales(essays, options)
    marks, positions = plan.values(essays)[:, 0], essays.by_prompt()
    marks[[not text.strip() for text in essays.texts]] = np.nan
    topics, notes = [], list(plan.notes)
    too_few: list[str] = []
    for family in plan.families:
        apart = all(np.isfinite(marks[positions[prompt]]).sum() >= OWN_SWEEP for prompt in family)
        for prompts in [(prompt,) for prompt in family] if apart else [family]:
            rows = np.array(sorted(row for prompt in prompts for row in positions[prompt]))
            rows, scale = rows[np.isfinite(marks[rows])], plan.scale(prompts[0])
            own, values = essays.take(rows.tolist()), marks[rows]
            if scale is None or len(set(own.texts)) < FEWEST_MARKS or np.ptp(values) == 0:
                too_few += prompts
                continue
            if second:
                values, scale = _mean_of_raters(own, values, scale, second, notes)
            check_english(own.texts, options.language, "The sweep")
            parts = make_folds(own, values[:, None], Design(k=folds), options.seed)
            fold = np.argmax([part.tested for part in parts], axis=0)
            topics.append(Topic(listed(prompts, 3), own.texts, values, scale, fold))
    need = f"{FEWEST_MARKS} different essays with marks that are not all the same"
    if not topics:
        raise EssaymarkError(f"A sweep needs {need}. Mark more essays.")
    if too_few:
        notes.append(f"Left out, for want of {need}: prompt {listed(too_few)}.")
    return topics, notes


def _mean_of_raters(
    essays: Essays, first: Floats, scale: Scale, column: str, notes: list[str]
) -> tuple[Floats, Scale]:
    """An essay that the second rater did not mark keeps the first's mark."""
    second = read_marks(essays, column, None, scale if scale.labels else None)
    notes += second.notes
    if second.scale is None:
        return first, scale
    # Two raters' means lie far closer than this; a sum of their marks and one of the two do not.
    if abs(np.nanmean(second.values - first)) > first.std():
        raise EssaymarkError(
            f"'{column}' ({second.scale}) does not seem to be on the scale of '{next(iter(essays.marks))}' "
            f"({scale}). Give --score and --second one rater's own marks each."
        )
    return np.nanmean([first, second.values], axis=0), Scale(scale.low, scale.high, scale.step / 2)


def blocks_of(folds: int) -> Ints:
    """Each fold's block, for the nested estimate.

    Models fitted without a whole block, and judged on the rest of that block, choose the setting for one of
    its folds without having seen that fold. So one more fit per block does the work of a search in each fold.
    """
    return np.arange(folds) % max(2, folds // 3)


def run_topic(
    topic: Topic, folds: int, exhaustive: bool = False, progress: Progress = silent, pool: Pool | None = None
) -> Outcome:
    essays, block = profiles(topic.texts, progress), blocks_of(folds)[topic.fold]
    splits = [topic.fold == fold for fold in np.unique(topic.fold)]
    outer = len(splits)
    splits += [block == number for number in np.unique(block)]
    # The last fold is the one timed: in the first, a learner's first call would count its start-up.
    calls = [
        (essays, topic.marks, topic.scale, split, exhaustive, at == outer - 1)
        for at, split in enumerate(splits)
    ]
    trials = []
    for trial in in_parallel(run_trial, calls, most_workers=len(essays) // ESSAYS_PER_WORKER, pool=pool):
        trials.append(trial)
        progress(f"Sweeping prompt {topic.name}" if topic.name else "Sweeping", len(trials), len(calls))
    estimates = np.empty((2, len(trials[0].estimates), len(essays)))
    for at, (split, trial) in enumerate(zip(splits, trials, strict=True)):
        estimates[int(at >= outer)][:, split] = trial.estimates
    return Outcome(
        topic.name,
        topic.marks,
        topic.scale,
        topic.fold,
        by_fold=estimates[0],
        by_block=estimates[1],
        chosen=[trial.chosen for trial in trials[:outer]],
        seconds=trials[outer - 1].seconds,
    )
