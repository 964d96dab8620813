"""Single-essay requests to `essaymark serve` on loopback, with the load made on the same machine.

The model learns ASAP prompt 1's train and dev parts of fold 0, and each request carries one of the prompt's
essays in turn. Requests leave on a fixed schedule whether or not earlier ones have been answered, and each is
timed from when it was due, so a stall counts against every request that it delays. A reply is an error
unless it is a 200 with the very figures and flags that the library gives that essay.
"""

import argparse
import asyncio
import json
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from corpora import asap, parser, part

from essaymark import Essays, save_model, score_essays, train


@contextmanager
def serving(model: Path) -> Iterator[tuple[int, int]]:
    """The port and process id of a service that is ready."""
    command = [sys.executable, "-m", "essaymark", "serve", "-m", model, "--host", "127.0.0.1", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            if not (port := urlsplit(server.stdout.readline().strip()).port):
                sys.exit("essaymark serve did not start")
            yield port, server.pid
        finally:
            server.terminate()


def cpu_seconds_of(pid: int) -> float:
    """On Linux; NaN elsewhere."""
    stat = Path(f"/proc/{pid}/stat")
    return (
        sum(map(int, stat.read_text().rpartition(")")[2].split()[11:13])) / 100 if stat.exists() else math.nan
    )


@dataclass
class Client:
    """Keeps its connections alive, and opens another when all are busy."""

    port: int
    idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter, float]] = field(default_factory=list)

    async def send(self, path: str, body: bytes = b"") -> dict:
        while self.idle and time.perf_counter() - self.idle[0][2] > 2:  # before the server's 5 s
            self.idle.pop(0)[1].close()
        reader, writer, *_ = (
            self.idle.pop() if self.idle else await asyncio.open_connection("127.0.0.1", self.port)
        )
        head = f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\nHost: 127.0.0.1:{self.port}\r\n"
        writer.write(
            f"{head}Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body
        )
        headers = await reader.readuntil(b"\r\n\r\n")
        reply = await reader.readexactly(int(headers.partition(b"content-length: ")[2].partition(b"\r")[0]))
        self.idle.append((reader, writer, time.perf_counter()))
        if not headers.startswith(b"HTTP/1.1 200"):
            raise ValueError(reply)
        return json.loads(reply)


async def load(port: int, cases: list[tuple[bytes, dict]], given: argparse.Namespace) -> str:
    client, waits, errors, scored = Client(port), [], [], 0

    async def one(number: int, due: float) -> None:
        body, expected = cases[number % len(cases)]
        try:
            reply = await client.send("/v1/score", body)
            if any(reply[name] != value for name, value in expected.items()):
                errors.append(reply)
        except (OSError, EOFError, ValueError) as error:
            errors.append(error)
        waits.append(time.perf_counter() - due)

    async def in_turn(first: int) -> None:
        while (now := time.perf_counter()) < end:
            await one(first + len(waits), now)

    async def batches() -> None:
        nonlocal scored
        body = b'{"essays": [%b]}' % b",".join(body for body, _ in cases)
        while time.perf_counter() < end:
            scored += len((await client.send("/v1/batch", body))["results"])

    start = time.perf_counter()
    end = start + given.seconds
    async with asyncio.TaskGroup() as tasks:
        if given.beside_batches:
            tasks.create_task(batches())
        for first in range(given.callers):
            tasks.create_task(in_turn(first))
        for number in range(0 if given.callers else round(given.rate * given.seconds)):
            due = start + number / given.rate
            await asyncio.sleep(due - time.perf_counter())
            tasks.create_task(one(number, due))
    seconds = time.perf_counter() - start
    p50, p99, most = 1000 * np.quantile(waits, [0.5, 0.99, 1])
    return (
        f"{len(waits):,} requests in {seconds:.1f} s: {len(waits) / seconds:,.0f} a second, "
        f"{len(errors)} errors; median {p50:.1f} ms, p99 {p99:.1f} ms, slowest {most:.0f} ms"
        + (f"; beside {scored / seconds:,.0f} essays a second in batches" if scored else "")
    )


def expected_replies(texts: list[str], model: object) -> list[dict]:
    table = score_essays(Essays(list(map(str, range(len(texts)))), texts), model).table
    return [
        {
            **{name: table[name][row] or None for name in ("score", "low", "high")},
            "raw": None if math.isnan(table["raw"][row]) else table["raw"][row],
            "flags": [flag for flag in table["flags"][row].split() if flag != "duplicate"],
        }
        for row in range(len(texts))
    ]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--seconds", type=float, default=60)
    arguments.add_argument("--rate", type=float, default=600, help="requests a second")
    arguments.add_argument(
        "--callers", type=int, default=0, help="instead, this many send as fast as they can"
    )
    arguments.add_argument("--beside-batches", action="store_true", help="another caller sends large batches")
    given = arguments.parse_args()
    first = asap(given.corpora)["1"]
    model = train(part(first, 0, "train", "dev"))
    bodies = [json.dumps({"text": text}).encode() for text in first.texts]
    cases = list(zip(bodies, expected_replies(first.texts, model), strict=True))
    with tempfile.TemporaryDirectory() as folder:
        save_model(model, saved := Path(folder, "model.essaymark"))
        with serving(saved) as (port, pid):
            before = cpu_seconds_of(pid), time.process_time()
            print(asyncio.run(load(port, cases, given)))
            print(
                f"CPU seconds: the service {cpu_seconds_of(pid) - before[0]:.1f}, "
                f"the load {time.process_time() - before[1]:.1f}"
            )


if __name__ == "__main__":
    main()
