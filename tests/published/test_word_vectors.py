import gzip

import numpy as np
import pytest

from essaymark.errors import EssaymarkError
from essaymark.methods.published.neural.vectors import read_vectors, word_vectors
from essaymark.methods.published.neural.words import tokens

TABLE = {"Sleep": [9, 9, 9], "sleep": [1, 0.5, -2], "Paris": [0, 1, 0], "PARIS": [7, 7, 7], "café": [3, 2, 1]}
GLOVE = "".join(f"{word} {' '.join(map(str, vector))}\n" for word, vector in TABLE.items()).encode()
BINARY = [f"{word} ".encode() + np.array(vector, "<f4").tobytes() for word, vector in TABLE.items()]
FILES = {
    "glove.txt": GLOVE + b"sleep . . 0 0 0\n",
    "windows.txt": b"\xef\xbb\xbf" + GLOVE.replace(b"\n", b"\r\n") + b"\r\n",
    "word2vec.vec": b"5 3\n" + GLOVE.replace(b"\n", b" \n"),
    "word2vec.bin": b"5 3\n" + b"\n".join(BINARY) + b"\n",
    "packed.bin.gz": gzip.compress(b"5 3\n" + b"".join(BINARY)),
}
DAMAGED = {
    "short.txt": GLOVE + b"moon 1\n",
    "words.txt": b"sleep is very good\n",
    "nan.txt": b"sleep nan 1 1\n",
    "cut.bin": FILES["word2vec.bin"][:-5],
    "binary.txt": FILES["word2vec.bin"],
    "cut.txt.gz": gzip.compress(GLOVE)[:-12],
}


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_same_vectors(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    found = read_vectors(tmp_path / name, ["sleep", "paris", "café", "absent"])
    expected = {"sleep": TABLE["sleep"], "paris": TABLE["Paris"], "café": TABLE["café"]}
    assert {word: vector.tolist() for word, vector in found.items()} == expected


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_file_is_refused(tmp_path, name):
    (tmp_path / name).write_bytes(DAMAGED[name])
    with pytest.raises(EssaymarkError, match="damaged"):
        read_vectors(tmp_path / name, ["sleep"])


def test_a_missing_file_or_one_with_other_words_is_refused(tmp_path):
    (tmp_path / "other.txt").write_bytes(GLOVE)
    for name, cause in [("absent.txt", "Could not read"), ("other.txt", "only 1 of the 6 words")]:
        with pytest.raises(EssaymarkError, match=cause):
            word_vectors(["sleep", *"abcde"], str(tmp_path / name), 50, "en", np.random.default_rng(0))


@pytest.mark.parametrize("dimensions", [300, 4])
def test_spacys_vectors_keep_like_words_near(dimensions):
    words = ["dog", "cat", "monday", "tuesday", "red", "blue", "qzxqzxq"]
    vectors = word_vectors(words, "spacy", dimensions, "en", np.random.default_rng(0))
    assert vectors.shape == (7, dimensions)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2


def test_tokens_are_nltks_in_lower_case_with_one_token_for_numbers():
    assert tokens("We can’t,\nin 2,019. Why?") == ["we", "ca", "n't", ",", "in", "0", ".", "why", "?"]
