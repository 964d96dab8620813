"""Each network learns a task that a bag of words cannot, and fails it without its own mechanism."""

from random import Random

import numpy as np
import pytest
import torch
import xgboost

from essaymark.essays.scale import Scale
from essaymark.methods import make_method
from essaymark.methods.protocol import Training
from essaymark.methods.published.neural import stage_one
from essaymark.methods.published.neural.settings import TwoStageSettings
from essaymark.methods.published.neural.two_stage import as_trees, boost
from essaymark.text.batch import Batch

LENGTH = 16
QUICK = {"vectors": "random", "dimensions": 16, "epochs": 12, "batch": 16, "rate": 0.01}


def task(place, count=240, seed=0):
    """Essays of one word, among which `place` puts others to suit a mark of 0 or 1."""
    draw, marks, texts = Random(seed), [row % 2 for row in range(count)], []
    for mark in marks:
        placed = place(mark, draw)
        texts.append(" ".join(placed.get(at, "so") for at in range(LENGTH)))
    return Training(Batch(texts), np.array(marks, float)[:, None], (Scale(0, 1),))


def fitted(name, place, **settings):
    method = make_method(name, QUICK | settings)
    method.fit(task(place))
    return method


def accuracy(method, place):
    unseen = task(place, 100, seed=1)
    return np.mean(method.predict(unseen.essays).round() == unseen.marks)


def early_or_late(mark, draw):
    return {draw.randint(3, 6) + 6 * mark: "key"}


def in_order(mark, draw):
    places = sorted(draw.sample(range(LENGTH - 4), 2), reverse=bool(mark))
    return dict(zip(places, ["cause", "effect"], strict=True))


def test_delaes_sees_where_a_word_is_unless_it_pools_globally():
    small = {"units": 8, "filters": 8, "pool": 2}
    assert accuracy(fitted("delaes", early_or_late, **small), early_or_late) > 0.95
    assert accuracy(fitted("delaes", early_or_late, pooling="global", **small), early_or_late) < 0.7


@pytest.mark.parametrize("name", ["cnn-gru", "cnn-bilstm", "cnn-birnn", "bilstm", "birnn"])
def test_each_baseline_learns_the_order_of_two_words(name):
    assert accuracy(fitted(name, in_order, units=12, filters=12, pool=2, dropout=0), in_order) > 0.9


def test_the_lstm_carries_order_in_its_state():
    method = fitted("lstm", in_order, units=12)
    assert accuracy(method, in_order) > 0.95
    cells = method.models[0].network.lstm.onward
    with torch.no_grad():
        cells.weight_hh_l0.zero_()
        cells.bias_ih_l0[12:24] = -50  # forget everything
    assert accuracy(method, in_order) < 0.7


def test_skipflow_compares_words_far_apart_in_its_tensor_layer():
    def alike(mark, draw):
        first, other = draw.sample(["red", "blue"], 2)
        noise = {at: draw.choice(["red", "blue"]) for at in range(LENGTH)}
        return noise | {3: first, 11: first if mark else other}

    method = fitted("skipflow", alike, units=8, delta=8, epochs=25)
    assert accuracy(method, alike) > 0.95
    with torch.no_grad():
        method.models[0].network.tensor_layer.output.weight.zero_()
    assert accuracy(method, alike) < 0.7


def test_the_memory_network_weighs_places_and_reads_one_essay_of_each_score():
    method = fitted("memory", early_or_late)
    assert accuracy(method, early_or_late) > 0.95
    model, essays = method.models[0], task(early_or_late).essays
    read = torch.cat(model.inputs(essays))
    for mark, remembered in enumerate(model.network.memory):
        assert (read[mark::2] - remembered).abs().amax(1).min() < 1e-5
    before = method.predict(essays)
    model.network.memory.zero_()
    assert np.abs(method.predict(essays) - before).max() > 1e-3


STORY = [
    "First we woke.",
    "Then we ate bread.",
    "Next came a long walk.",
    "After that it rained.",
    "At last we slept.",
]
ELSEWHERE = ["Prices rose in the market.", "The engine would not start.", "Whales sing to each other."]


def test_stage_one_gives_little_to_shuffled_and_to_off_topic_essays(tiny):
    texts = [" ".join(STORY[: 3 + row % 3]) for row in range(60)]
    marks = np.array([[3.0 + row % 3] for row in range(60)])
    training = Training(Batch(texts), marks, (Scale(0, 5),), other_prompts=lambda: [" ".join(ELSEWHERE)])
    settings = {"encoder": str(tiny), "units": 16, "epochs": 15, "rate": 0.02, "negatives": 1}
    stage, _ = stage_one.StageOne.fit(make_method("two-stage", settings).settings, training, training)
    short, whole, shuffled, off_topic = stage.scores(
        [texts[0], texts[2], " ".join(STORY[at] for at in (3, 0, 4, 2, 1)), " ".join(ELSEWHERE)]
    )
    semantic, coherence, relevance = range(3)
    assert whole[semantic] > short[semantic] + 0.2
    assert shuffled[coherence] < 0.3 < 0.7 < whole[coherence]
    assert off_topic[relevance] < 0.3 < 0.5 < short[relevance]


def test_stage_two_gets_scores_from_networks_that_never_saw_the_essay(training, tiny, monkeypatch):
    seen, fit_network = {}, stage_one.fit_network

    def watching(network, examples, *rest):
        seen[network] = examples.inputs
        fit_network(network, examples, *rest)

    monkeypatch.setattr(stage_one, "fit_network", watching)
    settings = make_method("two-stage", {"encoder": str(tiny), "units": 6, "epochs": 1}).settings
    stage, scores = stage_one.StageOne.fit(settings, training, training)
    for essay, score in zip(stage.reader.read(training.essays.texts), scores[:, 0], strict=True):
        networks = [each["semantic"] for each in stage.networks]
        (blind,) = [each for each in networks if not any(torch.equal(essay, other) for other in seen[each])]
        assert blind.estimates([essay])[0] == pytest.approx(score, abs=1e-9)


def test_our_trees_predict_as_xgboost_does():
    random = np.random.default_rng(0)
    features = np.column_stack([random.integers(0, 5, 300), random.normal(size=(300, 3))])
    data = xgboost.DMatrix(features, features[:, 0] * features[:, 1])
    booster = xgboost.train({"max_depth": 5, "base_score": 0.25, "nthread": 1}, data, 40)
    ours = as_trees(booster.save_raw("json"), 0.25).predict(features)
    np.testing.assert_allclose(ours, booster.predict(data), atol=1e-4)


@pytest.mark.parametrize("count", [30, 600])
def test_boosting_goes_on_until_the_estimates_spread_like_the_marks(count):
    random = np.random.default_rng(0)
    features, dev_features, noise = (random.normal(size=(rows, 1)) for rows in (count, 500, 500))
    # Squared error on these is least when the estimates have half of the marks' spread.
    dev_marks = 0.5 * dev_features + 0.87 * noise
    training, dev = (Training(Batch([]), marks, (Scale(-5, 5),)) for marks in (features, dev_marks))
    trees = boost(TwoStageSettings(trees=250, shrinkage=0.02), features, dev_features, training, dev)
    assert trees.predict(dev_features).std() > 0.7
