"""Guards, a method and its calibration: the scorer of one prompt, or of several that are learned together."""

from dataclasses import dataclass

import numpy as np

from essaymark.arrays import Floats, Ints, State
from essaymark.assessment import FIGURES, Assessment
from essaymark.calibration import Calibration
from essaymark.guards.duplicates import signatures
from essaymark.guards.findings import without
from essaymark.guards.flags import WITHHOLDING, Flag
from essaymark.guards.screen import Guards
from essaymark.methods import make_method
from essaymark.methods.protocol import Method
from essaymark.options import Options
from essaymark.text.batch import Batch

RELIABLE_MARKS = 10
# Padding costs this many standard deviations of the marks for each whole essay's worth, so that it has
# negative value even when a little of it goes unnoticed.
PENALTY = 1.0


@dataclass(frozen=True)
class Marker:
    prompts: tuple[str, ...]
    language: str
    columns: tuple[int, ...]  # which of the model's traits these prompts have
    marked: tuple[int, ...]  # how many marks each was learned from
    method: Method
    calibrations: tuple[Calibration, ...]
    guards: Guards | None
    # For prompts whose few marks may not show the whole scale: the lowest and highest mark of each trait.
    seen: dict[str, list[list[float]]]

    def assess(self, texts: list[str], prompt: str, guarded: bool, out: Assessment, rows: Ints) -> None:
        """Fill those rows of `out`."""
        essays = Batch(texts, self.language)
        estimates = self.method.predict(essays)
        flags = np.zeros(len(essays), np.int64)
        if guarded and self.guards:
            findings = self.guards.inspect(essays)
            flags, out.signatures[rows] = findings.flags, signatures(essays)
            if len(trim := findings.rows_to_trim()):
                for row in trim:
                    out.spans[rows[row]] = findings.spans(essays, row)
                rest = Batch(
                    (without(essays.texts[row], out.spans[rows[row]]) for row in trim), self.language
                )
                spreads = [calibration.mark_spread for calibration in self.calibrations]
                whole = estimates[trim]
                estimates[trim] = np.minimum(whole, self.method.predict(rest))
                estimates[trim] -= PENALTY * np.outer(findings.charged[trim], spreads)
                out.changed[rows[trim]] = (self._scores(whole) != self._scores(estimates[trim])).any(axis=0)
        flags[np.diff(essays.tokens.essay_bounds) == 0] = Flag.EMPTY
        estimates[flags & int(WITHHOLDING) != 0] = np.nan
        out.flag_bits[rows] = flags
        self.calibrate(estimates, prompt, out, rows)

    def calibrate(self, estimates: Floats, prompt: str, out: Assessment, rows: Ints) -> None:
        doubt = np.zeros(len(rows))
        for trait, (column, calibration) in enumerate(zip(self.columns, self.calibrations, strict=True)):
            found = calibration.apply(estimates[:, trait])
            for figure in FIGURES:
                getattr(out, figure)[rows, column] = getattr(found, figure)
            doubt += found.doubt
            if prompt in self.seen:
                lowest, highest = self.seen[prompt][trait]
                half = calibration.scale.step / 2
                out.beyond_marks[rows] |= (found.stretched < lowest - half) | (
                    found.stretched >= highest + half
                )
        out.doubt[rows] = doubt / len(self.columns)
        out.doubtful[rows] = doubt > sum(calibration.doubtful for calibration in self.calibrations)
        out.few_marks[rows] = ~np.isnan(doubt) & (min(self.marked) < RELIABLE_MARKS)

    def _scores(self, estimates: Floats) -> Floats:
        return np.array(
            [each.apply(column).score for each, column in zip(self.calibrations, estimates.T, strict=True)]
        )

    def state(self) -> State:
        return {
            "prompts": list(self.prompts),
            "language": self.language,
            "columns": list(self.columns),
            "marked": list(self.marked),
            "method": self.method.state(),
            "calibrations": [calibration.state() for calibration in self.calibrations],
            "guards": self.guards and self.guards.state(),
            "seen": list(self.seen.items()),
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
            seen=dict(state["seen"]),
        )
