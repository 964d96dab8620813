"""Parts of speech and phrases."""

import numpy as np

from essaymark.methods.published.features.essay import Essay, Features, largest, mean, ratio, variance
from essaymark.text.annotation_pipeline import TAGS, Field

NOUNS = ("NN", "NNS", "NNP", "NNPS")
VERBS = ("VB", "VBD", "VBG", "VBN", "VBP", "VBZ")
MODIFIERS = ("JJ", "JJR", "JJS", "RB", "RBR", "RBS")
# Rare tags, and those of one word, join a neighbour: alone, their six features would repeat each other.
WORD_CLASSES = {
    "conjunction": ("CC",),
    "determiner": ("DT", "PDT", "CD"),
    "preposition": ("IN",),
    "adjective": ("JJ",),
    "adverb": ("RB",),
    "comparison": ("JJR", "JJS", "RBR", "RBS"),
    "modal": ("MD",),
    "singular_noun": ("NN",),
    "plural_noun": ("NNS",),
    "proper_noun": ("NNP", "NNPS"),
    "pronoun": ("PRP", "EX"),
    "possessive": ("PRP$", "POS", "WP$"),
    "particle": ("RP", "TO"),
    "base_verb": ("VB",),
    "past_verb": ("VBD",),
    "present_participle": ("VBG",),
    "past_participle": ("VBN",),
    "present_verb": ("VBP",),
    "third_person_verb": ("VBZ",),
    "wh_pronoun": ("WDT", "WP"),
    "wh_adverb": ("WRB",),
    "noun": NOUNS,
    "verb": VERBS,
    "modifier": MODIFIERS,
    "content_word": NOUNS + VERBS + MODIFIERS,
}


def parts_of_speech(essay: Essay) -> Features:
    characters = essay.length[essay.is_word].sum()
    for name, tags in WORD_CLASSES.items():
        chosen = essay.annotation.tagged(*tags) & essay.is_word
        uses, tagged = essay.frequencies(chosen), f"tagged {', '.join(tags)}"
        count, letters = uses.sum(), essay.length[chosen].sum()
        yield f"{name}_words", f"Words {tagged}", count
        yield f"{name}_distinct", f"Distinct words {tagged}", len(uses)
        yield f"{name}_word_share", f"Share of words {tagged}", ratio(count, essay.words)
        yield f"{name}_character_share", f"Share of characters in words {tagged}", ratio(letters, characters)
        yield f"{name}_frequency_mean", f"Mean uses of a word {tagged}", ratio(count, len(uses))
        yield f"{name}_frequency_max", f"Uses of the commonest word {tagged}", largest(uses)

    tag = essay.annotation[Field.TAG]
    is_first = np.zeros(len(tag), bool)
    is_first[np.unique(essay.sentence * len(TAGS) + tag, return_index=True)[1]] = True
    types = essay.per_sentence(is_first)
    yield "tag_types", "Distinct tags", len(np.unique(tag))
    yield "sentence_tag_types_mean", "Mean distinct tags in a sentence", mean(types)
    yield "sentence_tag_types_max", "Most distinct tags in a sentence", largest(types)
    yield "sentence_tag_types_variance", "Variance of the distinct tags in a sentence", variance(types)


def phrases(essay: Essay) -> Features:
    annotation = essay.annotation
    # A compound is a run of modifying nouns, and the noun after it.
    edges = np.flatnonzero(np.diff(annotation.in_role("compound"), prepend=False, append=False))
    compounds = np.zeros(len(annotation), int)
    compounds[edges[::2]] = edges[1::2] - edges[::2] + 1
    for name, plural, lengths in (
        ("compound_noun", "compound nouns", compounds),
        ("noun_phrase", "noun phrases", annotation[Field.PHRASE]),
        ("named_entity", "named entities", annotation[Field.ENTITY]),
    ):
        found, by_sentence = lengths[lengths > 0], essay.per_sentence(lengths > 0)
        yield f"{name}_count", plural.capitalize(), len(found)
        yield f"{name}_length_mean", f"Mean tokens in {plural}", mean(found)
        yield f"{name}_length_max", f"Tokens in the longest of the {plural}", largest(found)
        yield f"{name}_sentence_mean", f"{plural.capitalize()} per sentence", mean(by_sentence)
        yield f"{name}_sentence_max", f"Most {plural} in a sentence", largest(by_sentence)
