"""Spelling and grammar together, for the English parts of an essay."""

import re
from bisect import bisect_right

from wordfreq import zipf_frequency

from essaymark.feedback.grammar import grammar_slips
from essaymark.feedback.passages import Correction, Passage
from essaymark.feedback.spelling import misspellings

FAMILIAR = 4.5  # Zipf value
ENGLISH_SHARE = (
    0.4  # of familiar words; the weakest learners' sentences have more, and other languages' fewer
)


def proofread(text: str, sentences: list[Passage], given: frozenset[str] = frozenset()) -> list[Correction]:
    """Corrections in the order of the text, none overlapping another."""
    starts = [sentence.start for sentence in sentences]
    english = [_is_english(sentence.text) for sentence in sentences]
    kept: list[Correction] = []
    for each in sorted([*misspellings(text, given), *grammar_slips(text)], key=lambda each: each.start):
        if (
            english
            and english[bisect_right(starts, each.start) - 1]
            and (not kept or kept[-1].end <= each.start)
        ):
            kept.append(each)
    return kept


def _is_english(sentence: str) -> bool:
    words = re.findall(r"(?<![@\w])[^\W\d_]+", sentence)
    return sum(zipf_frequency(word, "en") >= FAMILIAR for word in words) >= ENGLISH_SHARE * len(words)
