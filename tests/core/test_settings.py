"""A method's settings, as people give them."""

from pathlib import Path

import pytest

from essaymark import EssaymarkError
from essaymark.methods import METHODS, make_method


@pytest.mark.parametrize(("name", "key"), [("lstm", "vectors"), ("encoder", "encoder"), ("ease", "corpus")])
def test_a_file_may_be_a_path(name, key):
    assert make_method(name, {key: Path("file")}).settings == make_method(name, {key: "file"}).settings


@pytest.mark.parametrize("name", METHODS)
def test_each_default_can_be_typed(name):
    defaults = make_method(name, {}).settings
    typed = {key: str(value) for key, value in defaults if isinstance(value, bool | int | float | str)}
    assert make_method(name, typed).settings == defaults


def test_the_memory_networks_vectors_stay_frozen():
    with pytest.raises(EssaymarkError, match="cannot train its word vectors"):
        make_method("memory", {"tune_vectors": "true"})
