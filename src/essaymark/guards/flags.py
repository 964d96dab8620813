"""What the guards can say about an essay. A flag is advice to a person, never an accusation."""

from enum import IntFlag, auto
from functools import cache


class Flag(IntFlag):
    EMPTY = auto()
    GIBBERISH = auto()
    OTHER_LANGUAGE = auto()
    OFF_TOPIC = auto()
    UNKNOWN_PROMPT = auto()
    PADDING = auto()
    REPETITION = auto()
    COPIED = auto()
    DISORDERED = auto()
    TOO_SHORT = auto()
    TOO_LONG = auto()
    UNUSUAL = auto()
    ADDRESSES_GRADER = auto()
    DUPLICATE = auto()
    UNREADABLE = auto()


WITHHOLDING = (
    Flag.EMPTY | Flag.UNREADABLE | Flag.GIBBERISH | Flag.OTHER_LANGUAGE | Flag.OFF_TOPIC | Flag.UNKNOWN_PROMPT
)
SETTING_ASIDE = Flag.PADDING | Flag.REPETITION | Flag.COPIED

REASONS = {
    Flag.EMPTY: "There is no text to score.",
    Flag.UNREADABLE: "No text could be read, so there is no score.",
    Flag.GIBBERISH: "The words do not seem to form sentences with a meaning, so there is no score.",
    Flag.OTHER_LANGUAGE: "This seems to be in another language than the marked essays, so there is no score.",
    Flag.OFF_TOPIC: "This seems to answer another question than the marked essays, so there is no score.",
    Flag.UNKNOWN_PROMPT: "The model has not learned this prompt, so there is no score.",
    Flag.PADDING: "Some sentences seem unrelated to the question, and were not counted.",
    Flag.REPETITION: "Some sentences repeat earlier ones, and were counted only once.",
    Flag.COPIED: "More than usual follows the question or passage word for word, and was not counted.",
    Flag.DISORDERED: "The sentences may be out of order.",
    Flag.TOO_SHORT: "This is much shorter than the marked essays.",
    Flag.TOO_LONG: "This is much longer than the marked essays.",
    Flag.UNUSUAL: "This is unlike any of the marked essays, so the score is less sure.",
    Flag.ADDRESSES_GRADER: "Some of this seems to speak to whoever marks it.",
    Flag.DUPLICATE: "This is nearly the same as another essay in the file.",
}


@cache
def flag_names(flags: int) -> tuple[str, ...]:
    return tuple(str(flag.name).lower() for flag in Flag(flags))
