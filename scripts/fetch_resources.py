"""Install spaCy's English pipeline and WordNet for the Python that runs this, unless they are there.

Each comes from a package manager that the machine has (micromamba for the pipeline, apt for WordNet), which
works behind a mirror too, and otherwise from its maker's own downloader. Nothing needs root.
"""

import importlib
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from essaymark.errors import EssaymarkError
from essaymark.text.resources import PIPELINE, pipeline_folder, require_published_extra
from essaymark.text.wordnet import read_wordnet

SITE_PACKAGES = Path(sysconfig.get_path("purelib"))
# NLTK looks in both. Outside a virtual environment the first may not be ours to write to.
NLTK_DATA = (Path(sys.prefix) if sys.prefix != sys.base_prefix else Path.home()) / "nltk_data"


def run(*command: str | Path, folder: Path) -> None:
    subprocess.run(
        command, cwd=folder, check=True, capture_output=True, stdin=subprocess.DEVNULL, timeout=900
    )


def install(source: Path, target: Path) -> None:
    """Copy a folder so that an interrupted run leaves nothing under the final name."""
    draft = target.with_name(f".{target.name}.partial")
    shutil.copytree(source, draft, dirs_exist_ok=True)
    shutil.rmtree(target, ignore_errors=True)
    draft.rename(target)


def pipeline_from_conda_forge(scratch: Path) -> None:
    release = ".".join(version("spacy").split(".")[:2])
    package = f"spacy-model-{PIPELINE}={release}"
    options = ["--yes", "--no-deps", "--always-copy", "--override-channels", "--channel", "conda-forge"]
    run("micromamba", "create", *options, "--prefix", scratch / "env", package, folder=scratch)
    install(next(scratch.rglob(f"{PIPELINE}/meta.json")).parent, SITE_PACKAGES / PIPELINE)


def pipeline_from_spacy(scratch: Path) -> None:
    run(sys.executable, "-m", "spacy", "download", PIPELINE, folder=scratch)


def wordnet_from_debian(scratch: Path) -> None:
    (scratch / "lists" / "partial").mkdir(parents=True)
    apt = ["apt-get", "-o", f"Dir::State::Lists={scratch / 'lists'}", "-o", f"Dir::Cache={scratch}"]
    run(*apt, "update", folder=scratch)
    run(*apt, "download", "wordnet-base", folder=scratch)
    run("dpkg-deb", "--extract", next(scratch.glob("*.deb")), "files", folder=scratch)
    install(scratch / "files/usr/share/wordnet", NLTK_DATA / "corpora" / "wordnet")


def wordnet_from_nltk(scratch: Path) -> None:
    run(
        sys.executable,
        "-m",
        "nltk.downloader",
        "--exit-on-error",
        "--dir",
        NLTK_DATA,
        "wordnet",
        folder=scratch,
    )


def is_present(find: Callable[[], object]) -> bool:
    importlib.invalidate_caches()
    try:
        find()
    except EssaymarkError:
        return False
    return True


def fetch(name: str, find: Callable[[], object], sources: dict[str, Callable[[Path], None]]) -> None:
    if is_present(find):
        return
    failures = []
    for source, download in sources.items():
        with tempfile.TemporaryDirectory() as scratch:
            try:
                download(Path(scratch))
            except (OSError, StopIteration, subprocess.SubprocessError) as error:
                said = (getattr(error, "stderr", None) or b"").decode(errors="replace").strip()
                failures.append(f"  {source}: {said.splitlines()[-1] if said else error}")
                continue
        if is_present(find):
            print(f"Installed {name} from {source}.")
            return
        failures.append(f"  {source}: the download brought nothing")
    raise EssaymarkError(
        "\n".join([f"Could not get {name}. Check the network and run this again.", *failures])
    )


def main() -> None:
    try:
        require_published_extra()
        fetch(
            PIPELINE,
            pipeline_folder,
            {"conda-forge": pipeline_from_conda_forge, "spaCy": pipeline_from_spacy},
        )
        fetch(
            "WordNet",
            lambda: read_wordnet("adv.exc"),
            {"Debian": wordnet_from_debian, "NLTK": wordnet_from_nltk},
        )
    except EssaymarkError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
