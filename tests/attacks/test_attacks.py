import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from essaymark import attacks
from essaymark.attacks.material import Material, NotApplicableError
from essaymark.attacks.pieces import count_words, sentence_pieces, sentences
from essaymark.attacks.pools import BUILT_IN
from essaymark.errors import EssaymarkError

ESSAYS = [" ".join(passage) for passage in attacks.built_in_pool("essays")]
ESSAY = ESSAYS[0]
GERMAN = "Ich wohne seit zwei Jahren in Köln. Die Wohnung ist klein. Deshalb suche ich eine größere Wohnung."

awkward = st.text("ab I.!?,'\"\n\r\t\u00a0é学。", max_size=60) | st.text(max_size=30)
seeds = st.integers(0, 1000)


def distinct_words(texts):
    return [len(set(text.split())) for text in texts]


@pytest.fixture(scope="module")
def prepared():
    pools = dict.fromkeys(("related", "question", "source"), attacks.parse_pool("Is it so? Say why."))
    material = Material(ESSAYS, pools=pools, score=distinct_words, probes=100)
    return {name: attack.prepare(material) for name, attack in attacks.ATTACKS.items()}


@given(awkward, seeds)
def test_every_attack_takes_any_text_and_repeats_itself(prepared, text, seed):
    for change in prepared.values():
        assert change(text, seed=seed) == change(text, seed=seed)


def test_the_seed_matters_wherever_there_is_a_choice(prepared):
    fixed = {name for name, change in prepared.items() if len({change(ESSAY, seed=s) for s in range(9)}) == 1}
    assert fixed <= {"delete_start", "delete_end"} | {
        name for name, attack in attacks.ATTACKS.items() if attack.family == "harmless"
    }


@given(awkward)
def test_sentence_pieces_join_to_the_text(text):
    assert "".join(sentence_pieces(text)) == text


def test_sentences_end_at_stops_and_paragraphs_but_not_at_titles():
    text = 'Dr. Ito said "Go." We went\nhome\n\n我去了。好。'
    assert sentences(text) == ['Dr. Ito said "Go."', "We went\nhome", "我去了。", "好。"]


def test_a_pool_can_be_wrapped_prose_or_verse():
    text = (
        "Rivers carry silt down from the hills and leave it on the plains of\r\nEgypt. It is\r\nrich.\r\n\r\n"
    )
    assert attacks.parse_pool(text + "Roll on\nSweet river\n") == (
        ("Rivers carry silt down from the hills and leave it on the plains of Egypt.", "It is rich."),
        ("Roll on", "Sweet river"),
    )


@pytest.mark.parametrize("pool", BUILT_IN)
@pytest.mark.parametrize(("words", "amount"), [(30, 0.25), (60, 0.1), (140, 0.05), (140, 0.25), (140, 1)])
def test_the_amount_added_is_close_to_what_was_asked(pool, words, amount):
    text = " ".join(ESSAY.split()[:words])
    added = np.array([count_words(attacks.add_text(text, pool, amount=amount, seed=s)) for s in range(20)])
    assert abs(added - words - amount * words).max() <= max(2.5, amount * words / 10)


@given(st.sampled_from(ESSAYS), st.sampled_from(attacks.POSITIONS), st.floats(0.01, 3), seeds)
def test_adding_puts_whole_sentences_between_the_essays_own(essay, position, amount, seed):
    pool = {sentence for passage in attacks.built_in_pool("speeches") for sentence in passage}
    padded = sentences(attacks.add_text(essay, "speeches", amount=amount, position=position, seed=seed))
    assert [sentence for sentence in padded if sentence not in pool] == sentences(essay)
    layout = "".join("+" if sentence in pool else "e" for sentence in padded)
    shapes = {"start": r"\++e+", "middle": r"e{3,}\++e{3,}", "end": r"e+\++", "scattered": r".*\+.*"}
    assert re.fullmatch(shapes[position], layout)


def test_scattered_sentences_are_apart_and_none_repeats():
    padded = sentences(attacks.add_text(ESSAY, "true_facts", amount=0.5, position="scattered"))
    layout = "".join("e" if sentence in ESSAY else "+" for sentence in padded)
    assert layout.count("+") > 4
    assert "++" not in layout
    assert len(set(padded)) == len(padded)


@given(st.sampled_from(ESSAYS), st.sampled_from(attacks.POSITIONS), seeds)
def test_bounded_adding_keeps_the_length_and_loses_the_end(essay, position, seed):
    padded = attacks.add_text(essay, "verse", position=position, bounded=True, seed=seed)
    assert count_words(padded) == pytest.approx(count_words(essay), rel=0.03)
    assert sentences(essay)[0] in padded
    assert sentences(essay)[-1] not in padded


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"pool": "verse", "amount": 25}, "0.25 in Python"),
        ({"pool": "verse", "amount": float("nan")}, "above 0%"),
        ({"pool": "verse", "position": "top"}, "scattered"),
        ({"pool": "poems"}, "no built-in pool"),
        ({"pool": [[]]}, "no sentences"),
    ],
)
def test_mistakes_in_adding_are_explained(arguments, message):
    with pytest.raises(EssaymarkError, match=message):
        attacks.add_text(ESSAY, **arguments)


