"""Writing files so that a failed run leaves the old one whole, and where the cache lives."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from platformdirs import user_cache_path

from essaymark.errors import EssaymarkError

# Turned off in a thread that must keep nothing of the essays that it reads.
caching = ContextVar("caching", default=True)


def check_output(path: Path, inputs: Iterable[Path | None] = ()) -> None:
    """Refuse, before any work is done, an output that cannot be written or would replace an input."""
    if path.is_dir():
        raise EssaymarkError(f"{path} is a folder. Give -o the name of a file.")
    if not path.parent.is_dir():
        raise EssaymarkError(f"The folder {path.parent} does not exist. Make it, or give -o another path.")
    for source in inputs:
        if (
            source
            and source.exists()
            and path.exists()
            and (path.samefile(source) or _is_essay_in(source, path))
        ):
            raise EssaymarkError(f"{path} is one of this run's inputs. Give -o another name.")


def _is_essay_in(folder: Path, path: Path) -> bool:
    """Whether reading the folder would read this file. An earlier run's table or model is not read."""
    written = (".csv", ".tsv", ".xlsx", ".ods", ".jsonl", ".json", ".parquet", ".essaymark")
    return path.resolve().is_relative_to(folder.resolve()) and path.suffix.lower() not in written


@contextmanager
def replacing(path: Path, draft_name: str | None = None) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only if the block succeeds.

    A caller that is the only writer may name the draft, so that one left by a killed run is taken away.
    """
    check_output(path)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{draft_name or secrets.token_hex(6)}.partial{path.suffix}")
    try:
        draft.unlink(missing_ok=True)
        draft.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, draft)  # a private file stays private
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise EssaymarkError(f"Could not write {path}: {error.strerror or error}.") from error
    finally:
        draft.unlink(missing_ok=True)


def cache_folder() -> Path:
    """The folder for results that can be computed again. ESSAYMARK_CACHE moves it."""
    if not caching.get():
        raise PermissionError("The cache is turned off.")  # its users do without a cache that is unusable
    return Path(os.environ.get("ESSAYMARK_CACHE") or user_cache_path("essaymark"))
