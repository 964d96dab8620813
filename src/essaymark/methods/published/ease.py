"""EASE, edX's essay scorer, as "Calling Out Bluff" describes it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from essaymark.arrays import Floats, State
from essaymark.methods.protocol import Training
from essaymark.methods.published.ease_features import MEASURES, EaseFeatures, EaseFeatureSettings
from essaymark.methods.published.frame import FeatureMethod, FeatureModel
from essaymark.methods.published.stored import stored_floats


class EaseSettings(EaseFeatureSettings):
    learner: Literal["svr", "bayesian-ridge", "boosting"] = Field(
        default="svr", description="What learns the marks"
    )
    ngram_weight: float = Field(
        default=0.2,
        ge=0,
        le=100,
        description="An n-gram's spread, where each other feature's is 1 (SVR and ridge)",
    )
    cost: float = Field(default=1, gt=0, le=1000, description="SVR's penalty C")
    epsilon: float = Field(
        default=0.1, ge=0, le=3, description="The error that SVR ignores, on a scale of 0-6"
    )
    gamma: float = Field(
        default=0.02, gt=0, le=1000, description="How fast SVR's radial kernel falls with distance"
    )
    trees: int = Field(default=100, ge=1, le=5000, description="Boosting's trees")
    rate: float = Field(default=0.05, gt=0, le=1, description="Boosting's learning rate")
    depth: int = Field(default=4, ge=1, le=16, description="The depth of boosting's trees")


@dataclass(frozen=True)
class Rescaled:
    """EASE's features, each divided by its spread. None of the learners minds where their means lie."""

    source: EaseFeatures
    factors: Floats

    @property
    def width(self) -> int:
        return self.source.width

    def features(self, texts: list[str]) -> Floats:
        return self.source.features(texts) * self.factors

    def state(self) -> State:
        return self.source.state() | {"factors": self.factors}


class Ease(FeatureMethod):
    settings_type = EaseSettings
    settings: EaseSettings

    def fit_features(self, training: Training) -> FeatureModel:
        from sklearn.preprocessing import StandardScaler

        from essaymark.methods.published.learners import Problem, bayesian_ridge, boosting, learn, svr

        settings = self.settings
        source = EaseFeatures.fit(training, settings)
        features = source.features(training.essays.texts)
        weights = np.where(np.arange(source.width) < len(MEASURES), 1, settings.ngram_weight)
        factors = weights / StandardScaler().fit(features).scale_
        problem = Problem(features * factors, training.marks[:, 0], training.scales[0].span, settings.gamma)
        if settings.learner == "svr":
            predictor = learn(svr, problem, cost=settings.cost, epsilon=settings.epsilon)
        elif settings.learner == "boosting":
            shape = settings.model_dump(include={"trees", "rate", "depth"})
            predictor = learn(boosting, problem, seed=training.seed, **shape)
        else:
            predictor = learn(bayesian_ridge, problem)
        return FeatureModel(Rescaled(source, factors), predictor)

    def restore_extractor(self, state: State) -> Rescaled:
        source = EaseFeatures.restore(state, self.settings)
        return Rescaled(source, stored_floats(state, "factors", source.width))
