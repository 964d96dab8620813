"""The robustness test: attack essays, score them again, and see what the attacks earned."""

from essaymark.evaluation.stress.results import Figures, Honest, StressResult, Trial
from essaymark.evaluation.stress.run import stress

__all__ = ["Figures", "Honest", "StressResult", "Trial", "stress"]
