import json
import shutil
import sqlite3
import stat
import zipfile
from contextlib import closing

import numpy as np
import pytest
from typer.testing import CliRunner

import essaymark
from essaymark.attacks.typography import curl_quotes, respace, rewrap
from essaymark.cli import app
from essaymark.errors import EssaymarkError
from essaymark.methods.encoder import USUAL_SHARE, _best_share


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_it_learns_what_only_the_encoder_can_see(tiny):
    rng = np.random.default_rng(0)
    marks = rng.integers(1, 6, 80)
    # Equal lengths, and as many different words in each essay.
    texts = [" ".join(rng.permutation(["more"] * 3 * mark + ["some"] * 3 * (6 - mark))) for mark in marks]
    settings = {"encoder": str(tiny), "layers": 2}
    scorer = essaymark.Scorer(method="encoder", settings=settings, guards=False, language="en")
    assert scorer.fit(texts[:60], marks[:60]).score(texts[60:], marks[60:]) > 0.95


@pytest.mark.parametrize("precision", ["int8", "float32"])
def test_neither_the_batch_nor_the_cache_changes_a_score(fit, texts, no_cache, precision):
    scorer, essays = fit(precision=precision), texts[-8:]
    together, cached = scorer.assess(essays).raw, scorer.assess(essays).raw
    no_cache()
    alone = [scorer.assess([text]).raw[0] for text in reversed(essays)][::-1]
    assert len(np.unique(together)) > 4
    np.testing.assert_array_equal(together, cached)
    np.testing.assert_array_equal(together, alone)


@pytest.mark.parametrize("change", [curl_quotes, respace, rewrap])
def test_typography_does_not_change_a_score(fit, texts, no_cache, change):
    scorer, essays = fit(), [f'{text} My aunt says "it isn\'t fair".' for text in texts[-6:]]
    before = scorer.assess(essays).raw
    no_cache()
    np.testing.assert_array_equal(scorer.assess(list(map(change, essays))).raw, before)


def test_an_empty_essay_gets_no_score(fit, texts):
    assert np.isnan(fit().predict(["", " \n", texts[0]])).tolist() == [True, True, False]


def test_traits_with_gaps_share_one_encoding_and_match_separate_fits(fit, marked, no_cache, encoded):
    marks = np.column_stack([marked[1], np.roll(marked[1], 1)])
    marks[::4, 1] = np.nan
    both = fit(marks).assess(marked[0][:5]).raw
    assert len(encoded) == len(set(encoded)) >= len(marks)
    np.testing.assert_allclose(both[:, 0], fit(marks[:, 0]).assess(marked[0][:5]).raw[:, 0], atol=1e-3)
    assert np.isfinite(both).all()
    assert len(encoded) == len(set(encoded))


@pytest.mark.parametrize("method", ["default", "encoder"])
def test_a_prompt_may_lack_a_trait(tiny, marked, method):
    essays, marks = marked
    settings = {"encoder": str(tiny), "layers": 2} if method == "encoder" else {}
    table = [[mark, mark] for mark in marks] + [[10 * mark, None] for mark in marks]
    prompts = ["a"] * len(marks) + ["b"] * len(marks)
    scorer = essaymark.Scorer(method=method, settings=settings).fit(essays * 2, table, prompts)
    scores = scorer.predict([essays[0]] * 2, ["a", "b"])
    assert np.isnan(scores).tolist() == [[False, False], [False, True]]


def test_folds_and_runs_encode_each_essay_once(tiny, example_file, no_cache, encoded, marked):
    command = ["evaluate", example_file, "--method", "encoder", "--no-cache", "--no-guards", "-k", "3"]
    for _ in range(2):
        assert run(*command, "--set", f"encoder={tiny}", "--set", "layers=2").exit_code == 0
        assert len(encoded) == len(marked[0])


