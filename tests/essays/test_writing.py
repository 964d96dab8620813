import io
import json
import zipfile

import numpy as np
import polars as pl
import pytest
from odf import opendocument, table
from python_calamine import CalamineWorkbook

from essaymark.errors import EssaymarkError
from essaymark.essays.reading import read_table
from essaymark.essays.writing import check_format, write_csv, write_table

FORMATS = ["csv", "tsv", "xlsx", "ods", "jsonl", "parquet"]
RISKY = ["=1+1", "+A1", "-A1", "@SUM(A1)", "{=1}", "http://example.com", "<r>x</r>", "<script>", "007", "7"]
RESULTS = {
    "id": ["007", 'Zoë,  "你好"\n\t& co', "3"],
    "score": ["3.5", "", "B+"],
    "raw": [np.float64(-0.25), float("nan"), None],
    "review": [True, np.False_, False],
}


@pytest.mark.parametrize("extension", FORMATS)
def test_every_format_reads_back_the_same(tmp_path, extension):
    write_table(RESULTS, tmp_path / f"out.{extension}")
    header, rows = read_table(tmp_path / f"out.{extension}")
    assert header == list(RESULTS)
    assert rows == [
        ["007", "3.5", "-0.25", "true"],
        [RESULTS["id"][1], "", "", "false"],
        ["3", "B+", "", "false"],
    ]


def test_csv_puts_an_apostrophe_before_formulas_but_not_numbers():
    stream = io.StringIO()
    write_csv({"=name": ["=1+1", "+A1", "-2+3", "@x", "-2", "-0.5", -3.0, "a=b"]}, stream)
    assert stream.getvalue().split() == [
        "'=name",
        "'=1+1",
        "'+A1",
        "'-2+3",
        "'@x",
        "-2",
        "-0.5",
        "-3.0",
        "a=b",
    ]


@pytest.mark.parametrize("extension", ["xlsx", "ods"])
def test_a_workbook_has_text_cells_for_ids_and_numbers_for_marks(tmp_path, extension):
    path = tmp_path / f"out.{extension}"
    write_table({"id": RISKY, "score": ["3"] * 9 + ["3/5"]}, path)
    rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert rows[1:] == [[id, score] for id, score in zip(RISKY, [3] * 9 + ["3/5"], strict=True)]
    with zipfile.ZipFile(path) as archive:
        assert not any(b"<f>" in archive.read(name) for name in archive.namelist())


def test_another_reader_opens_the_ods(tmp_path):
    write_table({"id": ["a\x00b", "<&>"]}, tmp_path / "out.ods")
    cells = opendocument.load(tmp_path / "out.ods").getElementsByType(table.TableCell)
    assert [str(cell) for cell in cells] == ["id", "a\ufffdb", "<&>"]


def test_jsonl_and_parquet_keep_types(tmp_path):
    columns = {"id": ["=1", "2"], "raw": [1, 2.5], "low": [None, float("nan")], "review": [True, False]}
    expected = [
        {"id": "=1", "raw": 1, "low": None, "review": True},
        {"id": "2", "raw": 2.5, "low": None, "review": False},
    ]
    write_table(columns, tmp_path / "out.jsonl")
    write_table(columns, tmp_path / "out.parquet")
    assert [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()] == expected
    assert pl.read_parquet(tmp_path / "out.parquet").to_dicts() == expected


@pytest.mark.parametrize("columns", [{"id": ["a" * 32_768]}, {"id": ["a"] * 1_048_576}])
def test_what_a_worksheet_cannot_hold_is_refused_and_the_old_file_stays(tmp_path, columns):
    path = tmp_path / "out.xlsx"
    path.write_text("old")
    with pytest.raises(EssaymarkError, match=r"\.csv"):
        write_table(columns, path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.parametrize("name", ["out.xls", "out.txt", "out"])
def test_an_unknown_format_is_refused(name):
    with pytest.raises(EssaymarkError, match=r"\.csv, \.tsv, \.xlsx"):
        check_format(name)
