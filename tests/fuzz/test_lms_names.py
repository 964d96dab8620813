import csv
import io
import zipfile
from pathlib import PurePosixPath

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from essaymark import EssaymarkError, join_marks, read_essays, write_gradebook
from essaymark.essays.lms.submissions import find_origins

# Students name their files anything, and that includes what an LMS would call them.
PIECES = st.sampled_from(
    ["_", "_", "_LATE_", "anon_", "7", "12", "0", "٣", "²", "9" * 5000, "text.html", "link.html", "ann", " ",
     "-", ".", "..", "_assignsubmission_file_", "_assignsubmission_onlinetext", "é", "\n", "bob_7_8_",
     "Bob_7_assignsubmission_file"]
)  # fmt: skip
OWN_NAMES = st.lists(PIECES, max_size=5).map(lambda pieces: f"{''.join(pieces)}x.txt")
PEOPLE = st.sampled_from(
    ["Ann Lee", "Bo O'Neil-Ray", "Zoë Peña", "李 明", "Late Anon", "Li 2", "Jo de la Cruz"]
)
CLASSES = st.lists(
    st.tuples(PEOPLE, st.integers(1, 10**12), st.lists(OWN_NAMES, min_size=1, max_size=2), st.booleans()),
    min_size=2, max_size=4, unique_by=(lambda student: student[0], lambda student: student[1]),
)  # fmt: skip
LAYOUTS = [
    "{squashed}{late}_{id}_{upload}_{own}",
    "year_9_2026_essays/{squashed}{late}_{id}_{upload}_{own}",
    "{squashed}{late}_{id}_{upload}_work.zip/{own}",
    "{name}_{id}_assignsubmission_file_{own}",
    "{name}_{id}_assignsubmission_file/{own}",
]


@given(CLASSES, st.sampled_from(LAYOUTS))
def test_whatever_students_call_their_files_each_goes_to_its_writer(students, layout):
    owners, paths = [], []
    for name, id, files, late in students:
        squashed = "".join(filter(str.isalnum, name.lower()))
        for own in files:
            owners.append(str(id))
            parts = {"name": name, "squashed": squashed, "late": "_LATE" * late, "id": id, "own": own}
            paths.append(layout.format(upload=500 + len(paths), **parts))
    # Where every file's name could be either LMS's, there is no telling.
    assume("assignsubmission" in layout or not all("assignsubmission" in path for path in paths))
    assert [origin.id for origin in find_origins(list(map(PurePosixPath, paths)))] == owners


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["ann_1_501_work.zip/draft_2_2026_final.txt", "bo_2_502_essay.txt"], "12"),
        (["ann_1_501_Bo_2_assignsubmission_file_x.txt", "bo_2_502_essay.txt"], "12"),
        ([f"ann_1_501_{'9' * 5000}", f"bo_2_502_a.zip/x_3_{'9' * 5000}_y.txt"], "12"),
        ([f"year_9_2026_all.zip/{name}_essay.txt" for name in ("ann_1_501", "bo_2_502", "cy_3_503")], "123"),
        (["year_9_2026_all.zip/ann_1_501_essay.txt", "year_9_2026_all.zip/bo_2_502_essay.txt"], "12"),
    ],
)
def test_a_name_within_a_name(names, ids):
    assert "".join(origin.id for origin in find_origins(list(map(PurePosixPath, names)))) == ids


@given(
    st.lists(
        st.lists(PIECES | st.sampled_from(["/", "\\", "../", " (2)"]), max_size=7).map("".join), max_size=4
    )
)
def test_no_name_in_a_zip_loses_a_file_or_shares_an_id(folder, names):
    names = [f"{name}x.txt" for name in dict.fromkeys(names)]
    with zipfile.ZipFile(path := folder / "essays.zip", "w") as archive:
        for number, name in enumerate(names):
            archive.writestr(name, f"This is the essay numbered {number}.")
    parts = [name.replace("\\", "/").split("/") for name in names]
    shown = [own for own in parts if not any(part[:1] == "." and part not in (".", "..") for part in own)]
    if not shown:
        with pytest.raises(EssaymarkError):
            read_essays(path)
        return
    essays = read_essays(path)
    assert sum(map(len, essays.files)) == len(shown)
    assert len(set(essays.ids)) == len(essays)


CELLS = st.sampled_from(
    ["", "4", "4,5", "0", "3/0", "EX", "11", "12", "ID", "Student", "Points Possible", "(read only)", "No",
     "Essay (9)", "Participant 11", "Identifier", "Grade", "Maximum Grade", '"', "a\nb", "9" * 400, "²"]
)  # fmt: skip
BOOKS = [
    ["Student,ID,SIS Login ID,Section,Essay (71)", "Points Possible,,,,6.00", "Ann,11,a,9B,3", "Bo,12,b,9B,"],
    ["Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,Feedback comments",
     "Participant 11,Ann,,3,6.00,Yes,", "Participant 12,Bo,,,6.00,Yes,"],
    ["ID,Name,E-Mail,Status,Bewertung,Bestwertung,Zuletzt,Kommentar",
     "Teilnehmer/in 11,Ann,,,3,6,,", "Teilnehmer/in 12,Bo,,,,6,,"],
]  # fmt: skip
CHANGES = st.lists(
    st.tuples(st.integers(0, 3), st.integers(0, 7), st.integers(0, 2), st.lists(CELLS, max_size=1)),
    max_size=3,
)


@given(st.sampled_from(BOOKS), CHANGES, st.sampled_from(["5", "5/6", "3/0", "B"]))
def test_a_damaged_gradebook_is_refused_or_changes_by_one_cell(folder, lines, changes, grade):
    rows = [line.split(",") for line in lines]
    for row, column, cut, cells in changes:
        rows[row % len(rows)][column : column + cut] = cells
    csv.writer(text := io.StringIO()).writerows(rows)
    (book := folder / "book.csv").write_bytes(text.getvalue().encode())
    (folder / "essays.csv").write_text("id,essay\n11,One essay.\n12,Another essay.\n")
    try:
        marks = join_marks(read_essays(folder / "essays.csv"), book).marks
        assert all(any(mark in row for row in rows) for cells in marks.values() for mark in cells if mark)
    except EssaymarkError:
        pass
    try:
        filled = write_gradebook(book, folder / "filled.csv", {"12": grade})
    except EssaymarkError:
        return
    with (folder / "filled.csv").open(newline="", encoding="utf-8") as file:
        changed = [(old, new) for old, new in zip(rows, csv.reader(file), strict=True) if old != new]
    assert len(changed) == len(filled.written)
    for old, new in changed:
        assert any(cell.endswith("12") for cell in old)
        assert [cell for cell, now in zip(old + [""] * 9, new, strict=False) if cell != now] == [""]
