import subprocess
import sys
import zipfile

import nltk
import pytest

from essaymark.errors import EssaymarkError
from essaymark.text import resources
from essaymark.text.wordnet import read_wordnet


def test_a_missing_pipeline_names_its_download(monkeypatch):
    monkeypatch.setattr(resources, "PIPELINE", "en_core_web_absent")
    with pytest.raises(EssaymarkError, match="python -m spacy download en_core_web_absent"):
        resources.pipeline_folder()


def test_wordnet_is_read_from_nltks_zip_and_named_when_missing(tmp_path, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    with pytest.raises(EssaymarkError, match=r"nltk\.downloader wordnet"):
        read_wordnet("adv.exc")
    (tmp_path / "corpora").mkdir()
    with zipfile.ZipFile(tmp_path / "corpora" / "wordnet.zip", "w") as archive:
        archive.writestr("wordnet/adv.exc", "  1 a licence\nbetter well\n")
    assert read_wordnet("adv.exc") == ["better well"]


def test_the_core_install_lists_the_methods_and_says_what_they_need(example_file, tmp_path):
    def run(*arguments):
        program = (
            f"import sys; sys.modules.update(dict.fromkeys({resources.EXTRA_MODULES}));"
            "from essaymark.cli import main; main()"
        )
        return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)

    listed = run("methods")
    assert listed.returncode == 0
    assert "optimized: " in listed.stdout
    refused = run("train", example_file, "--method", "ease", "-o", tmp_path / "model")
    assert refused.returncode == 1
    assert 'pip install ".[published]"' in refused.stderr
    assert "Traceback" not in refused.stderr


def test_fetching_falls_back_then_has_nothing_to_do(script, tmp_path):
    fetch, tried = script("fetch_resources.py")["fetch"], []

    def find():
        if not (tmp_path / "resource").exists():
            raise EssaymarkError("missing")

    def absent(scratch):
        tried.append("absent")
        subprocess.run([scratch / "no-such-program"], check=True)

    def working(scratch):
        tried.append("working")
        (tmp_path / "resource").touch()

    with pytest.raises(
        EssaymarkError, match=r"(?s)Could not get it.*first: .*second: the download brought nothing"
    ):
        fetch("it", find, {"first": absent, "second": lambda scratch: None})
    for _ in range(2):
        fetch("it", find, {"first": absent, "second": working})
    assert tried == ["absent", "absent", "working"]
