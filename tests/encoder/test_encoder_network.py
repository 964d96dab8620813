import json
import logging
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from essaymark.errors import EssaymarkError
from essaymark.text import encoder_files
from essaymark.text.encoder_files import find_encoder

torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")

from essaymark.text import encoder_network  # noqa: E402
from essaymark.text.encoder_network import Network  # noqa: E402

SMALL = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 3, "num_attention_heads": 2}


def network(folder, layers=2, int8=False):
    return Network(find_encoder(str(folder)), layers, int8)


def mean(network, text):
    return network.averages(text).outputs[0]


@pytest.fixture
def copy(tiny, tmp_path):
    return shutil.copytree(tiny, tmp_path / "copy")


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_two_layers_give_what_the_whole_encoder_has_at_its_second(tiny):
    text = "School should start later."
    inputs = transformers.AutoTokenizer.from_pretrained(tiny)(text, return_tensors="pt")
    states = transformers.AutoModel.from_pretrained(tiny)(**inputs, output_hidden_states=True).hidden_states
    ours = network(tiny)
    assert len(ours.model.encoder.layer) == 2
    np.testing.assert_allclose(mean(ours, text), states[2][0, 1:-1].mean(0).detach(), atol=1e-5)


def test_the_averages_are_of_every_token_in_the_last_layers_and_their_units(tiny, texts, monkeypatch):
    monkeypatch.setattr(encoder_network, "LAYERS_READ", 2)
    ours, whole = network(tiny, layers=3), transformers.AutoModel.from_pretrained(tiny)
    seen = {}
    for layer in whole.encoder.layer[1:]:
        for part in (layer, layer.intermediate):
            part.register_forward_hook(lambda part, _, out: seen.setdefault(part, []).append(out[0, 1:-1]))
    windows = ours.windows(texts[0])
    assert len(set(map(len, windows))) > 1
    for ids in windows:
        whole(torch.tensor([[*ours.opening, *ids, *ours.closing]]))
    found = ours.averages(texts[0])
    for layer, output, units in zip(whole.encoder.layer[:0:-1], *found, strict=True):
        np.testing.assert_allclose(output, torch.cat(seen[layer]).mean(0).detach(), atol=1e-5)
        np.testing.assert_allclose(units, torch.cat(seen[layer.intermediate]).mean(0).detach(), atol=1e-5)


def test_two_thirds_of_the_layers_run_unless_told_otherwise(tiny):
    assert len(network(tiny, layers=None).model.encoder.layer) == 2


def test_threads_do_not_mix_their_essays(tiny, texts):
    ours = network(tiny)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(ours.averages, texts[:16]))
    for text, found in zip(texts, together, strict=False):
        np.testing.assert_array_equal(found.units, ours.averages(text).units)


def test_no_token_of_a_long_essay_is_dropped_or_special(tiny, texts):
    ours, text = network(tiny), " ".join(texts[:5]) + " </s> <pad> The end."
    windows = ours.windows(text)
    assert len(windows) > 10
    assert ours.tokenizer.decode([token for window in windows for token in window]) == text
    assert not np.allclose(mean(ours, text), mean(ours, text.replace("The end.", "Not yet.")))


def test_int8_is_near_float32_and_the_same_without_the_fast_instructions(tiny, texts, monkeypatch):
    def encodings(int8):
        return network(tiny, int8=int8).means(texts[:12])

    exact, rounded = encodings(False), encodings(True)
    monkeypatch.setattr(encoder_network, "has_native_int8", lambda: False)
    cost = (rounded - exact).std(axis=0).mean()
    assert 0 < cost < 0.1 * exact.std(axis=0).mean()
    assert np.abs(encodings(True) - rounded).mean() < 0.1 * cost


