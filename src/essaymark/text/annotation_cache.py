"""Annotation tables kept on disk, by a hash of their text, in a folder that only the user can open.

A table holds offsets and tags, and no word. When the cache cannot be used, the work is done again.
"""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from hashlib import blake2b
from importlib.metadata import version

import numpy as np

from essaymark.arrays import Ints
from essaymark.files import cache_folder
from essaymark.text.annotation_pipeline import WIDTH, Depth
from essaymark.text.resources import pipeline_folder

FORMAT = 1  # goes up when a table's meaning changes
MOST_ESSAYS = 100_000  # about 300 MB; the oldest go first
_UNUSABLE = (OSError, sqlite3.Error, zlib.error)


class AnnotationCache:
    def __init__(self) -> None:
        pipeline = (pipeline_folder() / "meta.json").read_bytes()
        self._made_by = blake2b(f"{FORMAT} {version('spacy')} ".encode() + pipeline, digest_size=16)

    def read(self, texts: Iterable[str], depth: Depth) -> dict[str, Ints]:
        """The tables that are known to this depth, or deeper."""
        tables: dict[str, Ints] = {}
        with suppress(*_UNUSABLE), _database() as database:
            for text in texts:
                query = "SELECT width, cells FROM annotations WHERE key = ? AND width >= ?"
                for width, cells in database.execute(query, (self._key(text), int(WIDTH[depth]))):
                    tables[text] = np.frombuffer(zlib.decompress(cells), "<i4").reshape(width, -1).T
        return tables

    def write(self, tables: Mapping[str, Ints]) -> None:
        rows = [
            (self._key(text), table.shape[1], zlib.compress(table.astype("<i4").tobytes("F"), 1))
            for text, table in tables.items()
        ]
        with suppress(*_UNUSABLE), _database() as database:
            database.executemany("REPLACE INTO annotations VALUES (?, ?, ?)", rows)
            database.execute(
                "DELETE FROM annotations WHERE rowid <= (SELECT max(rowid) FROM annotations) - ?",
                (MOST_ESSAYS,),
            )

    def _key(self, text: str) -> bytes:
        digest = self._made_by.copy()
        digest.update(text.encode())
        return digest.digest()


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    folder = cache_folder() / "annotations"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / "tables.sqlite", timeout=30)) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS annotations (key BLOB PRIMARY KEY, width, cells)")
        yield database
