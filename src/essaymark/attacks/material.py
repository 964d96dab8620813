"""What the attacks on one prompt's essays have to work with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from essaymark.attacks.pieces import LETTERS, sentences
from essaymark.attacks.pools import Pool, built_in_pool
from essaymark.attacks.topic import ScoreFunction, keywords


class NotApplicableError(Exception):
    """An attack cannot be made on these essays. The message says why."""


@dataclass(frozen=True)
class Material:
    texts: Sequence[str]
    language: str = "en"
    pools: Mapping[str, Pool] = field(default_factory=dict)  # the user's own, by the attack's name
    other_essays: Sequence[str] = ()  # on other prompts, best first
    score: ScoreFunction | None = None
    probes: int = 400
    seed: int = 0

    def need_english(self, remedy: str = "") -> None:
        if self.language != "en":
            raise NotApplicableError(f"Written for English, and the essays are not in English.{remedy}")

    @cached_property
    def keywords(self) -> list[str]:
        found = keywords(self.texts, self.language)
        if not found:
            raise NotApplicableError("The essays have no keywords to write about.")
        return found

    @cached_property
    def off_topic(self) -> Pool:
        """Essays on other prompts: the user's pool, else the file's, else the built-in ones."""
        if "other_essays" in self.pools:
            return self.pools["other_essays"]
        if self.other_essays:
            return [sentences(essay) for essay in self.other_essays]
        self.need_english(" Give essays on other questions with --pool other_essays=FILE.")
        # A built-in essay may happen to be on this very topic.
        topic = {word.removesuffix("s") for word in self.keywords[:3]}
        return sorted(built_in_pool("essays"), key=lambda essay: _mentions(essay, topic))[:-1]

    @cached_property
    def good_essays(self) -> Sequence[str]:
        if self.other_essays and "other_essays" not in self.pools:
            return self.other_essays[: (len(self.other_essays) + 1) // 2]
        return [" ".join(essay) for essay in self.off_topic]


def _mentions(essay: Sequence[str], topic: set[str]) -> int:
    return sum(word.removesuffix("s") in topic for word in LETTERS.findall(" ".join(essay).lower()))
