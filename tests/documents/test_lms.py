import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from essaymark import EssaymarkError, read_essays
from essaymark.essays.lms.filling import write_gradebook
from essaymark.essays.lms.joining import join_marks

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (70),Essay (71),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,20.00,(read only)
"Marsh, Ida",11,007,imarsh,"9B",4.00,17.00,85.00
"Peña, José",12,008,jpena,9B,,{},1.99E+11
"Lee, Bo",13,009,blee,9B,3.00,EX,=1+1
"Lee, Bo",14,010,blee2,9B,3.00,{},
"""
MOODLE = """\
Identifier,"Full name","Email address",Status,Grade,"Maximum Grade",\
"Grade can be changed","Online text","Feedback comments"
"Participant 11","Ida Marsh",i@example.org,Submitted,17.00,20.00,Yes,"One, ""two""
three",Good
"Participant 12","José Peña",j@example.org,Submitted,{},20.00,Yes,,{}
"Participant 13","Bo Lee",b@example.org,"No submission",,20.00,No,,
"""
GERMAN = """\
ID;"Vollständiger Name";E-Mail-Adresse;Status;Bewertung;Bestwertung;\
"Bewertung kann geändert werden";"Feedback als Kommentar"
Teilnehmer/in11;"Ida Marsh";i@example.org;Abgegeben;17,00;20,00;Ja;
Teilnehmer/in12;"José Peña";j@example.org;Abgegeben;{};20,00;Ja;{}
"""


@pytest.fixture
def export(make, put):
    return lambda files: read_essays(put("export.zip", make.zip(files)))


@pytest.fixture
def canvas(export):
    names = [
        "marshida_11_901_a.txt",
        "peñajosé_LATE_12_902_my_essay.txt",
        "leebo_14_903_a.txt",
        "newkid_15_904_a.txt",
    ]
    return export(dict.fromkeys(names, "Words here.")).take([1, 3, 0, 2])


@pytest.fixture
def moodle(export):
    return export(
        {f"{name}_assignsubmission_file_/a.txt": "Words." for name in ("Ida Marsh_11", "José Peña_12")}
    )


def test_canvas_names(export, make, essay):
    title = "Essay 1: José Peña"
    essays = export({
        "marshida_LATE_11_901_my_essay-1.docx": make.docx(essay),
        "peajos_12_text.html": f"<title>{title}</title><h1>{title}</h1><div><p>{essay[0]}</p></div>",
        "LATE_anon_x7Kp2_903_essay.txt": essay[1],
        "leebo_14_link.html": "<h1>Essay 1: Bo Lee</h1><p>This submission was a url.</p>",
    })  # fmt: skip
    assert (essays.ids, essays.names) == (
        ["x7Kp2", "14", "11", "12"],
        ["", "Bo Lee", "marshida", "José Peña"],
    )
    assert essays.texts == [essay[1], "", "\n\n".join(essay), essay[0]]
    assert "link" in essays.unreadable[1]


def test_a_typed_entry_with_no_heading_keeps_its_first_paragraph(export, make, essay):
    assert export({"marshida_11_text.html": make.html(essay)}).texts == ["\n\n".join(essay)]


def test_moodle_names(export):
    essays = export({
        "Ida Marsh_11_assignsubmission_file_/essay.txt": "One.",
        "José Peña_12_assignsubmission_onlinetext/onlinetext.html": "<p>Two.</p>",
        "Lee Bo_13_assignsubmission_file_my_essay.txt": "Three.",
    })  # fmt: skip
    assert (essays.ids, essays.names) == (["11", "12", "13"], ["Ida Marsh", "José Peña", "Lee Bo"])
    assert essays.texts == ["One.", "Two.", "Three."]


@pytest.mark.parametrize(
    "names", [["essay_2026_10_ida.txt", "essay_2026_11_bo.txt"], ["ida_2026_10_a.txt", "leebo_2026_10_a.txt"]]
)
def test_dated_names_are_not_taken_for_canvas(names, export):
    assert export(dict.fromkeys(names, "Words.")).ids == names


def test_several_files_make_one_row(export, make, example_rows):
    one, two = [text for row in example_rows if len((text := row["essay"]).split()) > 100][:2]
    essays = export({
        "a_1_901_essay.txt": one, "a_1_902_essay.docx": make.docx(one.split("\n\n")),
        "a_1_903_note.txt": "Sorry!",
        "b_2_1000_final.txt": f"{one} So there.", "b_2_999_draft.txt": one,
        "c_3_904_part1.txt": one, "c_3_905_part2.txt": two,
        "d_4_906_essay.txt": one, "d_4_907_page2.jpg": b"",
        "e_5_908_note.txt": "See my photo.", "e_5_909_essay.jpg": b"",
    })  # fmt: skip
    assert essays.texts == [one, f"{one} So there.", f"{one}\n\n{two}", one, ""]
    assert [bool(caution) for caution in essays.cautions] == [False, True, True, True, False]
    assert "picture" in essays.unreadable[4]
    assert ("other file", "Sorry!") in essays.removed[0]
    assert (
        essays.notes[0] == "a sent 3 files. Scored a_1_902_essay.docx, and not "
        "a_1_901_essay.txt, a_1_903_note.txt."
    )


def test_a_canvas_gradebook_joins_by_id_and_names_the_unmatched(canvas, put):
    path = put("grades.csv", CANVAS.format("", "12"))
    joined = join_marks(canvas, path, scores=["essay"])
    assert joined.marks == {"score": ["17.00", "", "12", ""]}
    assert (joined.names, joined.scale) == (["Marsh, Ida", "Peña, José", "Lee, Bo", "newkid"], "0..20")
    assert "no essay: Lee, Bo (13)." in joined.notes[0]
    assert "not in grades.csv: newkid (id 15)." in joined.notes[1]
    with pytest.raises(EssaymarkError, match=r"'Quiz \(70\)', 'Essay \(71\)'"):
        join_marks(canvas, path)
    assert join_marks(canvas, put("extra.csv", CANVAS.format("22", "")), scores=["Essay"]).scale is None


@pytest.mark.parametrize("sheet", [MOODLE, GERMAN])
def test_a_moodle_worksheet_joins_in_any_language(sheet, moodle, canvas, put):
    path = put("grades.csv", sheet.format("8", ""))
    joined = join_marks(moodle, path)
    assert [cell[:2] for cells in joined.marks.values() for cell in cells] == ["17", "8"]
    assert joined.scale == "0..20"
    with pytest.raises(EssaymarkError, match="from Canvas"):
        join_marks(canvas, path)


@pytest.mark.parametrize("sheet", [MOODLE, CANVAS.replace(",11,", ",11.0,")])
def test_a_gradebook_may_have_been_rearranged_and_totalled(sheet, export, put):
    rows = [row[::-1] for row in csv.reader(io.StringIO(sheet.format("", "")))]
    csv.writer(stream := io.StringIO()).writerows([*rows, ["Average"] + [""] * (len(rows[0]) - 1)])
    essays, path = export({"Ida Marsh.txt": "Words."}), put("grades.csv", stream.getvalue())
    joined = join_marks(essays, path, scores=[] if sheet is MOODLE else ["Essay"])
    assert (joined.marks, joined.gradebook_ids, joined.full_marks) == ({"score": ["17.00"]}, ["11"], 20)


@pytest.mark.parametrize(
    "sheet",
    [
        "id,score\nIda Marsh.txt,4\njose_pena - Essay 2.txt,2",
        "File;Mark\nida marsh;4\njose_pena - Essay 2;2",
        'Student,Grade\n"PEÑA, José",2\nIda Marsh,4', "Last name,First name,mark\nMarsh,Ida,4\nPeña,José,2",
        "Who,mark\nMarsh Ida,4\nJose Pena,2", "id,name,mark\n1,Ida Marsh,4\n2,José Peña,2",
    ],
)  # fmt: skip
def test_a_plain_sheet_joins_by_id_file_or_name(sheet, export, put):
    essays = export(
        dict.fromkeys(["Ida Marsh.txt", "jose_pena - Essay 2.txt", "Mary Ida Marsh.txt"], "Words.")
    )
    assert list(join_marks(essays, put("marks.csv", sheet)).marks.values()) == [["4", "2", ""]]


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("name,mark\nBo Lee,4", "could be leebo"), ("name,mark\nIda Marsh,4\nMarsh Ida,3", "2 rows"),
        ("id,name,mark\n2,Ida Marsh,4", "could be"), ("name,mark\nAl Wu,4", "No row"),
        ("id,name,mark\n3,Al Wu,4", "has the id of marshida"),
        ("name,mark\nIda Marsh,4\n,3", "no id or name"), ("name,points\nIda Marsh,4", "--score"),
    ],
)  # fmt: skip
def test_a_doubtful_match_is_an_error(sheet, message, export, put):
    essays = export(
        dict.fromkeys(["leebo_1_901_a.txt", "leebo_2_902_a.txt", "marshida_3_903_a.txt"], "Words.")
    )
    with pytest.raises(EssaymarkError, match=message):
        join_marks(essays, put("marks.csv", sheet))


def test_a_table_of_essays_takes_marks_by_exact_id(put):
    essays = read_essays(put("essays.csv", "id,essay\n007,One.\n7,Two.\n"))
    assert join_marks(essays, put("marks.csv", "id,score\n7,3\n")).marks == {"score": ["", "3"]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be"])
@pytest.mark.parametrize(("line_end", "separator"), [("\n", ","), ("\r\n", ";")])
def test_only_empty_grades_change(encoding, line_end, separator, put, tmp_path):
    def spelled(*grades):
        text = CANVAS.format(*grades).replace("\n", line_end).replace(",", separator).rstrip()
        return ("\ufeff" * (encoding == "utf-16-be") + text).encode(encoding)

    grades = {"11": "3", "12": "14.5", "13": "9", "14": None, "99": "1"}
    filled = write_gradebook(put("in.csv", spelled("", "")), tmp_path / "out.csv", grades, None, "Essay")
    assert (tmp_path / "out.csv").read_bytes() == spelled("14.5", "")
    assert (filled.written, filled.kept, filled.absent) == (["12"], ["11", "13"], ["99"])


@pytest.mark.parametrize(("sheet", "grade"), [(MOODLE, "14.5"), (GERMAN, "14,5")])
def test_a_worksheet_gets_points_and_comments(sheet, grade, put, tmp_path):
    original, out = put("in.csv", sheet.format("", "")), tmp_path / "out.csv"
    write_gradebook(original, out, {"12": "72.5%", "13": "5"}, {"12": "=1 < 2"}, None)
    comment = "'=1 &lt; 2"
    assert out.read_text("utf-8") == sheet.format(grade, f'"{comment}"' if sheet is GERMAN else comment)
    write_gradebook(original, out, {"11": "9"}, overrides={"11"})
    assert "17" not in out.read_text("utf-8")
    with pytest.raises(EssaymarkError, match="above the maximum"):
        write_gradebook(original, out, {"12": "21"})
    with pytest.raises(EssaymarkError, match="inputs"):
        write_gradebook(original, original, {"12": "5"})
    with pytest.raises(EssaymarkError, match="not a Canvas"):
        write_gradebook(put("plain.csv", "id,name,mark\n12,Bo,\n"), out, {"12": "5"})


@given(cell=st.text('a,;"\n é', max_size=12), comment=st.text('a,;"\r\n é', min_size=1, max_size=12))
def test_no_text_can_move_a_cell(cell, comment, tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("sheet"), list(csv.reader(io.StringIO(MOODLE.format("", ""))))
    rows[1][7] = rows[2][1] = cell
    with (folder / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    write_gradebook(folder / "in.csv", folder / "out.csv", {"12": "5"}, {"12": comment})
    rows[2][4], rows[2][8] = "5", comment.replace("\r\n", "\n").replace("\r", "\n")
    with (folder / "out.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file)) == rows
