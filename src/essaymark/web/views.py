"""A class and its essays, as the page's scripts take them."""

import math
import unicodedata
from dataclasses import asdict
from functools import lru_cache
from typing import Any

from essaymark.essays.scale import Scale
from essaymark.feedback.results import Result
from essaymark.marker import RELIABLE_MARKS
from essaymark.model import POOR_AGREEMENT
from essaymark.reports.feedback import WHY_SET_ASIDE, pieces_of
from essaymark.starter import MARK_FIRST
from essaymark.training import FEWEST_MARKS
from essaymark.web.classroom import Classroom, Scored, prompt_of, scale_in_words, scale_of
from essaymark.web.store import MissingError, Snapshot

MOST_LEVELS = 201  # a finer scale gets no histogram

View = dict[str, Any]


def class_view(classroom: Classroom, id: int, snapshot: Snapshot) -> View:
    view = {
        "id": id,
        "revision": snapshot.revision,
        "count": len(snapshot.marks),
        **asdict(snapshot.settings),
    }
    if not snapshot.settings.ready:
        return view | {"has_model": False, "reading_notes": classroom.store.contents(id)[0].notes}
    scored = classroom.scored(id, snapshot)
    prepared = scored.prepared
    scales = {
        prompt: scale for prompt in prepared.essays.by_prompt() if (scale := scale_of(prepared, prompt))
    }
    marked = sum(result.by_person for result in scored.results)
    unmarked = sum(not snapshot.marks[position] for position in prepared.order)
    return view | {
        "has_model": prepared.model is not None,
        "reading_notes": prepared.essays.notes,
        "scales": {prompt: _scale_view(scale) for prompt, scale in scales.items()},
        "labelled": any(scale.labels for scale in scales.values()),
        "marked": marked,
        "target": 0 if prepared.model else min(MARK_FIRST, marked + unmarked),
        "enough_marks": bool(prepared.model) or marked >= RELIABLE_MARKS or not unmarked,
        "order": prepared.order,
        "essays": [
            _row_view(scored, position, mark, scales.get(prompt_of(prepared.essays, position)))
            for position, mark in enumerate(snapshot.marks)
        ],
        **_trust(scored),
    }


def essay_view(scored: Scored, position: int) -> View:
    if not 0 <= position < len(scored.essays):
        raise MissingError
    text = unicodedata.normalize("NFC", scored.essays.texts[position])
    pieces = pieces_of(text, scored.scores.assessment.spans[position])
    return {
        "words": len(text.split()),
        "pieces": [{"text": piece.text, "why": WHY_SET_ASIDE.get(piece.set_aside)} for piece in pieces],
        "removed": [removal._asdict() for removal in scored.essays.removed[position]]
        if scored.essays.removed
        else [],
    }


def status_of(result: Result) -> str:
    if result.by_person:
        return "marked"
    if result.grades[0].score:
        return "review" if result.review else "scored"
    return "review" if result.flags else "waiting"


def _scale_view(scale: Scale) -> View:
    levels = scale.levels() if scale.span / scale.step < MOST_LEVELS else ()
    return {"levels": [scale.spell(level) for level in levels], "hint": scale_in_words(scale)}


@lru_cache(1024)
def _level(scale: Scale, score: str) -> int:
    return round((scale.value(score) - scale.low) / scale.step)


def _row_view(scored: Scored, position: int, mark: str, scale: Scale | None) -> View:
    result, raw = scored.results[position], float(scored.scores.assessment.raw[position, 0])
    grade = result.grades[0]
    return {
        "id": result.id,
        "name": result.name,
        "prompt": prompt_of(scored.essays, position),
        "mark": mark,
        "score": grade.score,
        "low": grade.low,
        "high": grade.high,
        "level": _level(scale, grade.score) if scale and grade.score else None,
        "raw": None if math.isnan(raw) else raw,
        "status": status_of(result),
        "flags": result.flags,
        "reason": result.reason,
    }


def _trust(scored: Scored) -> View:
    if (model := scored.scores.model) is None:
        why = f"Scores appear after {FEWEST_MARKS} marks, and settle by about {MARK_FIRST}."
        if scored.problem:
            why = "Every mark so far is the same. Scores appear once you mark a weaker or stronger essay."
        return {"mean_error": None, "why_no_scores": why, "caution": ""}
    agreement, caution = model.agreement, ""
    if min(row.marked for row in agreement) < RELIABLE_MARKS:
        caution = (
            f"These first scores are not to be relied on. Their error shows after {RELIABLE_MARKS} marks."
        )
        return {"mean_error": None, "why_no_scores": "", "caution": caution}
    if any(row.qwk is None or row.qwk < POOR_AGREEMENT for row in agreement):
        caution = "The scores agree poorly with the marks so far. Do not rely on them: mark more essays."
    mean_error = sum(row.mean_error * row.marked for row in agreement) / sum(row.marked for row in agreement)
    return {"mean_error": mean_error, "why_no_scores": "", "caution": caution}
