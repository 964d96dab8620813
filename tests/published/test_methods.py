import zipfile
from dataclasses import replace

import numpy as np
import pytest

from essaymark.errors import EssaymarkError
from essaymark.methods import make_method, single_trait
from essaymark.model_file import load_model, save_model
from essaymark.options import Options
from essaymark.text.batch import Batch
from essaymark.training import train

NAMES = ["ease", "optimized", "svm", "random-forest", "naive-bayes"]
VARIANTS = [
    ("ease", {"learner": "bayesian-ridge", "weighting": "hashing"}),
    ("ease", {"learner": "boosting", "weighting": "tfidf", "trees": "30"}),
    ("optimized", {"learner": "regression", "discretise": "none", "select": "none"}),
    ("optimized", {"learner": "maximum-entropy", "normalise": "min-max", "select": "information-gain"}),
    ("optimized", {"learner": "svm", "discretise": "din", "select": "mrmr", "features": "20"}),
    ("naive-bayes", {"weighting": "tfidf"}),
]
ODD_TEXTS = ["", "Yes", "?!", "\ud800 中文 😀", "x" * 5000, "Students need more sleep before school. " * 834]


@pytest.mark.parametrize(("name", "settings"), [*((name, {}) for name in NAMES), *VARIANTS])
def test_a_saved_model_scores_the_same_alone_or_in_a_batch_and_holds_no_text(sheet, tmp_path, name, settings):
    model = train(sheet, Options(name, settings, guards=False))
    save_model(model, tmp_path / "model")
    loaded = load_model(tmp_path / "model").markers[0].method
    texts = sheet.texts[:6] + ODD_TEXTS
    together = model.markers[0].method.predict(Batch(texts))
    assert np.isfinite(together).all()
    assert [loaded.predict(Batch([text]))[0, 0] for text in texts] == together[:, 0].tolist()
    assert loaded.predict(Batch([])).shape == (0, 1)
    with zipfile.ZipFile(tmp_path / "model") as archive:
        contents = b"".join(map(archive.read, archive.namelist())).lower()
    assert all(
        word.encode(code) not in contents for word in ("sleep", "students") for code in ("ascii", "utf-32-le")
    )


@pytest.mark.parametrize("name", ["ease", "optimized"])
def test_a_small_class_is_enough_to_rank_held_out_essays(training, name):
    estimates = make_method(name, {}).fit(training)
    assert np.corrcoef(estimates[:, 0], training.marks[:, 0])[0, 1] > 0.7


@pytest.mark.parametrize("name", NAMES)
def test_three_wordless_essays_can_be_learned_from(training, name):
    tiny = replace(training, essays=Batch(["?", "!", "..."]), marks=np.array([[2.0], [2.0], [3.0]]))
    assert np.isfinite(make_method(name, {}).fit(tiny)).all()


@pytest.mark.parametrize("name", NAMES)
def test_a_held_out_estimate_ignores_the_essays_own_mark(training, monkeypatch, name):
    monkeypatch.setattr(single_trait, "FEW_MARKS", 0)
    dev = np.arange(len(training.marks)) < 4
    one, other = (
        make_method(name, {}).fit(
            replace(training, dev=dev, marks=np.where(dev[:, None], mark, training.marks))
        )
        for mark in (training.marks.min(), training.marks.max())
    )
    assert np.array_equal(one, other, equal_nan=True)
    assert np.array_equal(np.isfinite(one[:, 0]), dev)


def test_each_trait_is_learned_from_its_own_marks(training):
    marks = np.hstack([training.marks, training.marks.max() + training.marks.min() - training.marks])
    marks[:3, 1] = np.nan
    method = make_method("ease", {})
    estimates = method.fit(replace(training, marks=marks, scales=training.scales * 2))
    assert np.array_equal(np.isnan(estimates), np.isnan(marks))
    assert np.corrcoef(method.predict(training.essays).T)[0, 1] < -0.8


def test_a_method_that_stops_on_dev_is_fitted_once_and_never_on_dev(training):
    fits = []

    class Stopping(type(make_method("naive-bayes", {}))):
        stops_on_dev = True

        def fit_trait(self, training, dev):
            fits.append((set(training.essays.texts), set(dev.essays.texts)))
            return super().fit_trait(training, dev)

    Stopping(Stopping.settings_type()).fit(training)
    ((kept, dev),) = fits
    assert kept == set(training.essays.texts) - dev != set(training.essays.texts)


def test_a_model_does_not_need_its_corpus_file_again(sheet, tmp_path):
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("Sleep matters to students.\n\nSchools start early.")
    model = train(sheet, Options("optimized", {"corpus": str(corpus)}, guards=False))
    save_model(model, tmp_path / "model")
    corpus.unlink()
    texts = sheet.texts[:3]
    assert np.array_equal(load_model(tmp_path / "model").assess(texts).raw, model.assess(texts).raw)


@pytest.mark.parametrize("name", NAMES)
def test_other_languages_are_refused(sheet, name):
    german = [
        f"Ich finde, dass die Schule {hour} Minuten später beginnen sollte." for hour in range(len(sheet))
    ]
    with pytest.raises(EssaymarkError, match=r"only English.*'de'"):
        train(replace(sheet, texts=german), Options(name))
