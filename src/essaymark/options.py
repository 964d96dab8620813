"""The choices that decide what is learned."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from essaymark.essays.prompts import prompt_key


@dataclass(frozen=True)
class Options:
    method: str = "default"
    settings: Mapping[str, Any] = field(default_factory=dict)
    scale: str | None = None  # as `--scale` takes it; None reads it off the marks
    question: str | Mapping[str, str] | None = None  # its text, or a text for each prompt
    source: str | Mapping[str, str] | None = None
    language: str | None = None  # None reads it off the essays
    guards: bool = True
    augment: bool = False
    seed: int = 0

    def given(self, *prompts: str) -> list[str]:
        """The question and source of these prompts, as far as there are any."""
        return [text for texts in (self.question, self.source) if (text := text_for(texts, prompts))]


def text_for(texts: str | Mapping[str, str] | None, prompts: tuple[str, ...]) -> str | None:
    if texts is None or isinstance(texts, str):
        return texts
    wanted = set(map(prompt_key, prompts))
    return "\n\n".join(text for prompt, text in texts.items() if prompt_key(str(prompt)) in wanted) or None
