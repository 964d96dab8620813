"""The HTTP API, on a real server on loopback."""

import hashlib
import http.client
import json
import os
import subprocess
import sys
import threading
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import essaymark
from essaymark import EssaymarkError, Model

pytest.importorskip("fastapi", reason='needs the web extra: pip install ".[web]"')

from essaymark.web.api import app, messages
from essaymark.web.server import Service

SECRET = "My private thought about zebras"
TOKEN = "a-token-of-some-length"
NOBODY = {"Authorization": None}


def essay(**fields):
    return json.dumps({"text": SECRET, **fields}).encode()


def post(client, path, body, headers=None):
    """Send bytes, or an iterator of chunks, as `curl -d` does. Returns the status and the JSON."""
    request = urllib.request.Request(f"http://127.0.0.1:{client.port}{path}", body, headers or {})
    try:
        answer = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60)
    except urllib.error.HTTPError as error:
        answer = error
    with answer:
        return answer.status, json.load(answer)


@pytest.fixture(scope="module")
def api(start_service, model_file):
    with start_service(model_file) as client:
        yield client


@pytest.fixture(scope="module")
def two_by_two(tmp_path_factory, example_file):
    """A model of two prompts and two traits, one of them in letters."""
    sheet = essaymark.read_essays(example_file)
    marked = sheet.take([row for row, mark in enumerate(sheet.marks["score"]) if mark] * 2)
    half, marks = len(marked) // 2, marked.marks["score"]
    marked = replace(
        marked,
        ids=list(map(str, range(len(marked)))),
        prompts=["1"] * half + ["Late Start"] * half,
        marks={
            "ideas": [*marks[:half], *(f"{mark}0" for mark in marks[half:])],
            "final_score": ["FFDCBAA"[int(mark)] for mark in marks],
        },
    )
    essaymark.save_model(essaymark.train(marked), path := tmp_path_factory.mktemp("two") / "model")
    return path


