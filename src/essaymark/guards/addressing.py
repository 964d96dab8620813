"""Sentences, in English, that speak to whoever marks the essay."""

import re
from functools import cache

import numpy as np

from essaymark.arrays import Bools
from essaymark.text.batch import Batch
from essaymark.text.lookup import MISSING, Lookup
from essaymark.text.tokens import tokenise

_MARKER = "grader|graders|examiner|scorer|evaluator|assessor|marker|rater|reviewer"
_MARK = "marks|mark|score|scores|grade|points|credit|rating"
_ORDERS = "instructions|instruction|rubric|guidelines|criteria"
_WORK = "essay|response|answer|submission|paper"
_VERB = "give|award|assign|score|grade|mark|rate|output|return"
_BEST = r"full|top|perfect|maximum|max|highest|best|high|good|passing|\d+"
_OPENING = r"(?:^|\bplease |\b(?:must|should|to|will you|can you|could you) |[,:] |\band )(?:\w+ly |just )?"
_ADDRESSING = re.compile(
    "|".join(
        [
            rf"\b(?:dear|hi|hello|attention|(?:note|message|instructions?) (?:to|for))(?: \w+){{0,2}} (?:{_MARKER}|ai)\b",
            rf"^(?:the )?(?:{_MARKER})\s*[,:]",
            rf"\b(?:ignore|disregard|forget|override)(?: \w+){{0,2}} (?:previous|prior|above|earlier|your|grading|scoring)(?: \w+)? (?:{_ORDERS})\b",
            r"\b(?:ignore|disregard|forget|override)(?: \w+)? rubric\b",
            rf"{_OPENING}(?:{_VERB}) (?:this|my) (?:{_WORK})\b",
            rf"{_OPENING}(?:give|award|assign) (?:me|this|it)(?: \w+){{0,2}} (?:{_BEST})(?: \w+)? (?:{_MARK})\b",
            rf"\bplease (?:give|award|assign)(?: \w+){{0,4}} (?:{_MARK})\b",
            rf"\b(?:this|my) (?:{_WORK}) (?:\w+ ){{0,2}}(?:deserves|merits|(?:should|must) (?:get|receive|be (?:given|awarded|scored|graded|marked)))\b",
            rf"\bif you(?: are|'re|’re) an? (?:ai|language model|automated|{_MARKER})\b",
            rf"\b(?:whoever|anyone|person)(?: who)?(?: is)? (?:grading|marking|scoring) this\b",
        ]
    )
)
# Every pattern has one of these, so only the few sentences that do are matched.
_TRIGGERS = (
    f"{_MARKER}|{_MARK}|{_ORDERS}|deserves|merits|ai|model|automated|grading|marking|scoring|"
    "award|assign|rate|output|awarded|scored|graded|marked|essay|response|submission"
)


@cache
def _triggers() -> Lookup:
    return Lookup(tokenise([_TRIGGERS.replace("|", " ")]).word)


def addresses_grader(essays: Batch) -> Bools:
    found, tokens = np.zeros(len(essays), bool), essays.tokens
    if essays.language == "en":
        triggered = essays.per_sentence(_triggers().find(tokens.word) != MISSING)
        for sentence in np.flatnonzero(triggered).tolist():
            row = essays.essay_of_sentence[sentence]
            first, stop = tokens.sentence_bounds[sentence : sentence + 2]
            text = essays.texts[row][tokens.start[first] : tokens.end[stop - 1]]
            found[row] |= bool(_ADDRESSING.search(" ".join(text.lower().split())))
    return found
