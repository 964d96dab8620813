"""The choices that decide what is learned."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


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
