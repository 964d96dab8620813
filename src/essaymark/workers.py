"""Sharing work between processes, here or on a cluster, within the limits that the user has set."""

import gc
import os
import secrets
import signal
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from essaymark.errors import EssaymarkError

Result = TypeVar("Result")
Call = tuple[Any, ...]

MOST_WORKERS = 16  # unless more are asked for: one process reads and writes for them all
QUEUED = 3  # calls for each worker; more would only take memory
IDLE_SECONDS = 300
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_held: dict[str, Any] = {}  # in a worker: what it was sent once


class WorkersLostError(EssaymarkError):
    """The work stopped through no fault of its input, so what was done so far is worth keeping."""


@dataclass(frozen=True)
class Shared:
    """Names bytes that each worker gets once, for all its calls."""

    key: str = field(default_factory=lambda: secrets.token_hex(8))

    def hold(self, content: bytes) -> None:
        _held[self.key] = content

    def release(self) -> None:
        _held.pop(self.key, None)

    def loaded(self, load: Callable[[bytes], Result]) -> Result:
        if isinstance(_held[self.key], bytes):
            _held[self.key] = load(_held[self.key])
        return _held[self.key]


class Pool(ABC):
    """Workers that share nothing with their caller but each call's arguments."""

    @abstractmethod
    def size(self, worth: int, threaded: bool = False) -> int:
        """How many workers to use for work that is worth starting so many; 0 to do it in this process.

        `threaded` work keeps a machine's cores busy by itself.
        """

    def map(
        self,
        function: Callable[..., Result],
        calls: Iterable[Call],
        workers: int,
        content: bytes | None = None,
    ) -> Iterator[Result]:
        """Each call's result, in order, taking only a few calls ahead.

        With `content`, the function's first argument is the `Shared` that names it.
        """
        shared, waiting = Shared(), deque[Any]()
        with self._working(workers, shared, content):
            for call in calls:
                waiting.append(self._submit(function, call if content is None else (shared, *call)))
                while len(waiting) >= QUEUED * self._width():
                    yield self._result(waiting.popleft())
            while waiting:
                yield self._result(waiting.popleft())

    @abstractmethod
    def _working(self, workers: int, shared: Shared, content: bytes | None) -> Any:
        """A context in which the workers are ready and hold the content."""

    @abstractmethod
    def _width(self) -> int: ...

    @abstractmethod
    def _submit(self, function: Callable[..., object], call: Call) -> Any: ...

    @abstractmethod
    def _result(self, future: Any) -> Any: ...

    @abstractmethod
    def close(self) -> None: ...


class LocalPool(Pool):
    """Processes on this machine. They start when work first needs them, and end when this process does."""

    def __init__(self, workers: int | None = None) -> None:
        self._asked = workers
        self._executor: Any = None
        self._started = 0

    def size(self, worth: int, threaded: bool = False) -> int:
        if self._asked is not None:
            count = self._asked
        else:  # counting the cores takes time too
            count = 1 if threaded or worth < 2 else min(worth, usable_cores(), MOST_WORKERS)
        return count if count > 1 else 0

    @contextmanager
    def _working(self, workers: int, shared: Shared, content: bytes | None) -> Iterator[None]:
        if workers > self._started or content is not None:
            self._start(workers, shared, content)
        finished = False
        try:
            yield
            finished = True
        except BrokenExecutor:
            raise WorkersLostError(
                "A worker process was killed, perhaps for want of memory. Run the command again. "
                "To use fewer processes, give --workers, or set OMP_NUM_THREADS."
            ) from None
        finally:
            if content is not None or not finished:
                self.close()

    def _start(self, workers: int, shared: Shared, content: bytes | None) -> None:
        from multiprocessing import Pipe

        # Unlike the standard library's, these workers do not run the caller's script again as they start.
        from joblib.externals.loky import ProcessPoolExecutor

        self.close()
        self._lifeline = Pipe(duplex=False)
        self._started, self._executor = (
            workers,
            ProcessPoolExecutor(
                workers,
                timeout=IDLE_SECONDS,
                initializer=_start_worker,
                initargs=(self._lifeline[0], shared, content),
                env=dict.fromkeys(_THREAD_LIMITS, "1"),
            ),
        )

    def _width(self) -> int:
        return self._started

    def _submit(self, function: Callable[..., object], call: Call) -> Any:
        return self._executor.submit(function, *call)

    def _result(self, future: Any) -> Any:
        return future.result()

    def close(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(kill_workers=True)
        self._executor, self._started = None, 0


def _start_worker(lifeline: Any, shared: Shared, content: bytes | None) -> None:
    def end_with_parent() -> None:
        with suppress(EOFError, OSError):  # the other end closes however the parent ends
            lifeline.recv()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to act on
    gc.freeze()
    if content is not None:
        shared.hold(content)


@contextmanager
def open_pool(cluster: str | None = None, workers: int | None = None) -> Iterator[Pool]:
    """The Dask cluster whose scheduler is at this address, or else this machine."""
    if workers is not None and (workers < 1 or cluster is not None):
        raise EssaymarkError("--workers is a number of processes on this machine, from 1, without --cluster.")
    pool: Pool
    if cluster is None:
        pool = LocalPool(workers)
    else:
        from essaymark.cluster import ClusterPool

        pool = ClusterPool(cluster)
    try:
        yield pool
    finally:
        pool.close()


def usable_cores() -> int:
    """All cores, unless a container's quota, LOKY_MAX_CPU_COUNT or OMP_NUM_THREADS allows fewer."""
    if (limit := os.environ.get("OMP_NUM_THREADS", "")) == "1":
        return 1
    from joblib import cpu_count

    return max(1, min(cpu_count(), int(limit))) if limit.isdecimal() else cpu_count()


def in_parallel(
    function: Callable[..., Result], calls: Sequence[Call], *, most_workers: int, pool: Pool | None = None
) -> Iterator[Result]:
    """The result of each call, in order. With one worker and no `pool`, no process is started."""
    pool = pool or _standing_pool(threading.get_ident())
    if workers := pool.size(most_workers):
        return pool.map(function, calls, workers)
    return (function(*arguments) for arguments in calls)


@cache
def _standing_pool(thread: int) -> LocalPool:
    """Kept from call to call, with whatever its workers have loaded."""
    return LocalPool()