def command_rows(model, essays, folder):
    (folder / "in.jsonl").write_text("".join(json.dumps(each) + "\n" for each in essays))
    command = [sys.executable, "-m", "essaymark", "score", "in.jsonl", "-m", model, "-o", "out.jsonl"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return [json.loads(line) for line in (folder / "out.jsonl").read_text().splitlines()]


def test_results_are_the_commands(api, model_file, example_rows, tmp_path):
    texts = [row["essay"] for row in example_rows]
    texts += [f" {texts[0]} Itâ€™s cafe\u0301 \U0001f600\r\n".replace("the ", "the\xa0"), "zxq vbn qqw " * 30]
    essays = [{"id": f"e{row}", "text": text} for row, text in enumerate(texts)]
    rows, reply = (
        command_rows(model_file, essays, tmp_path),
        api.send("POST", "/v1/batch", {"essays": essays}),
    )
    assert {"duplicate", "empty", "gibberish"} <= {flag for row in rows for flag in row["flags"].split()}
    for sent, row, result in zip(essays, rows, reply.data["results"], strict=True):
        assert result.pop("reason").split("Compare")[0] == row["reason"].split("Compare")[0]
        figures = {name: row[name] or None for name in ("id", "score", "raw", "low", "high")}
        assert result == figures | {"prompt": None, "review": row["review"], "flags": row["flags"].split()}
        if "duplicate" not in row["flags"]:
            alone = api.send("POST", "/v1/score", sent).data
            assert alone == result | {"reason": row["reason"], "model": reply.data["model"]}


def test_prompts_and_traits(start_service, two_by_two, example_rows, tmp_path):
    prompts = [" late  START", 1, "1.0"] * 2
    essays = [
        {"text": row["essay"], "prompt": prompt} for row, prompt in zip(example_rows, prompts, strict=False)
    ]
    with start_service(two_by_two) as client:
        results = client.send("POST", "/v1/batch", {"essays": essays}).data["results"]
        unknown = client.send("POST", "/v1/batch", {"essays": [essays[0], {"text": "", "prompt": SECRET}]})
        missing = client.send("POST", "/v1/score", {"text": SECRET})
        learned = client.send("GET", "/v1/model").data["scores"]
    for row, result in zip(command_rows(two_by_two, essays, tmp_path), results, strict=True):
        assert "score" not in result
        assert result["traits"] == {
            name: {"score": row[name], **{part: row[f"{name}_{part}"] for part in ("raw", "low", "high")}}
            for name in ("ideas", "final_score")
        }
    assert [result["prompt"] for result in results] == prompts
    assert (unknown.status, missing.status) == (422, 422)
    assert unknown.data["detail"].startswith("essays[1].prompt is not one")
    assert "'Late Start'" in missing.data["detail"]
    assert SECRET not in unknown.text + missing.text
    assert {(*each["prompts"], each["trait"]) for each in learned} > {("1", "ideas"), ("Late Start", "ideas")}


def test_every_reply_names_the_model(api, model_file):
    identity = {
        "sha256": hashlib.sha256(model_file.read_bytes()).hexdigest(),
        "method": "default",
        "version": essaymark.__version__,
    }
    assert api.send("GET", "/health").data == {"status": "ok", "model": identity}
    assert api.send("POST", "/v1/batch", {"essays": []}).data == {"results": [], "model": identity}
    for method, path, status in [
        ("GET", "/v1/model", 200),
        ("GET", "/v1/score", 405),
        ("POST", "/v1/x", 404),
    ]:
        answer = api.send(method, path)
        assert (answer.status, answer.data["model"]) == (status, identity)


def test_the_description_is_true_and_needs_no_network(api):
    spec, page = api.send("GET", "/openapi.json").data, api.send("GET", "/docs")
    from fastapi.openapi.models import OpenAPI

    OpenAPI.model_validate(spec)
    for path, verbs in spec["paths"].items():
        ((verb, operation),) = verbs.items()
        example = (
            operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("example")
        )
        kind = operation["responses"]["200"]["content"]["application/json"]["schema"]["$ref"].split("/")[-1]
        reply = api.send(verb.upper(), path, example).data
        assert (
            getattr(messages, kind).model_validate(reply, strict=True).model_dump(exclude_unset=True) == reply
        )
        assert f"{verb.upper()} {path}" in page.text
        assert f'id="{kind}"' in page.text
    assert not any(sign in page.text for sign in ("<script", "<link", "//"))


@pytest.mark.parametrize(
    ("path", "body", "status", "said"),
    [
        ("score", SECRET.encode(), 400, "not JSON"),
        ("score", b"", 400, "not JSON"),
        ("score", essay()[:-2], 400, "not JSON"),
        ("score", essay().replace(b"zebras", b"z\xe9bras"), 400, "UTF-8"),
        ("score", essay().decode().encode("utf-16"), 400, "UTF-8"),
        ("score", essay(text=SECRET + "\ud83d"), 400, "not JSON"),
        ("score", essay(id="\udc00"), 400, "surrogate"),
        ("score", b"[" * 100_000, 400, "recursion"),
        ("score", json.dumps(SECRET).encode(), 422, "should be an object"),
        ("score", json.dumps({SECRET: 1, "text": ""}).encode(), 422, "unknown field"),
        ("score", essay(**{f"{SECRET}{n}": 0 for n in range(2000)}), 422, "unknown fields"),
        ("score", essay(promt="1"), 422, "unknown field"),
        ("score", b"{}", 422, "text: Field required"),
        ("score", essay(text=None), 422, "text: Input should be a valid string"),
        ("score", essay(text=[SECRET]), 422, "text: Input should be a valid string"),
        ("score", essay(id=True), 422, "id: "),
        ("score", essay(id=float("nan")), 422, "id: "),
        ("score", essay(id=SECRET * 7), 413, "200 characters"),
        ("score", essay(text=SECRET.ljust(1_000_001)), 413, "1,000,000 characters"),
        ("batch", essay(), 422, '{"essays"'),
        ("batch", b'{"essays": [%b, {"text": 3}]}' % essay(), 422, "essays[1].text"),
        ("batch", b'{"essays": [%b, %b]}' % (essay(id=7), essay(id="7")), 422, "id of essays[0]"),
        ("batch", b'{"essays": [%b]}' % b",".join([essay()] * 5001), 413, "5,000 essays"),
        ("batch", essay().ljust(messages.MAX_BODY_BYTES + 1), 413, "16 MiB"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_a_bad_request_is_told_why_and_not_quoted(api, path, body, status, said):
    got, reply = post(api, f"/v1/{path}", body)
    assert (got, said in reply["detail"], "private" in json.dumps(reply)) == (status, True, False), reply


def test_a_chunked_body_is_counted_as_it_comes(api):
    assert post(api, "/v1/score", iter([b"\xef\xbb\xbf", essay()[:9], essay()[9:]]))[0] == 200
    assert post(api, "/v1/score", iter([essay(), *[b" " * 2**20] * 24]))[0] == 413
    stated = api.send("POST", "/v1/score", headers={"Content-Length": str(10**12)})
    assert stated.status == 413


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=30),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["text", "id", "prompt", "essays"]), inner)
    ),
    max_leaves=6,
)


