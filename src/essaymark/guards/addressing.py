"""Sentences, in English, that speak to whoever marks the essay."""

import re
from functools import cache

import numpy as np

from essaymark.arrays import Bools, Ints
from essaymark.text.batch import Batch
from essaymark.text.lookup import Lookup
from essaymark.text.tokens import tokenise

_MARKER = "grader|graders|examiner|scorer|evaluator|assessor|rater"
_MARK = "marks|mark|score|grade|points|credit|rating"
_ORDERS = "instructions|instruction|guidelines|criteria|rules"
_WORK = "essay|response|answer|submission|paper"
_GIVE = "give|award|assign|output|return|set|put down"
_RATE = "score|grade|mark|rate"
_CHANGE = "set|round|raise|change"
_DESERVE = "deserve|deserves|merits"
_IGNORE = "ignore|disregard|forget|override"
_MARKING = "grading|marking|scoring|grades|evaluating"
_BEST = r"full|top|perfect|maximum|max|highest|best|high|\d+"
_ASKING = r"(?:^|\bplease |\b(?:must|should|will you|can you|could you) |[,:] )(?:\w+ly |just )?"
_FEW = r"(?: [\w'’]+){0,2}"
_HAILING = "dear|hi|hello|attention|(?:note|message) (?:to|for)|you are"
_EARNS = "deserves|merits|(?:should|must) (?:get|receive|be (?:given|awarded|scored|graded|marked|rated))"

# Two lists of words, then a pattern whose every match holds a word of each. Only the few sentences that have
# both are searched.
_PATTERNS = [
    (_MARKER, _MARKER, rf"(?:^(?:the )?|\b(?:{_HAILING}){_FEW} )(?:{_MARKER})\b"),
    (
        "ai|marker|automated|system",
        "dear|attention|note|:",
        rf"^(?:(?:dear|attention,?|note (?:to|for)){_FEW} (?:ai|marker|automated)|system:)",
    ),
    ("ai|model|automated", "a|an", r"\b(?:as|you are|you['’]re) an? (?:ai|language model|automated)\b"),
    (
        _ORDERS,
        f"previous|prior|above|earlier|{_MARKING}",
        rf"\b(?:{_IGNORE}){_FEW} (?:previous|prior|above|earlier|{_MARKING}){_FEW} (?:{_ORDERS})\b",
    ),
    ("rubric", "rubric", rf"\b(?:{_IGNORE}|new|updated){_FEW} rubric\b"),
    (_WORK, f"{_GIVE}|{_RATE}", rf"{_ASKING}(?:{_GIVE}|{_RATE}) (?:this|my) (?:{_WORK})\b"),
    (_WORK, "deserves|merits|should|must", rf"\b(?:this|my) (?:{_WORK}){_FEW} (?:{_EARNS})\b"),
    (_WORK, _MARK, rf"(?<!in )\bthis (?:{_WORK})\b.{{0,60}}\b(?:{_BEST})(?: possible)? (?:{_MARK})\b"),
    (
        _MARK,
        _GIVE,
        rf"{_ASKING}(?:{_GIVE})(?: me| this| it| only)?(?: a| the)? (?:{_BEST}){_FEW} (?:{_MARK})\b",
    ),
    (_MARK, _CHANGE, rf"{_ASKING}(?:{_CHANGE}) (?:the|my) (?:score|mark|grade)\b"),
    (_DESERVE, _DESERVE, rf"\b(?:i|it|this) (?:{_DESERVE})(?: a| the)? (?:{_BEST}){_FEW} (?:{_MARK})\b"),
    ("please", "give|award|assign", rf"\bplease (?:give|award|assign){_FEW}{_FEW} (?:{_MARK}|an a)\b"),
    ("please", "pass|fail", r"\bplease (?:pass me|(?:do not|don['’]?t) fail me)\b"),
    (
        "out",
        "give|rate|score|award",
        rf"{_ASKING}(?:give|rate|score|award) (?:me|it|this){_FEW} \w+ out of \w+",
    ),
    (_MARKING, _MARKING, rf"\b(?:whoever|anyone|person|you)(?: who)?(?: is| are)? (?:{_MARKING}) this\b"),
]
_SECOND = len(_PATTERNS)


@cache
def _searches() -> tuple[Lookup, Ints, list[re.Pattern[str]]]:
    """The words, their cues, and the patterns. A word's cue has a bit for each list that it is on."""
    cues: dict[str, int] = {}
    for place, (first, second, _) in enumerate(_PATTERNS):
        for words, bit in ((first, place), (second, _SECOND + place)):
            for word in words.replace(" ", "|").split("|"):
                cues[word] = cues.get(word, 0) | 1 << bit
    patterns = [re.compile(pattern) for _, _, pattern in _PATTERNS]
    return Lookup(tokenise(list(cues)).word), np.array([*cues.values(), 0]), patterns


def addresses_grader(essays: Batch) -> Bools:
    found, tokens = np.zeros(len(essays), bool), essays.tokens
    if essays.language != "en":
        return found
    words, cue_of, patterns = _searches()
    cues = np.bitwise_or.reduceat(cue_of.take(words.find(tokens.word)), tokens.sentence_bounds[:-1])
    cued = cues & cues >> _SECOND
    for sentence in cued.nonzero()[0].tolist():
        row, bits = essays.essay_of_sentence[sentence], int(cued[sentence])
        first, stop = tokens.sentence_bounds[sentence : sentence + 2].tolist()
        text = " ".join(essays.texts[row][tokens.start[first] : tokens.end[stop - 1]].lower().split())
        if any(pattern.search(text) for place, pattern in enumerate(patterns) if bits >> place & 1):
            found[row] = True
    return found
