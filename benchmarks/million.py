"""Time and memory of `essaymark score -m` on many distinct essays, with its workers. It needs Linux.

The model learns ASAP prompt 1's train and dev parts of fold 0. Each essay has as many sentences as one of the
test part, and each sentence is drawn from that place in another, so they are about as long as the real ones.
Arguments that are not known here go to the command.
"""

import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from corpora import asap, parser, part

from essaymark import save_model, train

COMMAND = str(Path(sys.executable).with_name("essaymark"))


def write_essays(texts: list[str], count: int, path: Path) -> None:
    essays = [re.split(r"(?<=[.!?])\s+", text.replace('"', '""')) for text in texts]
    sizes = np.array([len(essay) for essay in essays])
    sentences, starts = np.array([each for essay in essays for each in essay], object), sizes.cumsum() - sizes
    random, seen = np.random.default_rng(0), set()
    with path.with_suffix(".draft").open("w", encoding="utf-8") as file:
        file.write("id,essay\n")
        while len(seen) < count:
            counts = random.choice(sizes, 1000)
            places = np.concatenate([(np.arange(size) + random.random()) / size for size in counts])
            donors = random.integers(len(essays), size=len(places))
            drawn = sentences[starts[donors] + (places * sizes[donors]).astype(int)]
            for essay in map(" ".join, np.split(drawn, counts.cumsum()[:-1])):
                if len(seen) < count and (key := hash(essay)) not in seen:
                    seen.add(key)
                    file.write(f'e{len(seen):07},"{essay}"\n')
    path.with_suffix(".draft").replace(path)


def megabytes(pid: int, file: str, field: str) -> float:
    return (
        int(re.findall(rf"^{field}:\s+(\d+)", Path(f"/proc/{pid}/{file}").read_text(), re.M)[0]) * 1024 / 1e6
    )


def measure(arguments: list[object]) -> tuple[float, float, float, float, float]:
    """Seconds, CPU seconds, the peak sum of PSS, and the largest and the sum of the processes' peak RSS."""
    start, shared, peaks, cpu = time.perf_counter(), 0.0, {}, {}
    run = psutil.Popen([COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while run.poll() is None:
        now = 0.0
        with suppress(psutil.Error):
            for process in [run, *run.children(recursive=True)]:
                with suppress(OSError, IndexError, psutil.Error):  # it has just ended
                    now += megabytes(process.pid, "smaps_rollup", "Pss")
                    peaks[process.pid] = megabytes(process.pid, "status", "VmHWM")
                    cpu[process.pid] = sum(process.cpu_times()[:2])
        shared = max(shared, now)
        time.sleep(0.2)
    if run.returncode:
        sys.exit("The command failed.")
    return time.perf_counter() - start, sum(cpu.values()), shared, max(peaks.values()), sum(peaks.values())


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--essays", type=int, nargs="+", default=[100_000, 1_000_000])
    arguments.add_argument("--keep", type=Path, help="a folder that keeps the essays for the next time")
    given, options = arguments.parse_known_args()
    first = asap(given.corpora)["1"]
    with tempfile.TemporaryDirectory() as name:
        folder, model, output = given.keep or Path(name), Path(name, "model"), Path(name, "scores.csv")
        save_model(train(part(first, 0, "train", "dev")), model)
        print("| Essays | File, MB | Seconds | CPU s | Sum of PSS, MB | Largest RSS | Sum of RSS |")
        for count in given.essays:
            if not (essays := folder / f"{count}.csv").exists():
                write_essays(part(first, 0, "test").texts, count, essays)
            figures = measure(["score", essays, "-m", model, "-o", output, *options])
            with output.open("rb") as written:
                if sum(1 for _ in written) != count + 1:
                    sys.exit("Rows were lost or doubled.")
            cells = [count, essays.stat().st_size / 1e6, *figures]
            print(f"| {' | '.join(f'{cell:,.0f}' for cell in cells)} |", flush=True)


if __name__ == "__main__":
    main()
