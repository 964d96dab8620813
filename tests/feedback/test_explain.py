import re
import subprocess
import sys
from dataclasses import replace
from html import unescape

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from essaymark import EssaymarkError, Essays, Options, read_essays, save_model, score_essays, train
from essaymark.feedback.effects import MOST_PASSAGES, Subject
from essaymark.feedback.explain import explain_scores
from essaymark.feedback.parts import PARTS, score_parts
from essaymark.feedback.passages import Correction, Passage, corrected
from essaymark.guards.findings import Span
from essaymark.reports.feedback import page_names, pieces_of, render_feedback, write_feedback


@pytest.fixture(scope="module")
def essays(example_file):
    return read_essays(example_file)


@pytest.fixture(scope="module")
def scores(essays):
    return score_essays(essays)


@pytest.fixture(scope="module")
def feedback(essays, scores):
    return {each.result.id: each for each in explain_scores(essays, scores)}


def explained(essays, model=None, options=None, rows=None):
    return explain_scores(essays, score_essays(essays, model, options), options, rows=rows)


def shown(feedback):
    """The words on a student's page."""
    body = render_feedback([feedback]).split("<body>")[1]
    return " ".join(unescape(re.sub("<[^>]+>", "", body)).split())


def unrounded(model, texts, guards=False):
    return model.assess(texts, guards=guards).stretched[:, 0]


@pytest.mark.parametrize("method", ["default", "length", "naive-bayes"])
def test_a_sentence_effect_is_what_taking_it_out_does(essays, method):
    model = train(essays, Options(method=method))
    found = [each for each in explained(essays, model, rows=range(4)) if not each.set_aside]
    assert any(abs(effect.points) > 0.001 for each in found for effect in each.effects.passages)
    for each in found:
        for passage, points in each.effects.passages:
            whole, rest = unrounded(model, [each.text, each.text.replace(passage.text, "")])
            assert points == pytest.approx(whole - rest, abs=1e-6)
        assert bool(each.parts) == (method != "naive-bayes")


def test_the_effect_of_the_corrections_is_what_making_them_does(feedback, scores):
    each = feedback["s01"]
    mended = corrected(Passage(0, len(each.text), each.text), each.corrections)
    assert "There are many" in mended
    before, after = unrounded(scores.model, [each.text, mended])
    assert each.effects.corrections == pytest.approx(after - before, abs=1e-6)


def test_the_parts_add_up_to_the_score(feedback, scores):
    scored = [each for each in feedback.values() if each.effects]
    totals = [sum(each.parts.values()) + each.effects.set_aside for each in scored]
    averages = unrounded(scores.model, [each.text for each in scored], guards=True) - totals
    assert np.ptp(totals) > 3
    assert np.ptp(averages) < 1e-5


def test_each_part_answers_to_what_it_is_named_for(essays, scores):
    texts = [text for text in essays.texts if text]
    by_length = score_parts(Subject(train(essays, Options(method="length")), "", 0), texts)
    assert np.abs(by_length[:, 1:]).max() < 1e-6 < by_length[:, 0].std()
    text = max(texts, key=lambda text: text.count(","))
    *_, before, after = score_parts(Subject(scores.model, "", 0), [*texts, text, text.replace(",", "")])
    change = dict(zip(PARTS, np.abs(after - before), strict=True))
    assert change["Punctuation"] > 2 * max(change["Sentences"], change["Vocabulary"])


def test_every_essay_gets_two_or_three_steps_about_its_own_words(feedback):
    for each in feedback.values():
        assert len(each.steps) in ((2, 3) if each.text else (0,))
        for step in each.steps:
            assert each.text[step.quote.start : step.quote.end] == step.quote.text
            assert not re.search("write more|longer", step.advice + step.title, re.IGNORECASE)
    assert len({step.title for each in feedback.values() for step in each.steps}) >= 7


def test_a_score_has_its_range_and_a_mark_is_the_teachers(feedback):
    grade = feedback["s01"].result.grades[0]
    assert f"Computer’s score {grade.score} on a scale from 1 to 6" in shown(feedback["s01"])
    assert f"between {grade.low} and {grade.high}" in shown(feedback["s01"])
    assert "Your teacher’s mark 2 " in shown(feedback["s32"])
    assert "most likely" not in shown(feedback["s32"])
    assert "No score yet. No text arrived." in shown(feedback["s39"])


def test_text_that_was_set_aside_is_shown_and_not_blamed_on_the_rest(essays, scores):
    text = essays.texts[1]
    again = text.split("\n\n")[1]
    [each] = explained(Essays(["a"], [f"{text}\n\n{again}\n\n{again}"]), scores.model)
    page = shown(each)
    assert "Provisional score" in page
    assert "was counted once" in page
    assert each.steps[0].title == "Say it once"
    assert each.effects.set_aside <= 0
    assert all(effect.passage.end <= len(text) for effect in each.effects.passages)
    assert not re.search("cheat|padding|plagiar|bluff|suspic", page, re.IGNORECASE)


