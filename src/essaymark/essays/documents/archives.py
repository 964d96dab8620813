"""The files in a folder or a zip, read in memory. docs/documents.md states the limits."""

import io
import math
import os
import unicodedata
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from essaymark.errors import EssaymarkError
from essaymark.essays.documents.document import DAMAGED, UnreadableError

MAX_FILES = 100_000
MAX_DOCUMENT_BYTES = 64 * 2**20
MAX_TOTAL_BYTES = 2 * 2**30  # unpacked from one run's zips, counting the parts of .docx and .odt files
MAX_NESTING = 2  # a zip in a zip

_SYSTEM_FILES = frozenset(("__macosx", "thumbs.db", "desktop.ini", "icon\r"))
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


@dataclass(frozen=True)
class File:
    path: PurePosixPath  # within the folder or zip
    data: bytes = b""
    problem: str = ""


class Unpacker:
    """Reads files and zip members, and keeps count of how much that has come to."""

    def __init__(self, source: Path) -> None:
        self.source, self.files, self.unpacked = source, 0, 0

    def walk(self) -> Iterator[File]:
        if self.source.is_dir():
            yield from self._folder()
        else:
            yield from self._on_disk(self.source, PurePosixPath(self.source.name))

    def member(self, archive: zipfile.ZipFile, info: zipfile.ZipInfo, most: int) -> bytes:
        if info.flag_bits & _ENCRYPTED:
            raise UnreadableError("It is in a zip that has a password. Unzip it first.")
        # zipfile bounds what it unpacks at a time only for these two.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnreadableError("It is zipped in an unusual way. Unzip it first.")
        _check_size(info.file_size, most)
        self._check_total(info.file_size)
        self.unpacked += info.file_size
        try:
            with archive.open(info) as stream:
                return stream.read(info.file_size + 1)
        except Exception as error:  # zipfile and zlib have many ways to say so
            raise UnreadableError(DAMAGED) from error

    def _folder(self) -> Iterator[File]:
        def refuse(error: OSError) -> None:
            raise EssaymarkError(f"Could not open {error.filename}: {error.strerror}. Check its permissions.")

        found: list[Path] = []
        for folder, folders, names in os.walk(self.source, onerror=refuse):
            folders[:] = [name for name in folders if not _is_clutter(name)]
            found += [Path(folder, name) for name in names if not _is_clutter(name)]
            self._check_count(len(found))
        self.files = len(found)
        for path in sorted(found):
            yield from self._on_disk(path, _clean(path.relative_to(self.source).as_posix()))

    def _on_disk(self, path: Path, name: PurePosixPath) -> Iterator[File]:
        try:
            if not path.is_file():
                raise UnreadableError("It is a broken link, or not an ordinary file.")
            if name.suffix.lower() == ".zip":
                yield from self._zip(path, PurePosixPath() if path == self.source else name, 1)
            else:
                _check_size(path.stat().st_size, MAX_DOCUMENT_BYTES)
                yield File(name, path.read_bytes())
        except OSError as error:
            yield File(name, problem=f"It could not be opened: {error.strerror}.")
        except UnreadableError as error:
            yield File(name, problem=str(error))

    def _zip(self, source: Path | io.BytesIO, name: PurePosixPath, depth: int) -> Iterator[File]:
        if depth > MAX_NESTING:
            raise UnreadableError(f"It is a zip inside {MAX_NESTING} others. Unzip it first.")
        with open_zip(source) as archive:
            members = [
                (name / _member_name(info), info) for info in archive.infolist() if info.filename[-1:] != "/"
            ]
            members = [(path, info) for path, info in members if not any(map(_is_clutter, path.parts))]
            self.files += len(members)
            self._check_count(self.files)
            self._check_total(
                sum(info.file_size for _, info in members if info.file_size <= MAX_DOCUMENT_BYTES)
            )
            if not members and name.parts:
                raise UnreadableError("It is an empty zip.")
            for path, info in members:
                try:
                    data = self.member(archive, info, MAX_DOCUMENT_BYTES)
                    if path.suffix.lower() == ".zip":
                        yield from self._zip(io.BytesIO(data), path, depth + 1)
                    else:
                        yield File(path, data)
                except UnreadableError as error:
                    yield File(path, problem=str(error))

    def _check_count(self, count: int) -> None:
        if count > MAX_FILES:
            raise EssaymarkError(
                f"{self.source} has more than the limit of {MAX_FILES:,} files. Split it up."
            )

    def _check_total(self, more: int) -> None:
        if self.unpacked + more > MAX_TOTAL_BYTES:
            raise EssaymarkError(
                f"{self.source} unpacks to more than the limit of {MAX_TOTAL_BYTES >> 30} GiB. Split it up."
            )


def open_zip(source: Path | io.BytesIO) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise UnreadableError(DAMAGED) from error


def _check_size(size: int, most: int) -> None:
    if size > most:
        raise UnreadableError(
            f"It holds {math.ceil(size / 2**20):,} MiB, and the limit is {most / 2**20:g} MiB."
        )


def _is_clutter(name: str) -> bool:
    return (name.startswith((".", "~$")) and name != "..") or name.lower() in _SYSTEM_FILES


def _member_name(info: zipfile.ZipInfo) -> PurePosixPath:
    name = info.filename
    if not info.flag_bits & _UTF8_NAME:
        # macOS and Canvas write UTF-8 without saying so, and zipfile then reads code page 437.
        as_utf8 = name.encode("cp437", errors="replace").decode(errors="replace")
        name = name if "\ufffd" in as_utf8 or "?" in as_utf8 else as_utf8
    return _clean(name.replace("\\", "/").lstrip("/") or "unnamed")


def _clean(name: str) -> PurePosixPath:
    """A name that can be written out, with accents composed as macOS does not."""
    return PurePosixPath(unicodedata.normalize("NFC", name.encode(errors="replace").decode()))
