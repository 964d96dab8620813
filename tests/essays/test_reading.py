import csv
import json

import polars as pl
import pytest

from essaymark.errors import EssaymarkError
from essaymark.essays import limits
from essaymark.essays.marks import read_marks
from essaymark.essays.prompts import prompt_key
from essaymark.essays.reading import read_essays, read_table, read_text
from essaymark.essays.table import Columns


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        (
            "essay_id,essay_set,essay,rater1_domain1,domain1_score",
            ("essay_id", "essay", "essay_set", "domain1_score"),
        ),
        (
            "text_id_kaggle,full_text,grade,task,prompt,Overall",
            ("text_id_kaggle", "full_text", "prompt", "Overall"),
        ),
        ("author_id,task,overall_cefr_rating,text", ("author_id", "text", None, "overall_cefr_rating")),
        ("essay_id,full_text,score", ("essay_id", "full_text", None, "score")),
        ("text_id,full_text,cohesion,syntax", ("text_id", "full_text", None, None)),
        ("Name,Student ID,Essay Text,Mark", ("Student ID", "Essay Text", None, "Mark")),
        (",essay,content", (None, "essay", None, None)),
    ],
)
def test_usual_names_need_no_options(saved, header, columns):
    essays = read_essays(saved(f"{header}\n{'1,' * header.count(',')}1\n"))
    assert essays.columns == Columns(*columns[:3], tuple(filter(None, columns[3:])))


def test_named_columns_match_in_any_case_and_keep_the_name_given(saved):
    path = saved("Klasse 9\nNr,Aufsatz,Inhalt,Stil,Gruppe,score\n1,Text,3,4,x,9\n")
    essays = read_essays(path, id="nr", text="aufsatz", scores=["inhalt", "Stil"], extra=["gruppe"])
    assert (essays.ids, essays.texts) == (["1"], ["Text"])
    assert (essays.marks, essays.extra) == ({"inhalt": ["3"], "Stil": ["4"]}, {"gruppe": ["x"]})


def test_none_ignores_a_column(saved):
    path = saved("id,essay,prompt,score\n1,A,,3\n1,B,x,4\n")
    essays = read_essays(path, id="none", prompt="none", scores=["none"])
    assert (essays.ids, essays.prompts, essays.marks) == (["2", "3"], None, {})


