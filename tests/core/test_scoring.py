from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from essaymark import (
    EssaymarkError,
    Essays,
    Options,
    join_marks,
    read_essays,
    score_essays,
    train,
    write_table,
)
from essaymark.essays.limits import MAX_ESSAY_CHARACTERS
from essaymark.metrics import qwk
from essaymark.plan import read_scales
from essaymark.starter import marking_order


def remarked(essays, change):
    return replace(essays, marks={"score": [cell and change(int(cell)) for cell in essays.marks["score"]]})


def rows(scores):
    return {
        row[0]: dict(zip(scores.table, row, strict=True)) for row in zip(*scores.table.values(), strict=True)
    }


def test_a_third_of_the_marks_score_the_class(sheet, marked):
    table = rows(score_essays(sheet))
    assert list(table) == sheet.ids
    for id, mark in zip(sheet.ids, sheet.marks["score"], strict=True):
        assert table[id]["by"] == ("human" if mark else "model")
        assert not mark or table[id]["score"] == mark
    pairs = [
        (mark, table[id]["score"])
        for id, mark in zip(marked.ids, marked.marks["score"], strict=True)
        if table[id]["by"] == "model"
    ]
    assert qwk(*np.array(pairs, float).T) > 0.75
    assert {id: row["flags"] for id, row in table.items() if row["flags"]} == {
        "s25": "padding",
        "s39": "empty",
    }
    assert (table["s39"]["score"], table["s39"]["review"]) == ("", True)


def test_a_marked_essays_estimate_is_made_without_its_mark(marked):
    wrong = replace(
        marked,
        marks={
            "score": [
                "1" if id == "s06" else mark
                for id, mark in zip(marked.ids, marked.marks["score"], strict=True)
            ]
        },
    )
    assert rows(score_essays(wrong))["s06"]["raw"] > 4.5


@given(st.lists(st.integers(0, 41), min_size=1, max_size=6), st.text(max_size=40))
def test_a_score_depends_on_its_own_essay_alone(sheet, model, picks, noise):
    texts = [noise, *(sheet.texts[pick] for pick in picks), noise]
    together, alone = model.assess(texts), [model.assess([text]) for text in texts]
    np.testing.assert_array_equal(together.raw, np.vstack([each.raw for each in alone]))
    assert together.flags == [each.flags[0] for each in alone]


@pytest.mark.parametrize(
    "spell",
    [
        lambda mark: "FDCBAA"[mark - 1],
        lambda mark: ["A1", "A2", "B1", "B2", "C1", "C2"][mark - 1],
        lambda mark: f"{mark / 2:g}",
        lambda mark: str(mark - 3),
        lambda mark: str(mark * 40),
    ],
)
def test_scores_are_spelled_as_the_marks_are(sheet, spell):
    table = score_essays(remarked(sheet, spell)).table
    assert {*table["score"], *table["low"], *table["high"]} == {"", *map(spell, range(1, 7))}


def test_the_same_mark_throughout_says_why_nothing_is_learned(sheet):
    with pytest.raises(EssaymarkError, match="same score"):
        score_essays(remarked(sheet, lambda mark: "3"))


def test_a_cell_that_is_no_mark_is_named_and_reviewed(sheet):
    scores = score_essays(replace(sheet, marks={"score": ["EX", *sheet.marks["score"][1:]]}))
    assert any("'EX' in row 2" in note for note in scores.notes)
    assert rows(scores)["s01"]["review"]


def test_marks_that_stop_short_of_the_scale_send_better_essays_to_review(sheet):
    partial = remarked(sheet, lambda mark: str(mark) if mark <= 4 else "")
    scores = score_essays(partial)
    assert "beyond" in rows(scores)["s06"]["reason"]
    assert any("--scale" in note for note in scores.notes)
    assert rows(score_essays(partial, options=Options(scale="1..6")))["s06"]["score"] in ("5", "6")


