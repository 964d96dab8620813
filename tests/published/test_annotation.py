import os
import sqlite3
import stat
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from essaymark import workers
from essaymark.text import annotation, text_cache
from essaymark.text.annotation import annotate
from essaymark.text.annotation_pipeline import Field, run_pipeline
from essaymark.text.plain import plain
from essaymark.text.spellcheck import corrected, is_misspelled
from essaymark.text.wordnet import synonyms

TEXT = "The yellow buses were leaving Chicago. A bus leaves daily."


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ESSAYMARK_CACHE", str(tmp_path))
    return tmp_path / "annotations"


@pytest.fixture
def annotated(monkeypatch):
    """The texts that reach spaCy."""
    texts = []

    def recording(task, depth):
        texts.extend(task)
        return run_pipeline(task, depth)

    monkeypatch.setattr(annotation, "run_pipeline", recording)
    return texts


def test_finds_sentences_lemmas_tags_phrases_and_entities():
    (essay,) = annotate([TEXT])
    tokens = np.array(essay.tokens())
    lemma = dict(zip(tokens, essay[Field.LEMMA], strict=True))
    assert tokens[essay[Field.OPENS_SENTENCE] > 0].tolist() == ["The", "A"]
    assert lemma["buses"] == lemma["bus"] != lemma["leaves"] == lemma["leaving"]
    assert tokens[essay.tagged("NNS")].tolist() == ["buses"]
    assert essay[Field.PHRASE][0] == 3
    assert "Chicago" in tokens[essay[Field.ENTITY] > 0]


def test_the_tagger_alone_gives_the_whole_pipelines_tags(training):
    texts = [plain(text) for text in training.essays.texts[:5]]
    for tags, full in zip(run_pipeline(texts, "tags"), run_pipeline(texts, "full"), strict=True):
        assert np.array_equal(tags, full[:, : tags.shape[1]])


def test_an_essay_is_annotated_once_however_it_is_typed(cache, annotated):
    first = annotate([TEXT, TEXT, ""])
    again = annotate([TEXT.replace(". ", ".\r\n\u00a0"), ""]) + annotate([TEXT], "tags")
    assert annotated == [TEXT, ""]
    assert np.array_equal(first[0].table, again[0].table)
    assert len(again[1]) == 0


def test_tags_in_the_cache_do_not_pass_for_a_full_annotation(cache):
    annotate([TEXT], "tags")
    assert annotate([TEXT])[0].table.shape[1] == len(Field)


def test_the_cache_is_private_and_spells_out_no_word(cache):
    annotate(["Pelicans eat fish."]), annotate(["Penguins eat crab."])
    assert os.name != "posix" or stat.S_IMODE(cache.stat().st_mode) == 0o700
    with sqlite3.connect(cache / "entries.sqlite") as database:
        one, other = (
            zlib.decompress(cells[1:]) for (cells,) in database.execute("SELECT cells FROM entries")
        )
    database.close()
    assert one == other


def test_the_cache_forgets_its_oldest_essays(cache, annotated, monkeypatch):
    monkeypatch.setattr(text_cache, "MOST_ESSAYS", 2)
    annotate(["One.", "Two.", "Three."], "tags")
    annotate(["One.", "Three."], "tags")
    assert annotated[3:] == ["One."]


def test_a_damaged_cache_costs_only_time(cache):
    cache.mkdir()
    (cache / "entries.sqlite").write_text("not a database" * 100)
    assert annotate([TEXT])[0].tokens()[:2] == ["The", "yellow"]


def test_a_text_in_several_pieces_keeps_its_offsets():
    words = ["x" * 50, "is", "long"] * 800
    assert annotate([" ".join(words)], "tags")[0].tokens() == words


@given(st.text(st.characters(), max_size=80))
def test_tokens_cover_any_text(text):
    (essay,) = annotate([text], "tags")
    assert "".join(essay.tokens()) == essay.text.replace(" ", "")


def test_other_processes_give_the_same_tables(monkeypatch):
    monkeypatch.setattr(workers, "usable_cores", lambda: 2)
    calls = [([TEXT], "tags"), (["Short."], "tags")]
    for (table,), call in zip(workers.in_parallel(run_pipeline, calls, most_workers=2), calls, strict=True):
        assert np.array_equal(table, run_pipeline(*call)[0])


@pytest.mark.parametrize("variable", ["OMP_NUM_THREADS", "LOKY_MAX_CPU_COUNT"])
def test_a_limit_of_one_core_starts_no_process(monkeypatch, variable):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setenv(variable, "1")
    assert set(workers.in_parallel(os.getpid, [()] * 4, most_workers=4)) == {os.getpid()}


@pytest.mark.parametrize(
    "word", ["favorite", "favourite", "realise", "centres", "travelled", "don't", "dog's", "caps1"]
)
def test_right_spellings_are_left_alone(word):
    assert not is_misspelled(word)
    assert corrected(word) == word


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("becuase", "because"),
        ("dont", "don't"),
        ("belive", "believe"),
        ("usefull", "useful"),
        ("qqxzj", "qqxzj"),
    ],
)
def test_misspellings_are_corrected_by_one_edit(wrong, right):
    assert is_misspelled(wrong)
    assert corrected(wrong) == right


def test_synonyms_are_found_through_regular_and_irregular_forms():
    found = synonyms(["cars", "children"])
    assert {"automobile", "kid"} <= found
    assert "bicycle" not in found
