import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.register_profile("long", derandomize=False, deadline=None, max_examples=2000, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ESSAYMARK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def corpora():
    """The folder of human-scored corpora, which is not part of the project."""
    folder = Path(os.environ.get("ESSAYMARK_CORPORA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("needs the human-scored corpora: set ESSAYMARK_CORPORA to their folder")
    return folder


@pytest.fixture(scope="session")
def example_file():
    return ROOT / "examples" / "class.csv"


@pytest.fixture(scope="session")
def example_rows(example_file):
    with example_file.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="session")
def tiny(tmp_path_factory, example_rows):
    """A folder with a RoBERTa of three small, random layers, whose windows hold 60 tokens."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("tiny")
    texts = [row["essay"] for row in example_rows]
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
def command(tmp_path):
    def run(*arguments):
        line = [sys.executable, "-m", "essaymark", *map(str, arguments)]
        return subprocess.run(line, capture_output=True, encoding="utf-8", cwd=tmp_path, check=False)

    return run