@given(
    st.fixed_dictionaries({"text": st.text(st.characters()) | _JSON}, optional={"id": _JSON, "prompt": _JSON})
    | _JSON
)
def test_any_json_gets_a_result_or_a_refusal(api, value):
    alone, batch = (
        api.send("POST", *call) for call in [("/v1/score", value), ("/v1/batch", {"essays": [value]})]
    )
    assert alone.status in (200, 400, 413, 422)
    assert (alone.status == 200) == (batch.status == 200)
    if alone.status == 200:
        assert alone.data == batch.data["results"][0] | {"model": batch.data["model"]}


def test_slow_and_crowding_bodies_are_turned_away(start_service, model_file, monkeypatch):
    monkeypatch.setattr(app, "MAX_HELD_BYTES", 100_000)
    monkeypatch.setattr(app, "BODY_SECONDS", 0.3)
    with start_service(model_file) as client:
        assert client.send("POST", "/v1/score", headers={"Content-Length": "9"}).status == 408
        assert [post(client, "/v1/score", essay().ljust(size))[0] for size in (150_000, 90_000, 90_000)] == [
            503,
            200,
            200,
        ]


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Host": "rebound.example"},
        {"Host": "rebound.example", "Origin": "http://rebound.example"},
    ],
)
def test_without_a_token_other_sites_are_refused(api, headers):
    for method, path in [
        ("POST", "/v1/score"),
        ("OPTIONS", "/v1/score"),
        ("GET", "/health"),
        ("GET", "/v1/model"),
    ]:
        answer = api.send(method, path, {"text": SECRET}, headers=headers | NOBODY)
        assert (answer.status, list(answer.data), answer.headers["Access-Control-Allow-Origin"]) == (
            403,
            ["detail"],
            None,
        )


def test_with_a_token_only_its_holders_are_answered(start_service, model_file):
    with start_service(model_file, TOKEN) as client:

        def send(path, key, body=None):
            return client.send(
                "POST" if body else "GET",
                path,
                body,
                headers={"Authorization": key, "Host": "scores.example"},
            )

        for key in (
            None,
            "",
            "Bearer",
            "Bearer ",
            TOKEN,
            f"Basic {TOKEN}",
            f"Bearer {TOKEN[:-1]}",
            f"Bearer {TOKEN}é",
        ):
            for answer in (send("/v1/score", key, {"text": SECRET}), send("/v1/model", key), send("/", key)):
                assert (answer.status, list(answer.data)) == (401, ["detail"])
            assert send("/health", key).data == {"status": "ok"}
        assert send("/v1/score", f"bearer {TOKEN}", {"text": SECRET}).status == 200
        assert send("/openapi.json", None).data["paths"]["/v1/score"]["post"]["security"] == [{"token": []}]
        assert {send(path, f"Bearer {TOKEN}").status for path in ("/", "/main.js", "/api/classes")} == {404}


@pytest.mark.parametrize(
    ("host", "said"), [("0.0.0.0", "needs a token"), ("::", "needs a token"), ("", "IP address")]
)
def test_no_other_address_is_opened_without_a_token(model_file, monkeypatch, host, said):
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("it listened"))
    with pytest.raises(EssaymarkError, match=said):
        Service(model_file.read_bytes(), host)


def test_the_page_and_the_api_share_a_port_and_no_classes(serve, model_file, data_folder):
    client = serve(model_file.read_bytes())
    before = {path: path.read_bytes() for path in data_folder.rglob("*") if path.is_file()}
    assert post(client, "/v1/score", essay())[0] == 200
    assert {path: path.read_bytes() for path in data_folder.rglob("*") if path.is_file()} == before
    assert client.send("GET", "/api/classes", headers=NOBODY).status == 401
    assert client.send("GET", "/api/classes").data["classes"] == []


@pytest.fixture
def held(monkeypatch):
    """Holds each call of `Model.assess` until it is let go, and notes its essays."""

    class Held:
        def __init__(self):
            self.calls, self.entered, self.go = [], threading.Semaphore(0), threading.Semaphore(0)

    hold, assess = Held(), Model.assess

    def waiting(self, texts, *arguments):
        hold.calls.append(texts)
        hold.entered.release()
        assert hold.go.acquire(timeout=30)
        if SECRET in texts:
            raise KeyError(SECRET)
        return assess(self, texts, *arguments)

    monkeypatch.setattr(Model, "assess", waiting)
    yield hold
    hold.go.release(10_000)


def begin(client, path, body):
    """Send a request, and return once the server has read it. The reply is left to be read."""
    connection = http.client.HTTPConnection("127.0.0.1", client.port, timeout=60)
    connection.request("POST", path, json.dumps(body))
    assert client.send("GET", "/health").status == 200
    return connection


