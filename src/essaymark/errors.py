"""The error that a user can put right, and help in wording it."""

from collections.abc import Sequence


class EssaymarkError(ValueError):
    """A mistake in the input or the options. The message names the cause and what to do next."""


def listed(items: Sequence[object], most: int = 8) -> str:
    """Join items for a message, counting those past `most`."""
    shown = ", ".join(str(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
