"""What the feature-based systems share: English essays become a table of features, and a learner fits it."""

import re
from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from essaymark.arrays import Floats, State
from essaymark.methods.protocol import Training
from essaymark.methods.published.predictors import Matrix, Predictor, restore_predictor
from essaymark.methods.single_trait import SingleTraitMethod
from essaymark.text.batch import Batch
from essaymark.text.resources import require_english


class Extractor(Protocol):
    @property
    def width(self) -> int: ...

    def features(self, texts: list[str]) -> Matrix: ...

    def state(self) -> State: ...


@dataclass(frozen=True)
class FeatureModel:
    extractor: Extractor
    predictor: Predictor

    def predict(self, essays: Batch) -> Floats:
        return self.predictor.predict(self.extractor.features(essays.texts))

    def state(self) -> State:
        return {"extractor": self.extractor.state(), "predictor": self.predictor.state()}


class FeatureMethod(SingleTraitMethod):
    @abstractmethod
    def fit_features(self, training: Training) -> FeatureModel: ...

    @abstractmethod
    def restore_extractor(self, state: State) -> Extractor: ...

    def fit_trait(self, training: Training, dev: Training | None) -> FeatureModel:
        require_english(training.essays.language, "This method")
        return self.fit_features(training)

    def restore_trait(self, state: State) -> FeatureModel:
        extractor = self.restore_extractor(state["extractor"])
        return FeatureModel(extractor, restore_predictor(state["predictor"], extractor.width))


def read_corpus(path: Path) -> list[str]:
    """The paragraphs of a file of well-written text."""
    from essaymark.essays.reading import read_text

    return re.split(r"\n\s*\n", read_text(path))
