"""The named features of the feature-optimisation paper. docs/features.md is made from `catalogue`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from essaymark.arrays import Floats, Ints, State
from essaymark.methods.published.features.basic import basic, dictionary
from essaymark.methods.published.features.essay import Essay, Features
from essaymark.methods.published.features.ngrams import STREAMS, TAGS, WORDS
from essaymark.methods.published.features.syntax import parts_of_speech, phrases
from essaymark.methods.published.features.usage import discourse, errors
from essaymark.methods.published.frame import read_corpus
from essaymark.methods.published.hashed import CorpusCounts, text_key, word_keys
from essaymark.progress import Progress, silent
from essaymark.text.annotation import Annotation, remembered
from essaymark.text.annotation_pipeline import Field


class Feature(NamedTuple):
    name: str
    group: str
    description: str


@dataclass(frozen=True)
class Profile:
    """All that is read off one essay alone."""

    key: int
    values: Floats
    symbols: tuple[Ints, ...]  # one run for each of the STREAMS


def _symbols(essay: Essay) -> tuple[Ints, ...]:
    opens = essay.annotation[Field.OPENS_SENTENCE]
    return WORDS.padded(word_keys(essay.lower), opens), TAGS.padded(essay.annotation[Field.TAG], opens)


def _own_groups(essay: Essay, symbols: tuple[Ints, ...]) -> Iterator[tuple[str, Features]]:
    yield "Basic", basic(essay)
    yield "Parts of speech", parts_of_speech(essay)
    yield "Dictionary", dictionary(essay)
    yield "Phrases", phrases(essay)
    yield "Discourse markers", discourse(essay)
    yield "Errors", errors(essay)
    for stream, run in zip(STREAMS, symbols, strict=True):
        yield "N-grams", stream.own_features(run)


def _values(groups: Iterator[tuple[str, Features]]) -> Floats:
    return np.array([value for _, features in groups for _, _, value in features], float)


def _profile(annotation: Annotation) -> Profile:
    essay = Essay(annotation)
    symbols = _symbols(essay)
    return Profile(text_key(annotation.text), _values(_own_groups(essay, symbols)), symbols)


profiles = remembered(_profile, "full")


@dataclass(frozen=True)
class NamedFeatures:
    """Every feature in the catalogue. The language models are all that it learns."""

    corpora: tuple[CorpusCounts, ...]  # one for each of the STREAMS

    @classmethod
    def fit(cls, texts: list[str], corpus: Path | None = None, progress: Progress = silent) -> Self:
        """Model the corpus file, or else these essays."""
        paragraphs = corpus and profiles(read_corpus(corpus), progress)
        essays = profiles(texts, progress)
        return cls.of(paragraphs or essays)

    @classmethod
    def of(cls, texts: Sequence[Profile]) -> Self:
        return cls(
            tuple(
                CorpusCounts.of((text.key, stream.keys(text.symbols[place])) for text in texts)
                for place, stream in enumerate(STREAMS)
            )
        )

    def features(self, texts: list[str]) -> Floats:
        return self.of_profiles(profiles(texts, silent))

    def of_profiles(self, essays: Sequence[Profile]) -> Floats:
        rows = [np.append(essay.values, _values(self._groups(essay.key, essay.symbols))) for essay in essays]
        return np.array(rows).reshape(-1, len(catalogue()))

    def _groups(self, key: int, symbols: tuple[Ints, ...]) -> Iterator[tuple[str, Features]]:
        for stream, run, corpus in zip(STREAMS, symbols, self.corpora, strict=True):
            yield "Language models", stream.corpus_features(key, run, corpus)

    def state(self) -> State:
        return {stream.name: corpus.state() for stream, corpus in zip(STREAMS, self.corpora, strict=True)}

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls(tuple(CorpusCounts.restore(state[stream.name]) for stream in STREAMS))


@cache
def catalogue() -> tuple[Feature, ...]:
    """The features in the order of their columns, as an empty essay names them."""
    essay = Essay(Annotation("", np.zeros((0, len(Field)), np.int32)))
    symbols = _symbols(essay)
    groups = [*_own_groups(essay, symbols), *NamedFeatures.of([])._groups(0, symbols)]
    return tuple(
        Feature(name, group, description) for group, features in groups for name, description, _ in features
    )
