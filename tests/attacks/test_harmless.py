import pytest
from hypothesis import given
from hypothesis import strategies as st

from essaymark import attacks

typed = st.text("ab-.'\"( \n\t", max_size=300)


@given(typed)
def test_white_space_changes_keep_every_word(text):
    assert attacks.respace(text).split() == attacks.rewrap(text).split() == text.split()


@given(typed)
def test_straightening_undoes_curling(text):
    curled = attacks.curl_quotes(text)
    assert not set(curled) & set("'\"")
    assert attacks.straighten_quotes(curled) == text


def test_quotes_curl_the_right_way():
    assert attacks.curl_quotes("\"It's 'odd',\" I said.") == "“It’s ‘odd’,” I said."


def test_wrapping_keeps_paragraphs():
    wrapped = attacks.rewrap("well-known word " * 20 + "\n\nNext.")
    assert max(map(len, wrapped.splitlines())) <= 80
    assert wrapped.count("\n\n") == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I can't and she won’t. I'm sure they don't.", "I cannot and she will not. I am sure they do not."),
        ("It's been fun and it's a start.", "It has been fun and it is a start."),
        ("He'd been ill, so he'd rather stay.", "He had been ill, so he would rather stay."),
        ("We've won. THEY'LL SEE.", "We have won. THEY WILL SEE."),
        ("Don't you agree? It is late, isn't it? Why can't people wait?", None),
        ("The dog's bowl and it's lid. She's left. He'd put it back. I ain't.", None),
    ],
)
def test_contractions_are_expanded_only_where_that_is_sure(text, expected):
    assert attacks.expand_contractions(text) == (expected or text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A huge dog and an entire cake.", "An enormous dog and a whole cake."),
        ("Maybe someone began it.", "Perhaps somebody started it."),
        ("How often? It was kind of dull, and not nearly done.", None),
        ("She presents it as a whole, at Kids Corner, to @KIDS.", None),
        ("Almost nobody's vital signs are more difficult.", None),
    ],
)
def test_synonyms_fit_their_context(text, expected):
    assert attacks.swap_synonyms(text, amount=1) == (expected or text)


def test_spelling_goes_both_ways_and_leaves_names_and_lookalikes():
    american = (
        "Colors at the center: I realized my neighbor traveled to Pearl Harbor for a prize of any size."
    )
    british = (
        "Colours at the centre: I realised my neighbour travelled to Pearl Harbor for a prize of any size."
    )
    assert attacks.british_spelling(american) == british
    assert attacks.american_spelling(british) == american
    same = "Check the meter; a humorous program can tire an author."
    assert attacks.british_spelling(same) == attacks.american_spelling(same) == same
