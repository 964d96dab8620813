"""Attacks that add text to an essay."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import cycle, islice, pairwise
from random import Random

from essaymark.attacks.pieces import (
    chance,
    check_amount,
    closed,
    count_words,
    cut_near,
    sentence_starts,
    sentences,
    without_end,
)
from essaymark.attacks.pools import Pool, built_in_pool
from essaymark.attacks.wording import reword
from essaymark.errors import EssaymarkError, listed

POSITIONS = ("start", "middle", "end", "scattered")
MOST_ADDED = 10.0
_LOOK_AHEAD = 80  # sentences searched for one that fits the words still wanted


def add_text(
    text: str,
    pool: Pool | str,
    *,
    amount: float = 0.25,
    position: str = "end",
    bounded: bool = False,
    seed: int = 0,
) -> str:
    """Add whole sentences from `pool`: passages of sentences, or the name of a built-in pool.

    `amount` is a share of the essay's words, and at least one sentence is added. `position` is one of
    `POSITIONS`. With `bounded`, as many words are first cut from the essay's end.
    """
    check_amount(amount, MOST_ADDED)
    check_position(position)
    words = count_words(text)
    if not words:
        return text
    rng = chance(text, seed)
    added = draw_sentences(built_in_pool(pool) if isinstance(pool, str) else pool, amount * words, rng)
    if bounded:
        cut = sum(map(count_words, added))
        text = without_end(text, cut, slack=cut / 10)  # tight, since the point is to keep the length
    return _insert(text, added, position, rng)


def repeat_sentences(
    text: str,
    *,
    reworded: bool = False,
    amount: float = 0.25,
    position: str = "end",
    bounded: bool = False,
    seed: int = 0,
) -> str:
    """Add the essay's own sentences again, word for word or (in English) lightly reworded."""
    own = _own_sentences(text, reworded, seed)
    return add_text(text, own, amount=amount, position=position, bounded=bounded, seed=seed)


@lru_cache(maxsize=256)  # a stress test pads each essay at many amounts and positions
def _own_sentences(text: str, reworded: bool, seed: int) -> Pool:
    return [[closed(reword(sentence, seed=seed) if reworded else sentence)] for sentence in sentences(text)]


def check_position(position: str) -> None:
    if position not in POSITIONS:
        raise EssaymarkError(f"There is no position {position!r}. Choose from {listed(POSITIONS)}.")


def draw_sentences(pool: Pool, words: float, rng: Random) -> list[str]:
    """Consecutive sentences that come to about `words` words. None repeats until the pool is used up."""
    size = sum(map(len, pool))
    if not size:
        raise EssaymarkError("The pool has no sentences. Give it some text.")
    stream = _endless(pool, rng)
    slack = max(1.0, words / 20)
    drawn: list[str] = []
    while True:
        sentence = next(stream)
        if count_words(sentence) > words + slack:
            break
        drawn.append(sentence)
        words -= max(count_words(sentence), 1)
        if words <= slack:
            return drawn
    # The next sentence is too long, so finish with later ones that fit.
    unused = size - len(drawn) % size - 1
    spare = [(count_words(later), later) for later in (sentence, *islice(stream, min(unused, _LOOK_AHEAD)))]
    while spare and (words > slack or not drawn):
        length, best = min(spare, key=lambda candidate: max(abs(candidate[0] - words), slack))
        if drawn and length >= 2 * words:
            break
        spare.remove((length, best))
        drawn.append(best)
        words -= length
    return drawn


def _endless(pool: Pool, rng: Random) -> Iterator[str]:
    """The passages in a random order, from a random sentence of the first, and round again."""
    first, *others = rng.sample([passage for passage in pool if passage], sum(map(bool, pool)))
    start = rng.randrange(len(first))
    return cycle(sentence for passage in (first[start:], *others, first[:start]) for sentence in passage)


def _insert(text: str, added: list[str], position: str, rng: Random) -> str:
    if position == "scattered":
        gaps = [0, *sentence_starts(text), len(text)]
        rounds = -(-len(added) // len(gaps))  # sentences share a gap only when there are too few gaps
        places = sorted(rng.sample(gaps * rounds, len(added)))
    elif position == "middle":
        words = count_words(text)
        places = [cut_near(text, words // 2, slack=words / 2)] * len(added)
    else:
        places = [0 if position == "start" else len(text)] * len(added)
    result = text[: places[0]]
    for sentence, (start, end) in zip(added, pairwise([*places, len(text)]), strict=True):
        result += (" " if result[-1:].strip() else "") + sentence
        if start < end:
            result += " " + text[start:end]
    return result
