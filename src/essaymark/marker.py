"""Guards, a method and its calibration: the scorer of one prompt, or of several that are learned together."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from essaymark.arrays import Floats, Ints, State
from essaymark.assessment import FIGURES, Assessment
from essaymark.calibration import Calibration
from essaymark.essays.prompts import prompt_key
from essaymark.guards.guarding import guarded
from essaymark.guards.screen import Guards
from essaymark.methods import make_method
from essaymark.methods.protocol import Method
from essaymark.options import Options
from essaymark.text.batch import Batch

RELIABLE_MARKS = 10
WHOLE_SCALE_MARKS = 100  # fewer may not have shown the ends of the scale


class Reach(NamedTuple):
    """How far a prompt's own marks go, where its scale was not declared."""

    ends: list[list[float]]  # the lowest and highest mark of each trait
    marks: int
    binding: bool  # scores keep within these, though the scale was read off other prompts too
    guessed: bool  # its own marks are too few to show that it shares their scale


@dataclass(frozen=True)
class Marker:
    prompts: tuple[str, ...]
    language: str
    columns: tuple[int, ...]  # which of the model's traits these prompts have
    marked: tuple[int, ...]  # how many marks each was learned from
    method: Method
    calibrations: tuple[Calibration, ...]
    guards: Guards | None
    reach: dict[str, Reach]  # by prompt
    baseline: dict[str, list[list[float]]]  # by prompt: `drift.moments` of its marked essays

    def assess(self, texts: list[str], prompt: str, guards: bool, out: Assessment, rows: Ints) -> None:
        """Fill those rows of `out`."""
        spreads = [calibration.mark_spread for calibration in self.calibrations]
        essays = Batch(texts, self.language)
        found = guarded(essays, self.guards if guards else None, self.method.predict, self._scores, spreads)
        out.record(rows, found)
        self.calibrate(found.estimates, prompt, out, rows)

    def calibrate(self, estimates: Floats, prompt: str, out: Assessment, rows: Ints) -> None:
        doubt, reach = np.zeros(len(rows)), self._reach(prompt)
        for trait, (column, calibration) in enumerate(zip(self.columns, self.calibrations, strict=True)):
            found = calibration.apply(estimates[:, trait])
            if reach:
                (lowest, highest), half = reach.ends[trait], calibration.scale.step / 2
                if reach.marks < WHOLE_SCALE_MARKS:
                    out.beyond_marks[rows] |= (found.stretched < lowest - half) | (
                        found.stretched >= highest + half
                    )
                if reach.binding and (lowest > calibration.scale.low or highest < calibration.scale.high):
                    found = found.within(lowest, highest)
            for figure in FIGURES:
                getattr(out, figure)[:, column][rows] = getattr(found, figure)
            doubt += found.doubt
        out.doubt[rows] = doubt / len(self.columns)
        out.doubtful[rows] = doubt > sum(calibration.doubtful for calibration in self.calibrations)
        if min(self.marked) < RELIABLE_MARKS or (reach and reach.guessed):
            out.few_marks[rows] = ~np.isnan(doubt)

    def _reach(self, prompt: str) -> Reach | None:
        if len(self.prompts) == 1:
            return next(iter(self.reach.values()), None)
        return self.reach.get(prompt_key(prompt))

    def _scores(self, estimates: Floats) -> Floats:
        return np.array(
            [each.apply(estimates[:, trait]).score for trait, each in enumerate(self.calibrations)]
        ).T

    def state(self) -> State:
        return {
            "prompts": list(self.prompts),
            "language": self.language,
            "columns": list(self.columns),
            "marked": list(self.marked),
            "method": self.method.state(),
            "calibrations": [calibration.state() for calibration in self.calibrations],
            "guards": self.guards and self.guards.state(),
            "reach": [[prompt, *reach] for prompt, reach in self.reach.items()],
            "baseline": list(self.baseline.items()),
        }

    @classmethod
    def from_state(cls, state: State, options: Options) -> "Marker":
        return cls(
            prompts=tuple(state["prompts"]),
            language=state["language"],
            columns=tuple(state["columns"]),
            marked=tuple(state["marked"]),
            method=make_method(options.method, options.settings).restore(state["method"]),
            calibrations=tuple(Calibration.from_state(each) for each in state["calibrations"]),
            guards=None if state["guards"] is None else Guards.from_state(state["guards"]),
            reach={prompt: Reach(*rest) for prompt, *rest in state["reach"]},
            baseline=dict(state["baseline"]),
        )
