import json
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from essaymark.cli import app
from essaymark.errors import EssaymarkError
from essaymark.essays.reading import read_essays
from essaymark.essays.scale import Scale
from essaymark.essays.table import Essays
from essaymark.essays.writing import write_table
from essaymark.evaluation.sweep import blocks_of, make_topics
from essaymark.evaluation.sweep_summary import Outcome, summarise
from essaymark.evaluation.sweep_trials import LEARNERS, run_trial, settings_to_try
from essaymark.methods import METHODS
from essaymark.methods.published.features import catalogue, profiles
from essaymark.methods.published.optimized import Optimized
from essaymark.options import Options
from essaymark.progress import silent


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def outcome(marks, by_fold, by_block):
    seconds = dict.fromkeys(LEARNERS, [0.0] * 9)
    return Outcome(
        "", marks, Scale(-100, 100), np.arange(len(marks)) % 10, by_fold, by_block, [np.arange(3)], seconds
    )


def test_shared_work_gives_what_the_method_itself_gives(training):
    held_out = np.arange(len(training.marks)) % 4 == 0
    (scale,), kept, unseen = (
        training.scales,
        *(training.take(np.flatnonzero(rows)) for rows in (~held_out, held_out)),
    )
    trial = run_trial(
        profiles(training.essays.texts, silent), training.marks[:, 0], scale, held_out, False, False
    )
    for settings, estimates in list(zip(settings_to_try(), trial.estimates, strict=True))[::13]:
        expected = Optimized(settings).fit_trait(kept, None).predict(unseen.essays)
        assert estimates == pytest.approx(expected.clip(scale.low, scale.high), abs=1e-3), settings


def test_exhaustive_is_every_combination_and_covers_the_experiments():
    assert len(settings_to_try(exhaustive=True)) == 3 * 17 * 25 * 4
    assert set(settings_to_try()) < set(settings_to_try(exhaustive=True))


def test_on_noise_the_best_setting_flatters_itself_and_the_nested_estimate_does_not():
    random, shape = np.random.default_rng(0), (2, len(settings_to_try()), 100)
    runs = [
        summarise([outcome(random.normal(size=100), *random.normal(size=shape))], blocks_of(10))
        for _ in range(12)
    ]
    assert np.mean([each["best"]["r"] for each in runs]) > 0.2
    assert abs(np.mean([each["nested"]["r"] for each in runs])) < 0.08


def test_a_folds_own_marks_do_not_choose_its_setting():
    random = np.random.default_rng(0)
    marks, estimates = random.normal(size=100), random.normal(size=(2, len(settings_to_try()), 100))
    changed = np.where(np.arange(100) % 10 == 0, estimates[1, 7], marks)
    one, other = (
        summarise([outcome(m, *estimates)], blocks_of(10))["nested"]["settings_by_fold"]
        for m in (marks, changed)
    )
    assert one[0] == other[0]
    assert one != other


def test_knowing_each_prompts_mean_earns_no_correlation():
    random, shape = np.random.default_rng(0), (2, len(settings_to_try()), 500)
    prompts = [outcome(random.normal(mean, 1, 500), *random.normal(mean, 1, shape)) for mean in (0, 50)]
    assert summarise(prompts, blocks_of(10))["best"]["r"] < 0.15


def test_two_raters_are_averaged_and_a_sum_is_refused(sheet):
    first = np.arange(len(sheet)) % 5 + 2
    cells = {"rater": first, "other": first - np.arange(len(sheet)) % 2, "sum": 2 * first}
    rater, other, total = ([str(mark) for mark in marks] for marks in cells.values())
    essays = Essays(
        sheet.ids, sheet.texts, marks={"rater": rater}, extra={"other": ["", *other[1:]], "sum": total}
    )
    (topic,), _ = make_topics(essays, Options(), 4, "other")
    assert topic.marks[:4].tolist() == [2, 2.5, 4, 4.5]
    with pytest.raises(EssaymarkError, match="one rater's own marks"):
        make_topics(essays, Options(), 4, "sum")


def test_too_few_marks_and_other_languages_are_refused(sheet):
    with pytest.raises(EssaymarkError, match="needs 20 different essays"):
        make_topics(sheet, Options(), 10, None)
    marked = replace(sheet, marks={"score": [str(row % 4) for row in range(len(sheet))]})
    with pytest.raises(EssaymarkError, match="only English"):
        make_topics(marked, Options(language="de"), 10, None)


def test_the_sweep_command_writes_json_and_a_page(sheet, tmp_path):
    column = "<b>mark"
    marks = [str(1 + min(len(text) // 400, 4)) for text in sheet.texts]
    write_table({"essay": sheet.texts, column: marks}, tmp_path / "marked.csv")
    page = tmp_path / "sweep.html"
    results = json.loads(
        run("sweep", tmp_path / "marked.csv", "--score", column, "-k", 4, "--json", "-o", page)
    )
    assert results["best"]["r"] == max(each["r"] or 0 for each in results["settings"])
    assert results["nested"]["r"] > 0.8
    assert "characters" in [each["name"] for each in results["chosen_features"][:15]]
    html = page.read_text(encoding="utf-8")
    assert html.count("<figure") == 10
    assert column not in html


def test_the_features_command_writes_a_number_for_every_essay_and_feature(example_file, sheet, tmp_path):
    run("features", example_file, "-o", tmp_path / "features.csv")
    names = [feature.name for feature in catalogue()]
    table = read_essays(tmp_path / "features.csv", extra=names, needs_text=False)
    assert (table.ids, table.marks) == (sheet.ids, sheet.marks)
    assert np.isfinite(np.array([table.extra[name] for name in names], float)).all()
    assert list(map(float, table.extra["commas"])) == [text.count(",") for text in sheet.texts]


def test_the_methods_command_describes_every_setting():
    listed = {method["name"]: method for method in json.loads(run("methods", "--json"))}
    assert list(listed) == list(METHODS)
    assert all(setting["description"] for method in listed.values() for setting in method["settings"])
    defaults = {setting["name"]: setting["default"] for setting in listed["optimized"]["settings"]}
    assert {
        "learner": "svr",
        "normalise": "z-score",
        "sections": 6,
        "features": 100,
    }.items() <= defaults.items()
