import runpy
from pathlib import Path

import numpy as np
import pytest

from essaymark.essays.reading import read_essays
from essaymark.essays.scale import Scale
from essaymark.methods.protocol import Training
from essaymark.text.batch import Batch


@pytest.fixture(scope="session")
def sheet(example_file):
    return read_essays(example_file)


@pytest.fixture(scope="session")
def training(sheet):
    """The example class's marked essays."""
    marked = [
        (text, float(mark)) for text, mark in zip(sheet.texts, sheet.marks["score"], strict=True) if mark
    ]
    marks = np.array([[mark] for _, mark in marked])
    return Training(Batch(text for text, _ in marked), marks, (Scale(marks.min(), marks.max()),))


@pytest.fixture(scope="session")
def script():
    """Load one of scripts/ without running it, and give its globals."""
    folder = Path(__file__).parents[2] / "scripts"
    return lambda name: runpy.run_path(str(folder / name))
