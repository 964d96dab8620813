"""A method's settings, as people give them."""

from pathlib import Path

import pytest

from essaymark.methods import make_method


@pytest.mark.parametrize(("name", "key"), [("lstm", "vectors"), ("encoder", "encoder"), ("ease", "corpus")])
def test_a_file_may_be_a_path(name, key):
    assert make_method(name, {key: Path("file")}).settings == make_method(name, {key: "file"}).settings
