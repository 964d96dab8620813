"""How common each word is in a language, and which language a text is in."""

from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np
import wordfreq

from essaymark.arrays import Floats, Ints
from essaymark.errors import EssaymarkError
from essaymark.text.lookup import Lookup
from essaymark.text.tokens import CAPITALS, Tokens, tokenise

UNKNOWN = "und"  # a language with no word list: everything else still works
RAREST = 1.5  # Zipf value; below it the lists are mostly misspellings and names
COMMON = 5.0
SAMPLE_TEXTS = 100
SAMPLE_WORDS = 20_000
PLAINLY_ENGLISH = 0.62  # share of common words; text in other languages stays well under it
LEAST_FIT = 0.3


class Lexicon:
    """Word frequencies on the Zipf scale: log10 of uses per billion words, and 0 for a word not listed."""

    def __init__(self, bands: list[list[str]], rarest: float) -> None:
        bands = bands[: round(100 * (9 - rarest))]  # wordfreq's band n holds the words at -n centibels
        tokens = tokenise(list(chain.from_iterable(bands)))
        zipf = np.repeat(9 - np.arange(len(bands)) / 100, [len(band) for band in bands])
        single = np.diff(tokens.essay_bounds) == 1
        self._words = Lookup(tokens.word[tokens.essay_bounds[:-1][single]])
        self._zipf = np.append(zipf[single], 0).astype(np.float32)

    def zipf(self, words: Ints) -> Floats:
        return self._zipf.take(self._words.find(words))


@cache
def lexicon(language: str) -> Lexicon:
    return Lexicon([] if language == UNKNOWN else wordfreq.get_frequency_list(language), RAREST)


@cache
def _common_words(language: str) -> Lexicon:
    return Lexicon(wordfreq.read_cBpack(wordfreq.available_languages("small")[language]), COMMON)


@cache
def _languages() -> list[str]:
    return sorted(wordfreq.available_languages("small"))


def check_language(language: str) -> str:
    """The code of a language that the user named: `de`, `DE` and `de-AT` are all `de`."""
    code = language.strip().lower().replace("_", "-").split("-")[0]
    if code not in [*_languages(), UNKNOWN]:
        raise EssaymarkError(
            f"There is no word list for the language {language!r}. Give --language one of "
            f"{', '.join(_languages())}, or {UNKNOWN} for any other."
        )
    return code


def language_of(texts: Sequence[str], named: str | None = None) -> str:
    """The language that the user named, or else the one that the texts are in."""
    if named:
        return check_language(named)
    return detect_language(words_of(tokenise(texts[:: 1 + len(texts) // SAMPLE_TEXTS])))


def words_of(tokens: Tokens) -> Ints:
    return tokens.word[tokens.kind <= CAPITALS]


def language_fit(words: Ints, language: str) -> float:
    """The share of the words that are common in the language."""
    return float(np.mean(_common_words(language).zipf(words) > 0)) if len(words) else 0.0


def detect_language(words: Ints) -> str:
    """The language whose common words cover these best."""
    words = words[:: 1 + len(words) // SAMPLE_WORDS]
    if language_fit(words, "en") >= PLAINLY_ENGLISH:  # spares reading forty other lists
        return "en"
    fit, language = max((language_fit(words, language), language) for language in _languages())
    return language if fit >= LEAST_FIT else UNKNOWN
