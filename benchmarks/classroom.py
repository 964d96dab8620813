"""A teacher's evening with 150 ASAP essays: python benchmarks/classroom.py CORPORA

For each prompt, the suggested essays are given their human marks through the page's own HTTP calls.
"""

import json
import random
import statistics
import tempfile
import threading
import time
from dataclasses import replace
from http.client import HTTPConnection
from pathlib import Path

import corpora

from essaymark import Essays
from essaymark.web.classroom import Classroom
from essaymark.web.server import Server
from essaymark.web.store import Store

CLASS_SIZE = 150
MARKS = 20


def evening(server: Server, essays: Essays, scale: str) -> str:
    [marks] = essays.marks.values()
    id = server.classroom.add(replace(essays, marks={}), "benchmark")
    connection = HTTPConnection("127.0.0.1", server.access.port)
    headers = {"Authorization": f"Bearer {server.access.secret}", "Content-Type": "application/json"}

    def call(method: str, path: str, body: object = None) -> tuple[dict, float]:
        start = time.perf_counter()
        connection.request(method, f"/api/classes/{id}{path}", body and json.dumps(body).encode(), headers)
        answer = connection.getresponse()
        content = answer.read()
        if answer.status >= 300:
            raise SystemExit(content.decode())
        return json.loads(content or "{}"), time.perf_counter() - start

    call("PUT", "", {"name": "benchmark", "scale": scale, "question": ""})
    state, times = call("GET", "")[0], []
    cpu_start = time.process_time()  # of the server and this client together
    for position in state["order"][:MARKS]:
        state, seconds = call("PUT", f"/marks/{position}", {"mark": marks[position], "previous": ""})
        times.append(1000 * seconds)
    cpu = 1000 * (time.process_time() - cpu_start) / MARKS
    rest = [(row, float(mark)) for row, mark in zip(state["essays"], marks, strict=True) if not row["mark"]]
    error = statistics.mean(abs(float(row["score"]) - mark) for row, mark in rest if row["score"])
    feedback_seconds = call("POST", "/export/feedback.zip")[1]
    return (
        f"{sum(len(text.split()) for text in essays.texts) // len(essays):5} "
        f"{statistics.median(times):9.0f} {max(times):10.0f} {cpu:6.0f} "
        f"{state['mean_error']:12.2f} {error:12.2f} "
        f"{sum(row['status'] == 'review' for row, _ in rest):9} {feedback_seconds:10.1f}"
    )


def main() -> None:
    asap = corpora.asap(corpora.parser(__doc__).parse_args().corpora)
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Classroom(Store(Path(folder))), port=0)
        threading.Thread(target=server.run, daemon=True).start()
        print("prompt words median ms slowest ms CPU ms stated error actual error to review feedback s")
        for prompt, essays in asap.items():
            chosen = essays.take(random.Random(0).sample(range(len(essays)), CLASS_SIZE))
            print(f"{prompt:>6}", evening(server, chosen, corpora.ASAP_SCALES[prompt]), flush=True)


if __name__ == "__main__":
    main()
