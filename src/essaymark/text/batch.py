"""Essays with everything read from their text, each part computed once and shared by methods and guards."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar, cast

import numpy as np

from essaymark.arrays import Bools, Floats, Ints
from essaymark.text.compiled import compiled, sizes_of, within
from essaymark.text.language import lexicon
from essaymark.text.lookup import first_within
from essaymark.text.measures import measure
from essaymark.text.tokens import NAME, Tokens, tokenise

Array = TypeVar("Array", bound=np.ndarray)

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
        return measure(self.tokens, self.zipf, self.fresh)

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
        return _run_of_each(self.tokens.essay_sentence_bounds)

    @cached_property
    def sentence_of_token(self) -> Ints:
        return _run_of_each(self.tokens.sentence_bounds)

    @cached_property
    def pairs(self) -> Ints:
        """A hash of each token with the one before it."""
        return self.extend(self.tokens.word)

    @cached_property
    def first_word(self) -> Ints:
        """Where in its essay each token was first used, as a place in the batch."""
        return first_within(self.tokens.word, self.tokens.essay_bounds)

    @cached_property
    def triples(self) -> Ints:
        return self.extend(self.pairs)

    @cached_property
    def fresh(self) -> Bools:
        """Whether each token ends a run of three that its essay has not used before."""
        return first_within(self.triples, self.tokens.essay_bounds) == np.arange(len(self.triples))

    @cached_property
    def first_pair(self) -> Ints:
        return first_within(self.pairs, self.tokens.essay_bounds)

    @cached_property
    def word_uses(self) -> Floats:
        return uses_within(self.first_word)

    def extend(self, runs: Ints) -> Ints:
        """From a hash of the run that ends at each token, a hash of the run that is one token longer."""
        return (self.previous(runs) * np.uint32(2654435761) + np.uint32(7)) ^ self.tokens.word

    def total(self, of_tokens: Floats | Ints | Bools) -> Floats:
        """Sum a value of each token over each essay."""
        return _sums(of_tokens, self.tokens.essay_bounds)

    def previous(self, of_tokens: Array) -> Array:
        """For each token, the value of the one before it, or 0 at the start of an essay."""
        shifted = np.empty(len(of_tokens) + 1, of_tokens.dtype)
        shifted[1:] = of_tokens
        shifted[self.tokens.essay_bounds] = 0
        return cast(Array, shifted[:-1])

    def per_sentence(self, of_tokens: Floats | Ints | Bools) -> Floats:
        """Sum a value of each token over each sentence."""
        return _sums(of_tokens, self.tokens.sentence_bounds)

    def per_essay(self, of_sentences: Floats | Bools) -> Floats:
        """Sum a value of each sentence over each essay."""
        return _sums(of_sentences, self.tokens.essay_sentence_bounds)


@compiled
def _add_runs(values: Floats | Ints | Bools, bounds: Ints, sums: Floats) -> None:
    for run in range(len(sums)):
        total = 0.0
        for place in within(bounds, run):
            total += values[place]
        sums[run] = total


def _sums(values: Floats | Ints | Bools, bounds: Ints) -> Floats:
    if len(values) != bounds[-1]:
        raise ValueError(f"expected {bounds[-1]} values, not {len(values)}")
    sums = np.empty(len(bounds) - 1)
    _add_runs(values, bounds, sums)
    return sums


def _run_of_each(bounds: Ints) -> Ints:
    return np.arange(len(bounds) - 1, dtype=np.uint32).repeat(sizes_of(bounds))


def uses_within(first: Ints) -> Floats:
    """How often each token's word or pair is used in its essay, given where each was first used."""
    return np.bincount(first).astype(np.float32).take(first)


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
