"""How long work reports to whoever shows it. The library itself prints nothing."""

from collections.abc import Callable

# Called with what is being done, the steps finished, and the steps in all.
# A remark in brackets after the task's name may change from call to call.
Progress = Callable[[str, int, int], None]


def silent(task: str, done: int, total: int) -> None:
    """Show no progress."""
