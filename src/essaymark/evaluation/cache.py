"""Keeps each fold's predictions, so that a long run resumes. The files hold no essay text."""

import re
import zipfile
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

import numpy as np

from essaymark.errors import EssaymarkError
from essaymark.evaluation.predictions import Predictions
from essaymark.files import cache_folder, replacing
from essaymark.installation import PACKAGE, digest, files_digest, versions_of

# A change in evaluation/ cannot alter a prediction, but for these modules.
FITTING_MODULES = {"fitting.py", "predictions.py"}


@cache
def code_digest(package: Path = PACKAGE) -> str:
    """A hash of every file of the package that a prediction may depend on."""
    return files_digest(
        package, lambda path: path.parent != package / "evaluation" or path.name in FITTING_MODULES
    )


@cache
def library_versions() -> dict[str, str]:
    """The installed version of each library that essaymark or one of its extras runs on."""
    needed = (each for each in metadata.requires("essaymark") or [] if not re.search(r"extra == .dev.", each))
    return versions_of(re.split(r"[^\w.-]", requirement)[0] for requirement in needed)


def entry_for(inputs: object) -> Path:
    """Where the predictions for these inputs under this code are kept."""
    return cache_folder() / "folds" / f"{digest([inputs, code_digest(), library_versions()])}.npz"


def recall(entry: Path) -> Predictions | None:
    """None for an entry that is missing or damaged."""
    with suppress(OSError, ValueError, EOFError, TypeError, zipfile.BadZipFile), entry.open("rb") as file:
        return Predictions(**np.load(file, allow_pickle=False))
    return None


def remember(entry: Path, predictions: Predictions) -> None:
    with suppress(OSError, EssaymarkError):  # a cache that cannot be written only costs time
        entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(entry) as draft:
            np.savez(draft, **vars(predictions))
