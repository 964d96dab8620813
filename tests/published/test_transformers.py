import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.metrics import mutual_info_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from essaymark.methods.published.transformers import Discretiser, Selector, fit_steps, mutual_information


def column(*values):
    return np.array(values, float)[:, None]


def test_normalisation_uses_the_training_values():
    train, unseen = column(2, 4, 4, 4, 5, 5, 7, 9), column(2, 16)  # mean 5, deviation 2
    assert fit_steps(train, "min-max", "none", 2).apply(unseen) == pytest.approx(column(0, 2))
    assert fit_steps(train, "z-score", "none", 2).apply(unseen) == pytest.approx(column(-1.5, 5.5))


def test_equal_ranges_and_equal_counts():
    values = column(0, 1, 2, 3, 4, 12)
    assert Discretiser("dfv", 3).fit_transform(values).ravel().tolist() == [2, 2, 2, 2, 6, 10]
    assert Discretiser("din", 3).fit_transform(values).ravel().tolist() == [2, 2, 6, 6, 10, 10]
    assert Discretiser("dfv", 3).fit(values).transform(column(-50, 50)).ravel().tolist() == [2, 10]


def test_a_constant_feature_stays_constant_on_unseen_values():
    assert Discretiser("din", 4).fit(column(3, 3, 3)).transform(column(0, 9)).ravel().tolist() == [3, 3]


MARKS = np.array([0, 0, 1, 1, 2, 2, 3, 3])
FEATURES = np.array(
    [
        [0, 1, 0, 1, 0, 1, 0, 1],  # says nothing
        [1, 1, 1, 1, 0, 0, 0, 0],  # the high bit, reversed: r = -2/sqrt(5), 1 bit
        [0, 0, 0, 0, 1, 1, 1, 1],  # the same again
        [0, 0, 1, 1, 1, 1, 0, 0],  # the middle marks: r = 0, 1 bit
        [7, 7, 7, 7, 7, 7, 7, 7],
    ]
).T


def test_each_selector_by_hand():
    correlation = Selector("correlation", 2).fit(FEATURES, MARKS)
    assert correlation.scores_ == pytest.approx([0, 2 / 5**0.5, 2 / 5**0.5, 0, 0])
    assert np.array_equal(correlation.transform(FEATURES), FEATURES[:, 1:3])
    gain = Selector("information-gain", 3).fit(FEATURES, MARKS)
    assert gain.scores_ == pytest.approx([0, 1, 1, 1, 0])
    assert gain.ranking_.tolist() == [1, 2, 3]
    # Second, the copy is worth 1 - 1 and the middle marks 1 - 0. Third, the copy is worth 1 - 1/2.
    assert Selector("mrmr", 9).fit(FEATURES, MARKS).ranking_.tolist() == [1, 3, 2, 0, 4]


@given(arrays(int, (20, 3), elements=st.integers(0, 15)))
def test_mutual_information_is_scikit_learns(codes):
    expected = [mutual_info_score(cells, codes[:, 0]) / np.log(2) for cells in codes.T]
    assert mutual_information(codes, codes[:, 0]) == pytest.approx(expected, abs=1e-9)


@given(
    arrays(float, (12, 3), elements=st.integers(0, 12)), st.sampled_from(["din", "dfv"]), st.integers(2, 16)
)
def test_the_stored_steps_are_the_pipeline(values, by, sections):
    for name, scaler in [("min-max", MinMaxScaler()), ("z-score", StandardScaler())]:
        expected = make_pipeline(scaler, Discretiser(by, sections)).fit_transform(values)
        assert fit_steps(values, name, by, sections).apply(values) == pytest.approx(expected, abs=1e-9)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("transformer", [Discretiser(), Selector(count=2), Selector("mrmr", 2)], ids=repr)
def test_scikit_learns_own_checks(transformer):
    results = check_estimator(transformer, on_fail=None)
    assert [result["check_name"] for result in results if result["status"] == "failed"] == []
