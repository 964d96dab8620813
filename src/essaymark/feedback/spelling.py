"""Misspelled English words, with corrections. A word is marked only when a likely correction exists."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

from wordfreq import top_n_list, zipf_frequency

from essaymark.feedback.passages import Correction, cased_like, pairs
from essaymark.text.spellcheck import dictionary, one_edit_away

LONGEST_WORD = 24
SUGGESTED_WORDS = 40_000  # a correction is one of the commonest words
# All on the Zipf scale, where 1 is a factor of ten.
ESTABLISHED = 3.2  # a word this common is slang or new, not a slip
COMMONER_BY = 1.5  # how much commoner than a word in use its correction must be
EVERYDAY = 4.7

# Not part of an address, a handle, a file name or a code, nor a word that was broken at the end of a line.
_WORD = re.compile(r"(?<![\w@#/\\'’-])(?<!\w\.)(?<!-\n)[A-Za-z]+(?:['’][a-z]+)?(?![\w@/\\]|\.\w|-\s|['’]\w)")
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?]\s+|\n\s*)[\"“‘']?$")
_OLD_NOUN = re.compile(r"\b(?:his|her|their|my|is|was|are|were|the|of) (?:wont|cant)$")
_AFFIX = re.compile(
    r"^(?:un|re|non|pre|over|under|anti|mis|multi|micro|inter|sub|co)(?=.{5})|(?<=.{5})(?:ness|less|like)$"
)
_BRITISH = [
    (re.compile(british), american)
    for british, american in [
        (r"(?<=..)our(?=$|s$|ed|ing|ful|less|abl|it|hood|ly|er|al|y$)", "or"),
        (r"(?<=...[iy])s(?=e[dsr]?$|ers$|ing|ation|abl)", "z"),
        (r"(?<=..[tb])re(?=s?$)", "er"),
        (r"(?<=..[tb])r(?=ed$|ing$)", "er"),
        (r"(?<=..[eia])ll(?=ed$|ing$|[eo]rs?$|ous)", "l"),
        (r"(?<=fen|cen|ten)ce(?=s?$|less)", "se"),
        (r"ae(?=[dmos].)|oe(?=[ast]..|a$)", "e"),
        (r"(?<=l|g)ogue", "og"),
        (r"oeuvr(?:e(?=s?$))?", "euver"),
        (r"^(enrol|fulfil|instal|instil|skil|wil|distil)(?=$|s$|ment|ful)", r"\1l"),
        (r"^scep", "skep"), (r"mould", "mold"), (r"plough", "plow"), (r"^programme", "program"),
        (r"^practis", "practic"), (r"^pyjama", "pajama"), (r"^cos(?=y$|ie)", "coz"), (r"sulph", "sulf"),
        (r"^jewellery", "jewelry"), (r"^aluminium", "aluminum"), (r"^tyre", "tire"), (r"^aerop", "airp"),
        (r"^artefact", "artifact"), (r"(?<=dg)e(?=ment)", ""), (r"^grey", "gray"), (r"^moust", "must"),
    ]
]  # fmt: skip
_SOUNDS = [
    (re.compile(letters), sound)
    for letters, sound in [
        ("ph", "f"), ("(?<=[aeiou])gh", ""), ("^wr", "r"), ("^kn", "n"), ("wh", "w"), ("x", "ks"),
        ("[tcs]i(?=[aou])|sh", "S"), ("c(?=[eiy])|z", "s"), ("[cq]", "k"), ("(?<=.)[aeiouy']", ""),
        ("^[aeiou]", "a"), (r"(.)\1+", r"\1"),
    ]
]  # fmt: skip
# Slips so common that word lists have them, or whose nearest word is the wrong one.
_RUN_TOGETHER = (
    "don't,doesn't,didn't,isn't,aren't,wasn't,weren't,hasn't,haven't,hadn't,couldn't,wouldn't,shouldn't,"
    "can't,won't,I'm,I've,you're,you've,you'll,they're,they've,they'll,we've,that's,there's,what's,he's,"
    "she's,else's,everyone's,someone's,today's,a lot,as well,in fact,at least,each other,no one,in front,"
    "every time,high school,even though"
)
_MISSPELLED = (
    "thier:their untill:until wich:which whitch:which teh:the becuase:because probly:probably arnt:aren't "
    "dosent:doesn't dosnt:doesn't shelfs:shelves thot:thought theirselves:themselves themselfs:themselves "
    "ourselfs:ourselves"
)
_SLIPS = {re.sub("[' ]", "", right).lower(): right for right in _RUN_TOGETHER.split(",")} | pairs(_MISSPELLED)
# A page for a child does not answer a slip with one of these.
_NEVER_SUGGESTED = re.compile(
    "(anal|anus|arse|ass|asshole|bastard|bitch|boob|cock|crap|cum|cunt|damn|dick|dildo|dyke|fag|faggot|fuck|"
    "nigga|nigger|penis|piss|porn|pussy|rape|rapist|retard|sex|sexy|shit|shitty|slut|tit|twat|vagina|whore)"
    "(e?s|e?d|ers?|ing)?"
)


def misspellings(text: str, given: frozenset[str] = frozenset()) -> Iterator[Correction]:
    """`given` are words, in lower case, that the question uses and so are right."""
    words = list(_WORD.finditer(text))
    opens = [bool(_OPENS_SENTENCE.search(text[max(word.start() - 6, 0) : word.start()])) for word in words]
    names = {
        word[0].lower() for word, first in zip(words, opens, strict=True) if word[0].istitle() and not first
    }
    used = {word[0].lower() for word in words}
    for match, first in zip(words, opens, strict=True):
        written = match[0]
        word = written.lower().replace("’", "'")
        if word in given or not (written.islower() or (first and written[1:].islower())):
            continue
        if word in _SLIPS and not _OLD_NOUN.search(text[max(match.start() - 6, 0) : match.end()]):
            right = _SLIPS[word]
        elif word in names or not (ranked := _candidates(word)):
            continue
        else:
            right = max(ranked, key=lambda pair: pair[0] + (pair[1] in used))[1]
            # A capital at the start of a sentence may hide a name.
            if not written.islower() and (len(word) < 7 or _zipf(right) < 4 or _sound(word) != _sound(right)):
                continue
        yield Correction(
            match.start(), match.end(), "spelling", cased_like(written, right), "Check the spelling."
        )


def words_in(text: str) -> frozenset[str]:
    return frozenset(word.lower() for word in _WORD.findall(text))


@lru_cache(maxsize=100_000)
def _candidates(word: str) -> tuple[tuple[float, str], ...]:
    """What a misspelled word may have meant, each with its merit. Empty if the word may well be right."""
    if not 3 <= len(word) <= LONGEST_WORD or "'" in word or _is_right(word):
        return ()
    common, by_sound = _suggestions()
    near = one_edit_away(word)
    merits = {other: _zipf(other) - 1.5 * (other[0] != word[0]) for other in near & common}
    for other in by_sound.get(_sound(word), ()):
        if other in near:
            merits[other] += 1.5
        elif len(word) > 4 and not near.isdisjoint(one_edit_away(other)):
            merits[other] = _zipf(other) - 1
    for cut in range(2, len(word) - 1):
        parts = word[:cut], word[cut:]
        # One of the two must be a small word such as "the": others make compounds, such as "schoolday".
        if common.issuperset(parts) and min(map(_zipf, parts)) > EVERYDAY and max(map(_zipf, parts)) > 6.6:
            merits[" ".join(parts)] = min(map(_zipf, parts)) - 0.3
    # Almost any few letters are close to some rare word.
    least = max(_zipf(word) + COMMONER_BY, {3: 5.5, 4: EVERYDAY, 5: 3.5, 6: 3.0}.get(len(word), 0))
    return tuple(sorted((merit, other) for other, merit in merits.items() if _zipf(other) >= least))


def _is_right(word: str) -> bool:
    known = dictionary()
    if word in known:
        return True
    american = word
    for british, spelling in _BRITISH:
        american = british.sub(spelling, american)
    if american in known or _zipf(word) >= ESTABLISHED:
        return True
    return _zipf(word) > 0 and _AFFIX.sub("", american, count=1) in known and not word.startswith("rec")


def _sound(word: str) -> str:
    for letters, sound in _SOUNDS:
        word = letters.sub(sound, word)
    return word


def _zipf(word: str) -> float:
    return zipf_frequency(word, "en")


@cache
def _suggestions() -> tuple[frozenset[str], dict[str, list[str]]]:
    known = dictionary()
    common = [word for word in top_n_list("en", SUGGESTED_WORDS) if word in known and word not in _SLIPS]
    common = [word for word in common if word.isalpha() and not _NEVER_SUGGESTED.fullmatch(word)]
    by_sound = defaultdict(list)
    for word in common:
        by_sound[_sound(word)].append(word)
    return frozenset(common), dict(by_sound)
