"""Seeing and clearing the results that essaymark keeps on disk."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from essaymark.errors import EssaymarkError
from essaymark.files import cache_folder

# Nothing else is touched, as ESSAYMARK_CACHE may name a folder that holds the user's own files.
PARTS = {
    "encodings": "an encoder's averages for each essay",
    "annotations": "parts of speech and phrases, for the published methods",
    "sentences": "an encoder's averages for each sentence, for `two-stage`",
    "checkpoints": "networks in training, and lately trained",
    "folds": "the predictions of each fold of an evaluation",
}


@dataclass(frozen=True)
class CachePart:
    folder: Path
    holds: str
    size: int  # in bytes


def cache_parts() -> list[CachePart]:
    return [
        CachePart(cache_folder() / name, holds, _size(cache_folder() / name)) for name, holds in PARTS.items()
    ]


def clear_cache() -> int:
    """Delete every part, and return the bytes freed."""
    parts = cache_parts()
    for part in parts:
        try:
            if part.folder.exists():
                shutil.rmtree(part.folder)
        except OSError as error:
            raise EssaymarkError(f"Could not delete {part.folder}: {error.strerror or error}.") from error
    return sum(part.size for part in parts)


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
