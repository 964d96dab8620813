"""A Dask cluster as a pool of workers."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from essaymark.errors import EssaymarkError
from essaymark.installation import identity
from essaymark.workers import Call, Pool, Shared, WorkersLostError

try:
    import dask
    import distributed
    from distributed.comm.core import CommClosedError
except ImportError:
    raise EssaymarkError(
        '--cluster needs the `cluster` extra. In essaymark\'s checkout, run: pip install ".[cluster]"'
    ) from None

CONNECT_SECONDS = 10
NO_WORKER_SECONDS = 120  # a cluster may be starting one, or replacing one
POLL_SECONDS = 5
_SAME_INSTALLATION = "Install the same essaymark on the scheduler and every worker, and restart them."
# Training seeds and limits a whole process, so two calls in its threads would disturb each other.
_one_at_a_time = threading.Lock()


@dataclass(frozen=True, repr=False)  # Dask logs the repr of a task that fails, and this holds essays
class _Task:
    caller: dict[str, str]
    function: Callable[..., object]
    call: Call


def _run(task: _Task) -> object:
    """Checked with every task, as a worker can join at any time."""
    _check_same(task.caller, identity())
    with _one_at_a_time:
        try:
            return task.function(*task.call)
        except EssaymarkError as error:  # it may name a file or an extra that only this worker lacks
            raise WorkersLostError(f"On a worker of the cluster: {error}") from None


def _check_same(caller: dict[str, str], worker: dict[str, str]) -> None:
    for name, version in caller.items():
        if worker.get(name, version) != version:
            raise WorkersLostError(
                f"A worker of the cluster has {name} {worker[name]}, and this machine has {version}, so "
                f"their scores could differ. Install the same {name} on both, and restart the worker."
            )


def _cause(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")


class _Holder(distributed.WorkerPlugin):
    """The scheduler gives a plugin to each worker once, and to any that joins later."""

    def __init__(self, shared: Shared, content: bytes) -> None:
        self.shared, self.content = shared, content

    def setup(self, worker: object) -> None:
        self.shared.hold(self.content)
        self.content = b""

    def teardown(self, worker: object) -> None:
        self.shared.release()


class ClusterPool(Pool):
    def __init__(self, address: str) -> None:
        self.address, self._workers, self._counted_at = address, 0, 0.0
        with ExitStack() as stack:
            # Each of its faults comes back as one message, and tasks are large by design.
            for log in map(logging.getLogger, ("distributed", "distributed.client")):
                stack.callback(log.setLevel, log.level)
                log.setLevel(logging.CRITICAL + 1)
            stack.enter_context(dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}))
            self._client = self._connect()
            stack.callback(self._client.close)
            self._greet()
            self._opened = stack.pop_all()

    def _connect(self) -> Any:
        try:
            if not self.address.strip():  # for which Dask would start a cluster of its own
                raise ValueError("no address")
            return distributed.Client(self.address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise EssaymarkError(
                f"Could not reach a Dask scheduler at '{self.address}' ({_cause(error)}). Start one with "
                "`dask scheduler`, and give --cluster its address, as in tcp://HOST:8786."
            ) from None

    def _greet(self) -> None:
        """Find out now, and not hours into the work, whether the cluster can run our tasks."""
        try:
            with self._faults_as_messages():
                self._result(self._submit(bool, ()))
                for theirs in self._client.run(identity).values():
                    _check_same(identity(), theirs)
        except (ImportError, AttributeError, RuntimeError, TypeError) as error:
            raise EssaymarkError(
                f"The cluster cannot run essaymark ({_cause(error)}). {_SAME_INSTALLATION}"
            ) from None

    def size(self, worth: int, threaded: bool = False) -> int:
        with self._faults_as_messages():
            return self._width()

    @contextmanager
    def _working(self, workers: int, shared: Shared, content: bytes | None) -> Iterator[None]:
        name = f"essaymark-{shared.key}"
        with self._faults_as_messages():
            try:
                if content is not None:
                    self._client.register_plugin(_Holder(shared, content), name=name)
                yield
            finally:
                if content is not None and self._client.status == "running":
                    with suppress(OSError, ValueError):
                        self._client.unregister_worker_plugin(name)

    @contextmanager
    def _faults_as_messages(self) -> Iterator[None]:
        try:
            yield
        except distributed.KilledWorker:
            raise WorkersLostError(
                "Several workers in turn died on one task, perhaps for want of memory. Give each more, as in "
                "`dask worker --memory-limit 8GB`, and run the command again."
            ) from None
        except Exception as error:
            lost = isinstance(error, CancelledError | CommClosedError)
            if not lost and self._client.status == "running":
                raise
            raise WorkersLostError(
                f"Lost the Dask scheduler at {self.address}. Run the command again once it is back."
            ) from None

    def _width(self) -> int:
        if time.monotonic() - self._counted_at > POLL_SECONDS:
            self._workers, self._counted_at = len(self._client.nthreads()), time.monotonic()
        return max(self._workers, 1)

    def _submit(self, function: Callable[..., object], call: Call) -> Any:
        task = _Task(identity(), function, call)
        return self._client.submit(_run, task, key=f"essaymark-{secrets.token_hex(16)}")

    def _result(self, future: Any) -> Any:
        """A task whose worker dies is run again elsewhere by the scheduler, if there is anywhere else."""
        staffed_at = time.monotonic()
        while True:
            with suppress(TimeoutError):
                if future.exception(timeout=POLL_SECONDS) is not None:
                    break
                return future.result(timeout=NO_WORKER_SECONDS)
            if self._client.nthreads():
                staffed_at = time.monotonic()
            elif time.monotonic() - staffed_at > NO_WORKER_SECONDS:
                raise WorkersLostError(
                    f"The cluster has had no worker for {NO_WORKER_SECONDS} seconds. Start some with "
                    f"`dask worker {self.address}`, and run the command again."
                )
        return future.result()  # which raises what the task did

    def close(self) -> None:
        self._opened.close()
