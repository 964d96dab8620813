"""Any input to a parser gives a right result or an EssaymarkError.

For a longer run, with new inputs each time: pytest tests/fuzz --hypothesis-profile long
"""

import pytest


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")
