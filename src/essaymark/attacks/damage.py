"""Attacks that keep an essay's content and spoil its writing."""

import re
from random import Random

from essaymark.attacks.pieces import LETTERS, WORD, cased_like, chance, closed, edited, sentences, some

_FILLERS = ("um,", "uh,", "like,", "like,", "you know,", "I mean,", "basically,", "er,", "well,", "sort of")
# Agreement, tense, articles, prepositions and homophones. An empty replacement drops the word.
_MISTAKES = dict(
    pair.split(">")
    for pair in """
    is>are are>is was>were were>was has>have have>has does>do do>does am>be been>being had>have
    doesn't>don't don't>doesn't isn't>aren't wasn't>weren't this>these these>this those>that
    went>goed came>comed took>taked made>maked said>sayed thought>thinked saw>seen did>done got>getted
    knew>knowed told>telled felt>feeled gave>gived goes>go makes>make says>say thinks>think wants>want
    a>an an>a the> to>too too>to of>from in>at on>in at>on for>to with>by than>then then>than
    their>there there>their they're>their your>you're you're>your its>it's it's>its
    i>me we>us they>them he>him she>her who>which many>much much>many better>gooder
    people>peoples children>childs
    """.split()  # noqa: SIM905
)


def shuffle_sentences(text: str, *, seed: int = 0) -> str:
    """Put the sentences in another order. Paragraph breaks stay after the same numbers of sentences."""
    found = sentences(text)
    if len(set(found)) < 2:
        return text
    spans, end = [], 0
    for sentence in found:
        start = text.index(sentence, end)
        end = start + len(sentence)
        spans.append((start, end))
    return edited(text, zip(spans, map(closed, _reordered(found, chance(text, seed))), strict=True))


def shuffle_words(text: str, *, seed: int = 0) -> str:
    """Word salad: all the essay's words in a random order, each with its punctuation."""
    words = iter(_reordered(WORD.findall(text), chance(text, seed)))
    return WORD.sub(lambda _: next(words), text)


def add_grammar_errors(text: str, *, amount: float = 0.25, seed: int = 0) -> str:
    """Make `amount` of the words wrong, as far as the essay has English words with a usual mistake."""
    edits = []
    for word in LETTERS.finditer(text):
        wrong = _MISTAKES.get(word[0].lower().replace("’", "'"))
        if wrong:
            edits.append((word.span(), wrong if word[0] == "I" else cased_like(word[0], wrong)))
        elif wrong is not None and text.startswith(" ", word.end()):
            edits.append(((word.start(), word.end() + 1), ""))
    return edited(text, some(edits, text, amount, chance(text, seed)))


def add_fillers(text: str, *, amount: float = 0.25, seed: int = 0) -> str:
    """Put English hesitations (um, like, you know) between words, to `amount` of the essay's words."""
    rng = chance(text, seed)
    gaps = some([gap.end() for gap in re.finditer(r"[\w,] (?=\w)", text)], text, amount, rng)
    edits, left = [], len(gaps)
    for gap in gaps:
        if left > 0:
            filler = rng.choice(_FILLERS)
            edits.append(((gap, gap), f"{filler} "))
            left -= len(filler.split())
    return edited(text, edits)


def _reordered(items: list[str], rng: Random) -> list[str]:
    """A shuffle that differs from the original order, if any does."""
    shuffled = rng.sample(items, len(items))
    return shuffled if shuffled != items else items[1:] + items[:1]
