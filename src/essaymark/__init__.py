"""Automated essay scoring that learns from your marks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from essaymark.errors import EssaymarkError
from essaymark.version import __version__

if TYPE_CHECKING:
    from essaymark.assessment import Assessment
    from essaymark.essays.reading import read_essays
    from essaymark.essays.scale import Scale
    from essaymark.essays.table import Essays
    from essaymark.essays.writing import write_table
    from essaymark.evaluation.evaluate import evaluate
    from essaymark.evaluation.stress import stress
    from essaymark.model import Model
    from essaymark.model_file import load_model, save_model
    from essaymark.options import Options
    from essaymark.scorer import Scorer, load
    from essaymark.scoring import score_essays
    from essaymark.training import train

__all__ = [
    "Assessment",
    "EssaymarkError",
    "Essays",
    "Model",
    "Options",
    "Scale",
    "Scorer",
    "__version__",
    "evaluate",
    "load",
    "load_model",
    "read_essays",
    "save_model",
    "score_essays",
    "stress",
    "train",
    "write_table",
]

# Imported on first use, so that the command starts at once.
_HOMES = {
    "Assessment": "assessment",
    "Essays": "essays.table",
    "Model": "model",
    "Options": "options",
    "Scale": "essays.scale",
    "Scorer": "scorer",
    "evaluate": "evaluation.evaluate",
    "load": "scorer",
    "load_model": "model_file",
    "read_essays": "essays.reading",
    "save_model": "model_file",
    "score_essays": "scoring",
    "stress": "evaluation.stress",
    "train": "training",
    "write_table": "essays.writing",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'essaymark' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"essaymark.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
