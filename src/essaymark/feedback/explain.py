"""Feedback on each essay of a sheet."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from essaymark.essays.scale import Scale
from essaymark.essays.table import Essays
from essaymark.feedback.effects import Effects, Subject, measure_effects
from essaymark.feedback.parts import PARTS, score_parts
from essaymark.feedback.passages import Correction, sentences_of
from essaymark.feedback.proofreading import proofread
from essaymark.feedback.results import Result, results_of
from essaymark.feedback.spelling import words_in
from essaymark.feedback.steps import Step, next_steps
from essaymark.guards.findings import Span, without
from essaymark.options import Options
from essaymark.progress import Progress, silent
from essaymark.scoring import Scores
from essaymark.text.language import language_of


@dataclass(frozen=True)
class Feedback:
    result: Result
    text: str  # in composed form, which every offset refers to
    scale: Scale | None
    explained: str  # the trait that `parts` and `effects` are about; "" where it is the only one
    parts: dict[str, float]  # in points above the class's average; empty for other methods
    effects: Effects | None  # None where the model gave no score
    set_aside: tuple[Span, ...]
    removed: tuple[str, ...]  # the kinds of text in the document that were not taken for the essay
    proofread: bool
    corrections: list[Correction]
    steps: list[Step]


def explain_scores(
    essays: Essays,
    scores: Scores,
    options: Options | None = None,
    *,
    rows: Sequence[int] | None = None,
    progress: Progress = silent,
) -> list[Feedback]:
    """Feedback on those rows, or on all. `scores` are from `score_essays`, with the same options."""
    options = options or Options()
    wanted = dict.fromkeys(range(len(essays)) if rows is None else rows)
    results, found = results_of(essays, scores), dict[int, Feedback]()
    for prompt, positions in essays.by_prompt().items():
        if own := [row for row in positions if row in wanted]:
            explainer = _Explainer(essays, scores, options, prompt, positions)
            for row in own:
                found[row] = explainer.feedback(row, results[row])
                progress("Explaining", len(found), len(wanted))
    return [found[row] for row in wanted]


class _Explainer:
    """What the essays on one prompt have in common."""

    def __init__(
        self, essays: Essays, scores: Scores, options: Options, prompt: str, rows: list[int]
    ) -> None:
        self.essays, self.scores = essays, scores
        self.given = words_in(" ".join(options.given(prompt)))
        self.subject, self.parts = None, dict[int, list[float]]()
        if not (scores.model and (marker := scores.model.marker(prompt))):
            self.language = language_of([essays.texts[row] for row in rows], options.language)
            return
        self.language = marker.language
        self.subject = Subject(scores.model, prompt, marker.columns[0])
        scored = [row for row in rows if self._is_scored(row)]
        spans = scores.assessment.spans
        counted = [without(unicodedata.normalize("NFC", essays.texts[row]), spans[row]) for row in scored]
        if (parts := score_parts(self.subject, counted)) is not None:
            self.parts = dict(zip(scored, parts.tolist(), strict=True))

    def feedback(self, row: int, result: Result) -> Feedback:
        subject, removed = self.subject, self.essays.removed[row] if self.essays.removed else ()
        text = unicodedata.normalize("NFC", self.essays.texts[row])
        spans = self.scores.assessment.spans[row]
        # A person who marks an essay reads all of it, and has the last word on whether it makes sense.
        set_aside = () if result.by_person else spans
        sentences = [] if "gibberish" in result.flags and not result.by_person else sentences_of(text)
        english = self.language == "en" and "other_language" not in result.flags and bool(sentences)
        corrections = proofread(text, sentences, self.given) if english else []
        effects = None
        if subject and self._is_scored(row):
            effects = measure_effects(subject, text, spans, sentences, corrections)
        return Feedback(
            result=result,
            text=text,
            scale=subject.calibration.scale if subject else None,
            explained=result.grades[subject.trait].trait if subject else "",
            parts=dict(zip(PARTS, self.parts.get(row, ()), strict=False)),
            effects=effects,
            set_aside=set_aside,
            removed=tuple(dict.fromkeys(removal.kind for removal in removed)),
            proofread=english,
            corrections=corrections,
            steps=next_steps(sentences, corrections, set_aside, effects.passages if effects else (), english),
        )

    def _is_scored(self, row: int) -> bool:
        return self.subject is not None and not np.isnan(self.scores.assessment.raw[row, self.subject.trait])
