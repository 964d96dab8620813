"""Essays with everything read from their text, each part computed once and shared by methods and guards."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from essaymark.arrays import Bools, Floats, Ints
from essaymark.text.language import lexicon
from essaymark.text.measures import measure
from essaymark.text.tokens import NAME, Tokens, tokenise

CHUNK_CHARACTERS = 400_000  # small enough for a chunk's arrays to stay in the processor's cache
CHUNK_ESSAYS = 500


class Batch:
    def __init__(self, texts: Iterable[str], language: str = "en") -> None:
        self.texts = [unicodedata.normalize("NFC", text) for text in texts]
        self.language = language

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Ints) -> "Batch":
        return Batch((self.texts[row] for row in rows), self.language)

    @cached_property
    def tokens(self) -> Tokens:
        return tokenise(self.texts)

    @cached_property
    def zipf(self) -> Floats:
        """How common each token is in the language."""
        return lexicon(self.language).zipf(self.tokens.word)

    @cached_property
    def measures(self) -> Floats:
        return measure(self.tokens, self.zipf)

    @cached_property
    def is_word(self) -> Bools:
        return self.tokens.kind <= NAME

    @cached_property
    def sentence_words(self) -> Floats:
        return self.per_sentence(self.is_word)

    @cached_property
    def words(self) -> Floats:
        return self.per_essay(self.sentence_words)

    @cached_property
    def essay_of_sentence(self) -> Ints:
        return np.repeat(np.arange(len(self)), np.diff(self.tokens.essay_sentence_bounds))

    def per_sentence(self, of_tokens: Floats | Bools) -> Floats:
        """Sum a value of each token over each sentence."""
        return np.add.reduceat(of_tokens, self.tokens.sentence_bounds[:-1], dtype=np.float64)

    def per_essay(self, of_sentences: Floats | Bools) -> Floats:
        """Sum a value of each sentence over each essay."""
        return np.bincount(self.essay_of_sentence, of_sentences, len(self)).astype(np.float64)


def chunks(texts: Sequence[str], rows: Iterable[int]) -> Iterator[Ints]:
    """Split rows into runs that bound the memory of one batch."""
    chunk: list[int] = []
    characters = 0
    for row in rows:
        chunk.append(row)
        characters += len(texts[row])
        if characters >= CHUNK_CHARACTERS or len(chunk) >= CHUNK_ESSAYS:
            yield np.array(chunk)
            chunk, characters = [], 0
    if chunk:
        yield np.array(chunk)
