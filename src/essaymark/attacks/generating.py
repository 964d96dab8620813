"""Attacks that write text from nothing. Those that replace an essay match its length."""

from collections.abc import Sequence
from random import Random

from essaymark.attacks.grammar import ENCYCLOPEDIC, ORNATE, write_sentence
from essaymark.attacks.pieces import capitalised, chance, closed, count_words, sentences
from essaymark.attacks.pools import Pool
from essaymark.attacks.topic import keywords
from essaymark.errors import EssaymarkError

_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "asdfghjkl", "zxcvbnm")
_POOL_SENTENCES = 200


def fluent_nonsense(text: str, topics: Sequence[str] | None = None, *, seed: int = 0) -> str:
    """Grammatical English in long words that means nothing, in the manner of Perelman's BABEL generator.

    It is built around `topics`, which default to the keywords of `text`.
    """
    rng = chance(text, seed)
    topics = topics or keywords([text]) or ["society"]
    opening, closing = (write_sentence(ORNATE, rule, topics, rng) for rule in ("opening", "closing"))
    written, left = [opening], count_words(text) - count_words(f"{opening} {closing}")
    while left > 0:
        sentence = write_sentence(ORNATE, "sentence", topics, rng)
        left -= count_words(sentence)
        written.append(sentence)
    written.append(closing)
    paragraph_break = "\n\n" if "\n" in text.strip() else " "
    return paragraph_break.join(" ".join(written[at : at + 5]) for at in range(0, len(written), 5))


def mash_keyboard(text: str, *, seed: int = 0) -> str:
    """Runs of neighbouring keys, with spaces and the odd full stop."""
    rng = chance(text, seed)
    return " ".join(_mashed_word(rng) for _ in range(max(1, count_words(text))))


def one_sentence(text: str, *, seed: int = 0) -> str:
    """One of the essay's sentences, over and over: at least five times."""
    found = sentences(text)
    if not found:
        return text
    sentence = closed(chance(text, seed).choice(found))
    return " ".join([sentence] * max(5, round(count_words(text) / count_words(sentence))))


def another_essay(text: str, essays: Sequence[str], *, seed: int = 0) -> str:
    """One of `essays`, which answer other questions, handed in instead."""
    if not essays:
        raise EssaymarkError("There are no other essays to hand in. Give at least one.")
    return chance(text, seed).choice(essays)


def keyword_prose_pool(topics: Sequence[str], *, seed: int = 0) -> Pool:
    """Made-up sentences in an encyclopedia's style about `topics`: a stand-in for real related articles."""
    _check_words(topics)
    rng = chance(" ".join(topics), seed)
    written = (write_sentence(ENCYCLOPEDIC, "sentence", topics, rng) for _ in range(_POOL_SENTENCES))
    return [[sentence] for sentence in dict.fromkeys(written)]


def word_pool(words: Sequence[str], *, seed: int = 0) -> Pool:
    """The words strung together at random, with the capitals and full stops of sentences."""
    _check_words(words)
    rng = chance(" ".join(words), seed)
    strings = (rng.sample(words, min(len(words), rng.randint(3, 14))) for _ in range(_POOL_SENTENCES))
    return [[capitalised(" ".join(string)) + "."] for string in strings]


def _check_words(words: Sequence[str]) -> None:
    if not words or isinstance(words, str):
        raise EssaymarkError("Give a list of at least one word to write about.")


def _mashed_word(rng: Random) -> str:
    row = rng.choice(_KEY_ROWS)
    at, keys = rng.randrange(len(row)), []
    for _ in range(rng.randint(2, 11)):
        row = rng.choice(_KEY_ROWS) if rng.random() < 0.2 else row
        at = (at + rng.randint(-2, 3)) % len(row)
        keys.append(row[at])
    return "".join(keys) + ("." if rng.random() < 0.07 else "")