def test_a_table_of_scores_needs_no_essays(saved):
    essays = read_essays(saved("id,mark,score\n1,3,4\n"), extra=["score"], needs_text=False)
    assert (essays.texts, essays.marks, essays.extra) == ([""], {"mark": ["3"]}, {"score": ["4"]})


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("id,essay\n1,A", {"text": "body"}, "no column 'body'.*'id', 'essay'.*--text"),
        ("id,essay\n1,A", {"scores": ["mark"]}, "no column 'mark'.*--score"),
        ("id,words\n1,A", {}, "'id', 'words'.*--text"),
        ("1,First essay,3\n2,Second essay,4", {}, "header row"),
        ("id,essay,text\n1,A,B", {}, "'essay' or 'text' could be the essay.*--text"),
        ("essay,score,mark\nA,1,2", {}, "'score' or 'mark' could be.*--score"),
        ("essay,score,score\nA,1,2", {}, "2 columns named 'score'"),
        ("id,essay\n1,A", {"text": "essay", "scores": ["essay"]}, "two options"),
        ("id,essay\n7,A\n8,B\n7,C", {}, r"duplicate ids: '7' \(rows 2, 4\).*--id none"),
        ("id,essay\n1.99E+11,A\n1.99E+11,B", {}, "spreadsheet has rounded"),
        ("id,essay,prompt\n1,A,x\n2,B,", {}, r"blank in row 3 \(id 2\).*--prompt none"),
        ("id,essay\n", {}, "no rows"),
        ("", {}, "is empty"),
        ("\n \n", {}, "is empty"),
        ("PK\x03\x04", {}, "real extension"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(saved, content, options, message):
    with pytest.raises(EssaymarkError, match=message):
        read_essays(saved(content), **options)


def test_what_is_not_a_table_is_refused(saved, tmp_path):
    for path in (tmp_path, saved("x", "a.docx"), saved("x", "a.zip"), saved("x", "a.txt")):
        with pytest.raises(EssaymarkError, match="not a table"):
            read_table(path)
    with pytest.raises(EssaymarkError, match="known format"):
        read_essays(saved("x", "a.json"))
    with pytest.raises(EssaymarkError, match="does not exist"):
        read_essays(tmp_path / "absent.csv")


def test_ids_are_text_and_come_back_as_given(saved):
    ids = ["007", "7", "7.0", "1.99E+11", "=1+1", "None"]
    assert read_essays(saved("id,essay\n" + "".join(f"{id},A\n" for id in ids))).ids == ids


def test_a_row_without_an_id_is_kept(saved):
    essays = read_essays(saved("id,essay\n1,A\n,B\n,C\n"))
    assert essays.ids == ["1", "row 3", "row 4"]
    assert "no id" in essays.notes[0]


def test_row_numbers_that_skip_are_pointed_out(saved):
    essays = read_essays(saved("essay,score\nA,1\n,\nB,2\n"))
    assert essays.ids == ["2", "4"]
    assert "skip" in essays.notes[0]


def test_any_essay_is_text_and_an_empty_one_keeps_its_row(saved):
    texts = [
        "None",
        "NA",
        "null",
        "",
        "Total",
        "Zoë 你好 👩‍💻 Größe",
        "<script>",
        "=SUM(A1)",
        "word " * 40_000 + ".",
    ]
    content = "id,essay\n" + "".join(f"{index},{text}\n" for index, text in enumerate(texts))
    assert read_essays(saved(content)).texts == texts


def test_a_column_with_no_essays_is_pointed_out(saved):
    assert "empty in every row" in read_essays(saved("id,essay\n1,\n2,\n")).notes[0]


def test_an_essay_that_a_spreadsheet_spoiled_is_pointed_out(saved):
    (note,) = read_essays(saved(f"id,essay\n1,#NAME?\n2,{'a' * 32_767}\n3,Fine\n")).notes
    assert "row 2 (id 1), row 3 (id 2)." in note


def test_a_grade_that_may_be_the_school_year_is_not_taken_for_marks(saved):
    years = saved("essay,grade\nA,8\nB,11\n")
    assert read_essays(years).marks == {}
    assert "--score 'grade'" in read_essays(years).notes[0]
    assert read_essays(years, scores=["grade"]).marks == {"grade": ["8", "11"]}
    assert read_essays(saved("essay,grade\nA,8\nB,\n")).marks == {"grade": ["8", ""]}
    assert read_essays(saved("essay,grade\nA,B\nB,C\n")).marks == {"grade": ["B", "C"]}


def test_prompts_match_however_they_were_typed(saved, workbook):
    typed = read_essays(saved("essay\tprompt\nA\t1\nB\t1.0\nC\t 1\nD\t1.10\nE\t1.1\n", "a.tsv"))
    assert typed.prompts == ["1", "1", "1", "1.10", "1.1"]
    assert read_essays(workbook(Sheet=[["essay", "prompt"], ["A", 1]])).prompts == ["1"]
    named = read_essays(saved("essay,prompt\nA,late  start\nB,Late start\nC,Late start\n"))
    assert named.prompts == ["Late start"] * 3
    assert "'late start' as 'Late start'" in named.notes[0]
    assert prompt_key("LATE  start ") == prompt_key("Late start")


def test_an_empty_prompt_column_is_ignored(saved):
    essays = read_essays(saved("essay,prompt\nA,\nB,\n"))
    assert (essays.prompts, essays.columns.prompt) == (None, None)


def test_jsonl_keeps_numbers_as_written_and_missing_keys_blank(saved):
    lines = '{"id": 12345678901234567890, "essay": "A\u2028B \\ud83d"}\n\n'
    lines += '{"id": "007", "essay": null, "score": 3.50}\n'
    essays = read_essays(saved(lines + '{"id": 3, "essay": "C", "score": NaN, "tags": [1]}', "a.jsonl"))
    assert essays.ids == ["12345678901234567890", "007", "3"]
    assert (essays.texts, essays.rows) == (["A\u2028B \ufffd", "", "C"], [1, 3, 4])
    assert essays.marks == {"score": ["", "3.50", ""]}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"essay": "B"', "Line 2"),
        ('["B"]', "Line 2"),
        ("[" * 100_000, "Line 2"),
        ('{"essay": "B", "essay": "C"}', "key twice"),
        (json.dumps({"essay": ["B", "C"]}), "'essay'.*lists"),
    ],
    ids=["cut", "list", "deep", "twice", "nested"],
)
def test_a_bad_json_line_is_named(saved, line, message):
    with pytest.raises(EssaymarkError, match=message):
        read_essays(saved(f'{{"essay": "A"}}\n{line}\n', "a.jsonl"))


