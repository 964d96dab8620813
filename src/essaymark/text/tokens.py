"""One pass from text to tokens and sentences, as integer arrays over a whole batch.

White space only separates tokens, and every kind of quote, dash and ellipsis has one form, so nothing built
on these arrays can tell how an essay was typed or wrapped.
"""

import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from essaymark.arrays import Ints
from essaymark.text.compiled import ONE, SPREAD, ZERO, compiled, step, within


class Kind(IntEnum):
    """What a token is. Those up to NAME count as words."""

    LOWER = 0
    CAPITALISED = 1
    CAPITALS = 2
    NUMBER = 3
    NAME = 4  # an @handle, as anonymised corpora put for names
    STOP = 5
    QUESTION = 6
    EXCLAMATION = 7
    ELLIPSIS = 8
    COMMA = 9
    COLON = 10
    QUOTE = 11
    DASH = 12
    BRACKET = 13
    SYMBOL = 14


# Plain numbers for the compiled loops.
LOWER, CAPITALISED, CAPITALS, NUMBER, NAME, STOP, _, _, ELLIPSIS, COMMA, _, QUOTE, DASH, BRACKET, SYMBOL = (
    range(15)
)
SPACE, INVISIBLE, IDEOGRAPH = 15, 16, 17
BLANK, APOSTROPHE, AT, DOTS, SHARP_S = map(ord, " '@…ß")
VOWELS = sum(1 << (ord(letter) & 31) for letter in "aeiouy")
PLANE = np.uint32(0x10000)
LONGEST_SENTENCE = 60  # words; unpunctuated text is cut into pieces so that guards can judge its parts


class Tokens(NamedTuple):
    """Each `..._bounds` array holds where each run begins, and last the end of them all."""

    word: Ints  # per token: a hash of its letters in lower case
    kind: Ints
    length: Ints
    start: Ints  # offsets in the essay's own text
    end: Ints
    ending: Ints  # its last two letters, packed
    characters: Ints  # the text in its one form, case kept
    essay_bounds: Ints  # tokens of each essay
    character_bounds: Ints  # characters of each essay
    sentence_bounds: Ints  # tokens of each sentence
    essay_sentence_bounds: Ints  # sentences of each essay


@cache
def _character_tables() -> tuple[Ints, Ints, Ints]:
    """For each character: its kind, its one form, and its lower case. The last entry serves other planes."""
    by_category = {"Lu": CAPITALS, "Lt": CAPITALS, "Nd": NUMBER, "Cf": INVISIBLE, "Cc": SPACE, "Pd": DASH}
    by_group = {"L": LOWER, "M": LOWER, "Z": SPACE}
    categories = map(unicodedata.category, map(chr, range(PLANE)))
    kinds = np.array(
        [by_category.get(c, by_group.get(c[0], SYMBOL)) for c in categories] + [SYMBOL], np.uint8
    )
    kinds[0x3040:0x3100] = kinds[0x3400:0xA000] = IDEOGRAPH
    kinds[0xFE00:0xFE10] = INVISIBLE
    forms = np.arange(PLANE + 1, dtype=np.uint32)
    forms[kinds == DASH] = ord("-")
    for kind, form, characters in [
        (Kind.STOP, ".", ".。।۔"),
        (Kind.QUESTION, "?", "?？؟"),
        (Kind.EXCLAMATION, "!", "!！"),
        (Kind.ELLIPSIS, "…", "…"),
        (Kind.COMMA, ",", ",，、،"),
        (Kind.COLON, ":", ":"),
        (Kind.COLON, ";", ";"),
        (Kind.QUOTE, "'", "'‘’‚‛`´ʼ′\"“”„‟«»‹›″"),
        (Kind.BRACKET, "(", "([{"),
        (Kind.BRACKET, ")", ")]}"),
    ]:
        codes = [ord(character) for character in characters]
        kinds[codes], forms[codes] = kind, ord(form)
    lower = forms.copy()
    capitals = np.append(np.flatnonzero(kinds == CAPITALS), ord("ς"))
    lower[capitals] = [ord(chr(code).upper().lower()[0]) for code in capitals]
    return kinds, forms, lower


@step
def _is_vowel(letter: int) -> int:
    return (letter > 127) | (letter >= 96) & VOWELS >> (letter & 31)


