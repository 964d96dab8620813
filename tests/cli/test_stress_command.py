import json

import pytest
from typer.testing import CliRunner

from essaymark.cli import app
from essaymark.errors import EssaymarkError


def run(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)


@pytest.fixture(scope="module")
def command(example_file, tmp_path_factory):
    model = tmp_path_factory.mktemp("stress") / "class.essaymark"
    run("train", example_file, "-o", model)
    return "stress", example_file, "-m", model


def test_it_prints_a_table_writes_a_page_and_warns_of_training_essays(command, tmp_path):
    done = run(*command, "--sample", 10, "--amount", 25, "--no-guards", "-o", tmp_path / "report.html")
    assert any(line.split()[:2] == ["speeches", "fails"] for line in done.stdout.splitlines())
    assert "Not made: question" in done.stdout
    assert "was trained on" in done.stderr
    assert "guards off" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_json_has_the_trials_asked_for_with_a_pool_of_ones_own(command, tmp_path):
    (tmp_path / "menu.txt").write_text("The soup is leek. Bread costs extra.", encoding="utf-8")
    options = "--attack", "menu", "--amount", "10%", "--position", "start", "--sample", 0, "--json"
    done = run(*command, *options, "--pool", f"menu={tmp_path / 'menu.txt'}", "-o", tmp_path / "out.json")
    found = json.loads(done.stdout)
    settings = [
        (trial["attack"], trial["amount"], trial["position"], trial["bounded"]) for trial in found["trials"]
    ]
    assert settings == [("menu", 0.1, "start", False), ("menu", 0.1, "start", True)]
    assert found["attacked"] + found["originals_withheld"] == found["honest"]["essays"]
    assert found["honest"]["qwk_without_guards"] > 0.5
    assert json.loads((tmp_path / "out.json").read_text(encoding="utf-8")) == found


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--amount", "0.25"], "A quarter is 25"),
        (["--pool", "verse=missing.txt"], "missing.txt"),
        (["--pool", "verse=a", "--pool", "verse=b"], "name of its own"),
        (["--trait", "style"], "no trait 'style'"),
        (["-o", "report.pdf"], r"\.html"),
    ],
)
def test_mistakes_are_explained(command, options, message):
    with pytest.raises(EssaymarkError, match=message):
        run(*command, *options)
