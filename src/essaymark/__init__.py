"""Automated essay scoring that learns from your marks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from essaymark.errors import EssaymarkError
from essaymark.version import __version__

if TYPE_CHECKING:
    from essaymark.assessment import Assessment
    from essaymark.essays.lms.filling import write_gradebook
    from essaymark.essays.lms.joining import join_marks
    from essaymark.essays.reading import read_essays
    from essaymark.essays.scale import Scale
    from essaymark.essays.table import Essays
    from essaymark.essays.writing import write_table
    from essaymark.evaluation.evaluate import evaluate
    from essaymark.evaluation.stress import stress
    from essaymark.evaluation.sweep import sweep
    from essaymark.feedback.explain import explain_scores
    from essaymark.grades import grades_to_write
    from essaymark.methods.listing import list_methods
    from essaymark.methods.published.feature_table import feature_table
    from essaymark.model import Model
    from essaymark.model_file import load_model, save_model
    from essaymark.options import Options
    from essaymark.scorer import Scorer, load
    from essaymark.scoring import score_essays
    from essaymark.starter import marking_order
    from essaymark.streaming import score_file
    from essaymark.training import train
    from essaymark.workers import open_pool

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
    "explain_scores",
    "feature_table",
    "grades_to_write",
    "join_marks",
    "list_methods",
    "load",
    "load_model",
    "marking_order",
    "open_pool",
    "read_essays",
    "save_model",
    "score_essays",
    "score_file",
    "stress",
    "sweep",
    "train",
    "write_gradebook",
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
    "explain_scores": "feedback.explain",
    "feature_table": "methods.published.feature_table",
    "grades_to_write": "grades",
    "join_marks": "essays.lms.joining",
    "list_methods": "methods.listing",
    "load": "scorer",
    "load_model": "model_file",
    "marking_order": "starter",
    "open_pool": "workers",
    "read_essays": "essays.reading",
    "save_model": "model_file",
    "score_essays": "scoring",
    "score_file": "streaming",
    "stress": "evaluation.stress",
    "sweep": "evaluation.sweep",
    "train": "training",
    "write_gradebook": "essays.lms.filling",
    "write_table": "essays.writing",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'essaymark' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"essaymark.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
