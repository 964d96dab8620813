import csv
import os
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
