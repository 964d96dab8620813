import csv
import subprocess
import sys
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


@pytest.fixture
def command(tmp_path):
    def run(*arguments):
        line = [sys.executable, "-m", "essaymark", *map(str, arguments)]
        return subprocess.run(line, capture_output=True, encoding="utf-8", cwd=tmp_path, check=False)

    return run
