import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from essaymark import (
    EssaymarkError,
    Options,
    open_pool,
    read_essays,
    score_essays,
    score_file,
    streaming,
    train,
    write_table,
)
from essaymark.assessment import Assessment
from essaymark.cli import app
from essaymark.cli import score as score_command
from essaymark.essays.reading import read_table
from essaymark.essays.table_reader import TableReader
from essaymark.guards import duplicates
from essaymark.journal import Journal
from essaymark.workers import LocalPool


def check_same_as_in_memory(path, model, suffix=".csv", **choices):
    streamed, held = path.with_name(f"streamed{suffix}"), path.with_name(f"held{suffix}")
    found = score_file(path, model, streamed, **choices)
    essays = read_essays(path, likely_scores=model.traits if model else ())
    expected = score_essays(essays, model, **choices)
    write_table(expected.table, held)
    assert read_table(streamed) == read_table(held)
    assert suffix in (".parquet", ".xlsx") or streamed.read_bytes() == held.read_bytes()
    assert (found.notes, found.essays.notes) == (expected.notes, essays.notes)
    assert replace(found.summary, drift=None) == replace(expected.summary, drift=None)
    assert list(map(str, found.summary.drift or ())) == list(map(str, expected.summary.drift or ()))
    assert sorted(each.name for each in path.parent.iterdir()) == sorted(
        [path.name, streamed.name, held.name]
    )
    return expected.table


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".parquet", ".xlsx"])
def test_parts_give_what_the_whole_file_does(batch, model, tmp_path, small_parts, suffix):
    columns = {**batch(90), "score": ["", "", "4", "", "EX", "7"] * 15}
    columns["id"][40], columns["id"][41], columns["essay"][50] = "", "=1+1", ""
    write_table(columns, path := tmp_path / f"in{suffix}")
    table = check_same_as_in_memory(path, model, suffix, review_share=0.6, audit=0.1)
    assert "(id e00089)" in table["reason"][1]
    assert set(table["review"]) == {True, False}
    assert table["by"].count("human") == 30


def test_prompts_and_traits_are_settled_over_the_whole_file(batch, marked, tmp_path, small_parts):
    marks, count = marked.marks["score"], len(marked)
    twice = replace(
        marked.take([*range(count)] * 2),
        prompts=["Rivers"] * count + ["Hills"] * count,
        marks={"ideas": marks + [f"{int(mark) * 10}" for mark in marks], "style": marks + [""] * count},
    )
    prompts = ["rivers"] * 10 + ["Hills", "New", "RIVERS", "RIVERS"] * 15
    write_table({**batch(70), "prompt": prompts, "style": [""] * 69 + ["2"]}, path := tmp_path / "in.csv")
    table = check_same_as_in_memory(path, train(twice))
    assert table["prompt"][0] == "RIVERS"
    assert table["flags"][11] == "unknown_prompt"


def test_without_a_model_the_marked_rows_are_learned_from(batch, marked, tmp_path, small_parts):
    texts = [*batch(40)["essay"], *marked.texts]
    write_table({"essay": texts, "score": [""] * 40 + marked.marks["score"]}, path := tmp_path / "in.csv")
    check_same_as_in_memory(path, None, options=Options(scale="1..6"))


def test_the_command_holds_only_a_sample_of_a_large_file(batch, marked, tmp_path, monkeypatch):
    monkeypatch.setattr(score_command, "MOST_HELD_BYTES", 1000)
    monkeypatch.setattr(streaming, "UNMARKED_SAMPLE", 10)
    sizes = []
    monkeypatch.setattr(
        streaming,
        "train",
        lambda essays, *more, **rest: sizes.append(len(essays)) or train(essays, *more, **rest),
    )
    texts = [*batch(40)["essay"], *marked.texts]
    write_table({"essay": texts, "score": [""] * 40 + marked.marks["score"]}, path := tmp_path / "in.csv")
    result = CliRunner().invoke(app, ["score", str(path)], catch_exceptions=False)
    assert (sizes, len(result.stdout.splitlines())) == ([len(marked) + 10], len(texts) + 1)
    with pytest.raises(EssaymarkError, match="Mark a sample"):
        CliRunner().invoke(app, ["score", str(path), "--score", "none"], catch_exceptions=False)


@pytest.mark.parametrize(
    ("last", "message"),
    [("e00003,Again.,", "duplicate ids"), ('e9,"Never closed, this,', "quotation"), ("e9,Fine.,44", "44")],
)
def test_a_late_fault_leaves_the_old_output_and_nothing_else(
    batch, model, tmp_path, small_parts, last, message
):
    write_table({**batch(80), "score": [""] * 80}, path := tmp_path / "in.csv")
    path.write_text(f"{path.read_text()}{last}\n")
    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(EssaymarkError, match=message) as streamed:
        score_file(path, model, tmp_path / "out.csv")
    with pytest.raises(EssaymarkError) as held:
        score_essays(read_essays(path), model)
    assert str(streamed.value) == str(held.value)
    assert (sorted(each.name for each in tmp_path.iterdir()), (tmp_path / "out.csv").read_text()) == (
        ["in.csv", "out.csv"],
        "old",
    )


