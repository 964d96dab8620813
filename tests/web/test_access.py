"""Nobody but the page that holds the secret can read or change anything."""

import os
import stat

import pytest

from essaymark import EssaymarkError

TABLE = b"id,essay\na,A private thought of mine.\n"


@pytest.fixture
def sheet(client):
    return client.add("class.csv", TABLE)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": None}, 401),
        ({"Authorization": "Bearer guéss"}, 401),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "rebound.example", "Origin": "http://rebound.example"}, 403),
    ],
)
def test_strangers_are_refused(client, sheet, headers, status):
    before = client.send("GET", sheet).data
    for method, path, body in [
        ("GET", "/api/classes", None),
        ("GET", sheet, None),
        ("GET", f"{sheet}/essays/0", None),
        ("PUT", sheet, {"name": "x", "scale": "1..2", "question": ""}),
        ("PUT", f"{sheet}/marks/0", {"mark": "1", "previous": ""}),
        ("POST", f"{sheet}/export/scores.csv", None),
        ("OPTIONS", sheet, None),
        ("DELETE", sheet, None),
    ]:
        answer = client.send(method, path, body, headers=headers)
        assert (answer.status, answer.headers["Access-Control-Allow-Origin"]) == (status, None)
    assert client.send("GET", sheet).data == before


def test_a_feedback_link_opens_only_its_own_class(client, sheet):
    other = client.add("other.csv", b"id,essay\nb,Something else.\n").rsplit("/")[-1]
    pages, anonymous = client.send("GET", sheet).data["pages"], {"Authorization": None}
    assert "private thought" in client.send("GET", f"{pages}/all", headers=anonymous).text
    key = pages.rsplit("/")[-1]
    assert client.send("GET", f"/pages/{other}/{key}/0", headers=anonymous).status == 401
    assert client.send("GET", sheet, headers={"Authorization": f"Bearer {key}"}).status == 401
    assert client.send("GET", f"{pages}/-1").status == 404


def test_the_page_holds_no_secret_and_allows_only_its_own_scripts(client):
    page = client.send("GET", "/", headers={"Authorization": None})
    assert page.status == 200
    assert client.secret not in page.text
    policy = page.headers["Content-Security-Policy"]
    assert all(
        part in policy for part in ("default-src 'none'", "script-src 'self';", "frame-ancestors 'none'")
    )
    assert page.headers["Cache-Control"] == "no-store"
    assert {client.send("GET", path).status for path in ("/../store.py", "/docs", "/openapi.json")} == {404}


def test_a_large_upload_is_refused_before_it_is_sent(client):
    headers = {"Content-Type": "multipart/form-data; boundary=x", "Content-Length": str(201 * 2**20)}
    assert "200 MB" in client.send("POST", "/api/classes", headers=headers).data["detail"]
    assert client.send("POST", "/api/classes", headers={"Transfer-Encoding": "chunked"}).status == 411


def test_a_failure_logs_no_essay(client, sheet, monkeypatch, capfd):
    def fail(scored, position):
        raise KeyError(scored.essays.texts[position])

    monkeypatch.setattr("essaymark.web.app.essay_view", fail)
    answer = client.send("GET", f"{sheet}/essays/0")
    log = "".join(capfd.readouterr())
    assert (answer.status, "KeyError" in log) == (500, True)
    assert "private thought" not in log + answer.text


@pytest.mark.skipif(os.name != "posix", reason="Windows keeps a user's data folder private itself")
def test_the_database_is_private(client, data_folder):
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (data_folder, data_folder / "classes.sqlite")]
    assert modes == [0o700, 0o600]


def test_a_port_in_use_is_one_message(client, data_folder):
    from essaymark.web.classroom import Classroom
    from essaymark.web.server import Server
    from essaymark.web.store import Store

    with pytest.raises(EssaymarkError, match="may be in use"):
        Server(Classroom(Store(data_folder)), client.port)


def test_the_api_says_that_it_needs_a_model(client):
    for answer in (client.send("POST", "/v1/score", {"text": "An essay."}), client.send("GET", "/v1/model")):
        assert (answer.status, "serve -m MODEL" in answer.data["detail"]) == (404, True)
