"""Keeps each fold's predictions, so that a long run resumes. The files hold no essay text."""

import hashlib
import json
import re
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

import numpy as np

from essaymark.errors import EssaymarkError
from essaymark.evaluation.predictions import Predictions
from essaymark.files import cache_folder, replacing

PACKAGE = Path(__file__).parent.parent
# A change in these folders cannot alter a prediction. Nor can one in evaluation/, but for these modules.
PRESENTATION = {"cli", "reports", "web"}
FITTING_MODULES = {"fitting.py", "predictions.py"}


def digest(content: object) -> str:
    """The SHA-256 of anything that JSON can hold."""
    hashed = hashlib.sha256()
    for piece in json.JSONEncoder(sort_keys=True, default=repr).iterencode(content):
        hashed.update(piece.encode())
    return hashed.hexdigest()


@cache
def code_digest(package: Path = PACKAGE) -> str:
    """A hash of every file of the package that a prediction may depend on."""
    hashes = {}
    for path in package.rglob("*"):
        parts = path.relative_to(package).parts
        analysis = parts[:-1] == ("evaluation",) and path.name not in FITTING_MODULES
        if path.is_file() and not (analysis or parts[0] in PRESENTATION or "__pycache__" in parts):
            hashes["/".join(parts)] = hashlib.sha256(path.read_bytes()).hexdigest()
    return digest(hashes)


@cache
def library_versions() -> dict[str, str]:
    """The installed version of each library that essaymark or one of its extras runs on."""
    versions = {}
    for requirement in metadata.requires("essaymark") or []:
        name = re.split(r"[^\w.-]", requirement)[0]
        if not re.search(r"extra == .dev.", requirement):
            with suppress(metadata.PackageNotFoundError):
                versions[name] = metadata.version(name)
    return versions


def remembered(inputs: object, compute: Callable[[], Predictions]) -> Predictions:
    """What `compute` gave for these inputs under this code, computing it if it is not on disk."""
    path = cache_folder() / "folds" / f"{digest([inputs, code_digest(), library_versions()])}.npz"
    # A missing or damaged entry is computed again.
    with suppress(OSError, ValueError, EOFError, TypeError, zipfile.BadZipFile), path.open("rb") as file:
        return Predictions(**np.load(file, allow_pickle=False))
    predictions = compute()
    with suppress(OSError, EssaymarkError):  # a cache that cannot be written only costs time
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(path) as draft:
            np.savez(draft, **vars(predictions))
    return predictions
