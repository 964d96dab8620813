"""The one message for a missing `web` extra. This module imports none of it."""

from importlib.util import find_spec

from essaymark.errors import EssaymarkError, listed

MODULES = ("fastapi", "uvicorn", "python_multipart")


def require_web_extra() -> None:
    if missing := [name for name in MODULES if find_spec(name) is None]:
        raise EssaymarkError(
            f"This needs the `web` extra ({listed(missing)}). In essaymark's checkout, run: "
            'pip install ".[web]"'
        )
