"""Numbers as a reader sees them, in pages and in the terminal."""

import math

MISSING = "–"


def number(value: float | None, digits: int = 3, signed: bool = False) -> str:
    if value is None or not math.isfinite(value):
        return MISSING
    sign = "+" if signed and round(value, digits) else ""
    return f"{value:{sign}z,.{digits}f}"


def percent(share: float | None, digits: int = 1, signed: bool = False) -> str:
    """A share of one, as a percentage."""
    shown = number(None if share is None else 100 * share, digits, signed)
    return shown if shown == MISSING else f"{shown}%"


def count(value: float | None) -> str:
    return number(value, 0)
