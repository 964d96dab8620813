"""What the published methods need beyond the core install, and one message for each that is missing."""

from importlib.util import find_spec
from pathlib import Path

from essaymark.errors import EssaymarkError, listed

EXTRA_MODULES = ("spacy", "nltk")
PIPELINE = "en_core_web_md"
FETCH = "python scripts/fetch_resources.py"


def require_published_extra(*further: str) -> None:
    if missing := [name for name in (*EXTRA_MODULES, *further) if find_spec(name) is None]:
        raise EssaymarkError(
            f"This needs the `published` extra ({listed(missing)}). In essaymark's checkout, run: "
            f'pip install ".[published]" && {FETCH}'
        )


def pipeline_folder() -> Path:
    """Where spaCy's English pipeline is installed. Finding it does not import spaCy."""
    require_published_extra()
    package = find_spec(PIPELINE)
    if package is None or package.origin is None:
        raise EssaymarkError(
            f"This needs spaCy's English pipeline. Run: python -m spacy download {PIPELINE} "
            f"(or, in essaymark's checkout: {FETCH})"
        )
    return Path(package.origin).parent


def require_english(language: str, subject: str) -> None:
    if language != "en":
        raise EssaymarkError(
            f"{subject} can read only English, and these essays' language is {language!r}. "
            "The default method reads other languages. If the essays are in English, give --language en."
        )
