"""From evidence against each sentence to runs of suspect sentences: a two-state hidden Markov model."""

from typing import NamedTuple

import numpy as np

from essaymark.arrays import Bools, Floats, Ints
from essaymark.text.batch import Batch
from essaymark.text.compiled import compiled, within

LENGTH_POWER = 0.6  # a longer essay has more chances to hold an odd sentence
# Much padding is never faint: an essay just past the limit loses at most this share, and more further out.
FAINT_SHARE, GROWTH = 0.045, 2.0


class Runs(NamedTuple):
    strength: Floats  # per essay
    gain: Floats  # per sentence: the evidence that it is not the essay's own
    in_run: Bools

    def clearest(self, essays: Batch, row: int, past: float) -> Ints:
        """The sentences to set aside from an essay whose strength is `past` times the limit."""
        first, stop = essays.tokens.essay_sentence_bounds[row : row + 2]
        sentences = first + self.in_run[first:stop].nonzero()[0]
        words = essays.sentence_words[sentences]
        order = (-self.gain[sentences] / np.maximum(words, 1)).argsort(kind="stable")
        before = words[order].cumsum() - words[order]
        return sentences[order][before < FAINT_SHARE * past**GROWTH * essays.words[row]]


def best_runs(essays: Batch, gain: Floats, switch: float) -> Runs:
    """The runs whose gain, less `switch` for each, is greatest."""
    strength, lead, chosen = np.empty(len(essays.words)), np.empty(len(gain)), np.empty(len(gain), bool)
    _viterbi(gain, essays.tokens.essay_sentence_bounds, essays.words, switch, lead, strength, chosen)
    return Runs(strength, gain, chosen)


@compiled
def _viterbi(
    gain: Floats, bounds: Ints, words: Floats, switch: float, lead: Floats, strength: Floats, chosen: Bools
) -> None:
    for essay in range(len(strength)):
        outside, inside = 0.0, -1e9
        for sentence in within(bounds, essay):
            outside, inside = max(outside, inside), max(inside, outside - switch) + gain[sentence]
            lead[sentence] = inside - outside
        strength[essay] = max(outside, inside) / (words[essay] + 30) ** LENGTH_POWER
        in_run = False
        for sentence in range(bounds[essay + 1] - 1, bounds[essay] - 1, -1):
            in_run = lead[sentence] > (-switch if in_run else 0.0)
            chosen[sentence] = in_run
