"""English spelling, by pyspellchecker's dictionary. British forms of its American words are right too."""

import re
from functools import cache, lru_cache
from string import ascii_lowercase

LONGEST_WORD = 30
_BRITISH = [
    (re.compile(r"(?<=...)our"), "or"),
    (re.compile(r"(?<=...[iy])s(?=e[ds]?$|ing$|ations?$)"), "z"),
    (re.compile(r"(?<=..[tb])re(?=s?$)"), "er"),
    (re.compile(r"(?<=..e)ll(?=ed$|ing$|ers?$)"), "l"),
    (re.compile(r"(?<=fen|cen)ce(?=s?$)"), "se"),
]


@cache
def dictionary() -> dict[str, int]:
    from spellchecker import SpellChecker

    return dict(SpellChecker().word_frequency.dictionary)


@lru_cache(maxsize=200_000)
def is_misspelled(word: str) -> bool:
    """Whether a word in lower case is not in the dictionary. One with a digit is a number or a code."""
    word = word.removesuffix("'s")
    known = dictionary()
    if word in known or not word.replace("'", "").isalpha():
        return False
    return not any(british.sub(american, word) in known for british, american in _BRITISH)


def corrected(word: str) -> str:
    """The commonest word one edit from a misspelled one; otherwise the word itself."""
    if len(word) > LONGEST_WORD or not is_misspelled(word):
        return word
    # pyspellchecker's own `correction` breaks ties by the order of a set, which changes from run to run.
    known = dictionary()
    near = known.keys() & one_edit_away(word, "'" + ascii_lowercase)
    return max(near, key=lambda edit: (known[edit], edit), default=word)


def one_edit_away(word: str, letters: str = ascii_lowercase) -> set[str]:
    """The word with one letter added, dropped or changed, or with two swapped."""
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    changed = {
        start + letter + end for start, rest in cuts for end in (rest, rest[1:]) for letter in ("", *letters)
    }
    return changed | {start + rest[1::-1] + rest[2:] for start, rest in cuts}
