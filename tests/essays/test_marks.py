import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from essaymark.errors import EssaymarkError
from essaymark.essays.marks import read_marks
from essaymark.essays.scale import Scale
from essaymark.essays.table import Columns, Essays

SIGNED = "F,D-,D,D+,C-,C,C+,B-,B,B+,A-,A"


def marks(cells, scale=None, positions=None):
    cells = cells.split() if isinstance(cells, str) else cells
    rows = list(range(2, len(cells) + 2))
    essays = Essays(
        [f"s{row}" for row in rows], cells, marks={"score": cells}, rows=rows, columns=Columns("id")
    )
    return read_marks(essays, "score", positions, scale and Scale.parse(scale))


@pytest.mark.parametrize(
    ("cells", "scale"),
    [
        ("0 1 2 3", "0..3"),
        ("1 2 5 6", "1..6"),
        ("-2 0 1 2", "-2..2"),
        ("1 2.5 4", "1..4:0.5"),
        ("1.5 2.5 3.5", "1.5..3.5:0.5"),
        ("200 240 320 440 800", "200..800:40"),
        ("2 4 6", "2..6"),
        ("2 4 6 4 2 4", "2..6"),
        ("2 4 6 " * 5, "2..6:2"),
        ("70 80 90", "70..90"),
        ("5 7.5 10 12.5 15 10", "5..15:2.5"),
        ("2.33 3 3.67 4.333333", "2..5:1/3"),
        ("2.25 3 3.5", "2.25..3.5:0.25"),
        ("6.2 7.4 8.8", "6.2..8.8:0.1"),
        ("0.85 0.7 0.9", "0.7..0.9:0.01"),
        ("2/5 3/5 4", "2..5/5"),
        ("2/5 4/5 " * 15, "2..5/5"),
        ("85% 0% 72% 91%", "0..91%"),
        ("A C B", "F,D,C,B,A"),
        ("A E B", "E,D,C,B,A"),
        ("A E F", "F,E,D,C,B,A"),
        ("A B+ C", SIGNED),
        ("A+ B- F", SIGNED + ",A+"),
        ("A B+ C " * 10, "F,D,D+,C,C+,B,B+,A"),
        ("A2 B1 B2", "A1,A2,B1,B2,C1,C2"),
        ("A2 B1+", "A1,A1+,A2,A2+,B1,B1+,B2,B2+,C1,C1+,C2"),
        ("3 3 3", "3..3"),
    ],
)
def test_the_scale_is_read_off_the_marks(cells, scale):
    found = marks(cells)
    assert str(found.scale) == scale
    assert found.notes == []
    assert found.scale.snap(found.values) == pytest.approx(found.values)


@pytest.mark.parametrize(
    ("cell", "value", "spelled"),
    [
        ("3/5", 3, "3/5"),
        ("3 out of 5", 3, "3/5"),
        ("85 %", 85, "85%"),
        ("3,5", 3.5, "3.5"),
        ("3½", 3.5, "3.5"),
        ("−2", -2, "-2"),
        ("4.0", 4, "4"),
        ("４", 4, "4"),
        ("4 pts", 4, "4"),
        ("0", 0, "0"),
        ("b", 3, "B"),
        ("b1", 2, "B1"),
    ],
)
def test_a_mark_is_the_number_meant(cell, value, spelled):
    found = marks([cell])
    assert found.values.tolist() == [value]
    assert found.scale.spell(value) == spelled


def test_a_blank_is_unmarked_and_needs_no_note():
    found = marks(["", "2", " ", "0"])
    assert [math.isnan(value) for value in found.values] == [True, False, True, False]
    assert (found.left_out, found.notes) == ([], [])


def test_codes_and_remarks_are_left_out_and_named():
    found = marks(["3", "EX", "absent", "N/A", "5", "see me", "#DIV/0!"])
    assert [position for position, _ in found.left_out] == [1, 2, 3, 5, 6]
    assert "'absent' in row 4 (id s4)" in found.notes[0]
    assert str(found.scale) == "3..5"


@pytest.mark.parametrize(
    "cells", [["A", "B", "C", "B", "A", "see me", "EX"], ["1", "2.5", "4", "see me", "A"] + ["3"] * 3]
)
def test_marks_read_the_same_on_the_scale_that_they_showed(cells):
    first = marks(cells)
    assert len(first.left_out) == 2
    assert marks(cells, str(first.scale)).left_out == first.left_out


def test_nothing_marked_has_no_scale():
    assert marks(["", "EX"]).scale is None


@pytest.mark.parametrize("scale", [None, "A1,A2,B1,B2,C1,C2"])
def test_raters_codes_beside_cefr_levels_are_left_out(scale):
    assert marks("A1 0 B2 -1 B1", scale).left_out == [(1, "0"), (3, "-1")]


