"""A first look at a class that has no marks yet: an order, flags, and the essays to mark first."""

from dataclasses import dataclass

import numpy as np

from essaymark.arrays import Floats, Ints
from essaymark.assessment import Assessment
from essaymark.essays.table import Essays
from essaymark.guards.guarding import guarded
from essaymark.guards.screen import Guards
from essaymark.methods.prior import LANGUAGE, MOST_UNMARKED, Prior
from essaymark.model import check_lengths
from essaymark.options import Options
from essaymark.text.batch import Batch, chunks
from essaymark.text.language import language_of

MARK_FIRST = 20
FEWEST_FOR_GUARDS = 5
_GOLDEN = (5**0.5 - 1) / 2
_LENGTH_ALONE = {"distinct_letters": 1.0}  # the prior is for English


@dataclass(frozen=True)
class FirstLook:
    percentile: Floats  # within the prompt; NaN where there is no estimate
    order: list[int]  # every essay with an estimate, in the best order to mark them
    mark_first: list[int]


def first_look(essays: Essays, prompts: list[str], options: Options, out: Assessment) -> FirstLook:
    """Fill in `raw` and the flags for these prompts. `raw` is in standard deviations of the class."""
    check_lengths(essays.texts)
    percentile, order, mark_first = np.full(len(essays), np.nan), [], []
    positions = essays.by_prompt()
    for prompt in prompts:
        _estimate(essays.texts, positions[prompt], options.given(prompt), options, out)
        rows = np.array(positions[prompt])
        rows = rows[~np.isnan(out.raw[rows, 0])]
        ranked = rows[np.argsort(out.raw[rows, 0], kind="stable")]
        values = out.raw[ranked, 0]
        below, up_to = np.searchsorted(values, values, "left"), np.searchsorted(values, values, "right")
        percentile[ranked] = np.round(50 * (below + up_to) / max(len(ranked), 1))
        flagged = out.flag_bits[ranked] != 0
        own = [*_spread(ranked[~flagged]).tolist(), *ranked[flagged].tolist()]
        order += own
        mark_first += own[: min(MARK_FIRST, max(MARK_FIRST // 2, len(own) // 3))]
    return FirstLook(percentile, order, mark_first)


def marking_order(essays: Essays, options: Options | None = None) -> list[int]:
    """The positions of the essays that can be scored, in the order in which marks teach the most."""
    blank = Assessment.blank(("score",), len(essays))
    return first_look(essays, list(essays.by_prompt()), options or Options(), blank).order


def _estimate(
    texts: list[str], positions: list[int], given: list[str], options: Options, out: Assessment
) -> None:
    written = [texts[row] for row in positions if texts[row].strip()] or [""]
    language = language_of(written, options.language)
    sample = Batch(written[:: 1 + len(written) // MOST_UNMARKED], language)
    prior = Prior.for_class(sample.measures, None if language == LANGUAGE else _LENGTH_ALONE)
    guards = (
        Guards.fit(sample, None, [], given) if options.guards and len(sample) >= FEWEST_FOR_GUARDS else None
    )
    for rows in chunks(texts, positions):
        batch = Batch((texts[row] for row in rows), language)
        found = guarded(batch, guards, lambda essays: prior(essays.measures)[:, None], np.zeros_like, [1.0])
        out.record(rows, found)
        out.raw[rows] = np.round(found.estimates, 8)
        out.changed[rows[list(found.spans)]] = True


def _spread(ranked: Ints) -> Ints:
    """Reorder so that any first few are spread evenly from weak to strong."""
    places = (0.5 + _GOLDEN * np.arange(len(ranked))) % 1
    return ranked[np.argsort(np.argsort(places))]
