"""The scikit-learn estimator."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from essaymark.arrays import Floats
from essaymark.assessment import Assessment
from essaymark.errors import EssaymarkError, listed
from essaymark.essays.decoding import tidy
from essaymark.essays.marks import read_marks
from essaymark.essays.prompts import prompt_name
from essaymark.essays.table import Essays
from essaymark.metrics import qwk
from essaymark.model import Model
from essaymark.model_file import load_model, save_model
from essaymark.options import Options
from essaymark.training import train


class Scorer(RegressorMixin, BaseEstimator):
    """Learns how people mark essays, and marks others.

    The parameters are those of `essaymark train`. `withheld` is what `predict` gives an essay that gets no
    score: "missing" (NaN, or None among labels) or the scale's "lowest", for metrics that reject NaN.
    """

    def __init__(
        self,
        *,
        method: str = "default",
        settings: Mapping[str, Any] | None = None,
        scale: str | None = None,
        question: str | Mapping[str, str] | None = None,
        source: str | Mapping[str, str] | None = None,
        language: str | None = None,
        guards: bool = True,
        augment: bool = False,
        seed: int = 0,
        withheld: Literal["missing", "lowest"] = "missing",
    ) -> None:
        self.method = method
        self.settings = settings
        self.scale = scale
        self.question = question
        self.source = source
        self.language = language
        self.guards = guards
        self.augment = augment
        self.seed = seed
        self.withheld = withheld

    def fit(self, X: Iterable[str], y: ArrayLike, prompts: Iterable[object] | None = None) -> Self:
        """Learn from texts and their marks: numbers or labels, None where unmarked, a column per trait."""
        if not isinstance(self.scale, str | None):
            raise EssaymarkError('Give the scale as text, such as scale="1..6" or scale="F,D,C,B,A".')
        if not all(isinstance(given, str | Mapping | None) for given in (self.question, self.source)):
            raise EssaymarkError(
                "Give the question and the source as their text, or as a text for each prompt."
            )
        if not (isinstance(self.seed, int | np.integer) and 0 <= self.seed < 2**31):
            raise EssaymarkError("Give the seed as a whole number, from 0 to 2**31 - 1.")
        chosen = {each.name: getattr(self, each.name) for each in fields(Options)}
        self.model_ = train(_essays(X, y, prompts), Options(**{**chosen, "settings": self.settings or {}}))
        return self

    def assess(self, X: Iterable[str], prompts: Iterable[object] | None = None) -> Assessment:
        """Scores with their intervals, flags and reasons."""
        self._check_fitted()
        texts = _texts(X)
        assessment = self.model_.assess(texts, _prompts(prompts, len(texts)), guards=self.guards)
        if len(texts) > 1:
            assessment.flag_duplicates()
        return assessment

    def predict(self, X: Iterable[str], prompts: Iterable[object] | None = None) -> NDArray[Any]:
        """Scores on the scale: numbers, or labels where the marks were labels."""
        if self.withheld not in ("missing", "lowest"):
            raise EssaymarkError('Give withheld="missing" or withheld="lowest".')
        essays = _essays(X, None, prompts)
        scores: NDArray[Any] = self._scores(essays, self.withheld == "lowest")
        for prompt, rows in essays.by_prompt().items():
            for trait in range(scores.shape[1]):
                if (scale := self.model_.scale(prompt, trait)) and scale.labels:
                    scores = scores.astype(object)
                    scores[rows, trait] = [scale.spell(value) or None for value in scores[rows, trait]]
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def score(self, X: Iterable[str], y: ArrayLike, prompts: Iterable[object] | None = None) -> float:
        """QWK with the marks, as the mean over traits and prompts. A withheld score counts as the lowest."""
        essays = _essays(X, y, prompts)
        scores, kappas, columns = self._scores(essays, lowest=True), [], list(essays.marks)
        if set(columns) == set(self.model_.traits):
            columns = list(self.model_.traits)
        elif len(columns) != scores.shape[1] or set(columns) & set(self.model_.traits):
            raise EssaymarkError(f"Give a column of marks for each trait: {listed(self.model_.traits)}.")
        for marker in self.model_.markers:
            rows = [
                row
                for prompt, own in essays.by_prompt().items()
                if self.model_.marker(prompt) is marker
                for row in own
            ]
            for trait, calibration in zip(marker.columns, marker.calibrations, strict=True):
                scale = calibration.scale if calibration.scale.labels else None
                marks = read_marks(essays, columns[trait], rows, scale).values
                if (marked := ~np.isnan(marks)).any():
                    kappas.append(qwk(marks[marked], scores[rows, trait][marked]))
        return float(np.mean(kappas)) if kappas else float("nan")

    def save(self, path: str | Path) -> None:
        self._check_fitted()
        save_model(self.model_, path)

    @classmethod
    def of(cls, model: Model) -> Self:
        """A fitted scorer around a model."""
        scorer = cls(**asdict(model.options))
        scorer.model_ = model
        return scorer

    def _check_fitted(self) -> None:
        if not hasattr(self, "model_"):  # scikit-learn's own check is slow beside scoring one essay
            check_is_fitted(self)

    def _scores(self, essays: Essays, lowest: bool) -> Floats:
        self._check_fitted()
        scores = self.model_.assess(essays.texts, essays.prompts, guards=self.guards).score
        for row, trait in np.argwhere(np.isnan(scores)) if lowest else ():
            if scale := self.model_.scale(essays.prompts[row] if essays.prompts else "", trait):
                scores[row, trait] = scale.low
        return scores

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.target_tags.multi_output = True
        return tags


def load(path: str | Path) -> Scorer:
    """Open a saved model."""
    return Scorer.of(load_model(path))


def _is_missing(value: Any) -> bool:
    # pandas' NA is neither equal nor unequal to itself.
    return (
        value is None or (isinstance(value, float | np.floating) and np.isnan(value)) or str(value) == "<NA>"
    )


def _texts(X: Iterable[str]) -> list[str]:
    if isinstance(X, str | bytes | Mapping):
        raise EssaymarkError("Give a list of essays. For one essay, write [text].")
    given = X
    if len(getattr(X, "shape", ())) == 2:
        if (table := np.asarray(X, object)).shape[1] != 1:
            raise EssaymarkError("Give one column of essays, not a table.")
        given = table[:, 0]
    texts = []
    for number, text in enumerate(given, 1):
        if not (isinstance(text, str) or _is_missing(text)):
            raise EssaymarkError(f"Essay {number} is {type(text).__name__}, not text.")
        texts.append(tidy(text) if isinstance(text, str) else "")
    return texts


def _prompts(prompts: Iterable[object] | None, count: int) -> list[str] | None:
    if prompts is None:
        return None
    names = (
        [prompt_name(prompts)] * count
        if isinstance(prompts, str)
        else [prompt_name(str(each)) for each in prompts]
    )
    if len(names) != count:
        raise EssaymarkError(f"There are {count} essays and {len(names)} prompts. Give one for each essay.")
    return names


def _essays(X: Iterable[str], y: ArrayLike | None, prompts: Iterable[object] | None) -> Essays:
    texts, marks = _texts(X), {}
    if y is not None:
        table = np.atleast_1d(np.asarray(y, object))
        if len(table) != len(texts) or table.ndim > 2:
            raise EssaymarkError(
                f"There are {len(texts)} essays and {len(table)} marks. Give None for no mark."
            )
        columns = table.T if table.ndim == 2 else [table]
        numbered = ["score"] if len(columns) == 1 else [f"score_{place + 1}" for place in range(len(columns))]
        for name, column in zip(getattr(y, "columns", numbered), columns, strict=True):
            marks[str(name)] = ["" if _is_missing(mark) else str(mark) for mark in column]
    return Essays([str(row + 1) for row in range(len(texts))], texts, _prompts(prompts, len(texts)), marks)
