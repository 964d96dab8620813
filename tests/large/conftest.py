import csv
import random
import re
import time
from dataclasses import replace
from pathlib import Path

import pytest

import essaymark
from essaymark import streaming


@pytest.fixture(scope="session")
def marked(example_file):
    """The example class's honest essays, all marked."""
    with (Path(__file__).parent.parent / "data" / "class_marks.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    whole = replace(essaymark.read_essays(example_file), marks={"score": [row["score"] for row in rows]})
    return whole.take([place for place, row in enumerate(rows) if not row["note"]])


@pytest.fixture(scope="session")
def model_file(marked, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.essaymark"
    essaymark.save_model(essaymark.train(marked), path)
    return path


@pytest.fixture(scope="session")
def model(model_file):
    return essaymark.load_model(model_file)


@pytest.fixture(scope="session")
def batch(marked):
    """Columns of so many essays made of the class's sentences. The last is a copy of the second."""
    sentences = [sentence for text in marked.texts for sentence in re.split(r"(?<=[.!?])\s+", text)]

    def make(count):
        draw = random.Random(0)
        texts = [" ".join(draw.sample(sentences, draw.randint(3, 14))) for _ in range(count - 1)]
        return {"id": [f"e{row:05}" for row in range(count)], "essay": [*texts, texts[1]]}

    return make


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(streaming, "PART_CHARACTERS", 5_000)
    monkeypatch.setattr(streaming, "WRITTEN_ROWS", 17)


@pytest.fixture(scope="session")
def wait_for():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    return wait
