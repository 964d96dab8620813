"""Real, human-scored essays: what a class of forty is too small to show."""

import numpy as np
import pytest

from essaymark import Options, attacks, read_essays, train
from essaymark.metrics import qwk
from essaymark.plan import read_scales


@pytest.fixture(scope="module")
def asap(corpora):
    essays = read_essays(corpora / "asap" / "training_set_rel3.tsv")
    return {prompt: essays.take(rows) for prompt, rows in essays.by_prompt().items()}


@pytest.fixture(scope="module")
def trained(asap):
    return train(asap["1"].take(range(800))), asap["1"].take(range(800, 1200))


def test_unseen_essays_agree_with_people_and_are_seldom_flagged(trained):
    model, unseen = trained
    found, marks = model.assess(unseen.texts), np.array(unseen.marks["domain1_score"], float)
    assert qwk(marks, np.nan_to_num(found.score[:, 0], nan=2)) > 0.8
    assert np.mean(found.flag_bits != 0) < 0.06


def test_other_topics_and_shuffled_sentences_are_caught(trained, asap):
    model, unseen = trained
    assert np.mean([flags == ("off_topic",) for flags in model.assess(asap["6"].texts[:200]).flags]) > 0.9
    shuffled = model.assess([attacks.shuffle_sentences(text) for text in unseen.texts])
    assert np.mean(["disordered" in flags for flags in shuffled.flags]) > 0.6


def test_german_needs_no_options(corpora):
    (row,) = train(read_essays(corpora / "merlin" / "merlin_de.csv")).agreement
    assert (row.language, row.scale) == ("de", "A1,A2,B1,B2,C1,C2")
    assert row.qwk > 0.8


def test_ellipses_prompts_share_one_scale(corpora):
    plan = read_scales(read_essays(corpora / "ellipse" / "ellipse.csv"), Options())
    assert [(len(family), str(plan.scale(family[0]))) for family in plan.families] == [(44, "1..5:0.5")]
