import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import essaymark
from essaymark import EssaymarkError, Scorer


@pytest.fixture(scope="module")
def data(marked):
    return marked.texts, np.array(marked.marks["score"], int)


def test_it_works_with_scikit_learns_tools(data):
    folds = KFold(3, shuffle=True, random_state=0)
    pipeline = make_pipeline(FunctionTransformer(list), clone(Scorer(scale="1..6")))
    assert cross_val_score(pipeline, *data, cv=folds).mean() > 0.75
    search = GridSearchCV(Scorer(), {"method": ["length", "default"]}, cv=folds).fit(*data)
    assert search.best_params_ == {"method": "default"}


def test_it_survives_saving_and_worker_processes(data, tmp_path):
    scorer = Scorer(scale="0..6").fit(*data)
    scorer.save(tmp_path / "model.essaymark")
    loaded = essaymark.load(str(tmp_path / "model.essaymark"))
    assert loaded.get_params()["scale"] == "0..6"
    for copy in (loaded, pickle.loads(pickle.dumps(scorer))):
        np.testing.assert_array_equal(copy.predict(data[0]), scorer.predict(data[0]))


def test_labels_traits_and_unmarked_essays(data):
    texts, marks = data
    letters = [None if row % 4 == 0 else "FDCBAA"[mark - 1] for row, mark in enumerate(marks)]
    assert set(Scorer().fit(texts, letters).predict([*texts, ""])) == {*"FDCBA", None}
    both = Scorer().fit(np.array(texts, object), np.column_stack([marks, marks / 2]))
    assert both.predict(texts).shape == (40, 2)
    assert both.predict([]).shape == (0, 2)


def test_a_withheld_score_is_missing_unless_the_lowest_is_asked_for(data):
    scorer = Scorer().fit(*data)
    assert np.isnan(scorer.predict(["", None])).all()
    assert scorer.set_params(withheld="lowest").predict([""]).tolist() == [1]
    assert scorer.assess([""]).reasons(0) == ["There is no text to score."]


def test_mistakes_get_messages(data):
    with pytest.raises(NotFittedError):
        Scorer().predict(["An essay."])
    with pytest.raises(EssaymarkError, match="40 essays and 2 marks"):
        Scorer().fit(data[0], [1, 2])
    with pytest.raises(EssaymarkError, match=r"\[text\]"):
        Scorer().fit(*data).predict("One essay.")
    with pytest.raises(EssaymarkError, match="no setting 'depth'"):
        Scorer(settings={"depth": 3}).fit(*data)
    for seed in (None, -1):
        with pytest.raises(EssaymarkError, match="seed as a whole number"):
            Scorer(seed=seed).fit(*data)


def test_traits_are_matched_by_name(data):
    import polars as pl

    marks = pl.DataFrame({"ideas": data[1], "errors": 7 - data[1]})
    scorer = Scorer().fit(data[0], marks)
    assert scorer.score(data[0], marks.select("errors", "ideas")) == scorer.score(data[0], marks) > 0.8
    with pytest.raises(EssaymarkError, match="each trait"):
        scorer.score(data[0], data[1])