def test_a_file_that_changes_during_the_run_is_refused(batch, model, tmp_path, small_parts):
    write_table(batch(80), path := tmp_path / "in.csv")
    with pytest.raises(EssaymarkError, match="changed while"):
        score_file(path, model, tmp_path / "out.csv", progress=lambda *_: write_table(batch(81), path))


def test_a_pipe_gets_the_same_csv_and_then_the_summary(batch, model_file, command, tmp_path):
    write_table({"essay": [text[:90] for text in batch(60)["essay"]]}, tmp_path / "in.csv")
    piped = command("score", "in.csv", "-m", model_file)
    score_file(tmp_path / "in.csv", model_file, tmp_path / "out.csv")
    assert piped.stdout == (tmp_path / "out.csv").read_text()
    assert "Scores: " in piped.stderr
    assert "Drift from the training essays: the essays are shorter" in piped.stderr
    assert " to review" in piped.stderr.splitlines()[-1]


def test_workers_give_what_one_process_does(batch, model, tmp_path, small_parts):
    write_table(batch(200), path := tmp_path / "in.csv")
    score_file(path, model, tmp_path / "two.csv", workers=2)
    score_file(path, model, tmp_path / "one.csv", workers=1)
    assert (tmp_path / "two.csv").read_bytes() == (tmp_path / "one.csv").read_bytes()


def test_a_small_file_starts_no_worker(batch, model, tmp_path, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(LocalPool, "map", lambda *_: pytest.fail("A worker was asked for."))
    write_table(batch(200), path := tmp_path / "in.csv")
    assert sum(score_file(path, model, list).summary.flags.values()) >= 2
    with open_pool() as pool:
        assert len(score_essays(read_essays(path), model, pool=pool).table["id"]) == 200


def test_the_number_of_rows_is_foreseen_from_the_first_part(tmp_path):
    write_table({"essay": [f"Short {row:05}." for row in range(20_000)]}, tmp_path / "in.csv")
    reader = TableReader(tmp_path / "in.csv")
    assert len(next(reader.parts())) < 5000
    assert reader.expected_rows() == pytest.approx(20_000, rel=0.01)


def test_memory_does_not_grow_with_the_essays_text(batch, model, tmp_path, monkeypatch):
    monkeypatch.setattr(streaming, "PART_CHARACTERS", 50_000)
    monkeypatch.setattr(streaming, "WRITTEN_ROWS", 100)
    monkeypatch.setattr("essaymark.essays.decoding.BLOCK", 20_000)
    peaks = []
    for count in (200, 200, 2000):  # the first run loads what all of them share
        write_table({"essay": [text * 3 for text in batch(count)["essay"]]}, path := tmp_path / "in.csv")
        tracemalloc.start()
        score_file(path, model, tmp_path / "out.csv", Options(guards=False), workers=1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < path.stat().st_size / 4


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 30)), max_size=40))
def test_duplicates_are_the_same_from_disk_and_in_any_lots(tmp_path_factory, essays):
    random, found = np.random.default_rng(0), Assessment.blank(("score",), len(essays))
    originals = random.integers(0, 2**16, (6, duplicates.BINS))
    for row, (original, changed) in enumerate(essays):
        found.signatures[row] = originals[original]
        found.signatures[row, :changed] = random.integers(0, 2**16, changed)
    twins = duplicates.find_duplicates(found.signatures)
    with (
        (tmp_path_factory.getbasetemp() / "journal").open("w+b") as file,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr(duplicates, "AT_A_TIME", 3)
        patch.setattr("essaymark.journal.PIECE", 4)
        (journal := Journal(file, "", found.traits)).append(found, [0] * len(essays))
        assert duplicates.find_duplicates(journal).tolist() == twins.tolist()
    for row, twin in enumerate(twins):
        assert twin < 0 or (twin != row and essays[twin][0] == essays[row][0])
        assert twin >= 0 or essays[row][1] or essays.count(essays[row]) == 1


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
def test_too_many_rows_are_refused_before_any_is_scored(
    batch, model, tmp_path, small_parts, monkeypatch, suffix
):
    write_table(batch(300), path := tmp_path / f"in{suffix}")
    for module in ("essaymark.essays.limits", "essaymark.streaming"):
        monkeypatch.setattr(f"{module}.MAX_ROWS", 299)
    monkeypatch.setattr(Journal, "append", lambda *_: pytest.fail("an essay was scored"))
    with pytest.raises(EssaymarkError, match="299 rows"):
        score_file(path, model, tmp_path / "out.csv")
