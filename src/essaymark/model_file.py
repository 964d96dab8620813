"""The model file: a zip of one JSON document and its arrays. Loading one runs no code."""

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
ARRAY = "$array"
MAX_UNPACKED_BYTES = 4 * 2**30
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
    manifest = json.dumps(document, default=encode, indent=1)
    with (
        replacing(Path(path)) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        with archive.open(MANIFEST, "w") as file:
            file.write(manifest.encode())
        for number, array in enumerate(arrays):
            with archive.open(f"{number}.npy", "w") as file:
                np.lib.format.write_array(file, array, allow_pickle=False)


def load_model(path: str | Path) -> Model:
    if not Path(path).is_file():
        raise EssaymarkError(f"There is no model file {path}. Make one with: essaymark train ESSAYS -o MODEL")
    try:
        with zipfile.ZipFile(path) as archive:
            return _read(archive, path)
    except EssaymarkError:
        raise
    except PermissionError as error:
        raise EssaymarkError(f"Could not read {path}: {error.strerror}.") from error
    except (*_DAMAGE, *_DAMAGE_TOO) as error:
        raise EssaymarkError(
            f"{path} is damaged, or is not an essaymark model. Copy it again, or train a new one."
        ) from error


def _read(archive: zipfile.ZipFile, path: str | Path) -> Model:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise EssaymarkError(f"{path} unpacks to over {MAX_UNPACKED_BYTES >> 30} GiB, the limit for a model.")

    def decode(value: dict[str, Any]) -> Any:
        if ARRAY not in value:
            return value
        with archive.open(f"{value[ARRAY]}.npy") as file:
            array = np.lib.format.read_array(file, allow_pickle=False)
            file.read()  # the checksum is tested at the end
        return array

    manifest = archive.read(MANIFEST)
    header = json.loads(manifest)
    if header["format"] > FORMAT:
        raise EssaymarkError(
            f"{path} was made by a newer essaymark ({header.get('essaymark')}) than this one "
            f"({__version__}). Upgrade essaymark to use it."
        )
    document = json.loads(manifest, object_hook=decode)
    options = Options(**document["options"])
    markers = tuple(Marker.from_state(state, options) for state in document["markers"])
    if not markers:
        raise ValueError("no markers")
    return Model(tuple(document["traits"]), options, markers, document["fingerprints"])
