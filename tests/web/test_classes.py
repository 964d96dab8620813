import base64
import csv
import io
import os
import sqlite3
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from essaymark import EssaymarkError, read_essays, save_model, score_essays, train


@pytest.fixture
def sheet(client, example_file):
    return client.add("class.csv", example_file.read_bytes())


@pytest.fixture
def marked(client, canvas):
    """The Canvas class, with its first twelve students marked."""
    path = client.add("submissions.zip", canvas.zip)
    rows = client.send("GET", path).data["essays"]
    for position, row in enumerate(rows):
        if row["id"] <= "112":
            assert client.mark(path, position, canvas.students[row["id"]].mark).status == 200
    return path


def rows_of(download):
    return list(csv.reader(io.StringIO(base64.b64decode(download.data["base64"]).decode())))


def fill(client, path, gradebook, **fields):
    return client.send(
        "POST", f"{path}/gradebook", files=[("file", "g.csv", gradebook.encode())], fields=fields
    )


def test_the_scores_are_those_of_the_score_command(client, sheet, example_file):
    state, scores = client.send("GET", sheet).data, score_essays(read_essays(example_file))
    assert [row["score"] for row in state["essays"]] == scores.table["score"]
    assert (state["marked"], state["mean_error"]) == (14, pytest.approx(scores.model.agreement[0].mean_error))
    exported = rows_of(client.send("POST", f"{sheet}/export/scores.csv"))
    assert [row[1] for row in exported[1:]] == scores.table["score"]


def test_a_mark_rescores_the_class(client, sheet):
    before, after = client.send("GET", sheet).data, client.mark(sheet, 0, "1").data
    assert (after["essays"][0]["score"], after["essays"][0]["status"]) == ("1", "marked")
    assert after["essays"][1]["raw"] != before["essays"][1]["raw"]
    assert client.send("GET", f"{sheet}?since={after['revision']}").status == 204


@pytest.mark.parametrize("mark", ["7", "2.5", "B", "nan", "=1"])
def test_a_mark_off_the_scale_is_refused(client, sheet, mark):
    assert "not on the scale" in client.mark(sheet, 0, mark).data["detail"]
    assert client.send("GET", sheet).data["marked"] == 14


def test_a_scale_must_hold_the_marks_so_far(client, sheet):
    for scale in ("1..4", "F,D,C,B,A", "six", "3..3"):
        assert client.send("PUT", sheet, {"name": "", "scale": scale, "question": ""}).status == 400
    assert client.send("GET", sheet).data["scale"] == "1..6"


def test_marks_that_are_all_the_same_are_kept(client, canvas):
    path = client.add("submissions.zip", canvas.zip, scale="F,D,C,B,A")
    for position in range(4):
        state = client.mark(path, position, "b").data
    assert [row["score"] for row in state["essays"][:5]] == ["B", "B", "B", "B", ""]
    assert "the same" in state["why_no_scores"]
    assert all(row["score"] for row in client.mark(path, 4, "F").data["essays"][:8] if not row["flags"])


def test_a_second_tab_cannot_replace_a_mark_unseen(client, sheet):
    with ThreadPoolExecutor(2) as tabs:
        answers = list(tabs.map(lambda mark: client.mark(sheet, 0, mark), "25"))
    assert sorted(answer.status for answer in answers) == [200, 409]
    kept = client.send("GET", sheet).data["essays"][0]["mark"]
    assert kept == "25"[answers[1].status == 200]
    assert client.mark(sheet, 0, "3", previous=kept).status == 200