def test_a_saved_model_scores_alike_and_only_with_its_own_encoder(fit, tiny, texts, tmp_path):
    folder, path = shutil.copytree(tiny, tmp_path / "encoder"), tmp_path / "model.essaymark"
    scorer = fit(encoder=folder)
    scorer.save(path)
    np.testing.assert_array_equal(essaymark.load(path).assess(texts[:5]).raw, scorer.assess(texts[:5]).raw)
    with zipfile.ZipFile(path) as archive:
        recorded = json.loads(archive.read("model.json"))["markers"][0]["method"]["encoder"]
    assert recorded["revision"].startswith("sha256:")
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + b"\1\0\0\0")
    with pytest.raises(EssaymarkError, match="has changed since"):
        essaymark.load(path)
    shutil.rmtree(folder)
    with pytest.raises(EssaymarkError, match="is not there"):
        essaymark.load(path)


def test_a_focused_model_scores_alike_when_saved_and_in_any_batch(fit, texts, tmp_path, monkeypatch):
    even = fit().assess(texts[-8:]).raw
    monkeypatch.setattr("essaymark.methods.encoder.MARKS_TO_FOCUS", 10)
    monkeypatch.setattr("essaymark.methods.focus.MOST_COLUMNS", 50)
    scorer = fit()
    scorer.save(tmp_path / "model.essaymark")
    loaded, focused = essaymark.load(tmp_path / "model.essaymark"), scorer.assess(texts[-8:]).raw
    assert not np.allclose(focused, even, atol=1e-3)
    np.testing.assert_array_equal([loaded.assess([text]).raw[0] for text in texts[-8:]], focused)


def test_past_the_exact_limit_it_learns_as_much(tiny, monkeypatch):
    monkeypatch.setattr("essaymark.methods.default.EXACT_LIMIT", 30)
    monkeypatch.setattr("essaymark.methods.default.TUNING_ESSAYS", 30)
    monkeypatch.setattr("essaymark.methods.default.HELD_OUT_ESSAYS", 40)
    monkeypatch.setattr("essaymark.methods.encoder.MARKS_TO_FOCUS", 40)
    test_it_learns_what_only_the_encoder_can_see(tiny)


def test_other_settings_do_not_share_encodings(fit, marked, no_cache, encoded):
    fit(), fit(layers=1), fit(precision="float32")
    assert len(encoded) == 3 * len(marked[0])


def test_the_cache_is_private_holds_no_text_and_can_be_cleared(fit, marked, no_cache):
    folder = no_cache()
    (folder / "mine.txt").write_text("The user's own.")
    fit()
    assert stat.S_IMODE((folder / "encodings").stat().st_mode) == 0o700
    kept = b"".join(path.read_bytes() for path in (folder / "encodings").iterdir())
    words = {word for text in marked[0] for word in text.split() if len(word) > 5}
    assert kept
    assert not [word for word in words if word.encode() in kept]
    assert str(folder / "encodings") in run("cache").stdout
    assert run("cache", "--clear").exit_code == 0
    assert [path.name for path in folder.iterdir()] == ["mine.txt"]


def test_a_damaged_cache_only_costs_time(fit, texts, no_cache):
    path = no_cache() / "encodings" / "entries.sqlite"
    scorer = fit()
    before = scorer.assess(texts[:3]).raw
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE entries SET cells = zeroblob(length(cells))")
    np.testing.assert_array_equal(scorer.assess(texts[:3]).raw, before)
    path.write_bytes(b"not a database" * 100)
    np.testing.assert_array_equal(scorer.assess(texts[:3]).raw, before)


def test_the_default_gets_a_larger_share_where_it_knows_more():
    random = np.random.default_rng(0)
    gaps = random.normal(size=(3000, 2))
    gaps[:5, 0] = np.nan
    errors = gaps * [0, 1] + random.normal(size=gaps.shape)
    np.testing.assert_allclose(_best_share(gaps, errors), [0, 1], atol=0.1)
    np.testing.assert_allclose(_best_share(gaps[:15], errors[:15]), USUAL_SHARE, atol=0.05)
