"""What changes an essay's score, measured by changing the essay and scoring it again. Any method will do."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from essaymark.arrays import Floats
from essaymark.calibration import Calibration
from essaymark.essays.limits import MAX_ESSAY_CHARACTERS
from essaymark.feedback.passages import Correction, Passage, corrected, overlaps
from essaymark.guards.findings import Span
from essaymark.model import Model

MOST_PASSAGES = 40  # a longer essay's sentences are taken a few at a time, as each costs a scoring
MOST_CHARACTERS = 2_000_000  # in all the altered copies of one essay


class Effect(NamedTuple):
    passage: Passage
    points: float  # the score with it, less the score without it


@dataclass(frozen=True)
class Effects:
    """In points of the scale, before rounding."""

    passages: tuple[Effect, ...]
    corrections: float  # what making the corrections would add
    set_aside: float  # the score less that of the text that counted, which is never above zero


@dataclass(frozen=True)
class Subject:
    """The one score that is being explained."""

    model: Model
    prompt: str
    trait: int

    @property
    def calibration(self) -> Calibration:
        marker = self.model.marker(self.prompt)
        assert marker is not None
        return marker.calibrations[marker.columns.index(self.trait)]

    def unrounded(self, texts: Sequence[str], guards: bool = False) -> Floats:
        found = self.model.assess(texts, [self.prompt] * len(texts), guards=guards)
        return (found.raw if self.calibration.as_published else found.stretched)[:, self.trait]


def measure_effects(
    subject: Subject,
    text: str,
    spans: Sequence[Span],
    sentences: list[Passage],
    corrections: list[Correction],
) -> Effects:
    """Each change is made to the text that counted, and is scored without guards.

    With them, a change that happened to tip a guard over its limit would be blamed for the guard's effect.
    """
    counted = [each for each in sentences if not overlaps(each, spans)]
    passages = _gathered(text, counted) if len(counted) > 1 else []
    cuts = [Correction(span.start, span.end, "", " ", "") for span in spans]

    def changed(changes: list[Correction]) -> str:
        kept = [cut for cut in cuts if not overlaps(cut, changes)]
        return corrected(Passage(0, len(text), text), sorted(changes + kept))[:MAX_ESSAY_CHARACTERS]

    whole, mended, *without = subject.unrounded(
        [
            changed([]),
            changed([each for each in corrections if not overlaps(each, spans)]),
            *(changed([Correction(each.start, each.end, "", "", "")]) for each in passages),
        ]
    ).tolist()
    return Effects(
        passages=tuple(Effect(each, whole - rest) for each, rest in zip(passages, without, strict=True)),
        corrections=mended - whole,
        set_aside=float(subject.unrounded([text], guards=True)[0]) - whole if spans else 0.0,
    )


def _gathered(text: str, sentences: list[Passage]) -> list[Passage]:
    size = math.ceil(len(sentences) / max(2, min(MOST_PASSAGES, MOST_CHARACTERS // len(text))))
    runs = (sentences[first : first + size] for first in range(0, len(sentences), size))
    return [Passage(run[0].start, run[-1].end, text[run[0].start : run[-1].end]) for run in runs]
