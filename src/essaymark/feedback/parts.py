"""The default method's estimate, split into parts that add up to it and have names that a student knows.

The method is a function of an essay's measures plus a function of its n-grams. The second is one part, and
the first is shared among groups of measures by their Shapley values.
"""

import math
import re
from collections.abc import Sequence

import numpy as np

from essaymark.arrays import Floats
from essaymark.feedback.effects import Subject
from essaymark.methods.protocol import Method
from essaymark.text.batch import Batch, chunks
from essaymark.text.measures import LENGTH_MEASURES, MEASURES

FEWEST_ESSAYS = 5  # fewer have no average worth comparing with
PARTS = {
    "Length": "how much is said, not counting repeats",
    "Vocabulary": "how many different words, and how precise or unusual",
    "Sentences": "their length and variety",
    "Punctuation": "commas, stops, quotation marks and capitals",
    "Wording": "phrases and spellings like those in essays that got high or low marks",
}
_GROUPS = len(PARTS) - 1


def _group(place: int, name: str) -> int:
    if place < LENGTH_MEASURES:
        return 0
    if re.search("sentence|opener", name):
        return 2
    return 1 if re.search("band|letter|zipf|repeat|twice|doubled|variety|contraction", name) else 3


_GROUP_OF_MEASURE = np.array([_group(place, name) for place, name in enumerate(MEASURES)])


def score_parts(subject: Subject, texts: Sequence[str]) -> Floats | None:
    """A row per essay and a column for each of PARTS, in points above the average of these essays.

    None where the model has another method, or the essays are too few.
    """
    marker = subject.model.marker(subject.prompt)
    if (
        marker is None
        or subject.model.options.method not in ("default", "length")
        or len(texts) < FEWEST_ESSAYS
    ):
        return None
    column = marker.columns.index(subject.trait)
    measures, estimates = [], []
    for rows in chunks(texts, range(len(texts))):
        essays = Batch((texts[row] for row in rows), marker.language)
        measures.append(essays.measures)
        estimates.append(marker.method.predict(essays)[:, column])
    average = np.vstack(measures).mean(axis=0)
    shares = np.vstack([_shapley(marker.method, marker.language, column, each, average) for each in measures])
    parts = np.column_stack([shares, np.concatenate(estimates) - shares.sum(axis=1)])
    return (parts - parts.mean(axis=0)) * subject.calibration.stretch


def _shapley(method: Method, language: str, column: int, measures: Floats, average: Floats) -> Floats:
    wordless = Batch([""] * len(measures), language)  # so that the n-grams add nothing
    values = []
    for chosen in range(1 << _GROUPS):
        wordless.measures = np.where(chosen >> _GROUP_OF_MEASURE & 1, measures, average)
        values.append(method.predict(wordless)[:, column])
    shares = np.zeros((len(measures), _GROUPS))
    for chosen, value in enumerate(values):
        for group in range(_GROUPS):
            if not chosen >> group & 1:
                weight = 1 / (_GROUPS * math.comb(_GROUPS - 1, chosen.bit_count()))
                shares[:, group] += weight * (values[chosen | 1 << group] - value)
    return shares
