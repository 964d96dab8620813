import csv

import numpy as np
import pytest

from essaymark.essays.table import Essays
from essaymark.evaluation.evaluate import evaluate
from essaymark.evaluation.settings import Analysis
from essaymark.options import Options


def _cells(values):
    return ["" if value != value else str(value) for value in values]


@pytest.fixture(scope="session")
def judge():
    """Evaluate a column of machine scores. Further keywords are columns, unless `Analysis` takes them."""

    def run(human, machine, prompts=None, scale=None, **more):
        settings = {name: more.pop(name) for name in list(more) if name in Analysis.__dataclass_fields__}
        essays = Essays(
            ids=[f"e{row}" for row in range(len(human))],
            texts=list(more.pop("texts", [""] * len(human))),
            prompts=prompts,
            marks={"human": _cells(human)},
            extra={name: _cells(values) for name, values in {"machine": machine, **more}.items()},
        )
        analysis = Analysis(**{"resamples": 200, **settings})
        return evaluate(essays, options=Options(scale=scale), analysis=analysis, predicted=["machine"])

    return run


@pytest.fixture(scope="session")
def ratings():
    """True scores of 600 essays, two raters' marks on 1-6, and a machine's unrounded estimates."""
    random = np.random.default_rng(1)
    true = random.normal(3.5, 0.9, 600)
    first, second = np.clip(np.rint(true + random.normal(0, 0.4, (2, 600))), 1, 6)
    return true, first, second, np.clip(true + random.normal(0, 0.3, 600), 1, 6)


@pytest.fixture(scope="session")
def marked_class(example_file, example_rows):
    """The example class's 41 essays that are not empty, each with its mark."""
    with (example_file.parent.parent / "tests" / "data" / "class_marks.csv").open(newline="") as file:
        marks = {row["id"]: row["score"] for row in csv.DictReader(file)}
    rows = [row for row in example_rows if marks[row["id"]]]
    ids = [row["id"] for row in rows]
    return Essays(ids, [row["essay"] for row in rows], marks={"score": [marks[id] for id in ids]})
