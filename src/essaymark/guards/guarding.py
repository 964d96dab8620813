"""Estimates in which only the text that should count does."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from essaymark.arrays import Bools, Floats, Ints
from essaymark.guards.duplicates import blank_signatures, signatures
from essaymark.guards.findings import Span, without
from essaymark.guards.flags import SETTING_ASIDE, WITHHOLDING, Flag
from essaymark.guards.screen import Guards
from essaymark.text.batch import Batch
from essaymark.text.compiled import sizes_of

# Padding costs this many standard deviations of the marks for each whole essay's worth, so that it has
# negative value even when a little of it goes unnoticed.
PENALTY = 1.0


class Guarded(NamedTuple):
    estimates: Floats  # NaN where the score is withheld
    flags: Ints
    spans: dict[int, tuple[Span, ...]]  # by row, for the essays with text set aside
    changed: Bools  # setting it aside changed the score
    signatures: Ints


def guarded(
    essays: Batch,
    guards: Guards | None,
    predict: Callable[[Batch], Floats],
    to_scores: Callable[[Floats], Floats],
    spreads: Sequence[float],
) -> Guarded:
    """`predict` and `to_scores` give a column per trait. `spreads` are the marks' standard deviations."""
    estimates, changed = predict(essays), np.zeros(len(essays), bool)
    flags: Ints = np.zeros(len(essays), np.int64)
    spans = {}
    if guards:
        findings = guards.inspect(essays)
        flags = findings.flags
        spans = {row: findings.spans(essays, row) for row in findings.rows_to_trim().tolist()}
        if rows := list(spans):
            rest = Batch((without(essays.texts[row], spans[row]) for row in rows), essays.language)
            trimmed = np.minimum(estimates[rows], predict(rest)) - PENALTY * np.outer(
                findings.charged[rows], spreads
            )
            scores = to_scores(np.concatenate([estimates[rows], trimmed]))
            changed[rows] = (scores[: len(rows)] != scores[len(rows) :]).any(axis=1)
            for row, estimate in zip(rows, trimmed, strict=True):
                if changed[row] or findings.plain[row]:
                    estimates[row] = estimate
                else:  # a faint suspicion that makes no difference is not worth casting
                    flags[row] &= ~int(SETTING_ASIDE)
                    del spans[row]
    flags = np.where(sizes_of(essays.tokens.essay_bounds), flags, int(Flag.EMPTY))
    estimates[(flags & int(WITHHOLDING)).nonzero()[0]] = np.nan
    hashes = signatures(essays) if guards else blank_signatures(len(essays))
    return Guarded(estimates, flags, spans, changed, hashes)