def test_under_ten_marks_every_score_goes_to_review(marked):
    table = score_essays(replace(marked, marks={"score": marked.marks["score"][:6] + [""] * 34})).table
    assert table["review"] == [False] * 6 + [True] * 34


def test_a_persons_mark_beyond_the_models_scale_is_kept(sheet, model):
    scores = score_essays(replace(sheet, marks={"Mark": ["7", *[""] * 41]}), model)
    assert (scores.table["score"][0], scores.table["by"][0]) == ("7", "human")


def test_another_traits_marks_are_not_taken_for_the_models(marked):
    model = train(replace(marked, marks={"grammar": marked.marks["score"]}))
    assert set(score_essays(marked, model).table["by"]) == {"model"}


def test_each_prompt_has_its_own_scale_and_an_unknown_one_gets_no_score(marked):
    marks = [
        mark if row % 2 else str(int(mark) * 10 + row % 7) for row, mark in enumerate(marked.marks["score"])
    ]
    model = train(replace(marked, prompts=["big", "small"] * 20, marks={"score": marks}))
    assert model.groups == (("big",), ("small",))
    scores = score_essays(Essays(["a", "b", "c"], [marked.texts[5]] * 3, ["Big", "small", "new"]), model)
    big, small, new = scores.table["score"]
    assert (int(big) > 40, int(small) <= 6, new) == (True, True, "")
    assert any("'new'" in note for note in scores.notes)
    with pytest.raises(EssaymarkError, match="prompt column"):
        model.assess(marked.texts)


def test_small_prompts_on_one_scale_are_learned_together(marked):
    model = train(replace(marked, prompts=[f"p{row % 10}" for row in range(len(marked))]))
    assert [len(group) for group in model.groups] == [10]


def test_neighbouring_scales_are_not_taken_for_one():
    marks = {
        "a": "0" * 4 + "1" * 40 + "2" * 90 + "3" * 90 + "4" * 36,
        "b": "1" * 4 + "2" * 26 + "3" * 110 + "4" * 100 + "5" * 20,
    }
    prompts = [prompt for prompt, cells in marks.items() for _ in cells]
    essays = Essays(list(map(str, range(520))), [""] * 520, prompts, {"score": [*marks["a"], *marks["b"]]})
    plan = read_scales(essays, Options())
    assert (str(plan.scale("a")), str(plan.scale("b"))) == ("0..4", "1..5")


def test_traits_are_scored_at_once_and_may_be_missing(marked):
    reverse = [str(7 - int(mark)) if row % 2 else "" for row, mark in enumerate(marked.marks["score"])]
    table = score_essays(replace(marked, marks={"ideas": marked.marks["score"], "errors": reverse})).table
    assert {"ideas", "ideas_raw", "errors_low", "errors_high"} <= set(table)
    assert table["errors_by"][:2] == ["model", "human"]
    assert np.corrcoef(table["ideas_raw"], table["errors_raw"])[0, 1] < -0.5


def test_the_review_budget_takes_flags_first_and_then_doubt(sheet, model):
    unmarked = replace(sheet, marks={})
    scores = score_essays(unmarked, model, review_share=0.25)
    review, found = np.array(scores.table["review"]), scores.assessment
    assert review.sum() == round(0.25 * len(sheet))
    assert review[found.must_review].all()
    assert found.doubt[review & ~found.must_review].min() >= found.doubt[~review].max()
    assert rows(score_essays(unmarked, model, review_share=0))["s39"]["review"]
    audited = [
        reason for reason in score_essays(unmarked, model, audit=0.5).table["reason"] if "audit" in reason
    ]
    assert 12 < len(audited) < 30
    with pytest.raises(EssaymarkError, match="from 0 to 1"):
        score_essays(unmarked, model, review_share=20)


def test_with_no_marks_there_is_an_order_and_no_grade(sheet):
    scores = score_essays(replace(sheet, marks={}))
    table = rows(scores)
    assert set(scores.table["score"]) == {""}
    assert table["s06"]["percentile"] > 85 > 15 > table["s18"]["percentile"]
    assert table["s39"]["percentile"] is None
    first = sorted(row["percentile"] for row in table.values() if "first" in row["reason"])
    assert np.diff([0, *first, 100]).max() < 20
    assert "leans on length" in scores.notes[0]
    assert sorted(marking_order(sheet)) == [row for row, text in enumerate(sheet.texts) if text]


