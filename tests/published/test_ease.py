from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from scipy.stats import fisher_exact
from sklearn.feature_extraction.text import TfidfVectorizer

from essaymark.methods.published.ease_features import MEASURES, EaseFeatures, EaseFeatureSettings, fisher_p
from essaymark.methods.published.hashed import Vocabulary, word_keys
from essaymark.text.batch import Batch


def measures(fitted, text):
    return dict(zip(MEASURES, fitted.features([text])[0], strict=False))


@given(arrays(bool, (25, 2)))
def test_fishers_test_is_scipys(table):
    present, good = table.T
    counts = [[np.sum(a & b) for a in (present, ~present)] for b in (good, ~good)]
    assert fisher_p(present[:, None], good)[0] == pytest.approx(fisher_exact(counts).pvalue)


def test_tfidf_is_scikit_learns(training):
    texts = training.essays.texts
    keys = [word_keys(text.split()) for text in texts]
    ours, theirs = Vocabulary.of(keys).tfidf(keys), TfidfVectorizer(analyzer=str.split).fit_transform(texts)
    assert (ours @ ours.T).toarray() == pytest.approx((theirs @ theirs.T).toarray())


def test_lengths_and_overlap_with_the_question(training):
    fitted = EaseFeatures.fit(replace(training, question="Discuss cars."), EaseFeatureSettings())
    found = measures(fitted, "Cars, I’d say, beat any automobile!")
    assert [found[name] for name in MEASURES[:5]] == [35, 6, 2, 1, 1]
    assert (found["question_words"], found["synonym_share"]) == (1, 1 / 6)


def test_without_a_question_the_essays_keywords_stand_in(training):
    fitted = EaseFeatures.fit(training, EaseFeatureSettings())
    assert measures(fitted, "School, sleep, giraffes and the moon.")["question_words"] == 2


def test_a_best_essay_does_not_vouch_for_its_own_grammar(training):
    fitted = EaseFeatures.fit(training, EaseFeatureSettings())
    best = training.essays.texts[training.marks.argmax()]
    assert measures(fitted, best + " Yes.")["bad_tag_runs"] < 10 < measures(fitted, best)["bad_tag_runs"]


def test_a_file_can_be_the_correct_text(training, tmp_path):
    (tmp_path / "correct.txt").write_text("The dog chased a cat.")
    fitted = EaseFeatures.fit(training, EaseFeatureSettings(corpus=tmp_path / "correct.txt"))
    assert measures(fitted, "A girl opened the door.")["bad_tag_rate"] == 0
    assert measures(fitted, "They quickly ran")["bad_tag_rate"] == 1


def test_it_keeps_the_ngram_that_separates_good_essays_in_each_copy(training):
    texts = ["we like because", "we like", "because like we", "like we"] * 4
    marks = np.array([[4.0], [1.0]] * 8)
    fitted = EaseFeatures.fit(
        replace(training, essays=Batch(texts), marks=marks), EaseFeatureSettings(ngrams=1)
    )
    assert fitted.features(["because becuase we"])[0, len(MEASURES) :].tolist() == [1, 2]
