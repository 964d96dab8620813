import csv
from dataclasses import replace
from pathlib import Path

import pytest

import essaymark


@pytest.fixture(scope="session")
def sheet(example_file):
    """The example class, a third of it marked."""
    return essaymark.read_essays(example_file)


@pytest.fixture(scope="session")
def marked(sheet):
    """Its honest essays, all marked."""
    with (Path(__file__).parent.parent / "data" / "class_marks.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    whole = replace(sheet, marks={"score": [row["score"] for row in rows]})
    return whole.take([place for place, row in enumerate(rows) if not row["note"]])


@pytest.fixture(scope="session")
def model(marked):
    return essaymark.train(marked)
