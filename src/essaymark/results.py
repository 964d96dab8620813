"""From a sheet's assessments to its rows of results, part by part, whether they are in memory or on disk."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from essaymark.arrays import Bools, Floats, Ints
from essaymark.assessment import FIGURES, Assessment
from essaymark.drift import Watch
from essaymark.errors import EssaymarkError, listed
from essaymark.essays.table import Essays, positions_of
from essaymark.essays.writing import Cell
from essaymark.guards.flags import Flag, flag_names
from essaymark.kept_marks import KeptMarks, spell
from essaymark.model import Model
from essaymark.review import Review, audit_sample, within_budget
from essaymark.starter import FirstLook
from essaymark.summary import Scored, Summary

RAW_DECIMALS = 4
Columns = dict[str, list[Cell]]


class Part(NamedTuple):
    rows: slice
    assessment: Assessment
    lengths: Ints  # in characters


@dataclass
class Results:
    """Go through `tables` once. The summary and the notes are then complete."""

    essays: Essays  # whose texts are not read
    parts: Callable[[], Iterable[Part]]
    model: Model | None
    kept: KeptMarks
    twins: Ints
    review: Review
    learned: bool  # whether the model, if any, was learned from this sheet
    first: FirstLook | None = None
    summary: Summary = field(default_factory=Summary)

    def __post_init__(self) -> None:
        self._watch = self.model and Watch(self.model)
        self._counts: Counter[str] = Counter()

    def tables(self) -> Iterator[Columns]:
        chosen = self._within_budget()
        for part in self.parts():
            rows, assessment, _ = part
            human, required, more = self._required(part)
            assessment.doubtful &= ~human
            if chosen is not None:
                assessment.doubtful = np.where(required, assessment.doubtful, chosen[rows])
            ids = self.essays.ids[rows]
            audited = audit_sample(ids, self.review.audit, self.review.seed) & ~human
            review = required | assessment.doubtful | audited
            reasons = self._reasons(part, human, more, audited)
            prompts = prompts_in(self.essays, rows)
            self._add_up(part, prompts, human, review)
            given: dict[str, Sequence[Cell] | None] = {
                "id": ids,
                "name": self.essays.names and self.essays.names[rows],
                "prompt": self.essays.prompts and self.essays.prompts[rows],
            }
            yield _table(
                [
                    *((name, list(cells)) for name, cells in given.items() if cells is not None),
                    *self._score_columns(part, prompts),
                    *([("percentile", _whole_numbers(self.first.percentile[rows]))] if self.first else []),
                    ("review", review.tolist()),
                    ("flags", _each(assessment.flag_bits, lambda row, bits: " ".join(flag_names(bits)))),
                    ("by", _by(np.asarray(self.kept.given(rows).any(axis=1)))),
                    ("reason", list(reasons)),
                ]
            )
        self.summary.drift = self._watch.findings() if self._watch else None

    def notes(self) -> list[str]:
        model, counts, prompts = self.model, self._counts, list(dict.fromkeys(self.essays.prompts or [""]))
        unlearned = listed([repr(prompt) for prompt in prompts if not (model and model.marker(prompt))])
        notes = list(model.notes if self.learned and model else self.kept.notes)
        if model and not self.learned:
            notes += model.warnings(prompts)
        if self.first:
            where = f" for the prompt {unlearned}" if any(prompts) else ""
            notes.append(
                f"There are too few marks to learn from{where}, so there are no scores. `raw` and "
                "`percentile` give a first order, which leans on length: it is not a grade. Mark the essays "
                "sent to review and run this again. If the marks are in a column that was not found, name it "
                "with --score."
            )
        elif model and unlearned:
            notes.append(
                f"No score for {counts['unknown']:,} essays, as the model has not learned the prompt "
                f"{unlearned}. It knows {listed([repr(prompt) for prompt in model.prompts])}."
            )
        if model and model.prompts == ("",) and len(prompts) > 1:
            notes.append(f"The model was trained without prompts, and scored all {len(prompts)} here alike.")
        if counts["beyond"]:
            notes.append(
                f"Sent to review, as estimated beyond the marks given so far: {counts['beyond']:,}. If the "
                "scale goes further than those marks, train with --scale, as in --scale 1..6."
            )
        if self.review.share is not None and counts["needed"] > round(self.review.share * counts["open"]):
            notes.append(
                f"{counts['needed']:,} essays need a person, which is more than --review-share allows."
            )
        return notes

    def _required(self, part: Part) -> tuple[Bools, Bools, dict[int, list[str]]]:
        """The essays that a person has marked, those that must go to one, and what the sheet says of them."""
        (rows, assessment, _), essays = part, self.essays
        given, has_twin = self.kept.given(rows), self.twins[rows] >= 0
        human = np.asarray(given.any(axis=1) & (np.isnan(assessment.score) | given).all(axis=1))
        assessment.flag_bits[has_twin] |= int(Flag.DUPLICATE)
        more: dict[int, list[str]] = {}
        for problems in (essays.unreadable, essays.cautions):
            for row, problem in enumerate(problems[rows] if problems else ()):
                if problem and not human[row]:
                    more.setdefault(row, []).append(problem)
        for row in np.flatnonzero((left_out := self.kept.left_out[rows]) != "").tolist():
            more.setdefault(row, []).append(f"Its mark reads '{left_out[row]}'.")
        for row in self.first.mark_first if self.first else ():
            if rows.start <= row < rows.stop and not human[row - rows.start]:
                more.setdefault(row - rows.start, []).append("Mark this one first.")
        # A person has read the essays that they marked.
        required = (assessment.must_review & ~human) | has_twin
        required[list(more)] = True
        return human, required, more

    def _within_budget(self) -> Bools | None:
        if self.review.share is None:
            return None
        unmarked, required = np.zeros((2, len(self.essays)), bool)
        doubt, count = np.empty(len(self.essays)), 0
        for part in self.parts():
            human, needed, _ = self._required(part)
            own = slice(count, count + int((~human).sum()))
            unmarked[part.rows], count = ~human, own.stop
            required[own], doubt[own] = needed[~human], part.assessment.doubt[~human]
        chosen = np.zeros_like(unmarked)
        chosen[unmarked] = within_budget(required[:count], doubt[:count], self.review.share)
        return chosen

    def _reasons(self, part: Part, human: Bools, more: dict[int, list[str]], audited: Bools) -> list[str]:
        rows, found, _ = part
        states = np.packbits([human, found.beyond_marks, found.few_marks, found.doubtful], axis=0)[0]
        # Essays that are alike in all of this have the same reasons, which are worded once.
        reasons = _each(
            found.flag_bits << 8 | states, lambda row, _: " ".join(found.reasons(row, marked=human[row]))
        )
        twins = self.twins[rows]
        for row, twin in zip(np.flatnonzero(twins >= 0).tolist(), twins[twins >= 0].tolist(), strict=True):
            reasons[row] += f" Compare it with {self.essays.where(twin)}."
        for row in np.flatnonzero(audited).tolist():
            more.setdefault(row, []).append("This was drawn at random for audit.")
        for row, others in more.items():
            reasons[row] = " ".join(filter(None, [reasons[row], *others]))
        return reasons

    def _score_columns(self, part: Part, prompts: dict[str, Ints]) -> Iterator[tuple[str, list[Cell]]]:
        rows, assessment, _ = part
        figures, given = np.array([assessment.score, assessment.low, assessment.high]), self.kept.given(rows)
        for trait, name in enumerate(assessment.traits):
            spelled = np.full((3, len(assessment)), "", object)
            for prompt, positions in prompts.items():
                if scale := self.model and self.model.scale(prompt, trait):
                    spelled[:, positions] = spell(scale, figures[:, positions, trait])
            np.copyto(spelled[0], self.kept.spelled[rows, trait], where=given[:, trait])
            score, low, high = spelled.tolist()
            raw = (np.round(assessment.raw[:, trait], RAW_DECIMALS) + 0.0).tolist()
            if len(assessment.traits) == 1:
                yield from [("score", score), ("raw", raw), ("low", low), ("high", high)]
            else:
                yield from [(name, score), (f"{name}_raw", raw), (f"{name}_low", low), (f"{name}_high", high)]
                yield f"{name}_by", _by(given[:, trait])

    def _add_up(self, part: Part, prompts: dict[str, Ints], human: Bools, review: Bools) -> None:
        (rows, found, lengths), summary = part, self.summary
        given = self.kept.given(rows)
        marked, unscored = np.asarray(given.any(axis=1)), np.isnan(found.doubt)
        summary.kept += int(marked.sum())
        summary.scored += int((~marked & ~unscored).sum())
        summary.unscored += int((~marked & unscored).sum())
        summary.review += int(review.sum())
        for bits, count in Counter(found.flag_bits.tolist()).items():
            summary.flags.update(dict.fromkeys(flag_names(bits), count))
        self._counts.update(
            unknown=int(np.count_nonzero(found.flag_bits & int(Flag.UNKNOWN_PROMPT))),
            beyond=int((found.beyond_marks & ~human).sum()),
            needed=int((found.must_review & ~human).sum()),
            open=int((~human).sum()),
        )
        for prompt, positions in prompts.items():
            if not (self._watch and (marker := self._watch.model.marker(prompt))):
                continue
            new = positions[~marked[positions]] if self.learned else positions
            self._watch.add(prompt, lengths[new], found.raw[new], found.flag_bits[new])
            for trait, calibration in zip(marker.columns, marker.calibrations, strict=True):
                scores = found.score[positions[~given[positions, trait]], trait]
                if len(scores := scores[~np.isnan(scores)]):
                    scored = Scored(marker.prompts, found.traits[trait], calibration.scale)
                    summary.scores[scored].update(scores.tolist())


def prompts_in(essays: Essays, rows: slice) -> dict[str, Ints]:
    """The positions of each prompt's essays within these rows."""
    if essays.prompts is None:
        return {"": np.arange(rows.stop - rows.start)}
    return {prompt: np.array(positions) for prompt, positions in positions_of(essays.prompts[rows]).items()}


