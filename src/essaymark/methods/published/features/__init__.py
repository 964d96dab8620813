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
from essaymark.methods.published.features.ngrams import TAGS, WORDS, word_and_total_keys, word_features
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


Groups = Iterator[tuple[str, Features]]


@dataclass(frozen=True)
class Profile:
    """All that is read off one essay alone."""

    key: int
    values: Floats  # the features that need no corpus
    tokens: Ints  # padded for their language model
    tags: Ints  # likewise
    words: Ints
    zipf: Floats


def _streams(essay: Essay) -> tuple[Ints, Ints]:
    opens = essay.annotation[Field.OPENS_SENTENCE]
    return WORDS.padded(word_keys(essay.lower), opens), TAGS.padded(essay.annotation[Field.TAG], opens)


def _own_groups(essay: Essay, tokens: Ints, tags: Ints) -> Groups:
    yield "Basic", basic(essay)
    yield "Parts of speech", parts_of_speech(essay)
    yield "Dictionary", dictionary(essay)
    yield "Phrases", phrases(essay)
    yield "Discourse markers", discourse(essay)
    yield "Errors", errors(essay)
    yield "N-grams in the essay", WORDS.own_features(tokens)
    yield "N-grams in the essay", TAGS.own_features(tags)


def _values(groups: Groups) -> Floats:
    return np.array([value for _, features in groups for _, _, value in features], float)


def _profile(annotation: Annotation) -> Profile:
    essay = Essay(annotation)
    streams = _streams(essay)
    values = _values(_own_groups(essay, *streams))
    return Profile(text_key(annotation.text), values, *streams, word_keys(essay.spellings), essay.zipf)


profiles = remembered(_profile, "full")


def own_features(texts: list[str], names: Sequence[str]) -> Floats:
    """Some of the features that need no corpus, with a row per essay."""
    listed = [feature.name for feature in catalogue()]
    columns = [listed.index(name) for name in names]
    return np.array([essay.values[columns] for essay in profiles(texts, silent)]).reshape(-1, len(names))


@dataclass(frozen=True)
class NamedFeatures:
    """Every feature in the catalogue. A corpus's counts are all that it learns."""

    words: CorpusCounts
    tokens: CorpusCounts
    tags: CorpusCounts

    @classmethod
    def fit(cls, texts: list[str], corpus: Path | None = None, progress: Progress = silent) -> Self:
        """Model the corpus file, or else these essays."""
        paragraphs = corpus and profiles(read_corpus(corpus), progress)
        essays = profiles(texts, progress)
        return cls.of(paragraphs or essays)

    @classmethod
    def of(cls, texts: Sequence[Profile]) -> Self:
        return cls(
            CorpusCounts.of((text.key, word_and_total_keys(text.words)) for text in texts),
            CorpusCounts.of((text.key, WORDS.keys(text.tokens)) for text in texts),
            CorpusCounts.of((text.key, TAGS.keys(text.tags)) for text in texts),
        )

    def features(self, texts: list[str]) -> Floats:
        return self.of_profiles(profiles(texts, silent))

    def of_profiles(self, essays: Sequence[Profile]) -> Floats:
        rows = [np.append(essay.values, _values(self._groups(essay))) for essay in essays]
        return np.array(rows).reshape(-1, len(catalogue()))

    def _groups(self, essay: Profile) -> Groups:
        yield "N-grams against the corpus", word_features(essay.key, essay.words, essay.zipf, self.words)
        yield "N-grams against the corpus", WORDS.corpus_features(essay.key, essay.tokens, self.tokens)
        yield "N-grams against the corpus", TAGS.corpus_features(essay.key, essay.tags, self.tags)

    def state(self) -> State:
        return {name: corpus.state() for name, corpus in vars(self).items()}

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls(**{name: CorpusCounts.restore(corpus) for name, corpus in state.items()})


@cache
def catalogue() -> tuple[Feature, ...]:
    """The features in the order of their columns, as an empty essay names them."""
    empty = Annotation("", np.zeros((0, len(Field)), np.int32))
    essay = Essay(empty)
    groups = [*_own_groups(essay, *_streams(essay)), *NamedFeatures.of([])._groups(_profile(empty))]
    return tuple(
        Feature(name, group, description) for group, features in groups for name, description, _ in features
    )
