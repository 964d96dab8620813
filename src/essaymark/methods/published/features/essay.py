"""An annotated essay, with what several groups of features want to know about it."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

import numpy as np

from essaymark.arrays import Bools, Floats, Ints
from essaymark.text.annotation import Annotation
from essaymark.text.annotation_pipeline import Field
from essaymark.text.plain import lower_words

# A feature's name, its description and its value. No name may depend on the essay.
Features = Iterator[tuple[str, str, float]]

STOP_WORDS = 100
CLITICS = frozenset(["'s", "'m", "'re", "'ve", "'ll", "'d", "n't"])


@cache
def _stop_words() -> frozenset[str]:
    from wordfreq import top_n_list

    return CLITICS.union(top_n_list("en", STOP_WORDS))


@lru_cache(maxsize=200_000)
def _is_word(token: str) -> bool:
    return any(map(str.isalnum, token))


@lru_cache(maxsize=200_000)
def _zipf(word: str) -> float:
    from wordfreq import zipf_frequency

    return zipf_frequency(word, "en")


class Essay:
    """Each array has an entry per token. Words are tokens with a letter or digit; "don't" is two."""

    def __init__(self, annotation: Annotation) -> None:
        self.annotation = annotation
        self.tokens = annotation.tokens()
        self.lower = [token.lower() for token in self.tokens]
        numbers: dict[str, int] = {}
        self.form: Ints = np.array([numbers.setdefault(token, len(numbers)) for token in self.lower], int)
        self.length: Ints = annotation[Field.END] - annotation[Field.START]
        self.is_word: Bools = np.array([_is_word(token) for token in self.lower], bool)
        self.is_stop = self.among(_stop_words())
        self.words = int(self.is_word.sum())
        self.sentence: Ints = np.cumsum(annotation[Field.OPENS_SENTENCE]) - 1
        self._worded = np.bincount(self.sentence, self.is_word) > 0
        self.sentences = int(self._worded.sum())
        # As a dictionary would list them: contractions whole, and no numbers.
        self.spellings = [word for word in lower_words(annotation.text) if word.replace("'", "").isalpha()]
        self.zipf: Floats = np.array([_zipf(word) for word in self.spellings])

    def among(self, words: frozenset[str] | Sequence[str]) -> Bools:
        return np.array([token in words for token in self.lower], bool)

    def per_sentence(self, amounts: Bools | Ints) -> Floats:
        """The sum over each sentence that has a word."""
        return np.bincount(self.sentence, amounts)[self._worded].astype(float)

    def frequencies(self, chosen: Bools) -> Ints:
        """How often each distinct word occurs among the chosen tokens."""
        counts = np.bincount(self.form[chosen])
        return counts[counts > 0]


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def mean(values: Floats | Ints | Bools) -> float:
    return ratio(float(values.sum()), len(values))


def variance(values: Floats | Ints) -> float:
    return mean((values - mean(values)) ** 2)


def largest(values: Floats | Ints) -> float:
    return float(values.max(initial=0))
