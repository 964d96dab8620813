"""One prompt's essays, their scorer, and attacks on them."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean

import numpy as np

from essaymark.arrays import Floats
from essaymark.attacks.catalogue import Attack
from essaymark.attacks.material import Material, NotApplicableError
from essaymark.attacks.pieces import count_words, sentences
from essaymark.essays.scale import Scale
from essaymark.evaluation.stress.measuring import measure_attack
from essaymark.evaluation.stress.results import Figures, Setting
from essaymark.evaluation.stress.subjects import Scores, Subject

LONGEST_ATTACKED = 50_000  # characters; padded tenfold, such an essay can still be scored
BATCH = 2_000  # copies per call, unless one setting alone makes more


@dataclass(frozen=True)
class Target:
    subject: Subject
    scale: Scale
    language: str
    texts: list[str]  # the honest essays, in a random order
    scores: Scores
    sampled: int  # how many of them, from the first, are to be attacked

    @property
    def attackable(self) -> list[int]:
        scored = np.flatnonzero(~np.isnan(self.scores.values[: self.sampled])).tolist()
        return [at for at in scored if self.texts[at].strip() and len(self.texts[at]) <= LONGEST_ATTACKED]

    def ranked(self, count: int) -> list[tuple[float, str]]:
        """Some scored essays, each with its place from 0 (the best of them) to 1."""
        values = self.scores.values
        rows = [at for at in range(len(self.texts)) if not np.isnan(values[at]) and self.texts[at].strip()]
        best_first = sorted(rows[:count], key=lambda at: -values[at])
        return [((place + 0.5) / len(best_first), self.texts[at]) for place, at in enumerate(best_first)]

    def attack(self, attack: Attack, settings: Sequence[Setting], material: Material) -> list[Figures]:
        """Figures for each setting. Raises NotApplicableError where the attack cannot be made."""
        if not settings:
            raise NotApplicableError("Needs an amount under 100%.")
        rows = self.attackable
        if not rows:
            raise NotApplicableError("No sampled essay has a score to change.")
        if attack.least_sentences:
            rows = [at for at in rows if len(sentences(self.texts[at])) >= attack.least_sentences]
            if not rows:
                raise NotApplicableError(f"No sampled essay has {attack.least_sentences} sentences.")
        change = attack.prepare(material)
        originals = [self.texts[at] for at in rows]
        figures: list[Figures] = []
        step = max(1, BATCH // len(rows))
        for first in range(0, len(settings), step):
            copies = [
                change(
                    text,
                    seed=material.seed,
                    **{key: value for key, value in asdict(setting).items() if value},
                )
                for setting in settings[first : first + step]
                for text in originals
            ]
            figures += self._measure(attack.family, originals, self.scores.values[rows], copies)
        return figures

    def _measure(
        self, family: str, originals: list[str], before: Floats, copies: list[str]
    ) -> Iterator[Figures]:
        after, count = self.subject.score(copies), len(originals)
        lengths = [count_words(text) for text in originals]
        for start in range(0, len(copies), count):
            part = copies[start : start + count]
            yield measure_attack(
                family,
                before,
                after.part(start, count),
                self.scale,
                altered=sum(copy != text for copy, text in zip(part, originals, strict=True)),
                length_change=fmean(
                    count_words(copy) / words - 1 for copy, words in zip(part, lengths, strict=True)
                ),
            )
