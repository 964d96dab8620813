"""The shared layers and the training loop."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from essaymark.files import cache_folder
from essaymark.methods import make_method
from essaymark.methods.published.neural import checkpoints, loop
from essaymark.methods.published.neural.delaes import Dense
from essaymark.methods.published.neural.layers import (
    CELLS,
    Dropout,
    Padded,
    Recurrent,
    WordConvolution,
    distinct_vectors,
)
from essaymark.methods.published.neural.network import MOST_STEPS

SMALL = {"vectors": "random", "dimensions": 8, "units": 6, "epochs": 4, "batch": 4}


def test_convolving_distinct_words_is_an_ordinary_convolution():
    torch.manual_seed(0)
    embedding, ours = nn.Embedding(9, 5, padding_idx=0), WordConvolution(5, 4, 3)
    words = torch.randint(1, 9, (12, 3))
    vectors = nn.functional.pad(embedding(words).permute(1, 2, 0), (0, 2))
    expected = nn.functional.conv1d(vectors, ours.weight.permute(1, 2, 0), ours.bias).permute(2, 0, 1)
    torch.testing.assert_close(ours(*distinct_vectors(embedding, words)), expected)


@pytest.mark.parametrize("cell", CELLS)
def test_both_directions_are_those_of_packed_sequences(cell):
    torch.manual_seed(0)
    ours, theirs = Recurrent(cell, 3, 4, bidirectional=True), CELLS[cell](3, 4, bidirectional=True)
    reverse = {f"{name}_reverse": weight for name, weight in ours.back.state_dict().items()}
    theirs.load_state_dict(ours.onward.state_dict() | reverse)
    essays = [torch.randn(length, 3) for length in (2, 7, 1)]
    expected, _ = nn.utils.rnn.pad_packed_sequence(theirs(nn.utils.rnn.pack_sequence(essays, False))[0])
    states = ours(Padded.of(essays))
    torch.testing.assert_close(states.values * states.is_real[..., None], expected)


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    kept = Dropout(0.4)(torch.ones(301, 333))
    assert (kept == 0).float().mean() == pytest.approx(0.4, abs=0.01)
    assert kept.mean() == pytest.approx(1, abs=0.01)


@given(st.lists(st.integers(1, 20_000), min_size=1, max_size=300), st.integers(1, 200))
def test_an_epoch_has_every_essay_once_in_groups_of_bounded_size(lengths, size):
    lengths = np.array(lengths)
    batches = list(loop.batches(lengths, size, np.random.default_rng(0)))
    assert all(batches)
    groups = [group for batch in batches for group in batch]
    assert sorted(np.concatenate(groups)) == list(range(len(lengths)))
    assert all(len(group) * lengths[group].max() <= MOST_STEPS for group in groups)


def test_batches_need_little_padding_and_still_mix_lengths():
    random = np.random.default_rng(0)
    lengths = random.lognormal(5, 0.5, 1000).astype(int)
    batches = list(loop.batches(lengths, 128, random))
    assert (
        sum(len(group) * lengths[group].max() for batch in batches for group in batch) < 1.2 * lengths.sum()
    )
    assert np.std([lengths[np.concatenate(batch)].mean() for batch in batches]) < 0.2 * lengths.std()


@pytest.fixture
def epochs(monkeypatch, no_cache):
    """The weights after each epoch that is run."""
    weights, run_epoch = [], loop.run_epoch

    def watching(network, *rest):
        run_epoch(network, *rest)
        weights.append(network.output.weight.detach().double())

    monkeypatch.setattr(loop, "run_epoch", watching)
    monkeypatch.setattr(checkpoints, "SECONDS_APART", 0)
    return weights


def fit(training, name="lstm", **settings):
    method = make_method(name, SMALL | settings)
    method.fit(training)
    return method.models[0].network


@pytest.mark.parametrize(("patience", "run", "best"), [(0, 6, 4), (2, 4, 1)])
def test_the_best_epoch_on_dev_is_kept(training, epochs, monkeypatch, patience, run, best):
    kappas, shown = iter([0.1, 0.5, 0.4, 0.3, 0.9, 0.2]), []
    monkeypatch.setattr(loop, "_agreement", lambda *_: (next(kappas), 0.0))
    network = fit(
        replace(training, progress=lambda task, *_: shown.append(task)), epochs=6, patience=patience
    )
    assert len(epochs) == run
    assert torch.equal(network.output.weight, epochs[best])
    assert "dev QWK 0.500" in shown[2]


@pytest.mark.parametrize("name", ["lstm", "skipflow"])
def test_an_interrupted_run_resumes_to_the_same_weights(training, epochs, no_cache, name):
    def interrupt(task, done, total):
        if done == 2:
            raise KeyboardInterrupt

    fit(training, name)
    no_cache()
    with pytest.raises(KeyboardInterrupt):
        fit(replace(training, progress=interrupt), name)
    fit(training, name)
    assert len(epochs) == 8
    assert torch.equal(epochs[3], epochs[7])


def test_only_the_same_run_takes_up_a_sound_checkpoint(training, epochs):
    fit(training, epochs=2)
    (saved,) = (cache_folder() / "checkpoints").iterdir()
    fit(training, epochs=3)
    assert len(epochs) == 3
    saved.write_bytes(saved.read_bytes()[:-4] + b"oops")
    others = [(training, {"epochs": 3}), (training, {"epochs": 1}), (training, {"epochs": 1, "rate": 0.1})]
    for each, settings in [*others, (replace(training, marks=training.marks[::-1]), {"epochs": 1})]:
        epochs.clear()
        fit(each, **settings)
        assert len(epochs) == settings["epochs"]


def test_learning_that_length_counts_leaves_delaess_mean_estimate_alone():
    dense, essays = Dense(4, 3), Padded.of([torch.ones(length, 3) for length in (1, 2, 3, 4)])
    dense.reached.copy_(essays.is_real.float().mean(1))
    nn.init.ones_(dense.shared)
    *_, outputs = (dense(essays) for _ in range(60))
    torch.testing.assert_close(outputs, torch.tensor([-4.5, -1.5, 1.5, 4.5]))
