import pytest

from essaymark import Scorer


@pytest.fixture(scope="session")
def texts(example_rows):
    return [row["essay"] for row in example_rows]


@pytest.fixture(scope="session")
def tiny(tmp_path_factory, texts):
    """A folder with a RoBERTa of three small, random layers, whose windows hold 60 tokens."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("tiny")
    tokenizer = transformers.RobertaTokenizer().train_new_from_iterator(texts, 900, show_progress=False)
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.RobertaConfig(
        vocab_size=len(tokenizer), hidden_size=32, intermediate_size=64, num_hidden_layers=3,
        num_attention_heads=2, max_position_embeddings=64, initializer_range=0.2,
        pad_token_id=tokenizer.pad_token_id,
    )  # fmt: skip
    transformers.RobertaForMaskedLM(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def marked(example_rows):
    rows = [row for row in example_rows if row["score"]]
    return [row["essay"] for row in rows], [float(row["score"]) for row in rows]


@pytest.fixture(scope="session")
def fit(tiny, marked):
    def fit(marks=marked[1], encoder=tiny, **settings):
        settings = {"encoder": str(encoder), "layers": 2, **settings}
        return Scorer(method="encoder", settings=settings).fit(marked[0], marks)

    return fit


@pytest.fixture
def no_cache(monkeypatch, tmp_path_factory):
    """Starts an empty cache, now and at each call."""

    def empty():
        folder = tmp_path_factory.mktemp("cache")
        monkeypatch.setenv("ESSAYMARK_CACHE", str(folder))
        return folder

    empty()
    return empty


@pytest.fixture
def encoded(monkeypatch, tiny):
    """The texts that reach the network."""
    from essaymark.text.encoder_network import Network

    texts, mean = [], Network.mean
    monkeypatch.setattr(Network, "mean", lambda self, text: texts.append(text) or mean(self, text))
    return texts
