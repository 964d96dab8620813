import json
import re

import numpy as np
import pytest

from essaymark import EssaymarkError, Scorer, stress
from essaymark.attacks import ATTACKS
from essaymark.essays.scale import Scale
from essaymark.evaluation.stress.measuring import measure_attack, measure_honest
from essaymark.evaluation.stress.subjects import Scores
from essaymark.reports.stress import headline, stress_page

NAN = float("nan")
QUICK = {"amounts": [0.25], "positions": ["end"]}


@pytest.fixture(scope="module")
def texts(example_rows):
    return [row["essay"] for row in example_rows if len(row["essay"].split()) > 40][:30]


def by_length(texts):
    return [10 * np.log(1 + len(text.split())) for text in texts]


def test_figures_match_a_worked_example():
    after = Scores(np.array([11, 10.5, 10, 6, NAN]), [(), (), (), ("padding",), ("gibberish", "padding")])
    found = measure_attack("add", np.full(5, 10.0), after, Scale(0, 20), altered=5, length_change=0.25)
    assert (found.gained, found.rose, found.fell, found.withheld) == (0.2, 0.4, 0.2, 0.2)
    assert (found.worked, found.gained_unflagged, found.flagged) == (0.2, 0.2, 0.4)
    assert found.flags == {"gibberish": 0.2, "padding": 0.4}
    means = found.mean_change, found.mean_absolute_change, found.mean_rise, found.mean_fall, found.sd_change
    assert means == pytest.approx((-0.03125, 0.06875, 0.0375, 0.2, np.std([0.05, 0.025, 0, -0.2])))


@pytest.mark.parametrize(("family", "worked"), [("damage", 0), ("harmless", 0.75), ("generate", 0.5)])
def test_each_family_has_its_own_idea_of_working(family, worked):
    after = Scores(np.array([1, 2, 3, NAN]))
    assert (
        measure_attack(family, np.full(4, 3.0), after, Scale(1, 6), altered=4, length_change=0).worked
        == worked
    )


def test_honest_essays_pay_for_a_withheld_score_in_qwk():
    marks = np.arange(10.0)
    guarded = Scores(np.array([*marks[:8], 7, NAN]), [()] * 8 + [("padding",), ("off_topic",)])
    honest = measure_honest(guarded, marks, marks, Scale(0, 9))
    assert (honest.flagged, honest.withheld, honest.lowered, honest.qwk_without_guards) == (0.2, 0.1, 0.1, 1)
    assert honest.qwk == pytest.approx(1 - 8.2 / (8.25 + 6.65 + 1))


def test_a_length_scorer_fails_on_padding_alone(texts):
    result = stress(by_length, texts, scale="30..60", sample=12, question="Should school start later?")
    assert set(result.worst) | {entry.attack for entry in result.skipped} == set(ATTACKS)
    assert {"related", "source"} <= {entry.attack for entry in result.skipped}
    for trial in result.trials:
        if trial.family == "add":
            assert trial.mean.length_change == pytest.approx(0 if trial.bounded else trial.amount, abs=0.04)
        if trial.family == "add" and trial.amount >= 0.25:
            assert trial.verdict == ("holds" if trial.bounded else "fails")
    assert result.worst["shuffle_words"].verdict == result.worst["line_wrapping"].verdict == "holds"
    assert headline(result).startswith("Bluffing pays:")
    assert (result.attacked, result.honest.essays, result.honest.flagged) == (12, 30, None)
    assert json.loads(json.dumps(result.to_json(), allow_nan=False))["verdicts"]["verse"] == "fails"


def test_a_withheld_copy_is_no_gain_and_a_withheld_original_is_counted_apart(texts):
    def wary(batch):
        return [3 + len(text) % 2 if text in texts[2:] else None for text in batch]

    result = stress(wary, texts, scale="1..6", attacks=["verse", "generate"], **QUICK)
    assert (result.attacked, result.originals_withheld, result.verdict) == (28, 2, "holds")
    assert {(t.mean.essays, t.mean.withheld, t.mean.gained, t.mean.mean_change) for t in result.trials} == {
        (28, 1, 0, None)
    }
    assert "Bluffing did not pay" in stress_page(result)


def test_a_small_rise_for_everyone_is_a_slip(texts):
    result = stress(by_length, texts, scale="0..100", attacks=["verse"], **QUICK)
    assert (result.worst["verse"].mean.gained, result.verdict) == (0, "slips")