@compiled
def _find_tokens(
    codes: Ints, bounds: Ints, kinds: Ints, forms: Ints, lower: Ints, out: Tokens, bare: Ints
) -> None:
    word, kind, length, start, end, ending, characters, essay_bounds, character_bounds, _, _ = out
    token = written = ZERO
    for essay in range(len(bounds) - 1):
        origin, stop = np.uint64(bounds[essay]), np.uint64(bounds[essay + 1])
        at = origin
        while at < stop:
            code = min(codes[at], PLANE)
            this = int(kinds[code])
            if SPACE <= this <= INVISIBLE:
                at += ONE
                continue
            first = at
            is_name = code == AT and at + ONE < stop and kinds[min(codes[at + ONE], PLANE)] <= CAPITALS
            digest, last, size, capitals, vowels = ZERO, 0, 0, 0, 0
            if this <= NUMBER or is_name:
                characters[written] = BLANK
                written += ONE
                while at < stop:
                    code = min(codes[at], PLANE)
                    here = kinds[code]
                    if here > CAPITALS:
                        if here == SPACE:
                            break
                        if here == INVISIBLE or (is_name and here == NUMBER):
                            at += ONE
                            continue
                        if here > NUMBER and at > first:
                            after = min(codes[at + ONE], PLANE) if at + ONE < stop else PLANE
                            # "don't" is one word; "l'eau" is two, as word lists have it.
                            joins = here == QUOTE and kinds[after] <= CAPITALS
                            joins &= size > 2 or not (_is_vowel(lower[after]) or lower[after] == 104)
                            decimal = this == NUMBER and here in (STOP, COMMA) and kinds[after] == NUMBER
                            if not (joins or decimal):
                                break
                    at += ONE
                    letter = int(lower[code])
                    if letter == SHARP_S:
                        letter = 115
                        digest = (digest + np.uint64(letter)) * SPREAD
                    digest = (digest + np.uint64(letter)) * SPREAD
                    last = last << 16 | letter
                    size += 1
                    capitals += here == CAPITALS
                    vowels |= _is_vowel(letter)
                    characters[written] = forms[code]
                    written += ONE
                if is_name:
                    this = NAME
                elif this == CAPITALS and (capitals < size or size == 1):
                    this = CAPITALISED
            else:
                last = int(forms[code] if code < PLANE else codes[at])
                at += ONE
                if this in (STOP, DASH, QUOTE):
                    while at < stop and kinds[min(codes[at], PLANE)] == this:
                        at += ONE
                    if this == STOP and at > first + ONE:
                        this, last = ELLIPSIS, DOTS
                elif this == IDEOGRAPH:
                    this = LOWER
                digest, size, vowels = np.uint64(last) * SPREAD, 1, 1
                characters[written] = last
                written += ONE
            word[token] = ((digest ^ digest >> np.uint64(29)) * SPREAD) >> np.uint64(32)
            kind[token], length[token], ending[token] = this, min(size, 255), last & 0xFFFFFFFF
            start[token], end[token] = first - origin, at - origin
            bare[token] = vowels == 0
            token += ONE
        essay_bounds[essay + 1], character_bounds[essay + 1] = token, written
    _find_sentences(out, bare)


@step
def _find_sentences(out: Tokens, bare: Ints) -> None:
    kind, essay_bounds, sentence_bounds = out.kind, out.essay_bounds, out.sentence_bounds
    sentence = 0
    for essay in range(len(essay_bounds) - 1):
        words, quotes, ended = 0, 0, False
        for token in within(essay_bounds, essay):
            this = kind[token]
            opens = this <= NAME or (this == QUOTE and quotes % 2 == 0)
            if opens and (ended or words >= LONGEST_SENTENCE):
                sentence += 1
                sentence_bounds[sentence] = token
                words, ended = 0, False
            words += this <= NAME
            quotes += this == QUOTE
            if STOP <= this <= ELLIPSIS and words > 0:
                # "Mr." and "Dr." have no vowel, which marks an abbreviation in most languages.
                ended |= not (this == STOP and kind[token - 1] == CAPITALISED and bare[token - 1])
        if essay_bounds[essay + 1] > essay_bounds[essay]:
            sentence += 1
            sentence_bounds[sentence] = essay_bounds[essay + 1]
        out.essay_sentence_bounds[essay + 1] = sentence


def bounds_of(sizes: Sequence[int] | Ints) -> Ints:
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=bounds[1:])
    return bounds


def tokenise(texts: Sequence[str]) -> Tokens:
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    most = len(codes)  # pages that are never written cost no memory
    out = Tokens(
        word=np.empty(most, np.uint32),
        kind=np.empty(most, np.uint8),
        length=np.empty(most, np.uint8),
        start=np.empty(most, np.int32),
        end=np.empty(most, np.int32),
        ending=np.empty(most, np.uint32),
        characters=np.empty(2 * most, np.uint32),
        essay_bounds=np.zeros(len(texts) + 1, np.int64),
        character_bounds=np.zeros(len(texts) + 1, np.int64),
        sentence_bounds=np.empty(most + 1, np.int64),
        essay_sentence_bounds=np.zeros(len(texts) + 1, np.int64),
    )
    out.sentence_bounds[0] = 0
    bare = np.empty(most, np.uint8)
    _find_tokens(
        codes, np.array([0, *accumulate(map(len, texts))], np.int64), *_character_tables(), out, bare
    )
    tokens, characters, sentences = (
        bounds[-1] for bounds in (out.essay_bounds, out.character_bounds, out.essay_sentence_bounds)
    )
    per_token = [
        values[:tokens] for values in (out.word, out.kind, out.length, out.start, out.end, out.ending)
    ]
    bounds = out.essay_bounds, out.character_bounds, out.sentence_bounds[: sentences + 1]
    return Tokens._make([*per_token, out.characters[:characters], *bounds, out.essay_sentence_bounds])
