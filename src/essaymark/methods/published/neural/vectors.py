"""Word vectors: spaCy's, those in a word2vec or GloVe file, or random ones."""

import gzip
import io
import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from essaymark.arrays import Floats
from essaymark.errors import EssaymarkError
from essaymark.text.resources import pipeline_folder, require_english

LONGEST_LINE = 2**20
LEAST_KNOWN = 0.2  # with a smaller share of the words, the vectors would be random in all but name


def word_vectors(
    words: Sequence[str], source: str, dimensions: int, language: str, random: np.random.Generator
) -> Floats:
    """A vector of length 1 for each word. A word that the source lacks gets a random one."""
    if source == "random":
        return _unit(random.normal(size=(len(words), dimensions)))
    if source == "spacy":
        require_english(language, "With spaCy's vectors (see --set vectors=FILE), this method")
    known = _from_spacy(words) if source == "spacy" else read_vectors(Path(source), words)
    if len(known) < LEAST_KNOWN * len(words):
        raise EssaymarkError(
            f"The vectors in {source} have only {len(known):,} of the {len(words):,} words that recur in "
            "these essays. Give others with --set vectors=FILE, or --set vectors=random."
        )
    found = _reduced(_unit(np.array(list(known.values()), float)), dimensions)
    vectors = random.normal(size=(len(words), found.shape[1]))
    rows = {word: row for row, word in enumerate(words)}
    vectors[[rows[word] for word in known]] = found
    return _unit(vectors)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


def _reduced(vectors: Floats, dimensions: int) -> Floats:
    if vectors.shape[1] <= dimensions:
        return vectors
    centred = vectors - vectors.mean(axis=0)
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, -dimensions:]


@cache
def _spacy_table() -> Any:
    from spacy.vectors import Vectors

    return Vectors().from_disk(next(pipeline_folder().glob("*/vocab")), exclude=["strings"])


def _from_spacy(words: Sequence[str]) -> dict[str, Floats]:
    table = _spacy_table()
    return {word: table.data[row] for word in words if (row := table.find(key=word)) >= 0}


def read_vectors(path: Path, words: Sequence[str]) -> dict[str, Floats]:
    """Those words' vectors, from text or, in a .bin file, word2vec's binary form. Either may be a .gz.

    Words are in lower case. One that the file has only with capitals takes the first such vector.
    """
    wanted, found = set(words), dict[str, Floats]()
    is_binary = path.name.lower().removesuffix(".gz").endswith(".bin")
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            for spelled, numbers in _binary_entries(file) if is_binary else _text_entries(file):
                word = spelled.decode("utf-8-sig", "replace")
                if word in wanted or (word.lower() in wanted and word.lower() not in found):
                    found[word.lower()] = (
                        np.frombuffer(numbers, "<f4") if is_binary else np.array(numbers.split(), float)
                    )
        if not np.isfinite(np.array(list(found.values()))).all():
            raise ValueError("not finite")
    except OSError as error:
        raise EssaymarkError(
            f"Could not read the vectors in {path}: {error.strerror or error}. "
            "Give --set vectors= a file, spacy or random."
        ) from error
    except (ValueError, EOFError, zlib.error) as error:
        raise EssaymarkError(
            f"{path} is damaged, or is not a word2vec or GloVe file. A binary one's name must end in .bin."
        ) from error
    return found


def _text_entries(file: io.BufferedIOBase) -> Iterator[tuple[bytes, bytes]]:
    lines = filter(None, map(bytes.strip, iter(lambda: file.readline(LONGEST_LINE), b"")))
    first = next(lines, b"").removeprefix(b"\xef\xbb\xbf")
    fields = first.split()
    has_header = len(fields) == 2 and all(map(bytes.isdigit, fields))  # word2vec's count and length
    length = int(fields[1]) if has_header else len(fields) - 1
    for line in lines if has_header else chain([first], lines):
        if length < 1 or line.count(b" ") < length:
            raise ValueError("too few numbers")
        if line.count(b" ") == length:  # some of GloVe's entries have spaces, and are no word of ours
            word, _, numbers = line.partition(b" ")
            yield word, numbers


def _binary_entries(file: io.BufferedIOBase) -> Iterator[tuple[bytes, bytes]]:
    count, length = map(int, file.readline(100).split())
    if not 0 < 4 * length <= LONGEST_LINE:
        raise ValueError("no such length")
    for _ in range(count):
        word = bytearray()
        while (letter := file.read(1)) not in (b" ", b"") and len(word) < LONGEST_LINE:
            word += letter
        if len(numbers := file.read(4 * length)) < 4 * length:
            raise EOFError
        yield bytes(word.strip()), numbers
