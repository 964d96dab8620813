"""Discourse markers, and errors of grammar and spelling."""

import re
from collections import Counter

import numpy as np

from essaymark.arrays import Bools
from essaymark.methods.published.features.essay import Essay, Features, ratio
from essaymark.text.annotation_pipeline import Field
from essaymark.text.spellcheck import is_misspelled

MARKERS = {
    "addition": "also, besides, furthermore, moreover, in addition, additionally, as well, not only, another",
    "contrast": "but, however, yet, nevertheless, instead, whereas, on the other hand, in contrast",
    "concession": "although, though, despite, in spite of, even if, of course, admittedly, granted",
    "cause": "because, since, due to, owing to, for this reason, that is why",
    "result": "so, therefore, thus, hence, consequently, as a result, accordingly",
    "condition": "if, unless, as long as, provided that, whether, in case",
    "example": "for example, for instance, such as, in particular, to illustrate, namely, including",
    "sequence": "first, firstly, second, secondly, third, thirdly, next, then, lastly, finally",
    "time": "when, while, after, before, until, meanwhile, later, eventually, as soon as",
    "emphasis": "indeed, in fact, clearly, obviously, certainly, especially, above all, actually, definitely",
    "conclusion": "in conclusion, to conclude, to sum up, in summary, overall, all in all, in short",
}
_KIND_OF_MARKER = {marker: kind for kind, markers in MARKERS.items() for marker in markers.split(", ")}
_MARKER = re.compile(rf"\b(?:{'|'.join(sorted(_KIND_OF_MARKER, key=len, reverse=True))})\b")

RUN_ON = 50  # words
_VOWEL_SOUND = re.compile(r"[aio]|e(?!u|we)|u(?!ni|s[eu]|t[ie]|r[aio])|hour|honest|hono|heir")
_SAID_WITH_W = ("one", "once")


def discourse(essay: Essay) -> Features:
    found = _MARKER.findall(essay.annotation.text.lower())
    kinds = Counter(_KIND_OF_MARKER[marker] for marker in found)
    for kind, markers in MARKERS.items():
        what = f"Markers of {kind} ({', '.join(markers.split(', ')[:2])})"
        yield f"{kind}_markers", what, kinds[kind]
        yield f"{kind}_marker_rate", f"{what} per word", ratio(kinds[kind], essay.words)
    yield "markers", "Discourse markers of all kinds", len(found)
    yield "marker_rate", "Discourse markers per word", ratio(len(found), essay.words)
    yield "distinct_markers", "Distinct discourse markers", len(set(found))
    yield "marker_kinds", "Kinds of discourse marker used", len(kinds)


def errors(essay: Essay) -> Features:
    wrong = [word for word in essay.spellings if is_misspelled(word)]
    yield "misspellings", "Words that are not in the dictionary", len(wrong)
    yield "distinct_misspellings", "Distinct words that are not in the dictionary", len(set(wrong))
    yield "misspelling_rate", "Misspellings per word", ratio(len(wrong), len(essay.spellings))

    annotation = essay.annotation
    subjects = essay.per_sentence(annotation.in_role("nsubj", "nsubjpass", "csubj", "expl"))
    is_lower = np.array([token[0].islower() for token in essay.tokens], bool)
    faults = {
        "agreement_errors": ("Verbs that disagree with their subject", _disagreements(essay)),
        "determiner_errors": (
            "Determiners that do not suit their noun or the next sound",
            _determiners(essay),
        ),
        "verb_form_errors": ("Inflected verbs after a modal, do or to", _verb_forms(essay)),
        "doubled_words": ("Words written twice running", (np.diff(essay.form) == 0) & essay.is_word[1:]),
        "missing_capitals": (
            'Sentences that open in lower case, and "i"',
            is_lower & ((annotation[Field.OPENS_SENTENCE] > 0) | essay.among(["i"])),
        ),
        "fragments": ("Sentences with no subject", subjects == 0),
        "run_ons": (f"Sentences of over {RUN_ON} words", essay.per_sentence(essay.is_word) > RUN_ON),
    }
    for name, (description, places) in faults.items():
        yield name, description, places.sum()
    total = sum(int(places.sum()) for _, places in faults.values())
    yield "grammar_errors", "Errors of all the kinds above but spelling", total
    yield "grammar_error_rate", "Grammar errors per word", ratio(total, essay.words)
    yield (
        "errors_per_sentence",
        "Grammar and spelling errors per sentence",
        ratio(total + len(wrong), essay.sentences),
    )


def _governed_by(essay: Essay, heads: Bools) -> Bools:
    return heads[np.arange(len(heads)) + essay.annotation[Field.HEAD]]


def _governing(essay: Essay, dependents: Bools) -> Bools:
    heads = np.zeros(len(dependents), bool)
    heads[np.flatnonzero(dependents) + essay.annotation[Field.HEAD][dependents]] = True
    return heads


def _disagreements(essay: Essay) -> Bools:
    annotation = essay.annotation
    is_auxiliary = annotation.in_role("aux", "auxpass")

    def verb_is(form: Bools) -> Bools:
        """The verb, or an auxiliary of it."""
        return _governed_by(essay, form | _governing(essay, form & is_auxiliary))

    alone = annotation.in_role("nsubj", "nsubjpass") & ~_governing(essay, annotation.in_role("conj"))
    singular = essay.among(["he", "she", "it"])
    plural = essay.among(["we", "you", "they"]) | (annotation.tagged("NNS") & ~essay.among(["lots", "tons"]))
    wants_singular = annotation.tagged("VBZ") | essay.among(["was"])
    return alone & ((singular & verb_is(annotation.tagged("VBP"))) | (plural & verb_is(wants_singular)))


def _determiners(essay: Essay) -> Bools:
    annotation = essay.annotation
    wrong = essay.among(["this", "every", "each"]) & _governed_by(essay, annotation.tagged("NNS"))
    wrong |= essay.among(["these", "those"]) & _governed_by(essay, annotation.tagged("NN"))
    for at in np.flatnonzero(essay.among(["a", "an"])[:-1]):
        word = essay.lower[at + 1]
        if word.isalpha() and not essay.tokens[at + 1].isupper():
            is_vowel = bool(_VOWEL_SOUND.match(word)) and word not in _SAID_WITH_W
            wrong[at] = is_vowel != (essay.lower[at] == "an")
    return wrong & annotation.in_role("det")


def _verb_forms(essay: Essay) -> Bools:
    annotation = essay.annotation
    wants_base = annotation.tagged("MD", "TO") | essay.among(["do", "does", "did"])
    inflected = annotation.tagged("VBD", "VBZ", "VBN", "VBG")
    has_base_auxiliary = _governing(essay, essay.among(["be", "have", "'ve", "get"]))
    return wants_base & annotation.in_role("aux") & _governed_by(essay, inflected & ~has_base_auxiliary)