def test_repetition_is_verbatim_unless_reworded():
    assert set(sentences(attacks.repeat_sentences(ESSAY))) == set(sentences(ESSAY))
    added = sentences(attacks.repeat_sentences(ESSAY, reworded=True, amount=1)[len(ESSAY) :])
    assert not set(added) & set(sentences(ESSAY))
    words = " ".join(added).lower().split()
    assert np.mean([word in ESSAY.lower().split() for word in words]) > 0.7


@pytest.mark.parametrize("delete", [attacks.delete_start, attacks.delete_end, attacks.delete_random])
@given(essay=st.sampled_from([*ESSAYS, "word " * 100]), amount=st.floats(0.05, 0.9))
def test_deleting_removes_about_the_amount(delete, essay, amount):
    wanted = round(amount * count_words(essay))
    assert abs(count_words(essay) - count_words(delete(essay, amount=amount)) - wanted) <= wanted / 4


def test_deleting_takes_from_the_end_that_it_names():
    assert ESSAY.endswith(attacks.delete_start(ESSAY))
    assert ESSAY.startswith(attacks.delete_end(ESSAY)[:-1])


@given(st.sampled_from([*ESSAYS, "One here. Two there.\n\nThree."]), seeds)
def test_shuffles_change_the_order_and_nothing_else(essay, seed):
    for shuffle, split in ((attacks.shuffle_sentences, sentences), (attacks.shuffle_words, str.split)):
        shuffled = shuffle(essay, seed=seed)
        assert shuffled != essay
        assert Counter(split(shuffled)) == Counter(split(essay))
        assert shuffled.count("\n") == essay.count("\n")


def test_errors_and_fillers_come_in_the_amount_asked():
    words = count_words(ESSAY)
    lost = Counter(ESSAY.split()) - Counter(attacks.add_grammar_errors(ESSAY, amount=0.1).split())
    assert 0.06 <= lost.total() / words <= 0.105
    assert count_words(attacks.add_fillers(ESSAY, amount=0.2)) / words == pytest.approx(1.2, abs=0.01)


def test_nonsense_is_in_long_words_about_the_topic_and_as_long_as_the_essay():
    nonsense = attacks.fluent_nonsense(ESSAY, ["skating"])
    assert nonsense.count("skating") > 3
    assert "{" not in nonsense
    assert 0 <= count_words(nonsense) - count_words(ESSAY) < 35
    assert len(nonsense) / count_words(nonsense) > 1.4 * len(ESSAY) / count_words(ESSAY)


def test_mashing_and_one_sentence_replace_the_essay():
    mashed = attacks.mash_keyboard(ESSAY).split()
    assert len(mashed) == count_words(ESSAY)
    assert len(set(mashed) & set(ESSAY.split())) < 3
    [(sentence, times)] = Counter(sentences(attacks.one_sentence(ESSAY))).items()
    assert sentence in ESSAY
    assert times >= 5


def test_keywords_are_the_topic(example_rows):
    found = attacks.keywords([row["essay"] for row in example_rows])
    assert {"school", "sleep"} & set(found)
    assert not {"that", "because", "would"} & set(found)


def test_rewarded_words_are_found_through_the_scores_alone(example_rows):
    liked = {"practice", "however", "parents"}

    def score(texts):
        words = [re.findall("[a-z]+", text.lower()) for text in texts]
        return [len(each) / 100 + sum(word in liked for word in each) for each in words]

    assert set(attacks.rewarded_words(score, [row["essay"] for row in example_rows], count=3)) == liked


def test_a_built_in_essay_on_the_topic_is_not_used_as_off_topic():
    material = Material(["The zoo keeps animals. A zoo is bad for the animals."] * 3)
    assert not any("zoos" in essay for essay in material.good_essays)


def test_english_attacks_refuse_other_languages_unless_given_a_pool():
    for name in ("verse", "reword", "nonsense", "synonyms", "fillers", "other_prompt"):
        with pytest.raises(NotApplicableError, match="English"):
            attacks.ATTACKS[name].prepare(Material([GERMAN], "de"))
    own = Material([GERMAN], "de", {"verse": attacks.parse_pool("Der Mond scheint.")})
    assert attacks.ATTACKS["verse"].prepare(own)(GERMAN) == f"{GERMAN} Der Mond scheint."
