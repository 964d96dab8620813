import csv
import io
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest

from essaymark import EssaymarkError, read_essays, score_essays
from essaymark.essays.lms.joining import join_marks
from essaymark.grades import grades_to_write

MARKED = 40


def run(*arguments):
    command = [sys.executable, "-m", "essaymark", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def course(make, example_rows, tmp_path_factory):
    """A Canvas zip and gradebook. Ids 1 to 40 are marked; 900 is damaged, 901 in two parts, 902 excused."""
    folder = tmp_path_factory.mktemp("course")
    rows = sorted(example_rows, key=lambda row: not row["score"])
    files = {
        f"quillon{id}_{id}_{id}00_a.txt": f"Name: Quillon\n{row['essay']}"
        for id, row in enumerate(rows[:-3], 1)
    }
    files |= {"zed_900_1_a.pdf": "%PDF-", "zee_902_4_a.txt": rows[-3]["essay"]}
    files |= {"zoe_901_2_a.txt": rows[-1]["essay"], "zoe_901_3_b.txt": rows[-2]["essay"]}
    marks = {id: row["score"] * (id <= MARKED) for id, row in enumerate(rows[:-3], 1)} | {
        900: "",
        901: "",
        902: "EX",
    }
    lines = ["Student,ID,SIS Login ID,Section,Essay (5)", "  Points Possible,,,,6.00"]
    lines += [f'"Quillon, {id}",{id},q{id},9B,{mark}' for id, mark in marks.items()]
    (folder / "class.zip").write_bytes(make.zip(files))
    (folder / "grades.csv").write_text("\n".join(lines))
    return folder / "class.zip", folder / "grades.csv"


def test_from_a_canvas_zip_to_its_gradebook(course, tmp_path):
    done = run("score", course[0], "--marks", course[1], "--gradebook", tmp_path / "out.csv")
    scores = {row["id"]: row for row in csv.DictReader(io.StringIO(done.stdout))}
    before, after = (
        {row[1]: row[4] for row in csv.reader(path.read_text().splitlines()[2:])}
        for path in (course[1], tmp_path / "out.csv")
    )
    damaged = scores["900"]
    assert (damaged["name"], damaged["score"], damaged["flags"]) == ("Quillon, 900", "", "unreadable")
    assert "damaged" in damaged["reason"]
    assert damaged["review"] == scores["901"]["review"] == "true"
    assert (after["900"], after["901"], after["902"]) == ("", "", "EX")
    ready = [
        id
        for id, row in scores.items()
        if row["by"] == "model" and row["review"] == "false" and not row["flags"]
    ]
    assert ready
    assert all(after[id] == scores[id]["score"] != "" for id in ready)
    assert all(after[id] == mark for id, mark in before.items() if mark or scores[id]["flags"])
    assert "Quillon, 900" in done.stderr.splitlines()[-1]


def test_a_model_from_documents_holds_no_name_and_can_be_evaluated(course, tmp_path):
    run("train", course[0], "--marks", course[1], "-o", tmp_path / "model")
    with zipfile.ZipFile(tmp_path / "model") as model:
        assert not any(b"quillon" in model.read(name).lower() for name in model.namelist())
    assert "QWK" in run("evaluate", course[0], "--marks", course[1], "-m", tmp_path / "model").stdout


def test_a_confirmed_grade_is_written_and_another_scale_is_not(course):
    essays = join_marks(read_essays(course[0]), course[1])
    scores = score_essays(essays)
    assert grades_to_write(essays, scores)["901"] is None
    assert grades_to_write(essays, scores, {"901": "4"})["901"] == "4"
    saved = replace(scores, model=replace(scores.model, held_out=None))
    with pytest.raises(EssaymarkError, match="out of 100"):
        grades_to_write(replace(essays, full_marks=100), saved)
