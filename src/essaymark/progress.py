"""How long work reports to whoever shows it. The library itself prints nothing."""

from collections.abc import Callable

# Called with what is being done, the steps finished, and the steps in all.
Progress = Callable[[str, int, int], None]


def silent(task: str, done: int, total: int) -> None:
    """Show no progress."""
