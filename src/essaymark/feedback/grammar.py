"""A few rules of English grammar, each kept narrow so that it is rarely wrong about good writing."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from essaymark.feedback.passages import Correction, cased_like, pairs


class _Rule(NamedTuple):
    pattern: re.Pattern[str]  # its group `x` is what to replace
    replacement: str | Mapping[str, str]
    advice: str


def _rule(pattern: str, replacement: str | Mapping[str, str], advice: str) -> _Rule:
    """In a pattern, <...> is what to replace, a space is white space and an apostrophe is of either kind."""
    pattern = re.sub(r"(?<!\?)<(.*?)>", r"(?P<x>\1)", pattern).replace(" ", r"\s{1,4}").replace("'", "['’]")
    return _Rule(re.compile(rf"(?<![\w@'’-]){pattern}(?![\w'’-])", re.IGNORECASE), replacement, advice)


# Where a subject begins, so that "the people is" is not found in "one of the people is".
_CLAUSE = r"(?:^|(?<=[.!?]\s)|(?<=[.!?]\s\s)|(?<=\n)|(?:because|but|when|if|so|think|although|while) )"
_PLURAL = pairs("is:are was:were has:have does:do doesn't:don't isn't:aren't wasn't:weren't")
_SINGULAR = pairs(
    "don't:doesn't have:has are:is want:wants need:needs make:makes help:helps know:knows think:thinks "
    "say:says go:goes get:gets give:gives take:takes like:likes mean:means"
)
_BASE = pairs(
    "went:go came:come took:take gave:give made:make knew:know got:get had:have wanted:want liked:like "
    "goes:go has:have makes:make gets:get helps:help wants:want takes:take gives:give knows:know"
)
_UNCOUNTED = pairs(
    "informations:information advices:advice homeworks:homework equipments:equipment furnitures:furniture "
    "childs:children womans:women"
)
_COMPARATIVE = "better|worse|easier|harder|bigger|smaller|faster|happier|healthier|smarter|stronger|safer"
_OWNED = (
    "own|friends|parents|kids|children|families|family|lives|homework|opinions?|phones?|grades|minds?|jobs?"
)
_AGREE = "Make the verb agree with its subject."
_THERE = "“Their” means belonging to them; “there” goes with “is” and “are”."

_RULES = [
    _rule(r"(?:could|would|should|must)(?:n't)? <of>(?! (?:course|necessity|the))", "have",
          "Write “have” after could, would or should."),
    _rule(r"there <is|was> (?:many(?! an?\b)|several|(?:a )?lots? of (?:people|things|reasons|ways))",
          _PLURAL, _AGREE),
    _rule(r"(?:they|we) <is|was|has|does|doesn't|isn't|wasn't>", _PLURAL, _AGREE),
    _rule(rf"{_CLAUSE}(?:you|(?:(?:some|many|most|the) )?(?:people|students|kids|children|parents|teachers)) "
          r"<is|was|has|doesn't|isn't>(?! (?:this|that|it)\b)", _PLURAL, _AGREE),
    _rule(rf"{_CLAUSE}(?:he|she|it|everyone|everybody) <{'|'.join(_SINGULAR)}>", _SINGULAR, _AGREE),
    _rule(rf"(?:didn't|did not|doesn't|does not|don't|do not|can't|cannot|(?:I|you|he|she|we|they) "
          rf"(?:can|will|should|could|would|must)) <{'|'.join(_BASE)}>", _BASE,
          "After a helping verb such as did or can, use the plain form of the verb."),
    _rule(r"(?:I|you|he|she|we|they|students?|people) <(can|must|should) to>", r"\2",
          "Leave out “to” after can, must or should."),
    _rule(r"I <am agree|am disagree|am not agree>",
          {"am agree": "agree", "am disagree": "disagree", "am not agree": "do not agree"},
          "“Agree” is a verb, so it needs no “am”."),
    _rule(r"<their> (?:is|are|was|were|isn't|aren't|will be|would be)", "there", _THERE),
    _rule(rf"(?:with|to|for|on|of|about|from|do|have) <there> (?:{_OWNED})", "their", _THERE),
    _rule(r"<there|they're> own", "their", _THERE),
    _rule(r"<your> (?:(?-i:a)|an|the|not|going to|gonna|probably)", "you're",
          "“You're” is short for “you are”."),
    _rule(r"<its> (?:(?-i:a)|an|the|not|because|been|going to|okay|ok|true that|"
          "(?:hard|easy|important|good) to)", "it's", "“It's” is short for “it is” or “it has”."),
    _rule(r"<it's> own", "its", "“Its” means belonging to it, and has no apostrophe."),
    _rule(r"(?:is|are|was|were|it's|be|way|far) <to> (?:much|many|early|late|hard|big|young|tired|busy|lazy)"
          r"(?=\s*[.,!?]| (?:to|for|and|in|of)\b)", "too", "“Too” means more than enough."),
    _rule(r"(?:spends?|spending|spent) <to> (?:much|many)", "too", "“Too” means more than enough."),
    _rule(rf"(?:rather|(?:is|are|much|lot|way) (?:{_COMPARATIVE}|more|less)) <then>"
          r"(?= \w)(?! (?:than|I|you|he|she|it|we|they|there)\b)", "than",
          "Use “than” to compare, and “then” for time."),
    _rule(rf"(?:is|are|be|much|feel|it) <more ({_COMPARATIVE})>", r"\2", "This word already means “more”."),
    _rule(rf"<{'|'.join(_UNCOUNTED)}>", _UNCOUNTED, "This word does not make its plural with an s."),
    _rule(r"(?-i:<a>) (?-i:(?!eu|one|once|ew|and\b|or\b|are\b|is\b|in|on\b|of\b|as\b|at\b|if\b)"
          r"(?!all\b|around|another)[aeio][a-z]{2,}|hour|honest|in[cdfnstv][a-z]{3,})", "an",
          "Use “an” before a vowel sound."),
    _rule(r"(?-i:<an>) (?-i:(?=[a-z]*[aeiou])(?!mp|nth|the\b|then\b|they\b|that\b|we\b)"
          "[bcdfgjklmnpqrstvw][a-z]{2,})", "a", "Use “a” before a consonant sound."),
    _rule(r"(?-i:<(the|a|an|of|and|for|with|I|we|they)[^\S\n]\2>)", r"\2", "This word is written twice."),
    _rule(r"(?<![(.])(?-i:<i>)(?:'(?:m|ve|ll|d)|(?= [a-z])(?! (?:is|and|or|in|of|before|equals)\b))", "I",
          "The word “I” is always a capital."),
]  # fmt: skip
# After a word that is too long to be an abbreviation, and not on a new line, which may be an item of a list.
_LOWER_START = re.compile(
    r"(?:\A\s*|\b(?!approx|assoc)[a-z]{5,}\. +)(?P<x>[a-z]+(?:['’][a-z]+)?)\b(?![.:/@)])"
)


def grammar_slips(text: str) -> Iterator[Correction]:
    for pattern, replacement, advice in _RULES:
        for match in pattern.finditer(text):
            written = match["x"]
            if isinstance(replacement, str):
                right = match.expand(replacement)
            else:
                right = replacement.get(" ".join(written.lower().replace("’", "'").split()), "")
            if right:
                yield Correction(*match.span("x"), "grammar", cased_like(written, right), advice)
    for match in _LOWER_START.finditer(text):
        yield Correction(
            *match.span("x"), "grammar", match["x"].capitalize(), "Begin a sentence with a capital."
        )
