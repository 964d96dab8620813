"""EASE's features: length, tag sequences that correct text lacks, overlap with the question, and n-grams."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field

from essaymark.arrays import Bools, Floats, Ints, State
from essaymark.methods.protocol import Settings, Training
from essaymark.methods.published.frame import read_corpus
from essaymark.methods.published.hashed import (
    CorpusCounts,
    Vocabulary,
    count_columns,
    locate,
    ngram_keys,
    text_key,
    word_keys,
)
from essaymark.methods.published.stored import stored_ints
from essaymark.progress import silent
from essaymark.text import annotation_pipeline as pipeline
from essaymark.text.annotation import Annotation, remembered
from essaymark.text.plain import lower_words, plain
from essaymark.text.spellcheck import corrected
from essaymark.text.wordnet import synonyms

MEASURES = (
    *("characters", "words", "commas", "apostrophes", "sentence_marks", "characters_per_word"),
    *("bad_tag_runs", "bad_tag_rate", "question_words", "question_share", "synonym_words", "synonym_share"),
)
TAG_RUNS = (2, 3, 4)
KEYWORDS = 30


class EaseFeatureSettings(Settings):
    candidates: int = Field(
        default=750, ge=1, le=10_000, description="The commonest unigrams and bigrams to test"
    )
    ngrams: int = Field(
        default=200, ge=1, le=2000, description="Those kept, for each of the two copies of the essay"
    )
    weighting: Literal["counts", "tfidf", "hashing"] = Field(
        default="counts",
        description="How n-grams are valued; hashing counts all of them, in `ngrams` buckets",
    )
    corpus: Path | None = Field(
        default=None, description="A file of correct text, in place of the best essays"
    )
    best_share: float = Field(
        default=0.25, gt=0, le=1, description="The share of essays taken as correct text"
    )


@dataclass(frozen=True)
class Reading:
    """All that is read off one essay alone."""

    key: int
    lengths: list[float]
    tag_runs: Ints
    words: Ints
    copies: tuple[Ints, ...]  # unigrams and bigrams: as written, then corrected and stemmed


@cache
def _stemmer() -> Callable[[str], str]:
    from nltk.stem.porter import PorterStemmer

    return PorterStemmer().stem


@lru_cache(maxsize=200_000)
def _root(word: str) -> str:
    return _stemmer()(corrected(word))


def _read(essay: Annotation) -> Reading:
    text, words = essay.text, lower_words(essay.text)
    marks = sum(map(text.count, ".?!"))
    copies = word_keys(words), word_keys(map(_root, words))
    return Reading(
        text_key(text),
        [len(text), len(words), text.count(","), text.count("'"), marks, len(text) / max(len(words), 1)],
        np.concatenate([ngram_keys(essay[pipeline.Field.TAG], size) for size in TAG_RUNS]),
        copies[0],
        tuple(np.concatenate([copy, ngram_keys(copy, 2)]) for copy in copies),
    )


readings = remembered(_read, "tags")


@dataclass(frozen=True)
class EaseFeatures:
    settings: EaseFeatureSettings
    correct: CorpusCounts
    question: Ints
    synonyms: Ints
    vocabularies: tuple[Vocabulary, ...]  # one per copy; none with hashing

    @classmethod
    def fit(cls, training: Training, settings: EaseFeatureSettings) -> Self:
        texts, marks = training.essays.texts, training.marks[:, 0]
        question = set(lower_words(plain(training.question or ""))) or keywords(texts)
        related = synonyms(question)  # before the slow part, in case WordNet is missing
        corpus = settings.corpus and readings(read_corpus(settings.corpus), training.progress)
        essays = readings(texts, training.progress)
        best = np.flatnonzero(marks >= np.quantile(marks, 1 - settings.best_share))
        correct = CorpusCounts.of(
            (text.key, text.tag_runs) for text in corpus or [essays[row] for row in best]
        )

        median = np.median(marks)
        is_good = marks >= median if median > marks.min() else marks > median
        copies = (
            [] if settings.weighting == "hashing" else zip(*(essay.copies for essay in essays), strict=True)
        )
        vocabularies = tuple(_telling_ngrams(copy, is_good, settings) for copy in copies)
        return cls(
            settings, correct, np.unique(word_keys(question)), np.unique(word_keys(related)), vocabularies
        )

    @property
    def width(self) -> int:
        if self.settings.weighting == "hashing":
            return len(MEASURES) + 2 * self.settings.ngrams
        return len(MEASURES) + sum(len(vocabulary.keys) for vocabulary in self.vocabularies)

    def features(self, texts: list[str]) -> Floats:
        """The MEASURES, then the n-grams of each copy."""
        essays = readings(texts, silent)
        measures = np.array([self._measures(essay) for essay in essays]).reshape(-1, len(MEASURES))
        return np.hstack([measures, *(self._ngrams(essays, copy) for copy in range(2))])

    def _measures(self, essay: Reading) -> list[float]:
        bad = np.count_nonzero(self.correct.elsewhere(essay.key, essay.tag_runs) == 0)
        measures = [*essay.lengths, bad, bad / max(len(essay.tag_runs), 1)]
        for related in (self.question, self.synonyms):
            shared = np.count_nonzero(locate(related, essay.words)[1])
            measures += [shared, shared / max(len(essay.words), 1)]
        return np.array(measures, float).tolist()

    def _ngrams(self, essays: list[Reading], copy: int) -> Floats:
        texts = [essay.copies[copy] for essay in essays]
        if self.settings.weighting == "hashing":
            buckets = self.settings.ngrams
            return count_columns(texts, lambda keys: keys % buckets, buckets).toarray()
        vocabulary = self.vocabularies[copy]
        return (vocabulary.tfidf if self.settings.weighting == "tfidf" else vocabulary.counts)(
            texts
        ).toarray()

    def state(self) -> State:
        return {
            "correct": self.correct.state(),
            "question": self.question,
            "synonyms": self.synonyms,
            "vocabularies": [vocabulary.state() for vocabulary in self.vocabularies],
        }

    @classmethod
    def restore(cls, state: State, settings: EaseFeatureSettings) -> Self:
        vocabularies = tuple(map(Vocabulary.restore, state["vocabularies"]))
        if len(vocabularies) != (0 if settings.weighting == "hashing" else 2):
            raise ValueError("the vocabularies do not match the settings")
        question, related = (stored_ints(state, name, None) for name in ("question", "synonyms"))
        return cls(settings, CorpusCounts.restore(state["correct"]), question, related, vocabularies)


def keywords(texts: list[str]) -> set[str]:
    """A stand-in for the question: words that many essays use, and use more than English at large does."""
    from wordfreq import word_frequency

    essays = [lower_words(plain(text)) for text in texts]
    uses = Counter(word for words in essays for word in words)
    having = Counter(word for words in essays for word in set(words) if word.isalpha())
    total = uses.total()

    def keyness(word: str) -> float:
        return having[word] * float(np.log(uses[word] / total / word_frequency(word, "en", minimum=1e-7)))

    common = sorted(having, key=lambda word: (-having[word], word))[: 20 * KEYWORDS]
    return set(sorted(common, key=keyness, reverse=True)[:KEYWORDS])


def _telling_ngrams(texts: Sequence[Ints], is_good: Bools, settings: EaseFeatureSettings) -> Vocabulary:
    candidates = Vocabulary.of(texts, settings.candidates)
    present = (candidates.counts(texts) > 0).toarray()
    return candidates.take(np.argsort(fisher_p(present, is_good), kind="stable")[: settings.ngrams])


def fisher_p(present: Bools, in_group: Bools) -> Floats:
    """Fisher's exact test, two-sided, of each column against the group. SciPy's tests one table a call."""
    total, group = len(in_group), int(in_group.sum())
    log_factorial = np.append(0, np.log(np.arange(1, total + 1)).cumsum())

    def log_choose(count: int, chosen: Ints) -> Floats:
        return log_factorial[count] - log_factorial[chosen] - log_factorial[count - chosen]

    values = []
    for having, observed in zip(present.sum(axis=0), present[in_group].sum(axis=0), strict=True):
        inside = np.arange(max(0, having - (total - group)), min(having, group) + 1)
        ways = log_choose(group, inside) + log_choose(total - group, having - inside)
        chances = np.exp(ways - log_choose(total, having))
        values.append(chances[chances <= chances[observed - inside[0]] * (1 + 1e-9)].sum())
    return np.array(values)
