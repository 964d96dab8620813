"""Sharing work between processes, within the limits that the user has set."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

Result = TypeVar("Result")


def usable_cores() -> int:
    """All cores, unless a container's quota, LOKY_MAX_CPU_COUNT or OMP_NUM_THREADS allows fewer."""
    from joblib import cpu_count

    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cpu_count(), int(limit))) if limit.isdecimal() else cpu_count()


def in_parallel(
    function: Callable[..., Result], calls: Sequence[tuple[Any, ...]], *, most_workers: int
) -> Iterator[Result]:
    """The result of each call, in order. With one worker, no process is started."""
    if most_workers < 2 or usable_cores() < 2:
        return (function(*arguments) for arguments in calls)
    from joblib import Parallel, delayed

    run = Parallel(n_jobs=min(most_workers, usable_cores()), return_as="generator")
    return run(delayed(function)(*arguments) for arguments in calls)
