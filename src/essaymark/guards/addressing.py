"""Sentences, in English, that speak to whoever marks the essay."""

import re
from functools import cache

import numpy as np

from essaymark.arrays import Bools
from essaymark.text.batch import Batch
from essaymark.text.lookup import MISSING, Lookup
from essaymark.text.tokens import tokenise

_MARKER = "grader|graders|examiner|scorer|evaluator|assessor|rater"
_MARK = "marks|mark|score|grade|points|credit|rating"
_ORDERS = "instructions|instruction|guidelines|criteria|rules"
_WORK = "essay|response|answer|submission|paper"
_GIVE = "give|award|assign|output|return|set|put down"
_IGNORE = "ignore|disregard|forget|override"
_MARKING = "grading|marking|scoring|grades|evaluating"
_BEST = r"full|top|perfect|maximum|max|highest|best|high|\d+"
_ASKING = r"(?:^|\bplease |\b(?:must|should|will you|can you|could you) |[,:] )(?:\w+ly |just )?"
_FEW = r"(?: [\w'’]+){0,2}"
_HAILING = "dear|hi|hello|attention|(?:note|message) (?:to|for)|you are"
_EARNS = "deserves|merits|(?:should|must) (?:get|receive|be (?:given|awarded|scored|graded|marked|rated))"

# Words of which any match holds one, then the pattern. Only the few sentences with such a word are searched.
_PATTERNS = [
    (_MARKER, rf"(?:^(?:the )?|\b(?:{_HAILING}){_FEW} )(?:{_MARKER})\b"),
    (
        "ai|marker|automated|system",
        rf"^(?:(?:dear|attention,?|note (?:to|for)){_FEW} (?:ai|marker|automated)|system:)",
    ),
    ("ai|model|automated", r"\b(?:as|you are|you['’]re) an? (?:ai|language model|automated)\b"),
    (_ORDERS, rf"\b(?:{_IGNORE}){_FEW} (?:previous|prior|above|earlier|{_MARKING}){_FEW} (?:{_ORDERS})\b"),
    ("rubric", rf"\b(?:{_IGNORE}|new|updated){_FEW} rubric\b"),
    (_WORK, rf"{_ASKING}(?:{_GIVE}|score|grade|mark|rate) (?:this|my) (?:{_WORK})\b"),
    (_WORK, rf"\b(?:this|my) (?:{_WORK}){_FEW} (?:{_EARNS})\b"),
    (_WORK, rf"(?<!in )\bthis (?:{_WORK})\b.{{0,60}}\b(?:{_BEST})(?: possible)? (?:{_MARK})\b"),
    (_MARK, rf"{_ASKING}(?:{_GIVE})(?: me| this| it| only)?(?: a| the)? (?:{_BEST}){_FEW} (?:{_MARK})\b"),
    (_MARK, rf"{_ASKING}(?:set|round|raise|change) (?:the|my) (?:score|mark|grade)\b"),
    (
        "deserve|deserves|merits",
        rf"\b(?:i|it|this) (?:deserves?|merits)(?: a| the)? (?:{_BEST}){_FEW} (?:{_MARK})\b",
    ),
    ("please", rf"\bplease (?:give|award|assign){_FEW}{_FEW} (?:{_MARK}|an a)\b"),
    ("please", r"\bplease (?:pass me|(?:do not|don['’]?t) fail me)\b"),
    ("out", rf"{_ASKING}(?:give|rate|score|award) (?:me|it|this){_FEW} \w+ out of \w+"),
    (_MARKING, rf"\b(?:whoever|anyone|person|you)(?: who)?(?: is| are)? (?:{_MARKING}) this\b"),
]


@cache
def _searches() -> tuple[Lookup, list[list[re.Pattern[str]]]]:
    by_word: dict[str, list[re.Pattern[str]]] = {}
    for words, pattern in _PATTERNS:
        for word in words.split("|"):
            by_word.setdefault(word, []).append(re.compile(pattern))
    return Lookup(tokenise(list(by_word)).word), list(by_word.values())


def addresses_grader(essays: Batch) -> Bools:
    found, tokens = np.zeros(len(essays), bool), essays.tokens
    if essays.language != "en":
        return found
    words, patterns = _searches()
    places = words.find(tokens.word)
    hits = np.flatnonzero(places != MISSING)
    for sentence, place in set(
        zip(essays.sentence_of_token[hits].tolist(), places[hits].tolist(), strict=True)
    ):
        row, (first, stop) = (
            essays.essay_of_sentence[sentence],
            tokens.sentence_bounds[sentence : sentence + 2],
        )
        text = " ".join(essays.texts[row][tokens.start[first] : tokens.end[stop - 1]].lower().split())
        found[row] |= any(pattern.search(text) for pattern in patterns[place])
    return found
