import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from essaymark.essays.reading import read_essays
from essaymark.methods.published.features import NamedFeatures, catalogue
from essaymark.methods.published.features.ngrams import Stream
from essaymark.methods.published.hashed import CorpusCounts

NAMES = [feature.name for feature in catalogue()]


def features(text, corpus=()):
    return dict(zip(NAMES, NamedFeatures.fit(list(corpus)).features([text])[0], strict=True))


def test_there_are_over_300_with_their_own_names_and_descriptions():
    assert len({feature.description for feature in catalogue()}) == len(set(NAMES)) == len(NAMES) > 300
    assert all(re.fullmatch(r"[a-z][a-z0-9_]*", name) for name in NAMES)


def test_the_docs_table_is_current(script):
    documenter = script("document_features.py")
    stale = "run: python scripts/document_features.py"
    assert documenter["PAGE"].read_text(encoding="utf-8") == documenter["page"](), stale


def test_values_worked_out_by_hand():
    found = features("The dog chased the school bus. However, the dogs slept.")
    expected = {
        "sentences": 2,
        "words": 10,
        "characters": 43,
        "distinct_words": 8,
        "distinct_lemmas": 7,
        "distinct_words_square": 64,
        "sentence_length_mean": 5,
        "sentence_length_variance": 1,
        "word_repeat_distance": 3.5,  # "the" is word 0, 3 and 7
        "lemma_repeat_distance": 14 / 3,  # and "dog" is 1 and 8
        "distinct_used_3": 1,
        "distinct_from_length_6": 3,
        "determiner_words": 3,
        "determiner_distinct": 1,
        "determiner_character_share": 9 / 43,
        "past_verb_word_share": 0.2,
        "noun_phrase_count": 3,
        "compound_noun_length_max": 2,
        "contrast_markers": 1,
        "word_bigram_types": 14,  # 13 tokens and 2 ends; both sentences end alike
        "grammar_errors": 0,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "count", "text"),
    [
        ("agreement_errors", 4, "They walks home. The dogs is loud. She do not know. They was late."),
        ("determiner_errors", 3, "I ate a apple and an banana. This books are old."),
        ("verb_form_errors", 2, "She can walks. He did not went."),
        ("doubled_words", 1, "It was the the end."),
        ("missing_capitals", 2, "it rained, so i left."),
        ("misspellings", 2, "My freind @PERSON1 has 42 favourite storys."),
        (
            "grammar_errors",
            0,
            "He walks to an honest university. It might have been seen. Lots of money is spent.",
        ),
    ],
)
def test_errors(name, count, text):
    assert features(text)[name] == count


def test_an_essay_is_never_part_of_its_own_corpus(training):
    essay, *others = training.essays.texts
    assert features(essay, [essay, *others, essay]) == features(essay, others) != features(essay)


def test_perplexity_by_hand():
    stream = Stream("pair", order=2, alphabet=4, smoothing=1)
    known, unseen = (stream.padded(np.array(symbols), np.array([1, 0])) for symbols in ([1, 2], [1, 3]))
    counts = CorpusCounts.of([(0, stream.keys(known))]).elsewhere(1, stream.keys(unseen))
    # Alone, 1 and the end each have (1 + 1/4) / (3 + 1), and 3 has (0 + 1/4) / (3 + 1).
    chances = [(1 + 5 / 16) / 2, (0 + 1 / 16) / 2, 5 / 16]
    assert stream.perplexities(unseen, counts) == pytest.approx([np.prod(chances) ** (-1 / 3)])


@settings(max_examples=30)
@given(
    st.lists(
        st.sampled_from(["a", "an", "The", "dog", ".", "?!", "\n\n", "'", "é", "中", "7", "\0", "😀"]),
        max_size=12,
    )
)
def test_any_text_has_finite_features(pieces):
    assert np.isfinite(list(features(" ".join(pieces), ["The dog."]).values())).all()


def test_no_two_are_alike_on_real_essays(corpora):
    essays = read_essays(corpora / "asap" / "asap.tsv")
    texts = [essays.texts[row] for row in essays.by_prompt()["3"][:200]]
    values = NamedFeatures.fit(texts).features(texts)
    assert np.abs(np.triu(np.corrcoef(values.T), 1)).max() < 0.99999
