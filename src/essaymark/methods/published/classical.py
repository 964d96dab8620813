"""The DeLAES paper's classical baselines: scikit-learn's classifiers, as they come, on a bag of words."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from pydantic import Field
from scipy.sparse import csr_array

from essaymark.arrays import Ints, State
from essaymark.methods.protocol import Settings, Training
from essaymark.methods.published.frame import FeatureMethod, FeatureModel
from essaymark.methods.published.hashed import Vocabulary, word_keys
from essaymark.methods.published.predictors import Predictor
from essaymark.text.plain import lower_words, plain

if TYPE_CHECKING:
    from essaymark.methods.published.learners import Problem


class BagSettings(Settings):
    words: int = Field(default=500, ge=1, le=100_000, description="How many of the commonest words count")
    weighting: Literal["counts", "tfidf"] = Field(
        default="counts", description="How a word's occurrences are valued"
    )


class SvmSettings(BagSettings):
    cost: float = Field(default=1, gt=0, le=1000, description="The penalty C on errors")


class ForestSettings(BagSettings):
    trees: int = Field(default=100, ge=1, le=2000, description="The number of trees")


class BayesSettings(BagSettings):
    smoothing: float = Field(
        default=1, gt=0, le=1000, description="The count added to every word at every level"
    )


def _words(texts: list[str]) -> list[Ints]:
    return [word_keys(lower_words(plain(text))) for text in texts]


@dataclass(frozen=True)
class BagOfWords:
    vocabulary: Vocabulary
    settings: BagSettings

    @property
    def width(self) -> int:
        return len(self.vocabulary.keys)

    def features(self, texts: list[str]) -> csr_array:
        weigh = self.vocabulary.tfidf if self.settings.weighting == "tfidf" else self.vocabulary.counts
        return weigh(_words(texts))

    def state(self) -> State:
        return self.vocabulary.state()


class Classical(FeatureMethod):
    settings: BagSettings

    @abstractmethod
    def learn(self, problem: "Problem", seed: int) -> Predictor: ...

    def fit_features(self, training: Training) -> FeatureModel:
        from essaymark.methods.published.learners import Problem

        texts = training.essays.texts
        bag = BagOfWords(Vocabulary.of(_words(texts), self.settings.words), self.settings)
        problem = Problem(bag.features(texts), training.marks[:, 0], training.scales[0].span)
        return FeatureModel(bag, self.learn(problem, training.seed))

    def restore_extractor(self, state: State) -> BagOfWords:
        return BagOfWords(Vocabulary.restore(state), self.settings)


class Svm(Classical):
    settings_type = SvmSettings
    settings: SvmSettings

    def learn(self, problem: "Problem", seed: int) -> Predictor:
        from essaymark.methods.published.learners import learn, svm

        # scikit-learn's gamma="scale", which it cannot work out when it is handed the kernel.
        words = problem.features
        variance = words.power(2).mean() - words.mean() ** 2
        gamma = float(1 / (words.shape[1] * variance)) if variance > 0 else 1.0
        return learn(svm, replace(problem, gamma=gamma), cost=self.settings.cost)


class RandomForest(Classical):
    settings_type = ForestSettings
    settings: ForestSettings

    def learn(self, problem: "Problem", seed: int) -> Predictor:
        from essaymark.methods.published.learners import learn, random_forest

        return learn(random_forest, problem, trees=self.settings.trees, seed=seed)


class NaiveBayes(Classical):
    settings_type = BayesSettings
    settings: BayesSettings

    def learn(self, problem: "Problem", seed: int) -> Predictor:
        from essaymark.methods.published.learners import learn, naive_bayes

        return learn(naive_bayes, problem, smoothing=self.settings.smoothing)
