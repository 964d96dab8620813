import pytest

from essaymark import Scorer


@pytest.fixture(scope="session")
def texts(example_rows):
    return [row["essay"] for row in example_rows]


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
def encoded(monkeypatch, tiny):
    """The texts that reach the network."""
    from essaymark.text.encoder_network import Network

    texts, averages = [], Network.averages
    monkeypatch.setattr(Network, "averages", lambda self, text: texts.append(text) or averages(self, text))
    return texts
