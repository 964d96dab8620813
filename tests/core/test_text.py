import unicodedata
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from essaymark import EssaymarkError
from essaymark.text.batch import Batch, chunks
from essaymark.text.language import language_of, lexicon
from essaymark.text.lookup import MISSING, Lookup
from essaymark.text.measures import MEASURES
from essaymark.text.ngrams import ngram_sets
from essaymark.text.tokens import tokenise

PROSE = st.text(st.sampled_from("ab É.,'\"!?-@1 \n\u200b中😀"), max_size=60) | st.text(max_size=30)


def pieces(text, bounds=None):
    tokens = tokenise([text])
    bounds = tokens.sentence_bounds if bounds else range(len(tokens.word) + 1)
    return [text[tokens.start[first] : tokens.end[stop - 1]] for first, stop in pairwise(bounds)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don’t stop... at 3.5%!", ["Don’t", "stop", "...", "at", "3.5", "%", "!"]),
        ("l'eau, café", ["l", "'", "eau", ",", "café"]),
        ("@CAPS1 said 'no'", ["@CAPS1", "said", "'", "no", "'"]),
        ("我们 ok😀", ["我", "们", "ok", "😀"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
    ],
)
def test_tokens(text, expected):
    assert pieces(text) == expected


def test_sentences_keep_abbreviations_and_closing_quotes():
    text = 'Mr. Fox ran. "Stop!" we said.Then\nhe did'
    assert pieces(text, bounds=True) == ["Mr. Fox ran.", '"Stop!"', "we said.", "Then\nhe did"]


@pytest.mark.parametrize(
    "typed",
    [
        "“It’s  a\u00a0well—\nknown   café…”\r\n",
        "'It`s a well - known caf\u00adé ...'",
        unicodedata.normalize("NFD", '"It\'s a well--known café..."'),
    ],
)
def test_how_text_was_typed_leaves_no_trace(typed):
    plain, other = Batch(['"It\'s a well-known café..."']), Batch([typed])
    assert other.tokens.characters.tolist() == plain.tokens.characters.tolist()
    assert other.measures.tolist() == plain.measures.tolist()


@given(st.lists(PROSE, min_size=1, max_size=5))
def test_an_essay_reads_the_same_in_any_batch(texts):
    together = Batch(texts).measures
    assert together.shape == (len(texts), len(MEASURES))
    assert np.isfinite(together).all()
    np.testing.assert_allclose(together, [Batch([text]).measures[0] for text in texts])


@given(st.lists(st.lists(st.integers(1, 4), max_size=12), min_size=1, max_size=4))
def test_ngram_sets_have_one_member_for_each_distinct_ngram(runs):
    symbols = np.array([symbol for run in runs for symbol in run], np.uint32)
    sets = ngram_sets(symbols, np.cumsum([0, *map(len, runs)]), 3, 22)
    distinct = [{tuple(run[at : at + n]) for n in (1, 2, 3) for at in range(len(run))} for run in runs]
    assert np.diff(sets.bounds).tolist() == list(map(len, distinct))


@given(st.lists(st.integers(0, 40), max_size=30), st.lists(st.integers(0, 40), max_size=30))
def test_lookups_agree_with_lists(keys, wanted):
    found = Lookup(np.array(keys, np.uint32) << 8).find(np.array(wanted, np.uint32) << 8)
    assert found.tolist() == [keys.index(key) if key in keys else MISSING for key in wanted]


@given(st.lists(st.lists(st.sampled_from("abc,"), max_size=20), min_size=1, max_size=3))
def test_words_and_runs_come_back_only_within_their_own_essay(essays):
    batch = Batch(map(" ".join, essays))
    for size, found in ((1, batch.first_word), (2, batch.first_pair), (3, batch.recurrence.first_triple)):
        runs = [
            (row, *words[max(end - size, 0) : end])
            for row, words in enumerate(essays)
            for end in range(1, len(words) + 1)
        ]
        assert found.tolist() == [runs.index(run) for run in runs]


def test_word_frequencies_are_wordfreqs():
    from wordfreq import zipf_frequency

    for language, text in (("en", "The don't xylophone qqqzx"), ("de", "Straße Über")):
        expected = [zipf_frequency(word, language) for word in text.split()]
        np.testing.assert_allclose(lexicon(language).zipf(tokenise([text]).word), expected, atol=0.02)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("I think that school should start later because we are tired.", "en"),
        ("Ich finde, dass die Schule später anfangen soll, weil wir müde sind.", "de"),
        ("Je pense que l'école doit commencer plus tard parce que nous sommes fatigués.", "fr"),
        ("Ninafikiri shule inapaswa kuanza baadaye kwasababu tumechoka", "und"),
    ],
)
def test_the_language_is_read_off_the_text(text, language):
    assert language_of([text]) == language


def test_a_named_language_wins_and_must_be_known():
    assert language_of(["plain English"], "DE-at") == "de"
    with pytest.raises(EssaymarkError, match="--language"):
        language_of([], "klingon")


def test_chunks_hold_every_row_once():
    texts = ["x" * 300_000] * 7 + ["y"] * 1200
    found = list(chunks(texts, range(len(texts))))
    assert np.concatenate(found).tolist() == list(range(len(texts)))
    assert len(found) > 3
