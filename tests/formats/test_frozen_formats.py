"""What each frozen format stored must open, and score alike, in every later release."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from essaymark import read_essays, score_essays
from essaymark.model_file import FORMAT, load_model
from essaymark.web.classroom import Classroom
from essaymark.web.store import Settings, Store

HERE = Path(__file__).parent
MODELS = sorted(HERE.glob("*/*.essaymark"))
# Another processor can round an encoder's 8-bit inputs the other way.
TOLERANCE = {"encoder": 0.01, "two-stage": 0.01}


def results(folder):
    return json.loads((folder / "results.json").read_bytes())


def test_every_format_so_far_is_kept():
    assert {path.parent.name for path in MODELS} == {str(number + 1) for number in range(FORMAT)}


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_saved_model_scores_as_it_did(path, monkeypatch):
    monkeypatch.chdir(HERE)
    essays, expected = read_essays(path.with_name("essays.csv")), results(path.parent)[path.stem]
    table = score_essays(replace(essays, marks={}), load_model(path)).table
    raw = np.array(expected.pop("raw"), float)
    assert np.nanstd(raw) > 0.1
    np.testing.assert_allclose(table["raw"], raw, rtol=0, atol=TOLERANCE.get(path.stem, 2e-4))
    assert {name: table[name] for name in expected} == expected


@pytest.mark.parametrize("path", sorted(HERE.glob("*/classes.sqlite")), ids=lambda path: path.parent.name)
def test_saved_classes_open_whole(path, tmp_path):
    shutil.copy(path, tmp_path)
    classroom = Classroom(store := Store(tmp_path))
    essays, expected = read_essays(path.with_name("essays.csv")), results(path.parent)["classes"]
    assert store.snapshot(1).settings == Settings(
        "Year 9 – sleep", "1..6", "Should school start later?", True
    )
    for id, saved in enumerate(expected.values(), 1):
        kept, model = store.contents(id)
        assert (kept.ids, kept.texts) == (essays.ids, essays.texts)
        assert store.snapshot(id).marks == saved["marks"]
        if model:  # without one, the class is learned again, and a later release may learn better
            assert classroom.scored(id).scores.table["score"] == saved["score"]
        classroom.mark(id, 0, "2", saved["marks"][0])
        assert classroom.scored(id).scores.table["score"][0] == "2"
