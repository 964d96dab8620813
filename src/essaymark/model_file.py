"""The model file: a zip of one JSON document, its arrays and their digests. Loading one runs no code."""

import hashlib
import io
import json
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from essaymark.errors import EssaymarkError
from essaymark.files import replacing
from essaymark.marker import Marker
from essaymark.model import Model
from essaymark.options import Options
from essaymark.version import __version__

FORMAT = 1
MANIFEST = "model.json"
DIGESTS = "digests.json"
ARRAY = "$array"
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_JSON_BYTES = 32 * 2**20  # JSON takes up to thirty times its size in memory
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, AttributeError)
_DAMAGE_TOO = (RuntimeError, MemoryError, ArithmeticError, OSError)


def save_model(model: Model, path: str | Path) -> None:
    arrays: list[np.ndarray] = []

    def encode(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray):
            raise TypeError(f"A model file cannot hold {type(value).__name__}.")
        arrays.append(value)
        return {ARRAY: len(arrays) - 1}

    document = {
        "format": FORMAT,
        "essaymark": __version__,
        # What the methods and guards took from the question and source is in their own state.
        "options": {**asdict(model.options), "question": None, "source": None},
        "traits": model.traits,
        "agreement": [asdict(row) for row in model.agreement],
        "fingerprints": model.fingerprints,
        "markers": [marker.state() for marker in model.markers],
    }
    manifest = json.dumps(document, default=encode, indent=1).encode()
    digests = {}
    with (
        replacing(Path(path)) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):

        def write(name: str, content: bytes) -> None:
            digests[name] = _digest(content)
            # Unlike `writestr`, this records no time, so the same model is the same file.
            with archive.open(name, "w", force_zip64=len(content) > 2**30) as file:
                file.write(content)

        write(MANIFEST, manifest)
        for number, array in enumerate(arrays):
            np.lib.format.write_array(buffer := io.BytesIO(), array, allow_pickle=False)
            write(f"{number}.npy", buffer.getvalue())
        write(DIGESTS, json.dumps(digests, indent=1).encode())
        _check_size(archive, path)


def load_model(path: str | Path) -> Model:
    _check_exists(path)
    return _load(path, path)


def model_content(path: str | Path) -> bytes:
    """A model file's bytes, for a caller that keeps or names the very model that it loads."""
    _check_exists(path)
    if Path(path).stat().st_size > MAX_UNPACKED_BYTES:
        raise EssaymarkError(f"{path} is over {MAX_UNPACKED_BYTES >> 30} GiB, the limit for a model.")
    return Path(path).read_bytes()


def model_from_content(content: bytes, name: str | Path = "The model") -> Model:
    return _load(io.BytesIO(content), name)


def _check_exists(path: str | Path) -> None:
    if not Path(path).is_file():
        raise EssaymarkError(f"There is no model file {path}. Make one with: essaymark train ESSAYS -o MODEL")


def _load(source: str | Path | io.BytesIO, name: str | Path) -> Model:
    try:
        with zipfile.ZipFile(source) as archive:
            return _read(archive, name)
    except EssaymarkError:
        raise
    except PermissionError as error:
        raise EssaymarkError(f"Could not read {name}: {error.strerror}.") from error
    except (*_DAMAGE, *_DAMAGE_TOO) as error:
        raise EssaymarkError(
            f"{name} is damaged, or is not an essaymark model. Copy it again, or train a new one."
        ) from error


def _read(archive: zipfile.ZipFile, name: str | Path) -> Model:
    _check_size(archive, name)
    manifest = _unpack(archive, MANIFEST)
    header = json.loads(manifest)
    if header["format"] > FORMAT:
        raise EssaymarkError(
            f"{name} was made by a newer essaymark ({header.get('essaymark')}) than this one "
            f"({__version__}). Upgrade essaymark to use it."
        )
    # The compiled loops check no bounds, and a wrong weight gives a wrong score in silence. So nothing is
    # used unless it is as it was saved. A zip's own checksums cannot show that: repacking renews them.
    digests = json.loads(_unpack(archive, DIGESTS))

    def checked(member: str, content: bytes) -> bytes:
        if _digest(content) != digests[member]:
            raise ValueError(f"{member} has changed")
        return content

    def decode(value: dict[str, Any]) -> Any:
        if ARRAY not in value:
            return value
        member = f"{value[ARRAY]}.npy"
        content = checked(member, _unpack(archive, member))
        return np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)

    document = json.loads(checked(MANIFEST, manifest), object_hook=decode)
    options = Options(**document["options"])
    markers = tuple(Marker.from_state(state, options) for state in document["markers"])
    if not markers:
        raise ValueError("no markers")
    return Model(tuple(document["traits"]), options, markers, document["fingerprints"])


def _check_size(archive: zipfile.ZipFile, name: str | Path) -> None:
    members = archive.infolist()
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES or any(
        member.filename in (MANIFEST, DIGESTS) and member.file_size > MAX_JSON_BYTES for member in members
    ):
        raise EssaymarkError(
            f"{name} unpacks to more than a model's limit of {MAX_UNPACKED_BYTES >> 30} GiB, or "
            f"{MAX_JSON_BYTES >> 20} MiB of JSON. Train on fewer prompts at a time."
        )


def _unpack(archive: zipfile.ZipFile, member: str) -> bytes:
    info = archive.getinfo(member)
    # zipfile bounds what it unpacks at a time only for these two.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("an unusual compression")
    with archive.open(info) as file:
        return file.read(info.file_size + 1)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
