"""The two-stage system: three LSTMs' scores and handcrafted features go to XGBoost."""

import json
from dataclasses import dataclass
from typing import Self

import numpy as np

from essaymark.arrays import Floats, State
from essaymark.methods.protocol import Training
from essaymark.methods.published.ease_features import EaseFeatures
from essaymark.methods.published.features import own_features
from essaymark.methods.published.frame import Extractor
from essaymark.methods.published.neural.settings import TwoStageSettings
from essaymark.methods.published.neural.stage_one import SCORES, StageOne
from essaymark.methods.published.predictors import Predictor, Trees, restore_predictor
from essaymark.metrics import qwk
from essaymark.text.batch import Batch
from essaymark.text.resources import pipeline_folder, require_english, require_published_extra

SIMPLE = (
    *("words", "characters", "word_length_mean", "word_length_variance"),
    *("sentence_length_mean", "sentence_length_variance", "distinct_lemmas_no_stop", "preposition_words"),
    *("sentences", "misspelling_rate", "errors_per_sentence"),
)
ROUNDS_WITHOUT_GAIN = 100


class SimpleFeatures:
    width = len(SIMPLE)

    def features(self, texts: list[str]) -> Floats:
        return own_features(texts, SIMPLE)

    def state(self) -> State:
        return {}


@dataclass(frozen=True)
class TwoStageModel:
    stage_one: StageOne
    extractor: Extractor
    stage_two: Predictor

    @classmethod
    def fit(cls, settings: TwoStageSettings, training: Training, dev: Training) -> Self:
        require_english(training.essays.language, "This method")
        require_published_extra("xgboost")  # before the slow part
        pipeline_folder()
        extractor = EaseFeatures.fit(training, settings) if settings.features == "ease" else SimpleFeatures()
        stage_one, unseen_scores = StageOne.fit(settings, training, dev)
        features = _joined(unseen_scores, extractor, training.essays)
        dev_features = _joined(stage_one.scores(dev.essays.texts), extractor, dev.essays)
        return cls(stage_one, extractor, boost(settings, features, dev_features, training, dev))

    def predict(self, essays: Batch) -> Floats:
        return self.stage_two.predict(_joined(self.stage_one.scores(essays.texts), self.extractor, essays))

    def state(self) -> State:
        return {name: part.state() for name, part in vars(self).items()}

    @classmethod
    def restore(cls, settings: TwoStageSettings, state: State) -> Self:
        has_ease = settings.features == "ease"
        extractor = EaseFeatures.restore(state["extractor"], settings) if has_ease else SimpleFeatures()
        stage_two = restore_predictor(state["stage_two"], len(SCORES) + extractor.width)
        return cls(StageOne.restore(settings, state["stage_one"]), extractor, stage_two)


def _joined(scores: Floats, extractor: Extractor, essays: Batch) -> Floats:
    return np.hstack([scores, extractor.features(essays.texts)])


def boost(
    settings: TwoStageSettings, features: Floats, dev_features: Floats, training: Training, dev: Training
) -> Trees:
    import xgboost

    start = float(np.float32(training.marks.mean()))
    booster = xgboost.train(
        {
            "max_depth": settings.depth,
            "eta": settings.shrinkage,
            "subsample": settings.subsample,
            "min_child_weight": min(settings.leaf, len(features) / 20),
            "disable_default_eval_metric": True,
            "base_score": start,
            "seed": training.seed,
            "nthread": 1,  # the data are small, and the trees then do not depend on the machine
        },
        xgboost.DMatrix(features, training.marks[:, 0]),
        settings.trees,
        evals=[(xgboost.DMatrix(dev_features, dev.marks[:, 0]), "dev")],
        # Squared error would stop it while the estimates are still drawn in toward the mean.
        custom_metric=lambda estimates, _: ("qwk", float(np.nan_to_num(qwk(dev.marks[:, 0], estimates)))),
        maximize=True,
        early_stopping_rounds=ROUNDS_WITHOUT_GAIN,
        verbose_eval=False,
    )
    return as_trees(booster[: booster.best_iteration + 1].save_raw("json"), start)


def as_trees(saved: bytes | bytearray, start: float) -> Trees:
    """XGBoost's JSON as our own arrays, which are checked when a model is loaded."""
    trees = json.loads(saved)["learner"]["gradient_booster"]["model"]["trees"]
    left, right, feature, condition = (
        np.concatenate([tree[name] for tree in trees])
        for name in ("left_children", "right_children", "split_indices", "split_conditions")
    )
    sizes = [len(tree["left_children"]) for tree in trees]
    roots, nodes = np.cumsum([0, *sizes[:-1]]), np.arange(len(left))
    children = np.column_stack([left, right]) + np.repeat(roots, sizes)[:, None]
    children[left < 0] = nodes[left < 0, None]
    # At a leaf the condition is its value. Elsewhere XGBoost goes right at the condition, and we above it.
    outcomes = (condition + start * (nodes < sizes[0])).reshape(-1, 1)
    threshold = np.nextafter(condition.astype(np.float32), np.float32(-np.inf))
    return Trees(
        np.zeros(0),
        roots.astype(np.int32),
        children.astype(np.int32),
        feature.astype(np.int16),
        threshold,
        nodes.astype(np.int32),
        outcomes,
    )