def use_held_out(
    model: Model, estimates: Floats, prompts: dict[str, Ints], assessment: Assessment, given: Bools
) -> None:
    """Give each marked essay the estimate made without its mark, as any other would flatter the model."""
    held_out = Assessment.blank(model.traits, len(assessment))
    for prompt, positions in prompts.items():
        if marker := model.marker(prompt):
            marker.calibrate(estimates[positions][:, marker.columns], prompt, held_out, positions)
    replaced = given & ~np.isnan(assessment.raw)
    for figure in FIGURES:
        np.copyto(getattr(assessment, figure), getattr(held_out, figure), where=replaced)


def _each(kinds: Ints, text: Callable[[int, int], str]) -> list[Any]:
    """A text for each row, made once for each kind from its first row."""
    distinct, first, places = np.unique(kinds, return_index=True, return_inverse=True)
    return np.array(list(map(text, first.tolist(), distinct.tolist())), object)[places].tolist()


def _whole_numbers(values: Floats) -> list[Cell]:
    return [None if math.isnan(value) else int(value) for value in values.tolist()]


def _by(human: Bools) -> list[Cell]:
    return np.array(["model", "human"], object)[human.astype(int)].tolist()


def _table(columns: list[tuple[str, list[Cell]]]) -> Columns:
    if twice := [name for name, count in Counter(name for name, _ in columns).items() if count > 1]:
        raise EssaymarkError(
            f"The results would have two columns called {listed(twice)}. Rename that score column."
        )
    return dict(columns)