def test_no_page_shows_another_student(essays, tmp_path):
    names = [f"Pupil{row}Name" for row in range(len(essays))]
    texts = [*essays.texts[:-1], essays.texts[1]]
    found = explained(replace(essays, texts=texts, names=names, rows=None))
    index = write_feedback(found, tmp_path).read_text(encoding="utf-8")
    assert f"Compare it with {names[1]}" in index
    for each in found:
        page = unescape((tmp_path / f"{each.result.id}.html").read_text(encoding="utf-8"))
        assert set(re.findall(r"Pupil\d+Name|\bs\d\d\b", page)) == {each.result.name}
        assert "another essay" not in page
        assert "href" not in page
        assert not [text for text in texts if text[:60] not in each.text and text[:60] in page]


def test_markup_stays_text(scores, essays, tmp_path):
    markup = "<script>alert(1)</script>"
    write_feedback(
        explained(Essays([markup], [f"{markup} {essays.texts[1]}"]), scores.model), tmp_path, [markup]
    )
    pages = [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()]
    assert len(pages) == 2
    assert all("<script" not in page and "&lt;script&gt;" in page for page in pages)


def test_with_no_marks_there_is_advice_and_no_score(essays):
    [each] = explained(replace(essays, marks={}), rows=[0])
    assert "Your teacher has still to mark" in shown(each)
    assert (each.effects, each.parts) == (None, {})
    assert each.corrections
    assert each.steps


def test_each_trait_has_its_own_grade(essays):
    marks = essays.marks["score"]
    [each] = explained(replace(essays, marks={"ideas": marks, "style": ["2", *marks[1:]]}), rows=[0])
    assert "ideas: Computer’s score" in shown(each) or "ideas: Provisional score" in shown(each)
    assert "style: Your teacher’s mark 2" in shown(each)
    assert "lowered the score for ideas" in shown(each)


def test_another_language_gets_no_english_corrections():
    sentences = [
        "Die Schule beginnt bei uns sehr früh am Morgen.",
        "Ich bin dann oft müde und kann nicht gut lernen.",
        "Meine Freunde finden das auch, also was tun wir?",
        "Ein späterer Anfang wäre für alle Kinder besser.",
        "Am Nachmittag hätten wir trotzdem genug Zeit für Sport.",
        "Darum bitte ich die Lehrer, darüber zu sprechen.",
    ]
    texts = [" ".join(sentences[:count]) for count in range(1, 7)]
    found = explained(
        Essays(list("abcdef"), texts, marks={"score": [*"11234", ""]}), None, Options(guards=False)
    )
    assert not any(each.corrections or each.proofread for each in found)
    assert "were not checked" in shown(found[-1])
    assert found[-1].effects.passages
    assert len(found[-1].steps) >= 2


def test_a_long_essay_is_rescored_a_bounded_number_of_times(essays, scores):
    [each] = explained(Essays(["a"], [" ".join(essays.texts)]), scores.model, Options(guards=False))
    assert 1 < len(each.effects.passages) <= MOST_PASSAGES


@given(st.lists(st.text() | st.sampled_from(["index", "INDEX", "a", "A", "a~2", "../a", "con", "é" * 300])))
def test_file_names_are_safe_and_distinct(ids):
    names = page_names(ids)
    assert len({name.casefold() for name in [*names, "index.html", "con.html"]}) == len(ids) + 2
    assert all(re.fullmatch(r"\w[\w~-]*\.html", name) and len(name.encode()) < 255 for name in names)


@given(st.lists(st.integers(0, 20), min_size=4, max_size=4))
def test_highlights_leave_the_text_whole(places):
    text, (start, end), (first, last) = "abcdefghijklmnopqrst", sorted(places[:2]), sorted(places[2:])
    pieces = pieces_of(
        text, [Span(start, end, "padding", "")], [Correction(first, last, "", "", "")] * (first < last)
    )
    assert "".join(piece.text for piece in pieces) == text
    assert "".join(piece.text for piece in pieces if piece.set_aside) == text[start:end]
    assert all(piece.text == text[first:last] for piece in pieces if piece.correction)


def test_other_files_in_the_folder_are_left_alone(feedback, tmp_path):
    (tmp_path / "notes.html").write_text("mine")
    write_feedback([feedback["s01"]], tmp_path)
    write_feedback([feedback["s01"]], tmp_path)
    (tmp_path / "s02.html").write_text("mine too")
    with pytest.raises(EssaymarkError, match=r"s02\.html, which essaymark did not write"):
        write_feedback([feedback["s03"], feedback["s02"]], tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "index.html",
        "notes.html",
        "s01.html",
        "s02.html",
    ]
    assert [(tmp_path / name).read_text() for name in ("notes.html", "s02.html")] == ["mine", "mine too"]


def test_the_command_needs_no_extra(example_file, scores, tmp_path):
    save_model(scores.model, tmp_path / "model")
    absent = "import sys; sys.modules.update(dict.fromkeys(['spacy', 'nltk', 'fastapi', 'torch']))"
    command = [sys.executable, "-c", f"{absent}; from essaymark.cli import main; main()"]
    arguments = ["explain", example_file, "-m", tmp_path / "model", "-o", tmp_path / "new" / "pages"]
    done = subprocess.run([*command, *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    assert len(list((tmp_path / "new" / "pages").iterdir())) == 43
    refused = subprocess.run([*command, "serve"], capture_output=True, text=True)
    assert refused.returncode == 1
    assert refused.stderr.count("\n") == refused.stderr.count('pip install ".[web]"') == 1
