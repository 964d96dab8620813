"""Slow work on a text, kept on disk by the text's hash in a folder that only the user can open.

When the cache is unusable, the work is done again.
"""

import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from hashlib import blake2b

from essaymark.files import cache_folder

MOST_ESSAYS = 100_000  # the oldest go first
_UNUSABLE = (OSError, sqlite3.Error)


class TextCache:
    def __init__(self, name: str, made_by: str, most: int | None = None) -> None:
        """`made_by` names all that an entry depends on, but for its text."""
        self._name, self._most = name, most or MOST_ESSAYS
        self._made_by = blake2b(f"{made_by}\0".encode(), digest_size=16)

    def read(self, texts: Iterable[str]) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        with suppress(*_UNUSABLE), _database(self._name) as database:
            for text in texts:
                query = "SELECT cells, checksum FROM entries WHERE key = ?"
                for cells, checksum in database.execute(query, (self._key(text),)):
                    if isinstance(cells, bytes) and checksum == zlib.crc32(cells):
                        found[text] = cells
        return found

    def write(self, entries: Mapping[str, bytes]) -> None:
        rows = [(self._key(text), cells, zlib.crc32(cells)) for text, cells in entries.items()]
        with suppress(*_UNUSABLE), _database(self._name) as database:
            database.executemany("REPLACE INTO entries VALUES (?, ?, ?)", rows)
            database.execute(
                "DELETE FROM entries WHERE rowid <= (SELECT max(rowid) FROM entries) - ?", (self._most,)
            )

    def fill(
        self,
        texts: Sequence[str],
        work: Callable[[list[str]], list[bytes]],
        saved_every: int,
        report: Callable[[int, int], None],
    ) -> dict[str, bytes]:
        """Every text's entry. New ones are saved as they are made, so a stopped run resumes."""
        known = self.read(set(texts))
        new = [text for text in dict.fromkeys(texts) if text not in known]
        for done in range(0, len(new), saved_every):
            report(done, len(new))
            task = new[done : done + saved_every]
            self.write(found := dict(zip(task, work(task), strict=True)))
            known |= found
        if new:
            report(len(new), len(new))
        return known

    def _key(self, text: str) -> bytes:
        digest = self._made_by.copy()
        digest.update(text.encode())
        return digest.digest()


@contextmanager
def _database(name: str) -> Iterator[sqlite3.Connection]:
    folder = cache_folder() / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / "entries.sqlite", timeout=30)) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, cells, checksum)")
        yield database
