"""The command and its report, and scores that come in a column."""

import json
import re
from html import unescape

import numpy as np
import pytest
from typer.testing import CliRunner

from essaymark.cli import app
from essaymark.errors import EssaymarkError
from essaymark.essays.writing import write_table
from essaymark.metrics import qwk
from essaymark.reports.evaluation import render_report

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def run(*arguments):
    return CliRunner().invoke(app, ["evaluate", *map(str, arguments)], catch_exceptions=False).stdout


@pytest.fixture
def double_scored(ratings, tmp_path):
    _, first, second, machine = ratings
    columns = {"score": first + second, "rater1": first, "rater2": second, "machine": 2 * machine}
    write_table({name: values.tolist() for name, values in columns.items()}, tmp_path / "scores.csv")
    return tmp_path / "scores.csv"


def test_a_class_with_few_marks_gets_figures_and_no_pass(example_file, example_rows, tmp_path):
    shown = run(example_file, "-o", tmp_path / "report.html", "--cut", "4")
    assert re.search(r"default +14 +0\.\d{3}.*\n *length +14", shown)
    assert "too few marked essays" in shown
    page = unescape((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert page.index("too few marked essays") < page.index("<table")
    assert re.search(r"it has no human mark</td><td[^>]*>28<", page)
    assert not any(row["essay"][:40] in page for row in example_rows if row["essay"])
    assert not re.search(r"<script|<link|src=|https?:|\bnan\b|\bNone\b", page)


def test_essays_are_quoted_only_on_request(example_file, example_rows, tmp_path):
    run(example_file, "-o", tmp_path / "report.html", "--quote-essays", "--no-learning-curve")
    page = unescape((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert any(row["essay"][:40] in page for row in example_rows if row["essay"])


def test_written_predictions_give_the_same_figures(example_file, tmp_path):
    first = json.loads(run(example_file, "--json", "--predictions", tmp_path / "held.xlsx"))
    again = json.loads(run(tmp_path / "held.xlsx", "--score", "human", "--predicted", "machine", "--json"))
    assert again["methods"][0]["qwk"] == pytest.approx(first["methods"][0]["qwk"])


def test_the_first_raters_column_is_found_beside_the_seconds(double_scored, ratings, tmp_path):
    arguments = double_scored, "--predicted", "machine", "--second", "rater2"
    found = json.loads(run(*arguments, "--json", "-o", tmp_path / "report.json"))
    people = qwk(ratings[1], ratings[2])
    assert found["methods"][0]["prompts"][0]["raters"]["human_human"]["qwk"]["value"] == pytest.approx(people)
    assert json.loads((tmp_path / "report.json").read_text()) == found
    assert f"Two people agree at a QWK of {people:.3f}" in run(*arguments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--method", "length"], "nothing is trained"),
        (["--fold", "0"], "nothing is trained"),
        (["--threshold", "qwk=70"], "qwk=0.7"),
        (["--threshold", "kappa=0.5"], "no threshold 'kappa'"),
        (["--review-share", "20"], "such as 0.2"),
        (["--first", "rater1"], "Give both"),
        (["--second", "rater1", "--second", "rater2"], "--first and --second"),
        (["--score", "machine"], "compared with itself"),
        (["--group", "machine"], "600 different|different values"),
        (["--cut", "9=3"], "names prompt 9"),
        (["-o", "report.pdf"], ".html or .json"),
        (["--learning-curve"], "needs cross-validation"),
    ],
)
def test_mistakes_are_named(double_scored, arguments, message):
    with pytest.raises(EssaymarkError, match=message):
        run(double_scored, "--predicted", "machine", *arguments)


def test_the_input_is_never_replaced(double_scored):
    with pytest.raises(EssaymarkError, match="one of this run's inputs"):
        run(double_scored, "--predicted", "machine", "--predictions", double_scored)


def test_every_row_left_out_has_its_reason_and_zero_is_a_mark(judge):
    found = judge([0, 1, 2, 3, "", "absent", 2, 1], [0, 1, 2, 3, 1, 1, "", "error"])
    assert (found.methods[0].n, found.methods[0].qwk.value) == (4, 1)
    assert {row.id: row.reason for row in found.left_out} == {
        "e4": "it has no human mark",
        "e5": "'absent' is not a mark",
        "e6": "'machine' is blank",
        "e7": "'error' in 'machine' is not a score",
    }
    assert any("2 marked essays have no predicted score" in note for note in found.notes)


def test_whole_scores_beyond_the_marks_count_in_full_and_estimates_are_trimmed(judge):
    assert judge([2, 3, 4, 4], [2, 3, 4, 6]).methods[0].prompts[0].rounded["mse"].value == 1
    trimmed = judge([2, 3, 4, 4], [2, 3, 4, 5.7])
    assert trimmed.methods[0].prompts[0].unrounded["mse"].value == pytest.approx(0.4998**2 / 4)
    assert "trimmed" in trimmed.notes[0]
    with pytest.raises(EssaymarkError, match="one scale"):
        judge([2, 3, 4, 4], [50, 60, 85, 80])


def test_estimates_may_have_decimal_commas(judge):
    prompt = judge([2, 3, 4], ["2,125", "3,5", "3,875"]).methods[0].prompts[0]
    assert prompt.unrounded["mse"].value == pytest.approx((2 * 0.125**2 + 0.25) / 3)


def test_letters_are_compared_as_steps(judge):
    prompt = judge(list("FDCBA"), list("FCCBA")).methods[0].prompts[0]
    assert (prompt.rounded["exact_pct"].value, prompt.confusion.levels) == (80, list("FDCBA"))
    assert prompt.confusion.counts[1] == [0, 0, 1, 0, 0]


def test_length_explains_a_machine_that_counts_words(judge):
    random = np.random.default_rng(0)
    lengths, human = random.integers(9, 200, 60), random.integers(2, 6, 60)
    texts = [f"{row} " + "word " * (length - 1) for row, length in enumerate(lengths)]
    length = judge(human, np.log1p(lengths), texts=texts).methods[0].prompts[0].length
    assert length.unrounded.value == pytest.approx(1)
    assert length.human.value == pytest.approx(np.corrcoef(human, np.log1p(lengths))[0, 1] ** 2)


def test_the_report_shows_every_section_and_users_text_stays_text(judge, ratings):
    _, first, second, machine = ratings
    columns = {"two": second, "home": ["<i>a", "<i>a", "b", "b"] * 149 + ["c"] * 4}
    asked = {"second": ("two",), "groups": ("home",), "cuts": {"": "4"}}
    found = judge(first, machine, prompts=["<b>one", "two"] * 300, **columns, **asked)
    page = render_report(found, "<u>.csv")
    assert not re.search("<b>one|<i>|<u>", page)
    for words in [
        "Beside two people",
        "By home",
        "Pass or fail",
        "&lt;b&gt;one",
        found.provenance.data_sha256,
    ]:
        assert words in page
    for prompt in found.methods[0].prompts:
        assert f"{prompt.raters.true_score['unrounded']['prmse'].value:.3f}" in page


@pytest.mark.parametrize(
    ("human", "machine"), [([3], [3]), ([3, 3], [2, 4]), ([1, 2], [2, 2]), ([0, 100], [3, 50])]
)
def test_the_smallest_inputs_still_make_a_report(judge, human, machine):
    found = judge(human, machine, two=human, home=["a", ""][: len(human)], second=("two",), groups=("home",))
    assert found.verdict.status != "pass"
    assert not re.search(r"\bnan\b", render_report(found))