def finish(connection):
    answer = connection.getresponse()
    reply = json.load(answer)
    connection.close()
    return answer.status, reply


def test_waiting_essays_are_scored_together_and_stay_apart(api, held, example_rows, capfd):
    text = example_rows[0]["essay"]
    for others, statuses in [([text] * 3, [200] * 4), ([text, SECRET, text], [200, 200, 500, 200])]:
        held.calls.clear()
        first = begin(api, "/v1/score", {"text": text})
        assert held.entered.acquire(timeout=30)
        waiting = [begin(api, "/v1/score", {"text": other}) for other in others]
        held.go.release(5 if SECRET in others else 2)
        replies = list(map(finish, [first, *waiting]))
        assert [len(call) for call in held.calls[:2]] == [1, 3]
        assert [status for status, _ in replies] == statuses
        assert all(reply == replies[0][1] for status, reply in replies if status == 200)
        while held.entered.acquire(blocking=False):
            pass
    log = "".join(capfd.readouterr())
    assert "KeyError" in log
    assert "private" not in log + json.dumps(replies)


def test_a_batch_gives_way_to_a_single_essay_and_stops_when_its_caller_leaves(api, held, example_rows):
    batch = begin(api, "/v1/batch", {"essays": [{"text": row["essay"]} for row in example_rows] * 50})
    assert held.entered.acquire(timeout=30)
    single = begin(api, "/v1/score", {"text": "Mine."})
    held.go.release(2)
    assert finish(single)[0] == 200
    assert held.calls[1] == ["Mine."]
    batch.close()
    api.send("GET", "/health")
    held.go.release(10_000)
    assert api.send("POST", "/v1/batch", {"essays": [{"text": "a"}] * 200}).status == 200
    assert sum(text != "a" for call in held.calls for text in call) < 1000


@pytest.mark.parametrize("method", ["default", "ease"])
def test_many_callers_get_their_own_scores_and_nothing_is_kept(
    start_service, example_file, tmp_path, monkeypatch, method
):
    if method == "ease":
        pytest.importorskip("spacy")
    sheet = essaymark.read_essays(example_file)
    model = essaymark.train(
        sheet.take([row for row, mark in enumerate(sheet.marks["score"]) if mark]), essaymark.Options(method)
    )
    essaymark.save_model(model, tmp_path / "model")
    texts = [f"{text} And so on." for text in sheet.texts[:12]]
    monkeypatch.setenv("ESSAYMARK_CACHE", str(tmp_path / "cache"))
    with start_service(tmp_path / "model") as client, ThreadPoolExecutor(6) as callers:
        batch = callers.submit(
            client.send, "POST", "/v1/batch", {"essays": [{"text": text} for text in texts]}
        )
        singles = list(callers.map(lambda text: client.send("POST", "/v1/score", {"text": text}).data, texts))
        results = batch.result().data["results"]
    assert not (tmp_path / "cache").exists()
    expected = model.assess(texts).raw[:, 0].round(4).tolist()
    assert [each["raw"] for each in singles] == [each["raw"] for each in results] == expected


@pytest.mark.parametrize("options", [[], ["--host", "localhost", "--token-file", "token"]])
def test_the_command_serves_without_a_browser_or_a_log(connect, model_file, tmp_path, options):
    (tmp_path / "token").write_text(f"{TOKEN}\n")
    command = [sys.executable, "-m", "essaymark", "serve", "-m", model_file, "--port", "0", *options]
    environment = os.environ | {
        "ESSAYMARK_DATA": str(tmp_path / "data"),
        "BROWSER": "true",
        "ESSAYMARK_TOKEN": "",
    }
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, text=True, **pipes) as process:
        try:
            client = connect(process.stdout.readline().strip())
            statuses = [
                post(client, f"/v1/score?text={SECRET.split()[1]}", body, headers)[0]
                for body, headers in [(essay(), {}), (essay()[:-1], {"Authorization": f"Bearer {TOKEN}"})]
            ]
        finally:
            process.terminate()
            log = "".join(process.communicate())
    assert statuses == [401 if options else 200, 400]
    assert f"{client.port}/docs" in log
    assert "private" not in log
    assert TOKEN not in log
    assert not list(tmp_path.rglob("open.html"))
    assert (tmp_path / "data").exists() == (not options)


@pytest.mark.parametrize("token", ["short", "   ", "two words that are long", "é" * 20])
def test_a_weak_or_unsendable_token_is_refused(monkeypatch, token):
    from essaymark.web.api.token import read_token

    monkeypatch.setenv("ESSAYMARK_TOKEN", token)
    with pytest.raises(EssaymarkError, match="16 to"):
        read_token(None)
