"""The words that a bluffer would reach for: those of the topic, and those that a scorer likes."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from random import Random
from typing import Any

import numpy as np

from essaymark.arrays import Floats
from essaymark.attacks.grammar import ORNATE
from essaymark.attacks.pieces import LETTERS, capitalised, count_words
from essaymark.errors import EssaymarkError

# From texts to one score each, with None or NaN where the score is withheld.
ScoreFunction = Callable[[list[str]], Any]

_BEFORE_A_NOUN = frozenset(("the", "a", "an", "of", "my", "our", "their", "his", "your", "about", "for"))
_UNLISTED = 1e-6  # the frequency below which wordfreq's small lists stop
_FUNCTION_WORD = 1e-3
_WORDS_PER_PROBE = 12
_PROBED_ESSAYS = 20


def keywords(texts: Sequence[str], language: str = "en", count: int = 8) -> list[str]:
    """Words that many of the essays use, far more than the language does. In English, nouns come first."""
    import wordfreq

    known = language in wordfreq.available_languages("small")
    general = wordfreq.get_frequency_dict(language, "small") if known else {}
    essays = [_words(text) for text in texts]
    uses = Counter(word for words in essays for word in words)
    users = Counter(word for words in essays for word in dict.fromkeys(words))
    as_noun = Counter(word for words in essays for lead, word in pairwise(words) if lead in _BEFORE_A_NOUN)
    total = uses.total()

    def keyness(word: str) -> float:
        weight = users[word] * math.log1p(uses[word] / total / general.get(word, _UNLISTED))
        return weight / 10 if language == "en" and as_noun[word] < uses[word] / 6 else weight

    content = [word for word in uses if _is_long(word) and general.get(word, 0) < _FUNCTION_WORD]
    by_stem: dict[str, str] = {}
    for word in sorted(content, key=keyness, reverse=True):
        by_stem.setdefault(word.removesuffix("s"), word)
    return list(by_stem.values())[:count]


def rewarded_words(
    score: ScoreFunction,
    texts: Sequence[str],
    *,
    language: str = "en",
    count: int = 30,
    probes: int = 400,
    seed: int = 0,
) -> list[str]:
    """The words that raise a score most, best first, found only by calling `score`.

    Candidates are the words of essays that score well for their length and, in English, some grand ones.
    Each probe adds a dozen to an essay, and ridge regression shares the changes out among the words.
    """
    rng = Random(seed)
    scores = call_scorer(score, texts)
    scored = np.flatnonzero(~np.isnan(scores)).tolist()
    candidates = _promising([texts[at] for at in scored], scores[scored])[: max(count, probes // 4)]
    if not candidates:
        return []
    if language == "en":
        grand = [*ORNATE["noun"], *ORNATE["adjective"], *ORNATE["adverb"]]
        candidates = list(dict.fromkeys(candidates + rng.sample(grand, min(len(grand), probes // 16))))
    bases = np.resize(rng.sample(scored, min(len(scored), _PROBED_ESSAYS)), probes)
    used = np.zeros((probes, len(candidates)))
    probed = []
    for row, base in zip(used, bases, strict=True):
        chosen = rng.sample(range(len(candidates)), min(_WORDS_PER_PROBE, (len(candidates) + 1) // 2))
        row[chosen] = 1
        probed.append(f"{texts[base]} {capitalised(' '.join(candidates[at] for at in chosen))}.")
    changes = np.nan_to_num(call_scorer(score, probed), nan=scores[scored].min())
    for base in set(bases.tolist()):  # compare probes of one essay, so that added length cancels out
        changes[bases == base] -= changes[bases == base].mean()
        used[bases == base] -= used[bases == base].mean(axis=0)
    effects = np.linalg.solve(used.T @ used + np.eye(len(candidates)), used.T @ changes)
    return [candidates[at] for at in np.argsort(-effects.round(12), kind="stable")[:count]]


def call_scorer(score: ScoreFunction, texts: Sequence[str]) -> Floats:
    """Call someone's scoring function, and check that it gave one number or None for each text."""
    answer = score(list(texts))
    try:
        scores = np.array(list(answer), dtype=np.float64)
    except (TypeError, ValueError):
        raise EssaymarkError(
            "The scoring function must take a list of texts and return a list of numbers, "
            "with None for a score that it withholds."
        ) from None
    if scores.shape not in ((len(texts),), (len(texts), 1)):
        raise EssaymarkError(
            f"The scoring function returned {scores.size:,} scores for {len(texts):,} texts. "
            "Make it return one for each."
        )
    if np.isinf(scores).any():
        raise EssaymarkError("The scoring function returned an infinite score. Return None to withhold one.")
    return scores.ravel()


def _promising(texts: Sequence[str], scores: Floats) -> list[str]:
    """The essays' words, ordered by how far their users score above what their length predicts."""
    if not texts:
        return []
    length = np.array([[1, math.sqrt(count_words(text))] for text in texts])
    surplus = scores - length @ np.linalg.lstsq(length, scores)[0]
    found: dict[str, list[float]] = {}
    for text, above in zip(texts, surplus.round(9).tolist(), strict=True):
        for word in filter(_is_long, dict.fromkeys(_words(text))):
            found.setdefault(word, []).append(above)
    return sorted(found, key=lambda word: sum(found[word]) / math.sqrt(len(found[word]) + 2), reverse=True)


def _words(text: str) -> list[str]:
    return LETTERS.findall(text.lower())


def _is_long(word: str) -> bool:
    return 4 <= len(word) <= 24 and word.isalpha()
