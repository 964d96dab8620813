"""Each stated limit, tried just under and just over, under a cap on memory and time. It needs Linux.

Under a limit the command must finish, and over it must refuse in words. `--large` adds the cases that need
gigabytes of disk or minutes.
"""

import argparse
import csv
import http.client
import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

from limit_cases import CASES, EXAMPLE, Case, Request

MEMORY_GIB, SECONDS = 8, 300


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_GIB << 30,) * 2)
    signal.alarm(SECONDS)


def start(folder: Path, *arguments: object) -> subprocess.Popen:
    threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    places = {
        "ESSAYMARK_DATA": str(folder / "data"),
        "ESSAYMARK_CACHE": str(folder / "cache"),
        "ESSAYMARK_TOKEN": "",
    }
    with (folder / "notes").open("w") as notes:
        return subprocess.Popen(
            [sys.executable, "-m", "essaymark", *map(str, arguments)], cwd=folder, preexec_fn=cap, text=True,
            env=os.environ | threads | places, stdout=subprocess.PIPE, stderr=notes,
        )  # fmt: skip


def run_command(folder: Path, arguments: list[str]) -> tuple[str, float, resource.struct_rusage]:
    began, process = time.perf_counter(), start(folder, *arguments)
    process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    seconds, notes = time.perf_counter() - began, (folder / "notes").read_text().splitlines()
    if status:
        is_refusal = os.waitstatus_to_exitcode(status) == 1 and notes and notes[-1].startswith("Error: ")
        return (
            notes[-1] if is_refusal else f"FAILED ({os.waitstatus_to_exitcode(status)}) {notes[-1:]}",
            seconds,
            usage,
        )
    if (folder / "out.csv").exists():
        with (folder / "out.csv").open(encoding="utf-8") as file:
            if "unreadable" in (first := next(csv.DictReader(file)))["flags"]:
                return f"Error: {first['reason']}", seconds, usage
    return "", seconds, usage


def run_requests(folder: Path, requests: list[Request]) -> tuple[str, float, resource.struct_rusage]:
    """The time is the requests' alone."""
    model = ["-m", "../model"] * requests[0].path.startswith("/v1/")
    process = start(folder, "serve", *model, "--port", 0, "--no-browser")
    link, outcome = urlsplit(process.stdout.readline().strip()), ""
    began = time.perf_counter()
    for request in requests:
        body = folder / request.file
        headers = {
            "Authorization": f"Bearer {link.fragment.removeprefix('key=')}",
            "Content-Type": request.content_type,
            "Content-Length": str(body.stat().st_size),
        }
        connection = http.client.HTTPConnection("127.0.0.1", link.port, blocksize=2**20)
        try:
            with body.open("rb") as file:
                connection.request(request.verb, request.path, file, headers)
            reply = connection.getresponse()
            content = reply.read()
            if reply.status >= 400:
                outcome = f"{'Error:' if reply.status < 500 else 'FAILED'} {json.loads(content)['detail']}"
                break
        except OSError as error:
            outcome = f"FAILED {error!r}"
            break
    seconds = time.perf_counter() - began
    os.kill(process.pid, signal.SIGTERM)
    return outcome, seconds, os.wait4(process.pid, 0)[2]


def attempt(case: Case, over: bool, home: Path, verbose: bool) -> tuple[bool, str]:
    with tempfile.TemporaryDirectory(dir=home) as name:
        # Made by another process, as a command's peak memory starts from that of the one that runs it.
        with ProcessPoolExecutor(1) as maker:
            steps = maker.submit(case.make, Path(name), case.limit + over).result()
        run = run_requests if isinstance(steps[0], Request) else run_command
        outcome, seconds, usage = run(Path(name), steps)
    is_right = outcome.startswith("Error: ") and case.said in outcome if over else not outcome
    words = ("refused" if over else "done") if is_right else f"**WRONG**: {outcome or 'accepted'}"
    return (
        is_right,
        f"{outcome if verbose and outcome else words}, {seconds:.1f} s, {usage.ru_maxrss / 1024:,.0f} MB",
    )


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("words", nargs="*", help="only the limits with one of these in their name")
    arguments.add_argument("--large", action="store_true")
    arguments.add_argument("--verbose", action="store_true", help="print each refusal")
    given, verdicts = arguments.parse_args(), []
    print("| Limit | Just under | Just over |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        start(Path(name), "train", EXAMPLE, "-o", "model").communicate()
        for case in CASES:
            if given.words and not any(word in case.name for word in given.words):
                continue
            cells = []
            for over in (False, True):
                if case.large[over] is None or (case.large[over] and not given.large):
                    cells.append("not tried")
                    continue
                is_right, cell = attempt(case, over, Path(name), given.verbose)
                verdicts.append(is_right)
                cells.append(cell)
            print(f"| {case.name} | {' | '.join(cells)} |", flush=True)
    sys.exit(0 if all(verdicts) else 1)


if __name__ == "__main__":
    main()
