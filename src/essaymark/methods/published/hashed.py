"""Words and n-grams as 32-bit hashes, which is all of them that a model keeps."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Self
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array

from essaymark.arrays import Bools, Floats, Ints, State
from essaymark.methods.published.stored import stored_floats, stored_ints

_MIXER = np.uint64(0xD6E8FEB86659FD93)
_HALF = np.uint64(32)
_NO_KEYS = np.zeros(0, np.uint32)


def word_keys(words: Iterable[str]) -> Ints:
    return np.array([crc32(word.encode()) for word in words], np.uint32)


def text_key(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


def ngram_keys(symbols: Ints, size: int, salt: int = 0) -> Ints:
    """A key for each run of `size` symbols. Another size or salt gives other keys."""
    count = max(len(symbols) - size + 1, 0)
    keys = np.full(count, 1 + size + (salt << 8), np.uint64) * _MIXER
    wide = symbols.astype(np.uint64)
    for offset in range(size):
        keys = (keys ^ (keys >> _HALF) ^ wide[offset : offset + count]) * _MIXER
    return (keys >> _HALF).astype(np.uint32)


def locate(sorted_keys: Ints, keys: Ints) -> tuple[Ints, Bools]:
    """Each key's place among the sorted keys, and whether it is there at all."""
    places = np.searchsorted(sorted_keys, keys)
    found = places < len(sorted_keys)
    found[found] = sorted_keys[places[found]] == keys[found]
    return places, found


@dataclass(frozen=True)
class CorpusCounts:
    """How often each key occurs in a body of texts. One of those texts sees the others' counts alone."""

    keys: Ints
    counts: Ints
    members: Ints  # the `text_key` of each text

    @classmethod
    def of(cls, texts: Iterable[tuple[int, Ints]]) -> Self:
        """Count texts given as their `text_key` and their keys. Copies of a text count once."""
        distinct = dict(texts)
        keys, counts = np.unique(
            np.concatenate([_NO_KEYS, *distinct.values()], axis=None), return_counts=True
        )
        return cls(keys, counts.astype(np.uint32), np.array(list(distinct), np.int64))

    def elsewhere(self, text: int, keys: Ints) -> Ints:
        """For each of a text's keys, all of which must be given, how often other texts have it."""
        distinct, inverse, own = np.unique(keys, return_inverse=True, return_counts=True)
        places, found = locate(self.keys, distinct)
        counts = np.zeros(len(distinct), np.int64)
        counts[found] = self.counts[places[found]]
        if text in self.members:
            counts = np.maximum(counts - own, 0)
        return counts[inverse].reshape(keys.shape)

    def state(self) -> State:
        return {"keys": self.keys, "counts": self.counts, "members": self.members}

    @classmethod
    def restore(cls, state: State) -> Self:
        keys = stored_ints(state, "keys", None)
        return cls(
            keys, stored_ints(state, "counts", len(keys), below=2**32), stored_ints(state, "members", None)
        )


@dataclass(frozen=True)
class Vocabulary:
    """The keys that are counted, each in its own column."""

    keys: Ints
    idf: Floats  # with scikit-learn's smoothing

    @classmethod
    def of(cls, texts: Sequence[Ints], most: int | None = None) -> Self:
        """The commonest keys of these texts. There is always a column, even if no text has a word."""
        keys, counts = np.unique(np.concatenate([_NO_KEYS, *texts]), return_counts=True)
        keys = (
            np.sort(keys[np.argsort(-counts, kind="stable")[:most]]) if len(keys) else np.zeros(1, np.uint32)
        )
        having = (cls(keys, np.ones(len(keys))).counts(texts) > 0).sum(axis=0)
        return cls(keys, 1 + np.log((1 + len(texts)) / (1 + having)))

    def take(self, columns: Ints) -> Self:
        return type(self)(self.keys[np.sort(columns)], self.idf[np.sort(columns)])

    def counts(self, texts: Sequence[Ints]) -> csr_array:
        def columns(keys: Ints) -> Ints:
            places, found = locate(self.keys, keys)
            return places[found]

        return count_columns(texts, columns, len(self.keys))

    def tfidf(self, texts: Sequence[Ints]) -> csr_array:
        weighted = self.counts(texts)
        weighted.data *= self.idf[weighted.indices]
        weighted.data /= np.repeat(np.sqrt(weighted.power(2).sum(axis=1)), np.diff(weighted.indptr))
        return weighted

    def state(self) -> State:
        return {"keys": self.keys, "idf": self.idf}

    @classmethod
    def restore(cls, state: State) -> Self:
        keys = stored_ints(state, "keys", None)
        return cls(keys, stored_floats(state, "idf", len(keys)))


def count_columns(texts: Sequence[Ints], columns_of: Callable[[Ints], Ints], width: int) -> csr_array:
    """A row per text, counting the columns that its keys fall in."""
    rows = [columns_of(keys) for keys in texts]
    columns = np.concatenate([_NO_KEYS, *rows]).astype(np.int32)  # scikit-learn takes no wider index
    bounds = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    counts = csr_array((np.ones(len(columns)), columns, bounds), shape=(len(rows), width))
    counts.sum_duplicates()
    return counts
