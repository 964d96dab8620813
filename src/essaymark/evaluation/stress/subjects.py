"""The scorers that can be tested, behind one interface."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from essaymark.arrays import Floats
from essaymark.attacks.topic import ScoreFunction, call_scorer
from essaymark.errors import EssaymarkError, listed
from essaymark.essays.prompts import prompt_key
from essaymark.essays.scale import Scale
from essaymark.model import Model

T = TypeVar("T")


@dataclass(frozen=True)
class Scores:
    values: Floats  # NaN where withheld
    flags: Sequence[tuple[str, ...]] | None = None

    def part(self, start: int, count: int) -> "Scores":
        rows = slice(start, start + count)
        return Scores(self.values[rows], None if self.flags is None else self.flags[rows])


class Subject(Protocol):
    """A scorer, for the essays of one prompt."""

    def score(self, texts: Sequence[str]) -> Scores: ...

    def unguarded(self, texts: Sequence[str]) -> Floats | None:
        """The scores without guards, if there are guards to turn off."""

    def probe(self, texts: list[str]) -> Floats:
        """The most telling number that someone searching for rewarded words could get."""


@dataclass(frozen=True)
class FunctionSubject:
    function: ScoreFunction

    def score(self, texts: Sequence[str]) -> Scores:
        return Scores(call_scorer(self.function, texts))

    def unguarded(self, texts: Sequence[str]) -> None:
        return None

    def probe(self, texts: list[str]) -> Floats:
        return self.score(texts).values


@dataclass(frozen=True)
class ModelSubject:
    model: Model
    prompt: str
    trait: int
    guards: bool

    def score(self, texts: Sequence[str]) -> Scores:
        found = self.model.assess(texts, [self.prompt] * len(texts), guards=self.guards)
        return Scores(found.score[:, self.trait], found.flags)

    def unguarded(self, texts: Sequence[str]) -> Floats | None:
        if not self.guards:
            return None
        return self.model.assess(texts, [self.prompt] * len(texts), guards=False).score[:, self.trait]

    def probe(self, texts: list[str]) -> Floats:
        return self.model.assess(texts, [self.prompt] * len(texts), guards=False).raw[:, self.trait]


def model_of(scorer: Any) -> Model | None:
    """The model itself, or the one inside a fitted essaymark Scorer. None for a scoring function."""
    model = getattr(scorer, "model_", scorer)
    if isinstance(model, Model):
        return model
    functions = scorer.values() if isinstance(scorer, Mapping) else [scorer]
    if not all(map(callable, functions)):
        raise EssaymarkError(
            "The scorer must be an essaymark model, a fitted Scorer, or a function from a list of texts to "
            "their scores. For another library's estimator, pass its predict method."
        )
    return None


def trait_index(model: Model, trait: str | None) -> int:
    names = [name.casefold() for name in model.traits]
    if trait is not None and trait.casefold() not in names:
        raise EssaymarkError(f"The model has no trait '{trait}'. Give --trait one of {listed(model.traits)}.")
    return 0 if trait is None else names.index(trait.casefold())


def for_prompt(given: T | Mapping[str, T], prompt: str) -> T | None:
    """What was given for all prompts, or this prompt's entry in a mapping."""
    if not isinstance(given, Mapping):
        return given
    return {prompt_key(str(name)): value for name, value in given.items()}.get(prompt_key(prompt))


def parsed_scale(scale: Scale | str | None) -> Scale | None:
    return Scale.parse(scale) if isinstance(scale, str) else scale
