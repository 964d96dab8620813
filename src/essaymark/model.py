"""A trained model: a marker for each prompt."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from essaymark.arrays import Bools, Floats, Ints
from essaymark.assessment import Assessment
from essaymark.errors import EssaymarkError, listed
from essaymark.essays.limits import MAX_ESSAY_CHARACTERS
from essaymark.essays.prompts import prompt_key
from essaymark.essays.scale import Scale
from essaymark.guards.flags import Flag
from essaymark.marker import RELIABLE_MARKS, Marker
from essaymark.options import Options
from essaymark.progress import Progress, silent
from essaymark.text.batch import chunks

POOR_AGREEMENT = 0.5
FEWEST_DEV_ESSAYS = 20


@dataclass(frozen=True)
class Agreement:
    """How well a prompt's scores agreed with marks that they were made without."""

    prompts: tuple[str, ...]
    trait: str
    scale: str
    language: str
    marked: int
    held_out_by: str
    qwk: float | None  # None where it is undefined
    mean_error: float  # in the scale's points, or in levels where it has labels

    @property
    def subject(self) -> str:
        return f"'{self.trait}'" + (f" for prompt {listed(self.prompts, 3)}" if any(self.prompts) else "")


@dataclass(frozen=True)
class Model:
    traits: tuple[str, ...]
    options: Options
    markers: tuple[Marker, ...]
    fingerprints: Ints  # of the marked essays that it learned from
    # What training found, which is not saved: notes for the user, and each essay's held-out estimate.
    notes: tuple[str, ...] = ()
    held_out: Floats | None = field(default=None, repr=False)

    @property
    def groups(self) -> tuple[tuple[str, ...], ...]:
        """The prompts, with those that were learned together in one tuple."""
        return tuple(marker.prompts for marker in self.markers)

    @cached_property
    def prompts(self) -> tuple[str, ...]:
        return tuple(prompt for group in self.groups for prompt in group)

    @property
    def agreement(self) -> list[Agreement]:
        return [
            Agreement(
                marker.prompts,
                self.traits[column],
                str(calibration.scale),
                marker.language,
                marked,
                marker.method.held_out_by if calibration.essays == marked else "dev split",
                calibration.agreement,
                calibration.mean_error,
            )
            for marker in self.markers
            for column, marked, calibration in zip(
                marker.columns, marker.marked, marker.calibrations, strict=True
            )
        ]

    def warnings(self, prompts: Iterable[str] | None = None) -> list[str]:
        """Why the scores on these prompts, or on any, are not to be relied on."""
        used = (
            self.groups if prompts is None else [each.prompts for each in map(self.marker, prompts) if each]
        )
        held_out = (calibration.essays for marker in self.markers for calibration in marker.calibrations)
        found = []
        for row, essays in zip(self.agreement, held_out, strict=True):
            if row.prompts not in used or row.marked < RELIABLE_MARKS:  # then every score goes to review
                continue
            if (row.qwk or 0) < POOR_AGREEMENT:
                found.append(
                    f"Scores agree poorly with the marks that the model learned from, in {row.subject} (QWK "
                    f"under {POOR_AGREEMENT}). Do not rely on them: check the marks, or mark more essays."
                )
            if essays < min(row.marked, FEWEST_DEV_ESSAYS):
                found.append(
                    f"The QWK and the intervals of {row.subject} rest on only {essays} held-out essays, so "
                    "they may be luck. Mark more essays, or train the default method, without --augment."
                )
        return found

    def marker(self, prompt: str) -> Marker | None:
        """The marker of a prompt. "" is no prompt, which a model with one marker can score."""
        if self.prompts == ("",) or (not prompt and len(self.markers) == 1):
            return self.markers[0]
        return self._markers.get(prompt_key(prompt))

    def scale(self, prompt: str = "", trait: int = 0) -> Scale | None:
        marker = self.marker(prompt)
        if marker is None or trait not in marker.columns:
            return None
        return marker.calibrations[marker.columns.index(trait)].scale

    def assess(
        self,
        texts: Sequence[str],
        prompts: Sequence[str] | None = None,
        progress: Progress = silent,
        *,
        guards: bool = True,
    ) -> Assessment:
        """Score the essays. What it says of each depends on that essay and its prompt alone."""
        check_lengths(texts)
        out = Assessment.blank(self.traits, len(texts))
        done = 0
        for prompt, positions in self._by_prompt(len(texts), prompts).items():
            marker = self.marker(prompt)
            for rows in chunks(texts, positions):
                if marker is None:
                    out.flag_bits[rows] = Flag.UNKNOWN_PROMPT
                else:
                    marker.assess([texts[row] for row in rows], prompt, guards, out, rows)
                done += len(rows)
                progress("Scoring", done, len(texts))
        return out

    def trained_on(self, texts: Iterable[str]) -> Bools:
        return np.isin(fingerprints(texts), self.fingerprints)

    @cached_property
    def _markers(self) -> dict[str, Marker]:
        return {prompt_key(prompt): marker for marker in self.markers for prompt in marker.prompts}

    def _by_prompt(self, count: int, prompts: Sequence[str] | None) -> dict[str, list[int]]:
        if prompts is None and len(self.markers) > 1:
            raise EssaymarkError(
                f"This model scores each of its prompts ({listed(self.prompts)}) in its own way, and the "
                "essays name none. Add a prompt column, and name it with --prompt if it is not found."
            )
        positions: dict[str, list[int]] = {}
        for row, prompt in zip(range(count), [""] * count if prompts is None else prompts, strict=True):
            positions.setdefault(prompt, []).append(row)
        return positions


def check_lengths(texts: Sequence[str]) -> None:
    if max(map(len, texts), default=0) > MAX_ESSAY_CHARACTERS:
        row = next(row for row, text in enumerate(texts) if len(text) > MAX_ESSAY_CHARACTERS)
        raise EssaymarkError(
            f"Essay {row + 1} has over {MAX_ESSAY_CHARACTERS:,} characters, which is the limit. Split it up."
        )


def fingerprints(texts: Iterable[str]) -> Ints:
    """Hashes that tell whether an essay was seen, and nothing of what it says."""
    digests = (
        hashlib.blake2b("".join(text.split()).encode(errors="surrogatepass"), digest_size=8).digest()
        for text in texts
    )
    return np.frombuffer(b"".join(digests), "<u8")
