"""What tells one installation of essaymark from another, where the two might score differently."""

import hashlib
import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from essaymark.version import __version__

PACKAGE = Path(__file__).parent
PRESENTATION = {"cli", "reports", "web"}  # a change in these folders cannot alter a score
_SCORING_LIBRARIES = "numpy wordfreq pyspellchecker scikit-learn spacy nltk torch transformers"


def digest(content: object) -> str:
    """The SHA-256 of anything that JSON can hold."""
    hashed = hashlib.sha256()
    for piece in json.JSONEncoder(sort_keys=True, default=repr).iterencode(content):
        hashed.update(piece.encode())
    return hashed.hexdigest()


def files_digest(package: Path, counts: Callable[[Path], bool] = lambda path: True) -> str:
    """A hash of the package's files, outside its presentation."""
    hashes = {}
    for path in package.rglob("*"):
        parts = path.relative_to(package).parts
        stray = "__pycache__" in parts or path.name.startswith(".")
        if not (stray or parts[0] in PRESENTATION) and path.is_file() and counts(path):
            # A checkout on Windows may have other line ends.
            hashes["/".join(parts)] = hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    return digest(hashes)


def versions_of(names: Iterable[str]) -> dict[str, str]:
    """Of those that are installed."""
    versions = {}
    for name in names:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


@cache
def identity() -> dict[str, str]:
    """essaymark's version and code, and the feature release of each library that scores may depend on."""
    libraries = versions_of(_SCORING_LIBRARIES.split())
    return {
        "essaymark": f"{__version__} (code {files_digest(PACKAGE)[:12]})",
        **{name: ".".join(version.split(".")[:2]) for name, version in libraries.items()},
    }
