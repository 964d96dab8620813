"""What the guards found in a batch, and the text that is left to score."""

from typing import NamedTuple

import numpy as np

from essaymark.arrays import Bools, Floats, Ints
from essaymark.guards.flags import SETTING_ASIDE, flag_names
from essaymark.text.batch import Batch


class Span(NamedTuple):
    """Text that was set aside. The offsets are into the essay in Unicode's composed form (NFC)."""

    start: int
    end: int
    flag: str
    text: str


class Findings(NamedTuple):
    flags: Ints  # per essay
    set_aside: Ints  # per token: the flag under which it does not count, or 0
    charged: Floats  # per essay: the share of its words that cost it something
    plain: Bools  # per essay: some sign is well past its limit

    def rows_to_trim(self) -> Ints:
        """Nothing is set aside from an essay whose score is withheld."""
        return (self.flags & int(SETTING_ASIDE)).nonzero()[0]

    def spans(self, essays: Batch, row: int) -> tuple[Span, ...]:
        tokens, text = essays.tokens, essays.texts[row]
        first, stop = tokens.essay_bounds[row : row + 2]
        flags = self.set_aside[first:stop]
        edges = np.array([0, *(flags[1:] != flags[:-1]).nonzero()[0] + 1, len(flags)])
        bounds = first + edges
        runs = zip(tokens.start[bounds[:-1]], tokens.end[bounds[1:] - 1], flags[edges[:-1]], strict=True)
        return tuple(
            Span(int(start), int(end), flag_names(int(flag))[0], text[start:end])
            for start, end, flag in runs
            if flag
        )


def without(text: str, spans: tuple[Span, ...]) -> str:
    starts, ends = [0, *(span.end for span in spans)], [*(span.start for span in spans), len(text)]
    return " ".join(text[start:end] for start, end in zip(starts, ends, strict=True))
