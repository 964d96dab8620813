import datetime

import pytest
import xlsxwriter
import xlwt
from odf import opendocument, table, text

from essaymark.errors import EssaymarkError
from essaymark.essays import limits
from essaymark.essays.marks import read_marks
from essaymark.essays.reading import read_essays

HEADER = ["id", "essay", "score"]
ROWS = [HEADER, [7, "First\nessay", 3.5], ["007", "None", 0], [199000000001, "", ""]]


def assert_is_the_class(essays):
    assert (essays.ids, essays.texts) == (["7", "007", "199000000001"], ["First\nessay", "None", ""])
    assert essays.marks == {"score": ["3.5", "0", ""]}


def test_xlsx_cells_read_as_they_are_shown(workbook):
    assert_is_the_class(read_essays(workbook(Class=ROWS)))


def test_xls(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Class")
    for row, cells in enumerate(ROWS):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(tmp_path / "a.xls")
    assert_is_the_class(read_essays(tmp_path / "a.xls"))


def test_ods(tmp_path):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Class")
    book.spreadsheet.addElement(sheet)
    for cells in ROWS:
        sheet.addElement(row := table.TableRow())
        for value in cells:
            if isinstance(value, str):
                row.addElement(cell := table.TableCell(valuetype="string"))
                for line in value.split("\n"):
                    cell.addElement(text.P(text=line))
            else:
                row.addElement(table.TableCell(valuetype="float", value=value))
    book.save(tmp_path / "a.ods")
    assert_is_the_class(read_essays(tmp_path / "a.ods"))


def test_a_table_away_from_the_corner_keeps_its_row_numbers(workbook):
    essays = read_essays(workbook(Class=[[], ["", "Year 9"], [], *(["", *row] for row in ROWS)]))
    assert_is_the_class(essays)
    assert essays.rows == [5, 6, 7]


def test_the_visible_sheet_with_essays_is_the_one_read(workbook):
    path = workbook(
        Rubric=[["score", "meaning"], [1, "weak"]], Empty=[], Class=ROWS, Old=ROWS, hidden=["Old"]
    )
    essays = read_essays(path)
    assert_is_the_class(essays)
    assert essays.notes == ("Read the sheet 'Class', and not 'Rubric'.",)


def test_two_sheets_of_essays_are_refused(workbook):
    with pytest.raises(EssaymarkError, match=r"several sheets.*'Monday', 'Friday'"):
        read_essays(workbook(Monday=ROWS, Friday=ROWS))


@pytest.mark.parametrize("cell", [(datetime.date(2026, 3, 5), "d-mmm"), (0.15, "h:mm"), (1.5, "[h]:mm")])
def test_a_mark_that_became_a_date_is_named(workbook, cell):
    essays = read_essays(workbook(Class=[HEADER, [1, "A", 4], [2, "B", cell]]))
    with pytest.raises(EssaymarkError, match=r"row 3.*date"):
        read_marks(essays, "score")


def test_percent_cells_are_the_shares_they_hold(workbook):
    rows = [HEADER, [1, "A", (0.85, "0%")], [2, "B", (0.57, "0%")]]
    marks = read_marks(read_essays(workbook(Class=rows)), "score")
    assert (marks.values.tolist(), str(marks.scale)) == ([0.85, 0.57], "0.57..0.85:0.01")
    with pytest.raises(EssaymarkError, match="percentage"):
        read_marks(read_essays(workbook(Class=[*rows, [3, "C", 70]])), "score")


def test_formulas_without_a_result_are_pointed_out(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, HEADER)
        for row, result in enumerate([4, "#DIV/0!", 0], 1):
            sheet.write_row(row, 0, [row, "Essay"])
            sheet.write_formula(row, 2, "=D1/E1", None, result)
    essays = read_essays(tmp_path / "a.xlsx")
    assert essays.marks == {"score": ["4", "#DIV/0!", "0"]}
    assert "formulas in C4 seem" in essays.notes[0]


def test_a_damaged_workbook_is_refused(workbook, saved):
    whole = workbook(Class=ROWS).read_bytes()
    for content in (whole[: len(whole) // 2], whole[:900] + bytes(1500) + whole[2400:], b"id,essay\n1,A\n"):
        with pytest.raises(EssaymarkError, match="damaged"):
            read_essays(saved(content, "bad.xlsx"))


def test_a_value_in_the_far_corner_is_refused_but_formatting_there_is_not(tmp_path):
    def with_corner(value):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_column(0, 0, ["essay", "A"])
            sheet.write("XFD20000", value, book.add_format({"bold": True}))
        return tmp_path / "a.xlsx"

    assert read_essays(with_corner(None)).texts == ["A"]
    with pytest.raises(EssaymarkError, match="column XFD and row 20,000"):
        read_essays(with_corner("x"))


def test_the_unpacked_size_is_limited(workbook, monkeypatch):
    path = workbook(Class=[HEADER, [1, "a" * 30_000, 3]])
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2 * path.stat().st_size)
    with pytest.raises(EssaymarkError, match="unpacks to"):
        read_essays(path)
