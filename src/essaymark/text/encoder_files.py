"""Finding an encoder's files: in a folder, in Hugging Face's cache, or by downloading them once."""

import hashlib
import logging
import re
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from essaymark.errors import EssaymarkError, listed

EXTRA_MODULES = ("torch", "transformers", "safetensors", "huggingface_hub")
# Data only. Code and pickled weights are never fetched or read.
WEIGHTS = ("model.safetensors", "model-*-of-*.safetensors")
VOCABULARIES = ("tokenizer.json", "vocab.txt", "vocab.json")
FILES = (
    "config.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "merges.txt",
    *VOCABULARIES, *WEIGHTS,
)  # fmt: skip
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")
_COMMIT = re.compile(r"[0-9a-f]{40}")
_OF_FOLDER = "sha256:"


@dataclass(frozen=True)
class EncoderFiles:
    name: str  # on Hugging Face, or a folder's whole path
    revision: str  # a commit, or a hash of the folder's files
    folder: Path

    def weights(self) -> list[Path]:
        return _matching(self.folder, WEIGHTS)


def find_encoder(name: str, revision: str | None = None) -> EncoderFiles:
    """The encoder of that name or in that folder. With a revision, that very one and no other."""
    if missing := [module for module in EXTRA_MODULES if find_spec(module) is None]:
        raise EssaymarkError(
            f"The encoder method needs the `encoder` extra ({listed(missing)}). "
            'In essaymark\'s checkout, run: pip install ".[encoder]"'
        )
    if revision.startswith(_OF_FOLDER) if revision else Path(name).expanduser().is_dir():
        return _in_folder(Path(name).expanduser().resolve(), revision)
    if not _HUB_NAME.fullmatch(name) or (revision and not _COMMIT.fullmatch(revision)):
        raise EssaymarkError(
            f"The encoder {name!r} is neither a folder nor a name on Hugging Face. "
            "Give one, as in: --set encoder=FacebookAI/roberta-base"
        )
    folder = _already_here(name, revision) or _download(name, revision)
    return EncoderFiles(name, folder.name, folder)


def _in_folder(folder: Path, revision: str | None) -> EncoderFiles:
    if not folder.is_dir():
        raise EssaymarkError(
            f"This model was trained with the encoder in {folder}, which is not there. "
            "Copy the encoder to that place, or train again."
        )
    try:
        paths = _matching(folder, FILES)
        _require_whole(str(folder), [path.name for path in paths])
        digests = [_digest(path, path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    except OSError as error:
        raise EssaymarkError(f"Could not read the encoder in {folder}: {error.strerror}.") from error
    found = _OF_FOLDER + hashlib.sha256(b"".join(digests)).hexdigest()
    if revision not in (None, found):
        raise EssaymarkError(
            f"The encoder in {folder} has changed since this model was trained, so its scores would be "
            "wrong. Put the earlier files back, or train again."
        )
    return EncoderFiles(str(folder), found, folder)


@cache
def _digest(path: Path, size: int, modified: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _already_here(name: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json", revision=revision)
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    return None if _lacking([path.name for path in _matching(folder, FILES)]) else folder


def _download(name: str, revision: str | None) -> Path:
    import huggingface_hub as hub

    try:
        listing = hub.model_info(name, revision=revision).siblings or []
        files = [file.rfilename for file in listing if _is_one_of(file.rfilename, FILES)]
        _require_whole(name, files)
        size = sum(
            hub.hf_hub_download(name, file, revision=revision, dry_run=True).file_size or 0 for file in files
        )
        logging.getLogger("essaymark").warning(
            f"Downloading the encoder {name} ({size / 1e6:,.0f} MB) from Hugging Face to "
            f"{hub.constants.HF_HUB_CACHE}. This is done once, and no essay is sent."
        )
        # The weights come last, so that an interrupted download never looks whole.
        for file in sorted(files, key=lambda file: _is_one_of(file, WEIGHTS)):
            path = hub.hf_hub_download(name, file, revision=revision)
    except EssaymarkError:
        raise
    except Exception as error:  # the hub's client raises those of whichever HTTP library it has
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise EssaymarkError(
            f"Could not download the encoder {name} from Hugging Face ({cause}). Check its name and the "
            "connection. With no connection, train with a folder that holds it: --set encoder=FOLDER"
        ) from error
    return Path(path).parent


def _is_one_of(file: str, patterns: tuple[str, ...]) -> bool:
    return "/" not in file and any(fnmatch(file, pattern) for pattern in patterns)


def _matching(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    return sorted(path for path in folder.iterdir() if _is_one_of(path.name, patterns) and path.is_file())


def _lacking(files: list[str]) -> list[str]:
    needs = [("config.json",), VOCABULARIES, WEIGHTS]
    return [any_of[0] for any_of in needs if not any(_is_one_of(file, any_of) for file in files)]


def _require_whole(name: str, files: list[str]) -> None:
    if lacking := _lacking(files):
        raise EssaymarkError(
            f"The encoder {name} has no {listed(lacking)}. Pickled weights are never read, as they can run "
            "code. Save the encoder and its tokenizer with transformers' save_pretrained, and give that "
            "folder: --set encoder=FOLDER"
        )
