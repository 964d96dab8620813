"""The system of the feature-optimisation paper: some 300 features, normalised, discretised and selected."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from essaymark.arrays import Floats, State
from essaymark.essays.scale import Scale
from essaymark.methods.protocol import Settings, Training
from essaymark.methods.published.features import NamedFeatures, catalogue
from essaymark.methods.published.frame import FeatureMethod, FeatureModel
from essaymark.methods.published.predictors import Predictor
from essaymark.methods.published.steps import Steps

if TYPE_CHECKING:
    from essaymark.methods.published.learners import Problem

Learner = Literal["regression", "maximum-entropy", "svm", "svr"]
Normaliser = Literal["none", "min-max", "z-score"]
Discretisation = Literal["none", "din", "dfv"]
Selection = Literal["none", "correlation", "information-gain", "mrmr"]


class OptimizedSettings(Settings):
    learner: Learner = Field(default="svr", description="What learns the marks")
    normalise: Normaliser = Field(default="z-score", description="How features are brought to one range")
    discretise: Discretisation = Field(
        default="dfv", description="Sections of equal counts (din) or equal ranges (dfv)"
    )
    sections: int = Field(default=6, ge=2, le=16, description="Sections per feature")
    select: Selection = Field(default="correlation", description="How features are chosen")
    features: int = Field(default=100, ge=1, le=1000, description="How many are chosen")
    corpus: Path | None = Field(
        default=None, description="A file of text for the language models, in place of the essays"
    )
    cost: float = Field(default=10, gt=0, le=1000, description="The penalty C of SVM and SVR")
    epsilon: float = Field(
        default=0.1, ge=0, le=3, description="The error that SVR ignores, on a scale of 0-6"
    )
    gamma: float = Field(
        default=0.1, gt=0, le=1000, description="Their radial kernel's gamma, times the number of features"
    )
    prior: float = Field(
        default=1, gt=0, le=1000, description="The variance of maximum entropy's prior on a weight"
    )
    steps: int = Field(default=100, ge=1, le=10_000, description="The most L-BFGS steps for maximum entropy")


@dataclass(frozen=True)
class OptimizedFeatures:
    source: NamedFeatures
    steps: Steps

    @property
    def width(self) -> int:
        return len(self.steps.columns)

    def features(self, texts: list[str]) -> Floats:
        return self.steps.apply(self.source.features(texts))

    def state(self) -> State:
        # By name, so that a model survives a change in the catalogue's order, and fails if it lost a feature.
        names = [catalogue()[column].name for column in self.steps.columns]
        return {"models": self.source.state(), "steps": self.steps.state() | {"columns": names}}


class Optimized(FeatureMethod):
    settings_type = OptimizedSettings
    settings: OptimizedSettings

    def fit_features(self, training: Training) -> FeatureModel:
        from essaymark.methods.published.transformers import Selector, fit_steps

        settings, texts, marks = self.settings, training.essays.texts, training.marks[:, 0]
        source = NamedFeatures.fit(texts, settings.corpus, training.progress)
        features = source.features(texts)
        steps = fit_steps(features, settings.normalise, settings.discretise, settings.sections)
        if settings.select != "none":
            selector = Selector(settings.select, settings.features).fit(steps.apply(features), marks)
            steps = steps.take(selector.ranking_)
        problem = make_problem(steps.apply(features), marks, training.scales[0], settings)
        return FeatureModel(OptimizedFeatures(source, steps), fit_learner(problem, settings))

    def restore_extractor(self, state: State) -> OptimizedFeatures:
        names = [feature.name for feature in catalogue()]
        steps = state["steps"] | {"columns": [names.index(name) for name in state["steps"]["columns"]]}
        return OptimizedFeatures(NamedFeatures.restore(state["models"]), Steps.restore(steps, len(names)))


def make_problem(features: Floats, marks: Floats, scale: Scale, settings: OptimizedSettings) -> "Problem":
    from essaymark.methods.published.learners import Problem

    return Problem(features, marks, scale.span, settings.gamma / features.shape[1])


def fit_learner(problem: "Problem", settings: OptimizedSettings) -> Predictor:
    from essaymark.methods.published.learners import learn, maximum_entropy, regression, svm, svr

    if settings.learner == "svr":
        return learn(svr, problem, cost=settings.cost, epsilon=settings.epsilon)
    if settings.learner == "svm":
        return learn(svm, problem, cost=settings.cost)
    if settings.learner == "maximum-entropy":
        return learn(maximum_entropy, problem, cost=settings.prior, steps=settings.steps)
    return learn(regression, problem)