def test_parquet_types_become_text(tmp_path, saved):
    path = tmp_path / "[a].parquet"
    score = pl.Series([3.3, float("nan"), None], dtype=pl.Float32)
    ids = [2**60 + 1, 2, 3]
    pl.DataFrame({"id": ids, "essay": ["A", None, "C"], "score": score, "tags": [[1], [], []]}).write_parquet(
        path
    )
    essays = read_essays(path)
    assert (essays.ids, essays.texts) == ([str(id) for id in ids], ["A", "", "C"])
    assert essays.marks == {"score": ["3.3", "", ""]}
    with pytest.raises(EssaymarkError, match="lists"):
        read_essays(path, text="tags")
    with pytest.raises(EssaymarkError, match="damaged"):
        read_essays(saved(path.read_bytes()[:-20], "cut.parquet"))


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_ROWS", 2), ("MAX_FILE_BYTES", 20), ("MAX_ESSAY_CHARACTERS", 4)]
)
def test_input_past_a_limit_is_refused(saved, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    assert len(read_essays(saved("essay\nA\nFour\n"))) == 2
    with pytest.raises(EssaymarkError, match="limit"):
        read_essays(saved("essay\nA\nFour\nAnd a longer one\n"))


def test_other_tables_and_plain_text(saved):
    assert read_table(saved(";a;b\n1; train;test\n\n")) == (["", "a", "b"], [["1", "train", "test"]])
    assert read_text(saved("It’s\r\nlate\n".encode("cp1252"), "q.txt")) == "It’s\nlate"
    with pytest.raises(EssaymarkError, match="empty"):
        read_text(saved(" ", "q.txt"))


def test_asap_as_downloaded_equals_the_clean_copy(corpora):
    raw, clean = (read_essays(corpora / "asap" / name) for name in ("training_set_rel3.tsv", "asap.tsv"))
    with (corpora / "asap" / "asap.tsv").open(encoding="utf-8", newline="") as file:
        expected = {row["essay_id"]: row["essay"].split() for row in csv.DictReader(file, delimiter="\t")}
    assert len(raw) == 12_978
    assert (raw.ids, raw.texts, raw.prompts, raw.marks) == (
        clean.ids,
        clean.texts,
        clean.prompts,
        clean.marks,
    )
    assert raw.texts[raw.ids.index("10534")].split() == expected["10534"]
    scales = [str(read_marks(raw, "domain1_score", rows).scale) for rows in raw.by_prompt().values()]
    assert scales == ["2..12", "1..6", "0..3", "0..3", "0..4", "0..4", "2..24", "10..60"]
    assert set(read_essays(corpora / "asap" / "valid_set.xlsx").prompts) == set(raw.prompts)


@pytest.mark.parametrize(
    ("name", "count", "scale"),
    [("ellipse/ellipse.csv", 2571, "1..5:0.5"), ("merlin/merlin_de.csv", 1033, "A1,A2,B1,B2,C1,C2")],
)
def test_other_corpora_need_no_options(corpora, name, count, scale):
    essays = read_essays(corpora / name)
    assert (len(essays), essays.notes) == (count, ())
    assert str(read_marks(essays, essays.columns.scores[0]).scale) == scale
