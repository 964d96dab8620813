import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from essaymark.text.batch import Batch
from essaymark.text.encoder_text import canonical_texts, sentence_starts, window_bounds


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("He said, “I don’t know.”  Then\r\nhe left…", ' He said, "I don\'t know." Then he left...'),
        ("a well-known and/or cheap ( $5 ) book ,too", " a well-known and/or cheap ($5) book, too"),
        ("Größe\u00a0zählt\u200b!", " Größe zählt!"),
        (" \n", ""),
    ],
)
def test_text_is_read_as_it_would_be_printed(typed, read):
    assert canonical_texts(Batch([typed])) == [read]


@given(st.lists(st.text(st.characters(), max_size=30), max_size=4))
def test_any_text_is_read_alone_and_can_be_tokenised(texts):
    together = canonical_texts(Batch(texts))
    assert together == [canonical_texts(Batch([text]))[0] for text in texts]
    assert all(text.encode().decode() == text for text in together)


@given(st.integers(0, 3000), st.sets(st.integers(1, 3000), max_size=80), st.integers(1, 300))
def test_the_fewest_windows_cover_every_token(tokens, starts, widest):
    bounds = window_bounds(tokens, np.array(sorted(start for start in starts if start < tokens), int), widest)
    assert (bounds[0], bounds[-1], len(bounds) - 1) == (0, tokens, -(-tokens // widest))
    assert all(0 < size <= widest for size in np.diff(bounds))


def test_windows_are_cut_between_sentences():
    tokens = [" One", ".", " Two", " more", '."', " And", " the", " last", " one", "!"]
    starts = sentence_starts("".join(tokens), np.cumsum([len(token) for token in tokens]))
    assert starts.tolist() == [2, 5]
    assert window_bounds(300, np.array([100, 140, 200]), 254) == [0, 140, 300]
