from dataclasses import replace

import numpy as np
import pytest

from essaymark import Essays, read_essays, score_essays, train
from essaymark.drift import Watch, moments


def draw(random, count, shift=0.0, spread=1.0, length=1.0):
    lengths = (length * np.exp(random.normal(7, 0.4, count))).astype(int)
    return lengths, random.normal(3.5 + shift, spread, (count, 1)), (random.random(count) < 0.03).astype(int)


def with_baseline(model, **prompts):
    baseline = {prompt: moments(*drawn[:2]).tolist() for prompt, drawn in prompts.items()}
    return replace(model, markers=(replace(model.markers[0], prompts=tuple(prompts), baseline=baseline),))


def signs(model, **prompts):
    watch = Watch(model)
    for prompt, drawn in prompts.items():
        watch.add(prompt, *drawn)
    found = watch.findings()
    return found and [(drift.sign, *drift.prompts) for drift in found]


@pytest.mark.parametrize(("marks", "count"), [(20, 10), (20, 5000), (1000, 10), (1000, 200), (1000, 20_000)])
def test_essays_like_the_marked_ones_seldom_raise_an_alarm(model, marks, count):
    random = np.random.default_rng(0)
    found = [signs(with_baseline(model, a=draw(random, marks)), a=draw(random, count)) for _ in range(200)]
    assert found.count([]) >= 196


@pytest.mark.parametrize(
    ("change", "sign"),
    [({"shift": -0.5}, "estimates"), ({"spread": 0.4}, "spread"), ({"length": 1.3}, "length")],
)
def test_a_shift_is_named_once_there_are_enough_essays_to_show_it(model, change, sign):
    random = np.random.default_rng(0)
    model = with_baseline(model, a=draw(random, 1000))
    assert signs(model, a=draw(random, 500, **change)) == [(sign, "a")]
    assert signs(model, a=draw(random, 9, **change)) is None


def test_a_shift_too_small_to_matter_is_no_drift_however_sure(model):
    random = np.random.default_rng(0)
    assert signs(with_baseline(model, a=draw(random, 50_000)), a=draw(random, 50_000, shift=0.15)) == []


def test_prompts_learned_together_are_each_compared_with_their_own_essays(model):
    random = np.random.default_rng(0)
    model = with_baseline(model, a=draw(random, 300), b=draw(random, 300, shift=1.5))
    assert signs(model, a=draw(random, 20), b=draw(random, 900, shift=1.5)) == []
    assert signs(model, a=draw(random, 900), b=draw(random, 30)) == [("estimates", "b")]


def test_many_flags_are_drift_but_duplicates_are_not(model, marked):
    def found(texts):
        return score_essays(Essays(list(map(str, range(len(texts)))), texts), model).summary.drift

    assert found(marked.texts * 2) == []
    (drift,) = found([*marked.texts, *[""] * len(marked)])
    assert str(drift) == "50% of the essays are flagged (under 5% is usual)"


def test_real_essays_drift_only_when_they_should(corpora):
    essays = read_essays(corpora / "asap" / "asap.tsv")
    own, other = (essays.take(essays.by_prompt()[prompt]) for prompt in "34")
    model, unseen = train(own.take(range(0, 1200, 3))), own.take(range(1, 1200, 3))

    def found(batch):
        return {drift.sign for drift in score_essays(replace(batch, prompts=None), model).summary.drift}

    assert found(unseen) == set()
    assert "flags" in found(other.take(range(100)))
    assert "length" in found(replace(unseen, texts=[text[: len(text) // 2] for text in unseen.texts]))
    assert "estimates" in found(unseen.take(np.flatnonzero(np.array(unseen.marks["domain1_score"]) == "3")))
