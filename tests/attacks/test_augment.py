import numpy as np
import pytest

from essaymark.attacks import adversarial_examples

LOWEST = np.array([1.0, 0.0])


@pytest.fixture
def texts(example_rows):
    return [row["essay"] for row in example_rows if row["essay"].count(".") > 2][:36]


def test_padding_keeps_the_marks_and_nonsense_gets_the_lowest(texts):
    marks = np.column_stack([2.0 + np.arange(36) % 5, np.full(36, 3.0)])
    copies, deserved, origin = adversarial_examples(texts, marks, LOWEST)
    assert len(copies) == len(deserved) == len(set(origin)) == 18
    worthless = (deserved == LOWEST).all(axis=1)
    assert worthless.sum() == 4
    assert (deserved[~worthless] == marks[origin[~worthless]]).all()
    for copy, at, is_worthless in zip(copies, origin, worthless, strict=True):
        words = iter(copy.split())
        holds_the_essay = all(word in words for word in texts[at].split())
        assert holds_the_essay != is_worthless
        assert copy != texts[at]
    assert adversarial_examples(texts, marks, LOWEST)[0] == copies
    assert adversarial_examples(texts, marks, LOWEST, seed=1)[0] != copies


def test_no_mark_is_invented(texts):
    marks = np.full((36, 2), np.nan)
    marks[:16, 0] = 4
    _, deserved, origin = adversarial_examples(texts, marks, LOWEST)
    assert len(origin) == 8
    assert origin.max() < 16
    assert np.isnan(deserved[:, 1]).all()
    assert adversarial_examples(texts[20:], marks[20:], LOWEST)[1].shape == (0, 2)


def test_other_languages_are_padded_with_no_english():
    texts = [f"Ich habe {count} Katzen. Sie schlafen gern." for count in range(24)]
    copies, _, _ = adversarial_examples(
        texts, np.full((24, 2), 3.0), LOWEST, question="Welche Tiere magst du?", language="de"
    )
    assert any("Welche Tiere" in copy for copy in copies)
    assert not any(" the " in copy for copy in copies)