@pytest.mark.parametrize(
    ("kind", "sizes"),
    [
        ("bert", SMALL),
        ("deberta-v2", {**SMALL, "relative_attention": True, "pos_att_type": ["p2c", "c2p"]}),
        ("distilbert", {"dim": 32, "hidden_dim": 64, "n_layers": 3, "n_heads": 2}),
        ("modernbert", {**SMALL, "pad_token_id": 1}),
    ],
)
def test_other_architectures_run(copy, texts, kind, sizes):
    config = transformers.AutoConfig.for_model(kind, vocab_size=1000, **sizes)
    whole = transformers.AutoModel.from_config(config).eval()
    whole.save_pretrained(copy)
    ours = network(copy, layers=3)
    ids = ours.windows(texts[0])[0]
    expected = whole(torch.tensor([[*ours.opening, *ids, *ours.closing]])).last_hidden_state[0, 1:-1]
    np.testing.assert_allclose(ours.run(ids)[0], expected.detach(), atol=1e-5)
    assert np.shape(ours.averages(texts[0]).units) == (3, 64)
    np.testing.assert_allclose(
        mean(network(copy, int8=True), texts[0]), mean(network(copy), texts[0]), atol=0.05
    )


def test_code_in_an_encoders_folder_is_never_run(copy, tiny, tmp_path):
    (copy / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Own: pass")
    own = {"AutoConfig": "own.Own", "AutoModel": "own.Own", "AutoTokenizer": ["own.Own", "own.Own"]}
    (copy / "adapter_model.bin").write_bytes(pickle.dumps({}))
    edit(copy / "config.json", auto_map=own, transformers_weights="adapter_model.bin")
    edit(copy / "config.json", attn_implementation="own", _attn_implementation_internal="own")
    edit(copy / "tokenizer_config.json", auto_map=own)
    np.testing.assert_array_equal(mean(network(copy), "A text."), mean(network(tiny), "A text."))
    edit(copy / "config.json", model_type="own")
    with pytest.raises(EssaymarkError, match="built in"):
        network(copy)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda folder: (folder / "model.safetensors").rename(folder / "pytorch_model.bin"), "Pickled"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "has no tokenizer.json"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut short"), "damaged"),
        (lambda folder: edit(folder / "config.json", model_type="distilbert"), "no weights for"),
        (lambda folder: edit(folder / "config.json", num_hidden_layers=1), "--set layers=1"),
    ],
)
def test_an_unusable_encoder_is_refused(copy, harm, message):
    harm(copy)
    with pytest.raises(EssaymarkError, match=message):
        network(copy)


def test_a_missing_extra_names_its_command(monkeypatch):
    monkeypatch.setattr(encoder_files, "find_spec", lambda module: None)
    with pytest.raises(EssaymarkError, match=r'pip install "\.\[encoder\]"'):
        find_encoder("any")


def test_offline_with_nothing_downloaded_says_what_to_do(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(EssaymarkError, match=r"Could not download.*--set encoder=FOLDER"):
        find_encoder("FacebookAI/roberta-base")
    with pytest.raises(EssaymarkError, match="neither a folder nor a name"):
        find_encoder("./no/such/folder")


def test_a_real_encoder_is_announced_downloaded_once_and_then_works_offline(monkeypatch, tmp_path, caplog):
    name = "sentence-transformers/all-MiniLM-L6-v2"
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    try:
        with caplog.at_level(logging.WARNING, "essaymark"):
            files = find_encoder(name)
    except EssaymarkError as error:
        if "Could not download" not in str(error):
            raise
        pytest.skip(f"needs to download {name}: {error}")
    size = sum(path.stat().st_size for path in files.folder.iterdir())
    assert f"Downloading the encoder {name} ({size / 1e6:.0f} MB)" in caplog.text
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert find_encoder(name) == find_encoder(name, files.revision) == files
    with pytest.raises(EssaymarkError, match="Could not download"):
        find_encoder(name, "0" * 40)
    sentences = ["Pupils need more sleep.", "Students should rest for longer.", "The bridge is made of iron."]
    first, alike, unlike = Network(files, 6, True).means(sentences)
    assert np.linalg.norm(first - alike) < 0.8 * np.linalg.norm(first - unlike)


def test_texts_encoded_together_are_as_each_is_alone(tiny, texts):
    ours = network(tiny, layers=-1, int8=True)
    assert ours.model.config.num_hidden_layers == 2
    pieces = ["", *(piece for text in texts[:4] for piece in text.split(". ")), texts[0]]
    np.testing.assert_allclose(ours.means(pieces), [ours.means([piece])[0] for piece in pieces], atol=1e-12)