def test_a_long_essay_is_read_whole_up_to_the_limit(marked, model):
    long = " ".join(marked.texts)
    found = model.assess([long, f"{long} The very last words count too."], guards=False)
    assert found.stretched[0] != found.stretched[1]
    assert "too_long" in model.assess([long]).flags[0]
    with pytest.raises(EssaymarkError, match="limit"):
        model.assess(["a" * (MAX_ESSAY_CHARACTERS + 1)])


def test_short_answers_are_scored():
    right = [
        "the mitochondria",
        "mitochondria",
        "in the mitochondria",
        "Mitochondria make it",
        "its mitochondria",
    ]
    wrong = ["the nucleus", "nucleus", "in the cell wall", "Ribosomes make it", "its membrane"]
    essays = Essays(
        list(map(str, range(30))), (right + wrong) * 3, marks={"score": (["1"] * 5 + ["0"] * 5) * 3}
    )
    assert train(essays).assess(["The mitochondria.", "The nucleus."]).score[:, 0].tolist() == [1, 0]


def test_adversarial_training_pays_less_for_padding(marked):
    from essaymark.attacks import add_text

    padded = [add_text(text, "speeches", amount=0.5) for text in marked.texts]
    gains = []
    for augment in (False, True):
        model = train(marked, Options(guards=False, augment=augment))
        gains.append(np.mean(model.assess(padded).raw - model.assess(marked.texts).raw))
    assert gains[1] < gains[0]


@pytest.mark.parametrize("spell", [lambda mark: f"{mark + 10}/20", lambda mark: f"{mark + 80}%"])
def test_fractions_and_percentages_may_not_show_the_whole_scale_either(sheet, spell):
    assert (
        "beyond"
        in rows(score_essays(remarked(sheet, lambda mark: spell(mark) * (mark <= 4))))["s06"]["reason"]
    )


def test_a_few_marks_on_another_scale_are_not_pooled(marked):
    marks = [str(int(mark) * 4 + row % 3) for row, mark in enumerate(marked.marks["score"][:20])]
    sheet = replace(
        marked, prompts=["long"] * 20 + ["short"] * 20, marks={"score": [*marks, *"123212", *[""] * 14]}
    )
    assert set(score_essays(sheet).table["score"][20:]) <= {*"123"}


def test_a_prompt_whose_scale_is_borrowed_goes_to_review_and_says_so(marked):
    sheet = replace(
        marked, prompts=["a"] * 30 + ["b"] * 10, marks={"score": marked.marks["score"][:33] + [""] * 7}
    )
    scores = score_essays(sheet)
    assert all(scores.table["score"])
    assert scores.table["review"][33:] == [True] * 7
    assert any("together" in note for note in scores.notes)


def test_a_stray_mark_is_refused_under_a_saved_model_too(sheet, model):
    with pytest.raises(EssaymarkError, match="row 2"):
        score_essays(replace(sheet, marks={"score": ["44", *[""] * 41]}), model)


def test_a_models_scores_never_come_back_as_marks(sheet, tmp_path):
    write_table({**score_essays(sheet).table, "essay": sheet.texts}, tmp_path / "out.csv")
    assert read_essays(tmp_path / "out.csv").marks == sheet.marks
    assert join_marks(replace(sheet, marks={}), tmp_path / "out.csv").marks == sheet.marks


def test_a_sheet_of_marks_adds_to_the_essays_own(sheet, tmp_path):
    write_table({"id": ["s01", "s03"], "mark": ["2", "4"]}, tmp_path / "marks.csv")
    assert join_marks(sheet, tmp_path / "marks.csv").marks["mark"] == [
        "2",
        "",
        "4",
        *sheet.marks["score"][3:],
    ]