def test_each_question_gets_its_share_of_the_first_marks(client, example_rows):
    table = io.StringIO()
    rows = [(row["id"], "ab"[place // 21], row["essay"]) for place, row in enumerate(example_rows)]
    csv.writer(table).writerows([("id", "prompt", "essay"), *rows])
    state = client.send("GET", client.add("two.csv", table.getvalue().encode())).data
    assert [state["essays"][position]["prompt"] for position in state["order"][:20]].count("a") == 10


def test_documents_can_be_dropped_together(client, example_rows, data_folder):
    files = [("files", f"../{row['id']}.txt", row["essay"].encode()) for row in example_rows[:2]]
    added = client.send("POST", "/api/classes", files=[*files, ("files", "scan.pdf", b"not a PDF")])
    path = f"/api/classes/{added.data['id']}"
    client.send("PUT", path, {"name": "9B", "scale": "1..6", "question": ""})
    assert [row["status"] for row in client.send("GET", path).data["essays"]] == [
        "waiting",
        "waiting",
        "review",
    ]
    assert [file.name for file in data_folder.parent.rglob("*") if file.is_file()] == ["classes.sqlite"]


def test_a_file_that_cannot_be_read_gets_its_reason(client):
    table = [("files", "work.csv", b"who,first,second\na,Some words here.,More words there.\n")]
    detail = client.send("POST", "/api/classes", files=table).data["detail"]
    assert "work.csv" in detail
    assert "scratch" not in detail
    assert client.send("POST", "/api/classes", files=table, fields={"text": "second"}).status == 200
    crowd = "id,essay\n" + "".join(f"{row},Words.\n" for row in range(2001))
    refused = client.send("POST", "/api/classes", files=[("files", "all.csv", crowd.encode())])
    assert "up to 2,000 essays" in refused.data["detail"]


def test_a_class_keeps_its_trained_model(serve, example_file, canvas, tmp_path):
    save_model(train(read_essays(example_file)), tmp_path / "model")
    first = serve((tmp_path / "model").read_bytes())
    added = first.send("POST", "/api/classes", files=[("files", "a.zip", canvas.zip)])
    path = f"/api/classes/{added.data['id']}"
    before, after = first.send("GET", path).data["essays"], serve().mark(path, 0, "1").data["essays"]
    assert sum(bool(row["score"]) for row in before) == 41
    assert (after[0]["score"], after[1:]) == ("1", before[1:])


def test_the_gradebook_leaves_blank_what_needs_a_person(client, marked, canvas):
    assert list(fill(client, marked, canvas.gradebook).data["choices"]) == ["Quiz (70)", "Essay (71)"]
    grades = {
        row[1]: row[5] for row in rows_of(fill(client, marked, canvas.gradebook, column="Essay (71)"))[2:]
    }
    rows = client.send("GET", marked).data["essays"]
    assert any(row["status"] == "review" and row["score"] for row in rows)
    assert grades == {row["id"]: "" if row["status"] == "review" else row["score"] for row in rows}


def test_the_gradebook_asks_before_converting_or_replacing(client, marked, canvas):
    gradebook = canvas.gradebook.replace("6.00", "60.00").replace("u101,9B,4.00,", "u101,9B,4.00,EX")
    answers = {"column": "Essay (71)"}
    assert "out of 60" in fill(client, marked, gradebook, **answers).data["detail"]
    answers["convert"] = "true"
    assert canvas.students["101"].name.split()[0] in fill(client, marked, gradebook, **answers).data["detail"]
    for existing, first in [("keep", "EX"), ("replace", "20")]:
        rows = rows_of(fill(client, marked, gradebook, existing=existing, **answers))
        assert [row[5] for row in rows[2:4]] == [first, "40"]


def test_a_moodle_worksheet_takes_the_marks(client, example_rows):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for id, name in [(11, "Ida Marsh"), (12, "Bo Lee")]:
            archive.writestr(f"{name}_{id}_assignsubmission_file_/a.txt", example_rows[id]["essay"])
    path = client.add("moodle.zip", content.getvalue(), scale="0..20")
    client.mark(path, [row["id"] for row in client.send("GET", path).data["essays"]].index("12"), "17")
    worksheet = (
        "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Feedback comments\n"
        "Participant 11,Ida Marsh,i@example.org,Submitted,,20.00,\n"
        "Participant 12,Bo Lee,b@example.org,Submitted,{},20.00,\n"
    )
    filled = fill(client, path, worksheet.format("")).data
    assert base64.b64decode(filled["base64"]).decode() == worksheet.format("17")
    assert "Left blank for you to mark: Ida Marsh." in filled["notes"]


def test_deleting_a_class_erases_its_text(client, sheet, canvas, example_rows, data_folder):
    def on_disk():
        return b"".join(file.read_bytes() for file in data_folder.rglob("*") if file.is_file())

    other = client.add("other.csv", b"id,essay\na,This one stays.\n")
    client.send("PUT", sheet, {"name": "Period Nine", "scale": "1..6", "question": "Asked of them?"})
    pages = client.mark(sheet, 0, "2").data["pages"]
    traces = [b"Period Nine", b"Asked of them", b"class.csv"]
    traces += [row["essay"][:25].encode() for row in example_rows if row["essay"]]
    assert sum(trace in on_disk() for trace in traces) > 30
    assert client.send("DELETE", sheet).status == 204
    assert [trace for trace in traces if trace in on_disk()] == []
    assert {client.send("GET", path).status for path in (sheet, f"{sheet}/essays/0", f"{pages}/0")} == {404}
    assert client.send("GET", f"{other}/essays/0").data["words"] == 3


def test_a_newer_or_damaged_database_is_left_alone(client, data_folder):
    from essaymark.web.store import Store

    with closing(sqlite3.connect(data_folder / "classes.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(EssaymarkError, match="newer essaymark"):
        Store(data_folder)
    (data_folder / "classes.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(EssaymarkError, match="could not be used"):
        Store(data_folder)


def test_marks_survive_kill_9(connect, example_file, tmp_path):
    pytest.importorskip("fastapi")
    logs = []

    @contextmanager
    def running():
        command = [sys.executable, "-m", "essaymark", "serve", example_file, "--no-browser", "--port", "0"]
        environment = os.environ | {"ESSAYMARK_DATA": str(tmp_path)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, env=environment, text=True, **pipes) as process:
            try:
                yield connect(process.stdout.readline().strip())
            finally:
                process.kill()
                logs.extend(process.communicate())

    with running() as first:
        path = "/api" + first.link.split(first.secret)[1]
        first.send("PUT", path, {"name": "9B", "scale": "1..6", "question": ""})
        assert [first.mark(path, position, mark).status for position, mark in [(0, "2"), (1, "5")]] == [
            200,
            200,
        ]
    with running() as second:
        assert second.link.endswith(path.removeprefix("/api"))
        assert second.secret != first.secret
        assert [row["mark"] for row in second.send("GET", path).data["essays"][:2]] == ["2", "5"]
    assert "/api" not in "".join(logs)
