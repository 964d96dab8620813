"""Estimates in which only the text that should count does."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from essaymark.arrays import Floats, Ints
from essaymark.guards.duplicates import BINS, BLANK, signatures
from essaymark.guards.findings import Span, without
from essaymark.guards.flags import WITHHOLDING, Flag
from essaymark.guards.screen import Guards
from essaymark.text.batch import Batch

# Padding costs this many standard deviations of the marks for each whole essay's worth, so that it has
# negative value even when a little of it goes unnoticed.
PENALTY = 1.0


class Guarded(NamedTuple):
    estimates: Floats  # NaN where the score is withheld
    unguarded: Floats
    flags: Ints
    spans: dict[int, tuple[Span, ...]]  # by row, for the essays with text set aside
    signatures: Ints


def guarded(
    essays: Batch, predict: Callable[[Batch], Floats], guards: Guards | None, spreads: ArrayLike
) -> Guarded:
    """`predict` gives a column per trait, and `spreads` is the standard deviation of each trait's marks."""
    unguarded = predict(essays)
    estimates, flags, spans = unguarded.copy(), np.zeros(len(essays), np.int64), {}
    if guards:
        findings = guards.inspect(essays)
        flags = findings.flags
        spans = {row: findings.spans(essays, row) for row in findings.rows_to_trim().tolist()}
        if rows := list(spans):
            rest = Batch((without(essays.texts[row], spans[row]) for row in rows), essays.language)
            penalty = PENALTY * np.outer(findings.charged[rows], spreads)
            estimates[rows] = np.minimum(unguarded[rows], predict(rest)) - penalty
    flags[np.diff(essays.tokens.essay_bounds) == 0] = Flag.EMPTY
    estimates[flags & int(WITHHOLDING) != 0] = np.nan
    hashes = signatures(essays) if guards else np.full((len(essays), BINS), BLANK, np.uint16)
    return Guarded(estimates, unguarded, flags, spans, hashes)
