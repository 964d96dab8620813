"""Classes and marks in SQLite, in a folder that only this user can open."""

import json
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from platformdirs import user_data_path
from pydantic import TypeAdapter

from essaymark.errors import EssaymarkError
from essaymark.essays.table import Essays

SCHEMA_VERSION = 1
_SCHEMA = [
    # Ids are never used again, so that a forgotten tab cannot mark another class's essays.
    """CREATE TABLE classes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL,
        added TEXT NOT NULL DEFAULT (date('now', 'localtime')),
        digest TEXT NOT NULL UNIQUE,
        count INTEGER NOT NULL,
        scale TEXT NOT NULL,
        question TEXT NOT NULL,
        ready INTEGER NOT NULL,
        revision INTEGER NOT NULL DEFAULT 0
    )""",
    """CREATE TABLE contents (
        class INTEGER PRIMARY KEY REFERENCES classes ON DELETE CASCADE,
        essays TEXT NOT NULL,
        model BLOB
    )""",
    """CREATE TABLE marks (
        class INTEGER NOT NULL REFERENCES classes ON DELETE CASCADE,
        position INTEGER NOT NULL,
        mark TEXT NOT NULL,
        PRIMARY KEY (class, position)
    )""",
    f"PRAGMA user_version = {SCHEMA_VERSION}",
]


class MissingError(EssaymarkError):
    def __init__(self) -> None:
        super().__init__("There is no such class or essay. It may have been deleted.")


class ConflictError(EssaymarkError):
    """Another tab changed it first."""


@dataclass(frozen=True)
class Settings:
    name: str
    scale: str
    question: str
    ready: bool  # the teacher has confirmed the scale


@dataclass(frozen=True)
class Snapshot:
    """All that can change in a class, as of one revision."""

    revision: int
    settings: Settings
    marks: list[str]


def data_folder() -> Path:
    return Path(os.environ.get("ESSAYMARK_DATA") or user_data_path("essaymark", appauthor=False)) / "classes"


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / "classes.sqlite"
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.chmod(0o700)
            self.path.touch(mode=0o600)
        except OSError as error:
            raise EssaymarkError(
                f"Cannot keep classes in {folder}: {error.strerror}. Set ESSAYMARK_DATA to another folder."
            ) from error
        with self._transaction() as database:
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > SCHEMA_VERSION:
                raise EssaymarkError(f"{self.path} is from a newer essaymark. Upgrade essaymark to open it.")
            for statement in _SCHEMA if version == 0 else ():
                database.execute(statement)
        for left_by_a_crash in folder.glob("scratch-*"):
            shutil.rmtree(left_by_a_crash, ignore_errors=True)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A private folder for files in passing. Messages name such a file as the teacher knows it."""
        with TemporaryDirectory(prefix="scratch-", dir=self.folder) as folder:
            try:
                yield Path(folder)
            except EssaymarkError as error:
                error.args = (str(error).replace(f"{folder}{os.sep}", ""),)
                raise

    def classes(self) -> list[dict[str, Any]]:
        with self._transaction() as database:
            rows = database.execute(
                "SELECT id, name, added, count AS essays, "
                "(SELECT count(*) FROM marks WHERE class = id) AS marked FROM classes ORDER BY id DESC"
            )
            return [dict(row) for row in rows]

    def add(
        self, digest: str, settings: Settings, essays: Essays, marks: list[str], model: bytes | None
    ) -> int:
        """The id of a new class, or of the one that already has this digest."""
        with self._transaction() as database:
            if known := database.execute("SELECT id FROM classes WHERE digest = ?", [digest]).fetchone():
                return known["id"]
            id = database.execute(
                "INSERT INTO classes (digest, count, name, scale, question, ready) VALUES (?, ?, ?, ?, ?, ?)",
                [digest, len(essays), *asdict(settings).values()],
            ).lastrowid
            assert id is not None
            database.execute("INSERT INTO contents VALUES (?, ?, ?)", [id, json.dumps(asdict(essays)), model])
            given = [(id, position, mark) for position, mark in enumerate(marks) if mark]
            database.executemany("INSERT INTO marks VALUES (?, ?, ?)", given)
            return id

    def contents(self, id: int) -> tuple[Essays, bytes | None]:
        with self._transaction() as database:
            row = _one(database, "SELECT essays, model FROM contents WHERE class = ?", id)
        return TypeAdapter(Essays).validate_python(json.loads(row["essays"])), row["model"]

    def snapshot(self, id: int) -> Snapshot:
        with self._transaction() as database:
            row = _one(database, "SELECT * FROM classes WHERE id = ?", id)
            marks = [""] * row["count"]
            for position, mark in database.execute("SELECT position, mark FROM marks WHERE class = ?", [id]):
                marks[position] = mark
        settings = Settings(row["name"], row["scale"], row["question"], bool(row["ready"]))
        return Snapshot(row["revision"], settings, marks)

    def set_up(self, id: int, settings: Settings) -> None:
        with self._transaction() as database:
            database.execute(
                "UPDATE classes SET name = ?, scale = ?, question = ?, ready = ?, revision = revision + 1 "
                "WHERE id = ?",
                [*asdict(settings).values(), id],
            )

    def mark(self, id: int, position: int, mark: str, previous: str) -> None:
        """Replace `previous` with `mark`, where "" is no mark. It is on the disk when this returns."""
        with self._transaction() as database:
            _one(database, "SELECT id FROM classes WHERE id = ?", id)
            where = "FROM marks WHERE class = ? AND position = ?"
            [stored] = database.execute(f"SELECT mark {where}", [id, position]).fetchone() or [""]
            if stored not in (previous, mark):
                now = f"marked {stored}" if stored else "cleared"
                raise ConflictError(
                    f"This essay was {now} in another tab. Give your mark again to replace that."
                )
            database.execute(f"DELETE {where}", [id, position])
            if mark:
                database.execute("INSERT INTO marks VALUES (?, ?, ?)", [id, position, mark])
            database.execute("UPDATE classes SET revision = revision + 1 WHERE id = ?", [id])

    def delete(self, id: int) -> None:
        with self._transaction() as database:
            database.execute("DELETE FROM classes WHERE id = ?", [id])

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as database:
                database.row_factory = sqlite3.Row
                # A rollback journal goes at each commit, where a write-ahead log would keep deleted essays.
                database.executescript(
                    "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = EXTRA; "
                    "PRAGMA fullfsync = ON; BEGIN IMMEDIATE"
                )
                with database:
                    yield database
        except sqlite3.DatabaseError as error:
            raise EssaymarkError(
                f"Nothing was saved, as {self.path} could not be used ({error}). Free some disk space; "
                "if the file is damaged, move it away."
            ) from error


def _one(database: sqlite3.Connection, query: str, id: int) -> sqlite3.Row:
    if not (row := database.execute(query, [id]).fetchone()):
        raise MissingError
    return row
