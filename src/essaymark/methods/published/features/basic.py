"""Counts and lengths of words and sentences, and words by how common they are in English."""

from itertools import pairwise

import numpy as np

from essaymark.arrays import Ints
from essaymark.methods.published.features.essay import Essay, Features, largest, mean, ratio, variance
from essaymark.text.annotation_pipeline import Field

LONGEST = 12
MOST_REPEATS = 5
POWERS = {"fourth_root": 0.25, "square_root": 0.5, "square": 2.0}
PUNCTUATION = {
    "commas": ",",
    "full_stops": ".",
    "question_marks": "?",
    "exclamation_marks": "!",
    "colons_and_semicolons": ":;",
    "apostrophes": "'",
    "quotation_marks": '"',
    "brackets": "()[]",
}
# On the Zipf scale, 3 is once in a million words and 6 is once in a thousand.
ZIPF_EDGES = (0, 2, 3, 3.5, 4, 4.5, 5, 5.5, 6, 9)
LEVELS: dict[str, tuple[float, float]] = {"elementary": (5, 9), "middle_school": (4, 5), "advanced": (2, 4)}


def basic(essay: Essay) -> Features:
    yield "sentences", "Sentences", essay.sentences
    lemmas = essay.annotation[Field.LEMMA]
    for end, note, chosen in (
        ("", "", essay.is_word),
        ("_no_stop", ", without stop words", essay.is_word & ~essay.is_stop),
    ):
        lengths, spans, distinct = (
            essay.length[chosen],
            essay.per_sentence(chosen),
            len(essay.frequencies(chosen)),
        )
        for name, description, value in (
            ("characters", "Characters in words", lengths.sum()),
            ("words", "Words", len(lengths)),
            ("distinct_words", "Distinct words", distinct),
            ("distinct_lemmas", "Distinct lemmas", len(np.unique(lemmas[chosen]))),
            ("distinct_word_share", "Distinct words per word", ratio(distinct, len(lengths))),
            ("word_length_mean", "Mean length of a word", mean(lengths)),
            ("word_length_variance", "Variance of word length", variance(lengths)),
            ("sentence_length_mean", "Mean words in a sentence", mean(spans)),
            ("sentence_length_variance", "Variance of sentence length", variance(spans)),
            ("sentence_length_max", "Words in the longest sentence", largest(spans)),
            ("word_repeat_distance", "Mean distance between uses of a word", _distance(essay.form[chosen])),
            ("lemma_repeat_distance", "Mean distance between uses of a lemma", _distance(lemmas[chosen])),
        ):
            yield name + end, description + note, value
    yield from _distinct_words(essay)
    for name, marks in PUNCTUATION.items():
        yield name, name.replace("_", " ").capitalize(), sum(map(essay.annotation.text.count, marks))
    yield "commas_per_sentence", "Commas per sentence", ratio(essay.tokens.count(","), essay.sentences)


def _distance(symbols: Ints) -> float:
    order = np.argsort(symbols, kind="stable")
    return mean(np.diff(order)[np.diff(symbols[order]) == 0])


def _distinct_words(essay: Essay) -> Features:
    _, first, uses = np.unique(essay.form[essay.is_word], return_index=True, return_counts=True)
    lengths = essay.length[essay.is_word][first]
    for name, power in POWERS.items():
        yield (
            f"distinct_words_{name}",
            f"The {name.replace('_', ' ')} of the distinct words",
            len(uses) ** power,
        )
    for size in range(1, LONGEST):
        yield f"distinct_of_length_{size}", f"Distinct words of length {size}", (lengths == size).sum()
    for size in (5, 6, 7, 8, 10, LONGEST):
        long = lengths >= size
        yield f"distinct_from_length_{size}", f"Distinct words of length {size} or more", long.sum()
        share = ratio(uses[long].sum(), essay.words)
        yield f"share_from_length_{size}", f"Share of words of length {size} or more", share
    for times in range(1, MOST_REPEATS):
        yield (
            f"distinct_used_{times}",
            f"Distinct words whose count in the essay is {times}",
            (uses == times).sum(),
        )
    yield (
        "distinct_used_often",
        f"Distinct words used {MOST_REPEATS} times or more",
        (uses >= MOST_REPEATS).sum(),
    )


def dictionary(essay: Essay) -> Features:
    used = essay.zipf
    distinct = np.array([*dict(zip(essay.spellings, used, strict=True)).values()])
    for level, (low, high) in LEVELS.items():
        words = f"{level.replace('_', '-')} words (Zipf {low} to {high})"
        inside = (low <= distinct) & (distinct < high)
        yield f"{level}_share", f"Share of {words}", mean((low <= used) & (used < high))
        yield f"{level}_distinct", f"Distinct {words}", inside.sum()
        yield f"{level}_distinct_share", f"Share of distinct words that are {words}", mean(inside)
    for low, high in pairwise(ZIPF_EDGES):
        count = ((low <= distinct) & (distinct < high)).sum()
        yield (
            f"distinct_from_zipf_{low * 10:02.0f}",
            f"Distinct words of Zipf frequency {low} to {high}",
            count,
        )
    yield "zipf_mean", "Mean Zipf frequency of the words", mean(used)
    yield "zipf_distinct_mean", "Mean Zipf frequency of the distinct words", mean(distinct)
