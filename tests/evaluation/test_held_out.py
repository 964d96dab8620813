"""Cross-validation: what is learned from, what is scored, and what is remembered."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from essaymark.errors import EssaymarkError
from essaymark.essays.table import Essays
from essaymark.evaluation import cache, fitting
from essaymark.evaluation.evaluate import evaluate
from essaymark.evaluation.folds import DEV, TEST, TRAIN, Design, make_folds
from essaymark.evaluation.learning_curve import forecast_marking
from essaymark.evaluation.scoring import options_by_method
from essaymark.evaluation.settings import Analysis
from essaymark.metrics import qwk
from essaymark.options import Options
from essaymark.training import train

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
PLAIN = Options(guards=False)


@pytest.fixture
def fits(monkeypatch, tmp_path):
    """The essays and keywords of every call to `train`, with an empty cache."""
    calls = []

    def recording(essays, options, **keywords):
        calls.append((essays, keywords))
        return train(essays, options, **keywords)

    monkeypatch.setattr(fitting, "train", recording)
    monkeypatch.setenv("ESSAYMARK_CACHE", str(tmp_path / "cache"))
    return calls


@pytest.fixture
def folds_file(marked_class, tmp_path):
    roles = ["test", "dev", "train", "train"]
    lines = [f"{id},{roles[at % 4]},{roles[(at + 1) % 4]}" for at, id in enumerate(marked_class.ids)]
    (tmp_path / "folds.csv").write_text("\n".join(["id,fold_0,fold_1", *lines]))
    return tmp_path / "folds.csv"


def by_length(count, seed=0, low=1, prompt=None):
    """Essays whose mark follows their length, with noise."""
    random = np.random.default_rng(seed)
    lengths = random.integers(20, 120, count)
    words = ["the", "school", "day", "should", "start", "later", "because", "we", "need", "sleep."]
    marks = np.clip(np.rint(lengths / 20 + random.normal(0, 0.6, count)), 1, 6).astype(int) + low - 1
    texts = [" ".join(random.choice(words, length)) for length in lengths]
    ids = [f"{prompt}{row}" for row in range(count)]
    return Essays(ids, texts, prompt and [prompt] * count, {"score": [str(mark) for mark in marks]})


def joined(*parts):
    marks = {"score": [mark for part in parts for mark in part.marks["score"]]}
    return Essays(
        *([cell for part in parts for cell in getattr(part, name)] for name in ("ids", "texts", "prompts")),
        marks,
    )


@given(
    st.lists(st.sampled_from([1, 2, 3, np.nan]), min_size=1, max_size=60),
    st.integers(2, 7),
    st.integers(0, 9),
)
def test_k_fold_tests_each_marked_essay_once_with_the_marks_spread_evenly(marks, k, seed):
    marks, names = np.array(marks), [str(row) for row in range(len(marks))]
    tested = [fold.tested for fold in make_folds(Essays(names, names), marks[:, None], Design(k=k), seed)]
    assert np.array_equal(sum(tested, np.zeros(len(marks))), ~np.isnan(marks))
    for level in set(marks[~np.isnan(marks)]):
        assert np.ptp([(marks[rows] == level).sum() for rows in tested]) <= 1


def test_repeated_splits_are_70_10_20_and_differ():
    essays = by_length(200)
    folds = make_folds(essays, np.array(essays.marks["score"], float)[:, None], Design(splits=3), 0)
    assert [[(fold.role == role).sum() for role in (TRAIN, DEV, TEST)] for fold in folds] == [
        [140, 20, 40]
    ] * 3
    assert (folds[0].tested & folds[1].tested).sum() < 25


def test_scores_are_those_of_a_model_trained_without_the_test_essays(marked_class, folds_file):
    options = Options(scale="1..6")
    found = evaluate(marked_class, options=options, design=Design(folds=folds_file, fold=0))
    test = marked_class.take(range(0, 41, 4))
    expected = train(marked_class.take([row for row in range(41) if row % 4]), options).assess(test.texts)
    assert found.predictions()["id"] == test.ids
    assert found.predictions()["raw"] == pytest.approx(expected.raw[:, 0].tolist())
    human, prompt = np.array(test.marks["score"], float), found.methods[0].prompts[0]
    assert found.methods[0].qwk.value == pytest.approx(qwk(human, expected.score[:, 0]))
    assert prompt.intervals.coverage.value == pytest.approx(
        np.mean((expected.low[:, 0] <= human) & (human <= expected.high[:, 0]))
    )
    assert prompt.intervals.width.value == pytest.approx(np.mean(expected.high - expected.low))
    assert [(result.method, result.floor) for result in found.methods] == [
        ("default", False),
        ("length", True),
    ]


@pytest.mark.parametrize(
    ("choice", "fitted", "tested"),
    [({}, {1, 2, 3}, {0}), ({"train_only": True}, {2, 3}, {0}), ({"on_dev": True}, {2, 3}, {1})],
)
def test_which_parts_are_fitted_and_scored(marked_class, folds_file, fits, choice, fitted, tested):
    found = evaluate(marked_class, ["length"], design=Design(folds=folds_file, fold=0, **choice))
    ((essays, keywords),) = fits
    assert {marked_class.ids.index(id) % 4 for id in essays.ids} == fitted
    assert {marked_class.ids.index(id) % 4 for id in found.predictions()["id"]} == tested
    assert (keywords["dev"] is not None) == (not choice)


def test_no_copy_of_a_test_essay_is_learned_from(marked_class, folds_file, fits):
    texts = list(marked_class.texts)
    texts[2] = texts[3] = f" {texts[0]}\n"
    marks = {"score": ["" if row == 3 else mark for row, mark in enumerate(marked_class.marks["score"])]}
    evaluate(
        replace(marked_class, texts=texts, marks=marks), ["length"], design=Design(folds=folds_file, fold=0)
    )
    assert set(fits[0][0].ids).isdisjoint([marked_class.ids[row] for row in (0, 2, 3)])


def test_marks_that_are_noise_show_no_agreement(marked_class):
    shuffles = [
        np.random.default_rng(seed).permutation(marked_class.marks["score"]).tolist() for seed in range(4)
    ]
    found = [evaluate(replace(marked_class, marks={"score": marks}), options=PLAIN) for marks in shuffles]
    assert np.mean([each.methods[0].qwk.value for each in found]) < 0.2


def test_large_folds_are_averaged_and_small_ones_pooled():
    for count, averaged in [(200, True), (60, False)]:
        found = evaluate(by_length(count), ["length"], options=PLAIN, design=Design(k=2))
        table = found.predictions()
        fold, human, machine = (np.array(table[name], float) for name in ("fold", "human", "machine"))
        each = [qwk(human[fold == number], machine[fold == number]) for number in (0, 1)]
        assert found.methods[0].qwk.value == pytest.approx(np.mean(each) if averaged else qwk(human, machine))
        assert found.methods[0].prompts[0].qwk_by_fold == pytest.approx(dict(enumerate(each)))


def test_a_withheld_score_counts_as_the_lowest_and_is_reviewed_first(marked_class):
    best = int(np.argmax(np.array(marked_class.marks["score"], float)))
    essays = replace(
        marked_class, texts=["" if row == best else text for row, text in enumerate(marked_class.texts)]
    )
    found = evaluate(essays, ["length"], options=PLAIN, analysis=Analysis(review_share=1 / 41))
    table, prompt = found.predictions(), found.methods[0].prompts[0]
    human = np.array(table["human"], float)
    machine = np.array([cell or human.min() for cell in table["machine"]], float)
    assert (prompt.withheld, table["machine"][best]) == (1, "")
    assert prompt.rounded["qwk"].value == pytest.approx(qwk(human, machine))
    assert prompt.qwk_not_withheld > prompt.qwk_pooled
    errors = (human - machine) ** 2
    assert prompt.review.at_share.error_removed >= errors[best] / errors.sum() - 1e-9
    assert [prompt.review.curve[end].qwk for end in (0, -1)] == pytest.approx([prompt.qwk_pooled, 1])
    assert prompt.disagreements[0].id == essays.ids[best]


def test_review_follows_doubt_and_its_baseline_is_random_review():
    found = evaluate(by_length(150), ["length"], options=PLAIN, design=Design(k=2))
    table, point = found.predictions(), found.methods[0].prompts[0].review.at_share
    human, machine = (np.array(table[name], float) for name in ("human", "machine"))
    rows = found.scored.runs[0].predictions
    picked = np.argsort(-rows.doubt - 1e6 * rows.must_review, kind="stable")[:30]
    errors = (human - machine) ** 2
    assert point.lift == pytest.approx(errors[picked].mean() / errors.mean())
    random = np.random.default_rng(0)
    at_random = [qwk(human, np.where(random.permutation(150) < 30, human, machine)) for _ in range(500)]
    assert point.random_qwk == pytest.approx(np.mean(at_random), abs=0.002)


def test_a_prompt_too_small_to_learn_is_left_out_with_its_reason():
    essays = joined(by_length(40, prompt="a"), by_length(2, 1, low=70, prompt="b"))
    found = evaluate(essays, ["length"], options=PLAIN)
    assert [prompt.prompt for prompt in found.methods[0].prompts] == ["a"]
    assert [(row.id, row.reason) for row in found.left_out] == [
        (id, "length could not learn its prompt") for id in ("b0", "b1")
    ]


def test_cross_prompt_learns_from_the_other_prompt_and_scores_on_its_own_scale(fits):
    essays = joined(by_length(60, prompt="a"), by_length(60, 1, low=21, prompt="b"))
    found = evaluate(essays, ["length"], design=Design(cross_prompt=True))
    assert [{id[0] for id in fitted.ids} for fitted, _ in fits] == [{"b"}, {"a"}]
    assert [prompt.scale for prompt in found.methods[0].prompts] == ["1..6", "21..26"]
    assert min(prompt.rounded["qwk"].value for prompt in found.methods[0].prompts) > 0.8


def test_traits_are_evaluated_apart_and_may_be_partly_marked(marked_class):
    letters = [
        "" if row < 5 else "FFDCBA"[int(mark) - 1] for row, mark in enumerate(marked_class.marks["score"])
    ]
    found = evaluate(replace(marked_class, marks=marked_class.marks | {"style": letters}), options=PLAIN)
    assert [(r.trait, r.n) for r in found.methods if not r.floor] == [("score", 41), ("style", 36)]
    assert set(found.predictions()["style_machine"]) <= set("FDCBA")


def test_a_published_method_is_scored_as_published_beside_our_calibration(marked_class):
    found = evaluate(marked_class, ["naive-bayes", "default"], options=Options(settings={"smoothing": "2"}))
    assert found.provenance.options["naive-bayes"] == {
        "settings": {"smoothing": "2"},
        "guards": False,
        "augment": False,
    }
    assert found.provenance.options["default"]["settings"] == {}
    assert [result.calibrated_qwk is not None for result in found.methods] == [True, False, False]
    assert len(found.comparisons) == 3
    with pytest.raises(EssaymarkError, match="no setting 'smothing'"):
        options_by_method(["naive-bayes", "default"], Options(settings={"smothing": "2"}))


def test_a_saved_model_warns_of_essays_that_it_learned_from(marked_class):
    model = train(marked_class.take(range(25)))
    assert "trained on 5 of" in evaluate(marked_class.take(range(20, 41)), model=model).verdict.headline
    new = marked_class.take(range(25, 41))
    found = evaluate(new, model=model)
    assert "trained on" not in found.verdict.headline
    expected = qwk(np.array(new.marks["score"], float), model.assess(new.texts).score[:, 0])
    assert found.methods[0].qwk.value == pytest.approx(expected)
    assert found.methods[1].floor


def test_a_saved_model_meets_marks_beyond_its_scale_and_refuses_another_scale():
    essays = by_length(80)
    model = train(essays.take([row for row in range(40) if essays.marks["score"][row] != "6"]), PLAIN)
    found = evaluate(essays.take(range(40, 80)), model=model)
    assert (found.methods[0].n, found.methods[0].prompts[0].scale) == (40, "1..6")
    with pytest.raises(EssaymarkError, match="one scale"):
        evaluate(by_length(20, low=50), model=model)


def test_the_cache_serves_only_the_same_run(marked_class, fits, monkeypatch, tmp_path):
    def refits(essays=marked_class, options=PLAIN, **more):
        before = len(fits)
        result = evaluate(essays, ["length"], options=options, design=Design(k=2), **more)
        return len(fits) - before, result.to_json()

    count, first = refits()
    assert count == 2
    assert refits() == (0, first)
    entries = list((tmp_path / "cache").rglob("*.npz"))
    for encoding in ("utf-8", "utf-32-le"):
        assert not any("school".encode(encoding) in entry.read_bytes() for entry in entries)
    entries[0].write_bytes(entries[0].read_bytes()[:99])
    assert refits() == (1, first)
    assert refits(cache=False)[0] == 2
    assert refits(options=replace(PLAIN, scale="0..9"))[0] == 2
    assert refits(replace(marked_class, texts=["Another essay.", *marked_class.texts[1:]]))[0] == 2
    monkeypatch.setattr(cache, "code_digest", lambda: "a later version")
    assert refits()[0] == 2


@pytest.mark.parametrize(
    ("file", "matters"),
    [("methods/default.py", True), ("evaluation/fitting.py", True), ("cli/score.py", False)],
)
def test_a_change_to_the_scoring_code_changes_its_digest(tmp_path, file, matters):
    copy = shutil.copytree(cache.PACKAGE, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"))
    before = cache.code_digest.__wrapped__(copy)
    (copy / file).write_text("changed = True\n")
    assert (cache.code_digest.__wrapped__(copy) != before) == matters


def test_the_learning_curve_learns_from_fewer_marks_and_ends_on_the_headline(fits):
    analysis = Analysis(learning_curve=True)
    found = evaluate(by_length(64), ["length"], options=PLAIN, design=Design(k=2), analysis=analysis)
    (curve,) = found.learning_curves
    assert curve.marks == [8, 16, 24, 32]
    assert curve.qwk[-1] == pytest.approx(found.methods[0].qwk.value)
    assert min(sum(map(bool, essays.marks["score"])) for essays, _ in fits) <= 8


@pytest.mark.parametrize(
    ("ceiling", "slope", "more", "words"),
    [
        (0.9, 0.8, 200, "Mark about 200 more"),
        (0.6, 0.2, None, "unlikely"),
        (0.85, 0.05, None, "marked enough"),
    ],
)
def test_forecast(ceiling, slope, more, words):
    # 0.9 - 0.8 / 256 ** 0.25 is 0.7, which is 156 marks away: the answer rounds that up.
    sizes = np.array([10, 20, 40, 80.0])
    _, found, answer = forecast_marking(sizes, ceiling - slope * sizes**-0.25, 100, 0.7)
    assert found == more
    assert words in answer


@pytest.mark.parametrize(
    ("table", "design", "message"),
    [
        ("id,a\nnobody,test\n", {}, "gives no fold to any essay"),
        ("id,a\ns01,tset\n", {}, "holds tset"),
        ("id,a\ns01,test\ns01,train\n", {}, "twice: s01"),
        ("id,f1,f2\ns01,test,train\n", {"fold": 0}, "one of: 1, 2"),
        ("id,a\ns01,test\n", {"on_dev": True}, "no dev part"),
        ("id,a\ns01,train\n", {}, "test no marked essay"),
        ("id,a\ns01,test\n", {"k": 3}, "different ways"),
    ],
)
def test_faulty_folds_are_refused(marked_class, tmp_path, table, design, message):
    (tmp_path / "folds.csv").write_text(table)
    with pytest.raises(EssaymarkError, match=message):
        evaluate(marked_class, ["length"], design=Design(folds=tmp_path / "folds.csv", **design))


def test_folds_may_be_one_column_of_numbers(marked_class, tmp_path):
    lines = [f"{id},{at % 3 + 1}" for at, id in enumerate(marked_class.ids[:-1])]
    (tmp_path / "folds.csv").write_text("\n".join(["id,fold", *lines]))
    found = evaluate(marked_class, ["length"], options=PLAIN, design=Design(folds=tmp_path / "folds.csv"))
    assert found.predictions()["fold"] == [at % 3 + 1 for at in range(40)]
    assert [row.id for row in found.left_out] == marked_class.ids[-1:]
