"""The teacher's classes: adding one, setting it up, marking it, and scoring it again after each change."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count
from threading import RLock

import numpy as np

from essaymark.errors import EssaymarkError, listed
from essaymark.essays.documents.question import without_question
from essaymark.essays.marks import read_marks
from essaymark.essays.scale import Scale
from essaymark.essays.table import Essays
from essaymark.feedback.results import Result, results_of
from essaymark.model import Model, check_lengths
from essaymark.model_file import model_from_content
from essaymark.options import Options
from essaymark.scoring import Scores, score_essays
from essaymark.starter import marking_order
from essaymark.training import NothingToLearnError
from essaymark.web.store import MissingError, Settings, Snapshot, Store

MAX_ESSAYS = 2000
MAX_CHARACTERS = 20_000_000  # in a whole class, which is scored again after each mark
CLASSES_IN_MEMORY = 3
COLUMN = "score"


@dataclass(frozen=True)
class Prepared:
    """What does not change from mark to mark."""

    essays: Essays
    model: Model | None  # a trained one, which the marks do not change
    options: Options
    order: list[int]


@dataclass(frozen=True)
class Scored:
    prepared: Prepared
    essays: Essays  # with the marks
    scores: Scores
    results: list[Result]
    problem: str  # why nothing could be learned from the marks


class Classroom:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._lock = RLock()
        self._prepared = lru_cache(CLASSES_IN_MEMORY)(self._prepare)
        self._scored: dict[int, tuple[int, Scored]] = {}

    def add(self, essays: Essays, name: str, model: bytes | None = None) -> int:
        """Keep a class, or find the one with the very same essays. `model` is a model file's content."""
        _check_size(essays)
        trained = _load(model)
        if len(traits := trained.traits if trained else tuple(essays.marks)) > 1:
            raise EssaymarkError(
                f"The page takes one mark for each essay, and these are for {listed(traits)}. "
                "Use `essaymark score` for several."
            )
        marks = next(iter(essays.marks.values()), [""] * len(essays))
        scale = essays.scale or ""
        if trained:
            score_essays(essays, trained)  # a class that it cannot score is refused before it is kept
        elif any(marks) and not scale:
            scale = str(read_marks(essays, traits[0]).scale or "")
        digest = hashlib.sha256(json.dumps([essays.ids, essays.texts, essays.prompts, marks]).encode())
        digest.update(model or b"")
        settings = Settings(name, scale, "", ready=trained is not None)
        return self.store.add(digest.hexdigest(), settings, replace(essays, marks={}), marks, model)

    def set_up(self, id: int, name: str, scale: str, question: str) -> None:
        with self._lock:
            essays, model = self.store.contents(id)
            if model is None:
                marked = replace(essays, marks={COLUMN: self.store.snapshot(id).marks})
                scale = _checked_scale(scale, marked)
            self.store.set_up(id, Settings(name.strip() or "Class", scale, question.strip(), ready=True))

    def mark(self, id: int, position: int, mark: str, previous: str) -> None:
        with self._lock:
            snapshot = self.store.snapshot(id)
            if not (snapshot.settings.ready and 0 <= position < len(snapshot.marks)):
                raise MissingError
            if mark := mark.strip():
                prepared = self._prepared(id, snapshot.settings.scale, snapshot.settings.question)
                mark = _spelled(mark, scale_of(prepared, prompt_of(prepared.essays, position)))
            self.store.mark(id, position, mark, previous)

    def delete(self, id: int) -> None:
        with self._lock:
            self.store.delete(id)
            self._prepared.cache_clear()
            self._scored.clear()

    def scored(self, id: int, snapshot: Snapshot | None = None) -> Scored:
        with self._lock:
            snapshot = snapshot or self.store.snapshot(id)
            if not snapshot.settings.ready:
                raise EssaymarkError("Set the class's scale first.")
            if id not in self._scored or self._scored[id][0] != snapshot.revision:
                prepared = self._prepared(id, snapshot.settings.scale, snapshot.settings.question)
                if id not in self._scored and len(self._scored) >= CLASSES_IN_MEMORY:
                    del self._scored[next(iter(self._scored))]
                self._scored[id] = snapshot.revision, _score(prepared, snapshot.marks)
            return self._scored[id][1]

    def _prepare(self, id: int, scale: str, question: str) -> Prepared:
        essays, model = self.store.contents(id)
        if question and essays.files is not None:
            essays = without_question(essays, question)
        options = Options(scale=scale or None, question=question or None)
        return Prepared(essays, _load(model), options, _in_turn(essays, marking_order(essays, options)))


def _load(model: bytes | None) -> Model | None:
    return None if model is None else model_from_content(model)


def prompt_of(essays: Essays, position: int) -> str:
    return essays.prompts[position] if essays.prompts else ""


def scale_of(prepared: Prepared, prompt: str) -> Scale | None:
    return prepared.model.scale(prompt) if prepared.model else Scale.parse(prepared.options.scale or "")


def scale_in_words(scale: Scale) -> str:
    steps = "" if scale.step == 1 else f", in steps of {scale.step:g}"
    return f"{scale.spell(scale.low)} to {scale.spell(scale.high)}{steps}"


def _in_turn(essays: Essays, order: list[int]) -> list[int]:
    """Take the prompts in turn, so that each gets its share of the first marks."""
    turns = {prompt: count() for prompt in essays.by_prompt()}
    turn = {position: next(turns[prompt_of(essays, position)]) for position in order}
    return sorted(order, key=turn.__getitem__)


def _score(prepared: Prepared, marks: list[str]) -> Scored:
    column = prepared.model.traits[0] if prepared.model else COLUMN
    essays, problem = replace(prepared.essays, marks={column: marks}), ""
    try:
        scores = score_essays(essays, prepared.model, prepared.options)
    except NothingToLearnError as error:
        # The class is shown as if it were unmarked, with the marks put back.
        problem, scores = str(error), score_essays(prepared.essays, None, prepared.options)
        values = read_marks(essays, column, scale=scale_of(prepared, "")).values
        for row in np.flatnonzero(~np.isnan(values)).tolist():
            scores.table["score"][row], scores.table["by"][row] = marks[row], "human"
    return Scored(prepared, essays, scores, results_of(essays, scores), problem)


def _check_size(essays: Essays) -> None:
    check_lengths(essays.texts)
    if len(essays) > MAX_ESSAYS or sum(map(len, essays.texts)) > MAX_CHARACTERS:
        raise EssaymarkError(
            f"The page takes up to {MAX_ESSAYS:,} essays and {MAX_CHARACTERS:,} characters in a class. "
            "Send them in parts, or use `essaymark score`."
        )


def _checked_scale(spec: str, marked: Essays) -> str:
    scale = Scale.parse(spec)
    if not scale.span:
        raise EssaymarkError("A scale needs at least two marks, as in 1..6.")
    try:
        read_marks(marked, COLUMN, scale=scale)
    except EssaymarkError as error:
        raise EssaymarkError(f"The marks given so far do not fit that scale. {error}") from None
    return str(scale)


def _spelled(mark: str, scale: Scale | None) -> str:
    if scale is None:
        raise EssaymarkError("The model has no scale for this essay's prompt, so it cannot be marked here.")
    try:
        value = scale.value(mark)
    except EssaymarkError:
        value = float("nan")
    if not abs(float(scale.snap(value)) - value) < 1e-6:
        raise EssaymarkError(f"“{mark}” is not on the scale, which runs from {scale_in_words(scale)}.")
    return scale.spell(value)