def test_positions_pick_one_prompts_marks():
    found = marks("1 40 EX 2 60", positions=[0, 2, 3])
    assert (str(found.scale), found.left_out, len(found.values)) == ("1..2", [(2, "EX")], 3)


@pytest.mark.parametrize(
    ("cells", "scale", "message"),
    [
        ("1 3 44 6 5", None, r"'44' in row 4 \(id s4\).*from 1 to 6.*--scale"),
        ("1 2 3 4 5 6 " * 3 + "11", None, "'11' in row 20"),
        ("1 2 3 4 5 6 99 99", None, "'99' in row 8.*'99' in row 9"),
        ("1 2 -99 4", None, "'-99' in row 4"),
        ("70 85 850 90", None, "'850' in row 4"),
        ("3 4 46086", None, "'46086' in row 4"),
        ("1 7 3", "1..6", "row 3.*'7' is not on the scale 1..6"),
        ("A B 7", "F,D,C,B,A", "row 4.*'7' is not on the scale"),
        ("good god", "weak,good", "row 3.*'god' is not on the scale"),
        ("A B C", "1..6", "'A' in row 2"),
        ("3/5 7/10 4/5", None, "row 3.*'7/10' is not written like '3/5'"),
        ("3/5 6/5", None, "row 3.*more than full marks"),
        ("85% 0.7", None, "row 3.*'0.7' is not written like"),
        ("85 0.72 90 60", None, "'0.72' in row 3.*percentage"),
        ("0.85 0.7 1", "0..100", "'0.85' in row 2.*percentage"),
        ("900 1,200", None, "row 3.*could be 1200 or 1.200"),
        ("3 5-Mar", None, "row 3.*date"),
        ("3 03/05/2026", None, "row 3.*date"),
        ("3 3-4 5", None, "row 3.*'3-4' is not one number"),
        ("3 1e30", None, "row 3.*too large"),
        ("weak good fair", None, "'weak' in row 2.*--scale"),
        ("A B C D B C A*", None, r"'A\*' in row 8"),
        ("A B C D B C 85", None, "'85' in row 8"),
        ("N A M E A M", None, "'N' in row 2"),
        ("1 2 3 4 A B", None, "'A' in row 6"),
    ],
)
def test_a_doubtful_mark_is_an_error_that_names_its_row(cells, scale, message):
    with pytest.raises(EssaymarkError, match=message):
        marks(cells, scale)


@pytest.mark.parametrize(
    "cells",
    [
        "0 " + "72 85 91 68 " * 5,
        "60 62 61 65 95",
        "1 1 2 5",
        "10 15 " + "30 35 36 40 40 41 45 " * 10 + "55 60",
        "2 " + "7 8 8 9 10 " * 10 + "12",
        "0 40 40 0 40 40 0 40 0 40 120",
        "2/20 3/20 1/20 19/20",
    ],
)
def test_a_long_tail_is_not_a_stray(cells):
    assert not any(map(math.isnan, marks(cells).values))


def test_a_declared_scale_admits_what_looked_stray():
    assert marks("1 3 44 6", "0..50").values.tolist() == [1, 3, 44, 6]


@pytest.mark.parametrize(
    ("cells", "named"), [("72 85 91 68 " * 3 + "8", "'8'"), ("1 2 3 4 " * 3 + "-1", "'-1'")]
)
def test_a_lone_low_mark_is_kept_and_pointed_out(cells, named):
    assert f"Check {named} in row 14" in marks(cells).notes[0]


@pytest.mark.parametrize(("cells", "scale"), [("1 2 3 4 " * 6 + "3.7", None), ("1 4 3.7", "1..4")])
def test_a_rare_mark_between_steps_is_kept_and_leaves_the_step(cells, scale):
    found = marks(cells, scale)
    assert (str(found.scale), found.values[-1]) == ("1..4", 3.7)
    assert "'3.7'" in found.notes[0]


def test_declared_labels_match_in_any_case_and_outrank_codes():
    assert marks(["missing", "not  Yet", "MEETS"], "Missing,Not yet,Meets").values.tolist() == [0, 1, 2]


@given(st.lists(st.floats(1, 5).map(lambda value: f"{value:.2f}"), min_size=1, max_size=40))
def test_averaged_marks_keep_their_values_within_the_scale(cells):
    found = marks(cells)
    assert found.values == pytest.approx([float(cell) for cell in cells], abs=0.006)
    assert Scale.parse(str(found.scale)) == found.scale


@given(st.lists(st.text("0123456789.,/%-+ eABF½", max_size=6), min_size=1, max_size=6))
def test_every_cell_is_read_left_out_or_refused(cells):
    try:
        found = marks(cells)
    except EssaymarkError as error:
        message = str(error)
    else:
        read = sum(not math.isnan(value) for value in found.values)
        assert read + len(found.left_out) == sum(bool(cell.strip()) for cell in cells)
        return
    assert "row" in message
