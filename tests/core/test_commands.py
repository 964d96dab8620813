import csv
import io
import shutil
import subprocess
import sys

import pytest

from essaymark import write_table


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_training_then_scoring_gives_what_scoring_the_sheet_does(command, example_file, tmp_path):
    direct, trained = command("score", example_file), command("train", example_file, "-o", "m.essaymark")
    assert "id: id; text: essay; score: score" in direct.stderr
    assert "leave-one-out" in trained.stdout
    assert command("score", example_file, "-m", "m.essaymark", "-o", "out.csv").stdout == ""
    by_model = [row for row in table(direct.stdout) if row["by"] == "model"]
    assert list(by_model[0])[:8] == ["id", "score", "raw", "low", "high", "review", "flags", "by"]
    assert by_model == [row for row in table((tmp_path / "out.csv").read_text()) if row["by"] == "model"]


def test_a_models_traits_are_found_in_the_sheet_and_questions_in_a_folder(command, sheet, tmp_path):
    marks = sheet.marks["score"]
    write_table(
        {"essay": sheet.texts, "prompt": ["7"] * 42, "ideas": marks, "style": marks}, tmp_path / "in.csv"
    )
    (tmp_path / "questions").mkdir()
    (tmp_path / "questions" / "set7_prompt.txt").write_text("Should school start later?")
    trained = command(
        "train", "in.csv", "--score", "ideas", "--score", "style", "--question", "questions", "-o", "m"
    )
    assert "no file" not in trained.stderr
    assert (
        sum(row["style_by"] == "human" for row in table(command("score", "in.csv", "-m", "m").stdout)) == 14
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["score", "class.csv", "-o", "class.csv"], "one of this run's inputs"),
        (["train", "class.csv", "-o", "./class.csv"], "one of this run's inputs"),
        (["train", "class.csv", "--set", "prior_weights=old.csv", "-o", "old.csv"], "this run's inputs"),
        (["score", "class.csv", "--set", "prior_weights=old.csv", "-o", "old.csv"], "this run's inputs"),
        (["evaluate", "class.csv", "--set", "corpus=old.csv", "--predictions", "old.csv"], "run's inputs"),
        (["score", "class.csv", "--text", "body", "-o", "old.csv"], "'essay'"),
        (["score", "class.csv", "--scale", "1..5", "-o", "old.csv"], "row 7"),
        (["score", "class.csv", "-m", "old.csv"], "damaged"),
        (["train", "class.csv", "--method", "magic", "-o", "old.csv"], "--method"),
    ],
)
def test_a_mistake_is_one_message_and_changes_no_file(command, example_file, tmp_path, arguments, message):
    shutil.copy(example_file, tmp_path)
    (tmp_path / "old.csv").write_text("old")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = command(*arguments)
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_command_starts_without_heavy_imports():
    code = "import sys, essaymark.cli; print(*{'numpy', 'pydantic', 'jinja2', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_a_stray_prediction_is_refused(command, tmp_path):
    write_table({"human": [*"123456123456"], "machine": [*"12345612345", "-99"]}, tmp_path / "in.csv")
    result = command("evaluate", "in.csv", "--score", "human", "--predicted", "machine")
    assert (result.returncode, "has -99" in result.stderr) == (1, True)
