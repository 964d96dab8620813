"""What a run has found so far, on disk: a record of figures for each essay, and none of its text."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np

from essaymark.arrays import Ints
from essaymark.assessment import Assessment
from essaymark.errors import EssaymarkError
from essaymark.installation import digest
from essaymark.spreading import array_fields
from essaymark.workers import WorkersLostError

PIECE = 8192  # records read at a time


class Journal:
    """Each part's records carry a seal over themselves and the run's key.

    So a part that was cut short or damaged, or that another run left, is never taken for this run's.
    """

    def __init__(self, file: BinaryIO, key: str, traits: tuple[str, ...]) -> None:
        self._file, self._key, self._traits = file, key, traits
        figures = array_fields(Assessment.blank(traits, 0))
        self._figures = list(figures)
        self._type = np.dtype(
            [
                ("seal", "<u8"),
                ("length", "<i4"),
                *((name, each.dtype, each.shape[1:]) for name, each in figures.items()),
            ]
        )
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def resume(self, count: int) -> bool:
        """Take up the next part, of this many essays, if an earlier run finished it; else drop the rest."""
        records = self._read(self._count, self._count + count)
        seals, records["seal"] = records["seal"].copy(), 0
        if len(records) == count and (seals == self._seal(records)).all():
            self._count += count
            return True
        self._file.truncate(self._count * self._type.itemsize)
        return False

    def append(self, assessment: Assessment, lengths: list[int]) -> None:
        records = np.zeros(len(assessment), self._type)
        records["length"] = lengths
        for name, values in array_fields(assessment).items():
            records[name] = values
        records["seal"] = self._seal(records)
        try:
            self._file.seek(self._count * self._type.itemsize)
            self._file.write(records.tobytes())
            self._file.flush()
        except OSError as error:
            raise WorkersLostError(
                f"Could not keep this run's progress: {error.strerror or error}. Make room, and run it again."
            ) from error
        self._count += len(records)

    def part(self, rows: slice) -> tuple[Assessment, Ints]:
        """These essays' assessment, and their lengths in characters."""
        records = self._read(rows.start, rows.stop)
        assessment = Assessment.blank(self._traits, len(records))
        for name in self._figures:
            getattr(assessment, name)[...] = records[name]
        return assessment, records["length"]

    def __getitem__(self, rows: slice | Ints) -> Ints:
        """These essays' signatures."""
        if isinstance(rows, slice):
            return np.ascontiguousarray(self._read(rows.start, rows.stop)["signatures"])
        found = np.empty(len(rows), self._type["signatures"])
        order = np.argsort(rows)
        for own in np.split(order, np.flatnonzero(np.diff(rows[order] // PIECE)) + 1):
            wanted = rows[own]
            found[own] = self._read(int(wanted[0]), int(wanted[-1]) + 1)["signatures"][wanted - wanted[0]]
        return found

    def _seal(self, records: np.ndarray) -> np.uint64:
        sealed = hashlib.sha256(f"{self._key} {self._count} ".encode() + records.tobytes())
        return np.frombuffer(sealed.digest(), "<u8")[0]

    def _read(self, start: int, stop: int) -> np.ndarray:
        # Not mapped into memory, where every page that was touched would count against the run.
        size = self._type.itemsize
        content = np.empty((stop - start) * size, np.uint8)
        self._file.seek(start * size)
        return content[: self._file.readinto(content) // size * size].view(self._type)  # type: ignore[attr-defined]


@contextmanager
def progress_file(output: Path | None) -> Iterator[tuple[BinaryIO, str | None]]:
    """A private file beside the output, which only one run can hold, and a name for that run's draft.

    It stays when a run is killed, interrupted or loses its workers, and not after success or a mistake.
    With no output, or where files cannot be locked, it has no name and never stays.
    """
    target = Path(os.path.realpath(output or "."))
    name = target.name if len(target.name) <= 50 else digest(target.name)[:16]
    path = target.with_name(f".{name}.progress") if output else target
    if not (output and (file := _open_alone(path, output))):
        with tempfile.TemporaryFile() as unnamed:
            yield unnamed, None
        return
    # A mistake that is found before any scoring says nothing against an earlier run's progress.
    keep, found = False, os.fstat(file.fileno())
    try:
        yield file, name
    except BaseException as error:
        now = os.fstat(file.fileno())
        untouched = (now.st_size, now.st_mtime_ns) == (found.st_size, found.st_mtime_ns)
        mistake = isinstance(error, EssaymarkError) and not isinstance(error, WorkersLostError)
        keep = now.st_size > 0 and (untouched or not mistake)
        if keep and isinstance(error, KeyboardInterrupt):
            error.add_note(f"Stopped. The same command carries on from here, unless you delete {path}.")
        raise
    finally:
        with suppress(OSError):
            if sys.platform == "win32":  # which removes no open file; elsewhere it must go while still locked
                file.close()
            if not keep:
                path.unlink()
        with suppress(OSError):
            file.close()


def _open_alone(path: Path, output: Path) -> BinaryIO | None:
    def private(name: str, flags: int) -> int:
        return os.open(name, flags | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0), 0o600)

    while True:
        try:
            file = open(path, "r+b", opener=private)  # noqa: SIM115
        except OSError as error:
            raise EssaymarkError(f"Could not write {output}: {error.strerror or error} ({path}).") from error
        try:
            _lock(file)
        except (BlockingIOError, PermissionError):
            file.close()
            raise EssaymarkError(
                f"Another run is writing {output}. Wait for it, or give -o another name."
            ) from None
        except OSError:
            file.close()
            path.unlink(missing_ok=True)
            return None
        with suppress(FileNotFoundError):  # a run that has just ended removed the file that was opened
            if os.path.samestat(os.fstat(file.fileno()), path.stat()):
                return file
        file.close()


def _lock(file: BinaryIO) -> None:
    """The system lets go of this lock however its process ends."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
