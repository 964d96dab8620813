"""From a request's essays to its results, by way of the code that `essaymark score` runs."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from essaymark.arrays import Ints
from essaymark.assessment import Assessment
from essaymark.errors import listed
from essaymark.essays.decoding import tidy
from essaymark.essays.prompts import prompt_name
from essaymark.essays.table import Essays
from essaymark.kept_marks import kept_marks
from essaymark.model import Model
from essaymark.results import Columns, Part, Results
from essaymark.review import Review
from essaymark.spreading import array_fields
from essaymark.web.api.messages import Essay, Figures, RefusalError

Answer = dict[str, Any]
_FIGURES = tuple(Figures.model_fields)

# Between them, these take the guards' rarer paths, which load word lists and compiled loops on first use.
_WARMING = [
    "The town built a new library, and many people now go there to read. " * 12,
    "Xqzt vbrk plmw fghj zzkq wrtp mnbv qwxz. " * 3,
    "",
]


class Answerer:
    def __init__(self, model: Model) -> None:
        self.model = model

    def warm_up(self) -> None:
        """Load all that scoring needs, so that no caller waits for it, and whatever is missing shows now."""
        for marker in self.model.markers:
            self.apart([Essay.model_construct(text=text, prompt=marker.prompts[0]) for text in _WARMING])

    def check(self, essays: Sequence[Essay], place: str) -> None:
        """Refuse what cannot be scored. `place` words where an essay's prompt is, given its position."""
        known, ids = set[object](), dict[str, int]()
        for row, essay in enumerate(essays):
            if essay.prompt not in known and self.model.marker(_prompt(essay)) is None:
                fault = "is not one that the model has learned" if _prompt(essay) else "is needed"
                prompts = listed([repr(prompt[:60]) for prompt in self.model.prompts])
                raise RefusalError(422, f"{place.format(row)} {fault}. Send one of: {prompts}.")
            known.add(essay.prompt)
            if essay.id is not None and (first := ids.setdefault(str(essay.id), row)) != row:
                raise RefusalError(422, f"essays[{row}] has the id of essays[{first}]. Give each its own.")

    def start(self, essays: Sequence[Essay]) -> "Work":
        return Work(self.model, essays)

    def apart(self, essays: Sequence[Essay]) -> list[Answer]:
        """Each essay's result as if it had come alone. These are different callers', so none has a twin."""
        work = self.start(essays)
        work.assess(list(range(len(essays))))
        return work.answers(twins=np.full(len(essays), -1))


class Work:
    """Some essays, which are assessed in any number of parts and then answered for together."""

    def __init__(self, model: Model, essays: Sequence[Essay]) -> None:
        self._model, self._given = model, essays
        self._prompts, self._lengths = [""] * len(essays), np.zeros(len(essays), int)
        self._assessment = Assessment.blank(model.traits, len(essays))

    def assess(self, rows: list[int]) -> None:
        texts = [tidy(self._given[row].text) for row in rows]
        for row, text in zip(rows, texts, strict=True):
            self._prompts[row], self._lengths[row] = _prompt(self._given[row]), len(text)
        part = self._model.assess(texts, [self._prompts[row] for row in rows])
        if len(rows) == len(self._given) and rows == sorted(rows):
            self._assessment = part
            return
        for name, values in array_fields(part).items():
            getattr(self._assessment, name)[rows] = values

    def answers(self, twins: Ints | None = None) -> list[Answer]:
        table, traits = self._table(twins), self._model.traits

        def figures(row: int) -> Answer:
            if len(traits) == 1:
                return {name: _json(table[name][row]) for name in _FIGURES}
            return {
                "traits": {
                    trait: {name: _json(table[_column(trait, name)][row]) for name in _FIGURES}
                    for trait in traits
                }
            }

        return [
            {
                "id": essay.id,
                "prompt": essay.prompt,
                **figures(row),
                "review": table["review"][row],
                "flags": str(table["flags"][row]).split(),
                "reason": table["reason"][row],
            }
            for row, essay in enumerate(self._given)
        ]

    def _table(self, twins: Ints | None) -> Columns:
        model, assessment = self._model, self._assessment
        ids = [f"[{row}]" if essay.id is None else str(essay.id) for row, essay in enumerate(self._given)]
        essays = Essays(ids, [""] * len(ids), self._prompts)
        whole = Part(slice(0, len(ids)), assessment, self._lengths)
        kept = kept_marks(essays, model.traits, model, None)
        twins = assessment.flag_duplicates() if twins is None else twins
        return next(Results(essays, lambda: [whole], model, kept, twins, Review(), learned=False).tables())


def _column(trait: str, figure: str) -> str:
    return trait if figure == "score" else f"{trait}_{figure}"


def _prompt(essay: Essay) -> str:
    return "" if essay.prompt is None else prompt_name(str(essay.prompt))


def _json(cell: object) -> object:
    return None if cell == "" or (isinstance(cell, float) and math.isnan(cell)) else cell
