import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from essaymark import read_essays
from essaymark.essays.documents.document import Document
from essaymark.essays.documents.headings import without_heading

BODY = "School uniforms save money, and they save time on dark mornings."
QUESTION = (
    "Some towns ban cars from their centres. Should ours do the same? Write an essay that takes a side."
)


@pytest.mark.parametrize(
    "heading",
    [
        "Ida Marsh", "Name: Ida Marsh", "name: ida marsh", "By Ida Marsh", "Marsh, Ida", "Ida J. Marsh",
        "José de la Peña", "IDA MARSH", "Name: Ida Marsh Date: 3/4/26 Period: 2",
        "Ida Marsh\tPeriod 3\tMarch 4, 2026", "Ida Marsh - English 10",
        "Ida Marsh\nProfessor Lee\nENG 101\nOctober 5th, 2026", "Ida\nMrs. Lee\n5/10/26",
        "Name\nIda Marsh\nClass\n9B", "Student Name: Ida Marsh\nStudent ID: 004512\nWord count: 512",
        "Ida Marsh\nMs. O'Neil\nAP Language and Composition\n12 May 2026", "Name: ____Ida Marsh____",
        "Marsh 1\nIda Marsh\nMr. Lee\nEnglish 9, Period 2\n4 March 2026",
        "Ida Marsh\nMr. Lee\nWorld History 2\n3/4/26",
    ],
)  # fmt: skip
@pytest.mark.parametrize("opening", ["", "School Uniforms\n", "Dear Ms. Lee,\n"])
def test_a_heading_is_cut_and_recorded(heading, opening):
    document = without_heading(Document(f"{heading}\n{opening}{BODY}"))
    assert document.text == opening + BODY
    assert [removal.text for removal in document.removed] == heading.split("\n")


@pytest.mark.parametrize(
    "opening",
    [
        "Dear Principal Marsh", "Dear Editor,", "To Whom It May Concern:", "Mr. Lee,",
        "Ida Marsh was my best friend.", "My name is Ida Marsh", "March 4, 2026 was the worst day of my life",
        "Class: it divides us all in the end.", "Name one thing that you could not live without",
        "Mr. Lee shouted.", "Boom!", "September 11, 2001.", "School Uniforms", "A Day To Remember",
        "i think we need them", "By Monday morning", "School", "Date night", "Period. End of story.",
        "Why Wear Them?", "Ida Marsh.", "School: a place to learn", "Grade 9 was hard",
    ],
)  # fmt: skip
def test_the_essays_own_opening_stays(opening):
    text = f"{opening}\n{BODY}"
    assert without_heading(Document(text), ["marshida"]) == Document(text)


def test_a_known_name_is_cut_under_a_title_and_at_the_end_but_not_from_a_signature():
    text = f"On uniforms\nida marsh\n{BODY}\nMarsh 2\n{BODY}\nPage 2 of 2\nIda Marsh\n(24 words)"
    assert without_heading(Document(text), ["marshida"]).text == f"On uniforms\n{BODY}\n{BODY}"
    letter = Document(f"{BODY}\nYours,\nIda Marsh")
    assert without_heading(letter, ["marshida"]) == letter


@given(
    st.lists(
        st.sampled_from(["Ida Marsh", "Name:", "3/4/26", BODY, "", "Page 2", "Dear Sir", "Cats"]), max_size=9
    )
)
def test_every_line_is_kept_or_recorded(lines):
    document = without_heading(Document("\n".join(lines)))
    after = document.text.split("\n") + [removal.text for removal in document.removed]
    assert sorted(filter(None, after)) == sorted(filter(None, lines))
    assert document.text.count(BODY) == lines.count(BODY)


@pytest.mark.parametrize(
    "pasted",
    [
        f"{QUESTION}\n\n", f"Prompt: {QUESTION}\n", f"Question 1\n{QUESTION.upper()}\n", f"{QUESTION} ",
        textwrap.fill(QUESTION, 30) + "\n", QUESTION.replace("? ", "?\n\n") + "\n\n",
        f"Ida Marsh\n{QUESTION}\n", f"{QUESTION}\nName: Ida Marsh\n",
    ],
)  # fmt: skip
def test_a_given_question_is_cut(pasted, put):
    essays = read_essays(put("a.txt", pasted + BODY), question=QUESTION)
    assert essays.texts == [BODY]
    assert " ".join(sorted(" ".join(cut.text for cut in essays.removed[0]).split())) == " ".join(
        sorted(pasted.split())
    )


@pytest.mark.parametrize(
    "opening",
    [
        "Some towns ban cars from their centres. Ours should too. ",
        "Some towns ban cars from their\ncentres, and I agree. ",
        "Ban cars\n",
    ],
)
def test_an_answer_in_the_questions_words_stays(opening, put):
    assert read_essays(put("a.txt", opening + BODY), question=QUESTION).texts == [opening + BODY]


@pytest.mark.parametrize(
    ("opening", "is_cut"),
    [
        (f"{QUESTION}\n\n", True),
        ("Dear Editor,\n\n", False),
        ("I think that school should start later.\n\n", False),
    ],
)
def test_an_opening_that_many_share_is_cut_only_if_it_sets_a_task(
    opening, is_cut, put, example_rows, tmp_path
):
    own = [row["essay"] for row in example_rows[:8]]
    texts = [opening * (number % 2) + text for number, text in enumerate(own)]
    for number, text in enumerate(texts):
        put(f"{number}.txt", text)
    assert read_essays(tmp_path).texts == (own if is_cut else texts)


def test_copies_of_one_essay_are_left_whole(put, essay, tmp_path):
    text = "\n\n".join(essay * 2)
    for number in range(5):
        put(f"{number}.txt", text)
    assert read_essays(tmp_path).texts == [text] * 5