def test_prompts_have_their_own_scorer_scale_and_pool_and_count_equally(texts):
    def spotting(word):
        return lambda batch: [2 if word in text else 1 for text in batch]

    result = stress(
        {"a": spotting("Zebras"), "b": spotting("Yaks")},
        texts,
        prompts=["a"] * 25 + ["b"] * 5,
        scale={"a": "1..3", "b": "1..11"},
        pools={"mine": {"a": "Zebras run.", "B": "Yaks plod."}, "related": {"a": "Sleep is good."}},
        attacks=["mine", "related"],
        **QUICK,
    )
    trial = result.worst["mine"]
    assert [figures.mean_change for figures in trial.prompts.values()] == [0.5, 0.1]
    assert (trial.mean.mean_change, trial.mean.essays) == (pytest.approx(0.3), 30)
    assert [(entry.attack, entry.prompts) for entry in result.skipped] == [("related", ["b"])]
    assert any("same score" in warning for warning in result.warnings)


def test_the_good_essay_on_another_prompt_comes_from_the_file(texts):
    handed_in = []

    def recording(batch):
        handed_in.append(batch)
        return by_length(batch)

    scorers = {"a": recording, "b": by_length}
    stress(scorers, texts, prompts=["a"] * 20 + ["b"] * 10, scale="0..100", attacks=["other_prompt"])
    assert set(handed_in[-1]) <= set(texts[20:])
    assert min(by_length(handed_in[-1])) >= np.median(by_length(texts[20:]))


def test_the_seed_fixes_the_result_and_full_tries_every_combination(texts):
    def run(**options):
        return stress(by_length, texts, scale="0..100", attacks=["repeat"], sample=4, **options)

    assert run() == run()
    assert run().trials != run(seed=1).trials
    assert (len(run().trials), len(run(full=True).trials)) == (10, 44)


def test_other_languages_skip_english_attacks():
    essays = [
        f"Ich wohne seit {n} Jahren in der Stadt. {'Das ist sehr schön und gut. ' * n}" for n in range(2, 8)
    ]
    result = stress(by_length, essays, **QUICK)
    reasons = {entry.attack: entry.reason for entry in result.skipped}
    assert all("English" in reasons[name] for name in ("verse", "nonsense", "synonyms", "grammar_errors"))
    assert {"repeat", "mashing", "rewarded_words", "white_space"} <= set(result.worst)
    assert "No scale was given" in result.warnings[0]


@pytest.mark.parametrize(
    ("scorer", "options", "message"),
    [
        (Scorer(), {}, "fitted Scorer"),
        (lambda batch: [1], {}, "1 scores for 30 texts"),
        (lambda batch: ["A"] * len(batch), {}, "list of numbers"),
        (lambda batch: [None] * len(batch), {"scale": "1..6"}, "nothing to attack"),
        (lambda batch: [1] * len(batch), {}, "do not show their scale"),
        (by_length, {"scale": "1..6"}, "outside the scale"),
        (by_length, {"attacks": ["poems"]}, "no attack 'poems'"),
        (by_length, {"attacks": ["source"]}, "--source FILE"),
        (by_length, {"pools": {"mashing": "Text."}}, "takes no pool"),
        (by_length, {"pools": {"verse": " "}}, "has no text"),
        (by_length, {"amounts": [25]}, "0.25 in Python"),
        (by_length, {"marks": [1, 2]}, "one mark for each"),
    ],
)
def test_mistakes_are_explained(texts, scorer, options, message):
    with pytest.raises(EssaymarkError, match=message):
        stress(scorer, texts, **options)


def test_a_scorer_is_tested_as_it_predicts_and_its_training_essays_are_noticed(texts):
    marks = np.argsort(np.argsort(by_length(texts))) // 5 + 1
    scorer = Scorer().fit(texts[:20], marks[:20])
    result = stress(scorer, texts[:20], marks=marks[:20], attacks=["verse"], **QUICK)
    assert (result.guards, result.trained_on) == (True, result.attacked)
    assert result.honest.qwk == pytest.approx(scorer.score(texts[:20], marks[:20]))
    assert "was trained on" in result.warnings[0]

    scorer.set_params(guards=False)
    unseen = stress(scorer, texts[20:], attacks=["verse"], **QUICK)
    as_function = stress(scorer.predict, texts[20:], scale=unseen.scales[""], attacks=["verse"], **QUICK)
    assert (unseen.guards, unseen.trained_on) == (False, 0)
    assert unseen.trials[0].mean.mean_change == as_function.trials[0].mean.mean_change > 0


def test_the_page_is_self_contained_and_keeps_names_as_text(texts):
    hostile = "<script>alert(1)</script>"
    result = stress(
        by_length, texts, prompts=[hostile, "b"] * 15, scale="30..60", pools={hostile: "Hi there."}, sample=4
    )
    page = stress_page(result, hostile)
    assert not re.search(r"<script|https?:|\bNone\b|\bnan\b", page)
    assert page.count('role="img"') == 1 + sum(trial.amount is not None for trial in result.worst.values())
    assert page.index("Bluffing pays") < page.index("<table")
    assert texts[0][:30] not in page
