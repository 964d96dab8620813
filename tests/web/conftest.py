"""A real server on loopback, with a data folder of its own, and a class as Canvas exports it."""

import csv
import http.client
import io
import json
import threading
import zipfile
from contextlib import contextmanager
from html import escape
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

import essaymark

NAMES = ["Ada", "Bo", "Cleo", "Dev", "Eli", "Fay", "Gus"]
SURNAMES = ["Okafor", "Lind", "Marsh", "Peña", "Quinn", "Sato"]
HOSTILE = '<script>document.title = "ran"</script><img src=x onerror="document.title = \'ran\'">'


class Client:
    """Speaks to the server at a link as its page does."""

    def __init__(self, link):
        self.link, self.port = link, urlsplit(link).port
        self.secret = urlsplit(link).fragment.removeprefix("key=").split("/")[0]

    def send(self, method, path, body=None, *, files=(), fields=None, headers=None):
        own = {"Authorization": f"Bearer {self.secret}"}
        if files:
            own["Content-Type"] = "multipart/form-data; boundary=b0undary"
            parts = [(f'name="{field}"; filename="{name}"', content) for field, name, content in files]
            parts += [(f'name="{field}"', value.encode()) for field, value in (fields or {}).items()]
            heads = (f"--b0undary\r\nContent-Disposition: form-data; {head}\r\n\r\n" for head, _ in parts)
            body = b"".join(
                head.encode() + part[1] + b"\r\n" for head, part in zip(heads, parts, strict=True)
            )
            body += b"--b0undary--\r\n"
        elif body is not None:
            own["Content-Type"], body = "application/json", json.dumps(body)
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            sent = {name: value for name, value in (own | (headers or {})).items() if value is not None}
            connection.request(method, path, body, sent)
            answer = connection.getresponse()
            text = answer.read().decode()
        finally:
            connection.close()
        data = json.loads(text) if text and answer.headers.get_content_type() == "application/json" else None
        return SimpleNamespace(status=answer.status, headers=answer.headers, text=text, data=data)

    def add(self, name, content, scale="1..6", question=""):
        """Add a class and set it up. Returns its address."""
        added = self.send("POST", "/api/classes", files=[("files", name, content)])
        assert added.status == 200, added.text
        path = f"/api/classes/{added.data['id']}"
        assert self.send("PUT", path, {"name": name, "scale": scale, "question": question}).status == 204
        return path

    def mark(self, path, position, mark, previous=""):
        return self.send("PUT", f"{path}/marks/{position}", {"mark": mark, "previous": previous})


@pytest.fixture(scope="session")
def connect():
    return Client


@pytest.fixture
def data_folder(tmp_path):
    return tmp_path / "data" / "classes"


@pytest.fixture
def serve(data_folder):
    pytest.importorskip("fastapi", reason='needs the web extra: pip install ".[web]"')
    from essaymark.web.classroom import Classroom
    from essaymark.web.server import Server
    from essaymark.web.store import Store

    running = []

    def start(model=None):
        server = Server(Classroom(Store(data_folder)), 0, model)
        running.append((server, threading.Thread(target=server.run)))
        running[-1][1].start()
        return Client(server.access.link())

    yield start
    for server, thread in running:
        server.stop()
        thread.join()


@pytest.fixture(scope="session")
def start_service():
    """The API alone, for as long as a `with` block lasts."""

    @contextmanager
    def start(model_file, token=None):
        from essaymark.web.server import Service

        service = Service(model_file.read_bytes(), port=0, token=token)
        thread = threading.Thread(target=service.run)
        thread.start()
        try:
            yield Client(service.url)
        finally:
            service.stop()
            thread.join()

    return start


@pytest.fixture(scope="session")
def model_file(example_file, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "class.essaymark"
    essaymark.save_model(essaymark.train(essaymark.read_essays(example_file)), path)
    return path


@pytest.fixture
def client(serve):
    return serve()


@pytest.fixture(scope="session")
def canvas(example_file, example_rows):
    """The example class as typed entries, and its gradebook. One holds a script, and one repeats itself."""
    with (example_file.parent.parent / "tests" / "data" / "class_marks.csv").open(encoding="utf-8") as file:
        marks = {row["id"]: row["score"] for row in csv.DictReader(file)}
    students, content = {}, io.BytesIO()
    gradebook = [
        "Student,ID,SIS Login ID,Section,Quiz (70),Essay (71),Current Score",
        "    Points Possible,,,,5.00,6.00,(read only)",
    ]
    with zipfile.ZipFile(content, "w") as archive:
        for place, row in enumerate(example_rows):
            id, first, last = str(101 + place), NAMES[place % 7], SURNAMES[place % 6]
            text = row["essay"] + f" {HOSTILE}" * (place == 1)
            if place == 20:
                text += f"\n\n{text.splitlines()[-1]}" * 2
            body = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in text.split("\n\n"))
            heading = f"School start: {first} {last}"
            page = f'<meta charset="utf-8"><title>{heading}</title><body><h1>{heading}</h1><div>{body}</div>'
            archive.writestr(f"{last}{first}_{id}_text.html".lower(), page)
            gradebook.append(f'"{last}, {first}",{id},u{id},9B,4.00,,80.00')
            students[id] = SimpleNamespace(name=f"{first} {last}", mark=marks[row["id"]], text=text)
    return SimpleNamespace(
        zip=content.getvalue(), gradebook="\r\n".join([*gradebook, ""]), students=students, hostile=HOSTILE
    )
