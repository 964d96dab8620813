"""Essays with everything read from their text, each part computed once and shared by methods and guards."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Generic, TypeVar, cast

import numpy as np

from essaymark.arrays import Bools, Floats, Ints
from essaymark.text.compiled import compiled, sizes_of, within
from essaymark.text.language import lexicon
from essaymark.text.measures import LENGTH_MEASURES, measure
from essaymark.text.recurrence import Recurrence, find_recurrence
from essaymark.text.tokens import NAME, Tokens, tokenise

Array = TypeVar("Array", bound=np.ndarray)
Part = TypeVar("Part")

CHUNK_CHARACTERS = 800_000  # enough to repay bringing a model's tables into the processor's cache
CHUNK_ESSAYS = 1000


class _Kept(Generic[Part]):
    """`cached_property` without Python 3.11's lock, which makes threads wait for each other's batches."""

    def __init__(self, compute: Callable[["Batch"], Part]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, batch: "Batch | None", owner: type) -> Part:
        if batch is None:
            return cast(Part, self)
        part = batch.__dict__[self._compute.__name__] = self._compute(batch)
        return part


class Batch:
    def __init__(self, texts: Iterable[str], language: str = "en") -> None:
        self.texts = [unicodedata.normalize("NFC", text) for text in texts]
        self.language = language

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Ints) -> "Batch":
        return Batch((self.texts[row] for row in rows), self.language)

    @_Kept
    def tokens(self) -> Tokens:
        return tokenise(self.texts)

    @_Kept
    def zipf(self) -> Floats:
        """How common each token is in the language."""
        return lexicon(self.language).zipf(self.tokens.word)

    @_Kept
    def measures(self) -> Floats:
        return measure(self.tokens, self.zipf, self.recurrence)

    @property
    def lengths(self) -> Floats:
        return self.measures[:, :LENGTH_MEASURES]

    @_Kept
    def is_word(self) -> Bools:
        return self.tokens.kind <= NAME

    @_Kept
    def sentence_words(self) -> Floats:
        return self.per_sentence(self.is_word)

    @_Kept
    def words(self) -> Floats:
        return self.per_essay(self.sentence_words)

    @_Kept
    def essay_of_sentence(self) -> Ints:
        return _run_of_each(self.tokens.essay_sentence_bounds)

    @_Kept
    def sentence_of_token(self) -> Ints:
        return _run_of_each(self.tokens.sentence_bounds)

    @_Kept
    def recurrence(self) -> Recurrence:
        return find_recurrence(self.tokens)

    @property
    def pairs(self) -> Ints:
        return self.recurrence.pairs

    @property
    def triples(self) -> Ints:
        return self.recurrence.triples

    @property
    def first_word(self) -> Ints:
        return self.recurrence.first_word

    @property
    def first_pair(self) -> Ints:
        return self.recurrence.first_pair

    @property
    def fresh(self) -> Bools:
        return self.recurrence.fresh

    @property
    def word_uses(self) -> Floats:
        return self.recurrence.word_uses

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
