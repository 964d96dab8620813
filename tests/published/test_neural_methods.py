"""The neural systems as methods: scoring, saving and settings."""

import zipfile
from dataclasses import replace

import numpy as np
import pytest
import torch

from essaymark import Scorer
from essaymark.errors import EssaymarkError
from essaymark.methods import make_method
from essaymark.model_file import load_model, save_model
from essaymark.options import Options
from essaymark.text.batch import Batch
from essaymark.training import train

SMALL = {"epochs": 2, "dimensions": 12}
SYSTEMS = [
    *((name, {"units": 6}) for name in ("delaes", "cnn-gru", "cnn-bilstm", "cnn-birnn", "bilstm", "birnn")),
    ("delaes", {"units": 6, "pooling": "global", "windows": "1,5", "vectors": "random"}),
    ("lstm", {"units": 6}),
    ("lstm", {"units": 6, "convolution": True}),
    ("skipflow", {"units": 6}),
    ("memory", {}),
    ("memory", {"estimate": "likeliest", "epochs": 40}),
    ("two-stage", {}),
    ("two-stage", {"features": "ease", "layers": 2, "bidirectional": True}),
]
# The last is longer than any training essay.
ODD_TEXTS = ["", "Yes", "?!", "\ud800 中文 😀", "Students need more sleep before school. " * 150]


@pytest.fixture(scope="module")
def small(tiny):
    def settings(name, **more):
        two_stage = {"epochs": 1, "units": 6, "encoder": str(tiny), "trees": 30, "shrinkage": 0.1}
        return (two_stage if name == "two-stage" else SMALL) | more

    return settings


@pytest.mark.parametrize(("name", "settings"), SYSTEMS)
def test_a_saved_model_scores_the_same_alone_or_in_a_batch_and_holds_no_text(
    sheet, small, tmp_path, name, settings
):
    model = train(sheet, Options(name, small(name, **settings), guards=False))
    save_model(model, tmp_path / "model")
    loaded = load_model(tmp_path / "model").markers[0].method
    texts = sheet.texts[:8] + ODD_TEXTS
    together = model.markers[0].method.predict(Batch(texts))[:, 0]
    assert len(set(together)) > 1
    np.testing.assert_allclose(
        [loaded.predict(Batch([text]))[0, 0] for text in texts], together, rtol=0, atol=1e-12
    )
    assert loaded.predict(Batch([])).shape == (0, 1)
    with zipfile.ZipFile(tmp_path / "model") as archive:
        contents = b"".join(map(archive.read, archive.namelist())).lower()
    assert b"sleep" not in contents


@pytest.mark.parametrize("name", ["delaes", "lstm", "skipflow", "memory", "two-stage"])
def test_three_wordless_essays_can_be_learned_from(training, small, name):
    few = replace(training, essays=Batch(["? ?", "! ?", "... ?"]), marks=np.array([[2.0], [2.0], [3.0]]))
    assert np.isfinite(make_method(name, small(name)).fit(few)).sum() == 1


def test_a_seed_fixes_the_model_and_leaves_the_callers_random_state(training, no_cache):
    def estimates(seed):
        no_cache()
        method = make_method("lstm", SMALL | {"units": 6})
        method.fit(replace(training, seed=seed))
        return method.predict(training.essays)

    before = torch.get_rng_state()
    assert np.array_equal(estimates(1), estimates(1))
    assert not np.allclose(estimates(1), estimates(2))
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize("damage", [lambda array: array[:-1], lambda array: array * np.nan])
def test_damaged_weights_are_refused(training, damage):
    method = make_method("skipflow", SMALL)
    method.fit(training)
    state = method.state()
    weights = state["traits"][0]["weights"]
    weights["dense.weight"] = damage(weights["dense.weight"])
    with pytest.raises(ValueError, match=r"dense\.weight"):
        make_method("skipflow", SMALL).restore(state)


def test_other_languages_need_vectors_of_their_own():
    texts = [f"Ich finde, dass die Schule {'sehr ' * (n % 3)}spät beginnen sollte." for n in range(12)]
    marks = [n % 3 for n in range(12)]
    with pytest.raises(EssaymarkError, match=r"vectors=FILE.*only English"):
        Scorer(method="memory", settings=SMALL).fit(texts, marks)
    scorer = Scorer(method="memory", settings=SMALL | {"vectors": "random"}, guards=False).fit(texts, marks)
    assert set(scorer.predict(texts)) <= {0, 1, 2}


def test_a_device_that_is_not_there_is_refused(training, monkeypatch):
    monkeypatch.setenv("ESSAYMARK_DEVICE", "cuda:99")
    with pytest.raises(EssaymarkError, match="--device cpu"):
        make_method("memory", SMALL).fit(training)
