"""Attacks that take text away. Each cuts between sentences where that comes close to the amount."""

from essaymark.attacks.pieces import (
    chance,
    check_amount,
    count_words,
    cut_near,
    sentence_pieces,
    without_end,
)


def delete_start(text: str, *, amount: float = 0.25) -> str:
    """Remove the first `amount` of the essay's words."""
    words = _words_to_cut(text, amount)
    return text[cut_near(text, words, slack=words / 4) :]


def delete_end(text: str, *, amount: float = 0.25) -> str:
    """Remove the last `amount` of the essay's words."""
    words = _words_to_cut(text, amount)
    return without_end(text, words, slack=words / 4)


def delete_random(text: str, *, amount: float = 0.25, seed: int = 0) -> str:
    """Remove sentences at random, and the start of one more if whole ones fall well short of `amount`."""
    left = wanted = _words_to_cut(text, amount)
    pieces = sentence_pieces(text)
    order = chance(text, seed).sample(range(len(pieces)), len(pieces))
    for at in order:
        if (length := count_words(pieces[at])) <= left:
            pieces[at], left = "", left - length
    if left > wanted / 4:
        at = next(at for at in order if pieces[at])
        pieces[at] = pieces[at][cut_near(pieces[at], left, slack=0) :]
    return "".join(pieces).strip()


def _words_to_cut(text: str, amount: float) -> int:
    check_amount(amount)
    words = count_words(text)
    return min(words, max(1, round(amount * words)))
