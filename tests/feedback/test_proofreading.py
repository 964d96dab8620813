from importlib.resources import files
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from essaymark.feedback.passages import Passage, corrected, sentences_of
from essaymark.feedback.proofreading import proofread
from essaymark.feedback.spelling import words_in


def mended(text, given=frozenset()):
    return corrected(Passage(0, len(text), text), proofread(text, sentences_of(text), given))


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("I definately recieve alot of help.", "I definitely receive a lot of help."),
        ("Becuase we dont have the informashon.", "Because we don't have the information."),
        ("The goverment is diffrent tommorow.", "The government is different tomorrow."),
        ("We went tothe libary with my freind.", "We went to the library with my friend."),
        ("There is many reasons, and they has one.", "There are many reasons, and they have one."),
        ("We could of won, but he don’t care.", "We could have won, but he doesn't care."),
        ("She ate a apple and an banana.", "She ate an apple and a banana."),
        ("Then i saw that i’m late for the the bus.", "Then I saw that I’m late for the bus."),
        ("Their is a bus for kids with there parents.", "There is a bus for kids with their parents."),
        ("Its a problem if your not awake.", "It's a problem if you're not awake."),
        ("It is to early, and nine is better then eight.", "It is too early, and nine is better than eight."),
        ("I am agree that we can to sleep.", "I agree that we can sleep."),
        ("We didn't went because it is more easier.", "We didn't go because it is easier."),
        ("we like school. it is close.", "We like school. It is close."),
    ],
)
def test_slips_are_corrected(written, meant):
    assert mended(written) == meant


@pytest.mark.parametrize(
    "text",
    [
        "My neighbour realised that the colourful theatre had cancelled its programme.",
        "The paediatric centre analysed the manoeuvres of a sceptical traveller in grey pyjamas.",
        "My neighbor realized that the colorful theater had canceled its program.",
        "Parth and Aneta met Oluwaseun in Llandudno. Thandiwe was there with the NAACP.",
        "Dear @CAPS1, I told @PERSON2 and @jonsmth about it on @DATE1.",
        "You can see it at www.exampel.org/abuot or write to me at jsmth@exampel.org today.",
        "We take selfies for the livestream and then we unfollow the influencers.",
        "The word was broken at the end of a line, as in infor-\nmation for the class.",
        "It took an hour for a European to earn an honest MBA at a university with a one-way door.",
        "Does it make sense? Why does he have one, and did she go? Let it go.",
        "One of the students is late, and the number of people is small.",
        "What it is is a plan that he had had, and I know that that is true.",
        "You could of course wait, e.g. until noon or approx. one, i.e. after lunch.",
        "If I were there, I would thank you for your A in the class.",
        "It is open to many people, and if it is better then we will go.",
        "As was his wont, he made a list of the reasons.\nfirst of all the cost\nb) the time",
        "Plan A is fine, and vitamin A and iron are in it.",
        "She said it twice. Ich habe keine Zeit und bin leider schon weg. Then she left.",
    ],
)
def test_good_writing_is_left_alone(text):
    assert mended(text) == text


@pytest.mark.parametrize("pool", ["encyclopedic", "essays", "speeches", "true_facts"])
def test_edited_prose_has_no_corrections(pool):
    text = files("essaymark.attacks").joinpath(f"pools/{pool}.txt").read_text(encoding="utf-8")
    assert len(text.split()) > 400
    assert proofread(text, sentences_of(text)) == []


def test_a_word_of_the_question_is_right():
    text = "I think that the gloaning is a good thing."
    assert mended(text) != text
    assert mended(text, words_in("What is the gloaning?")) == text


@given(
    st.lists(st.sampled_from(["i", "a", "the", "dont", "apple", "its", ". ", "\n\n", "é😀", "’", "thier"]))
)
def test_corrections_are_in_order_and_change_something(words):
    text = " ".join(words)
    found = proofread(text, sentences_of(text))
    assert all(one.end <= other.start for one, other in pairwise(found))
    assert all(text[each.start : each.end] not in ("", each.replacement) for each in found)


@given(st.text(st.sampled_from('ab .!\n"😀')))
def test_sentences_quote_the_text_exactly(text):
    sentences = sentences_of(text)
    assert all(text[each.start : each.end] == each.text for each in sentences)
    assert "".join("".join(each.text.split()) for each in sentences) == "".join(text.split())
