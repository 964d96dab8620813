"""Scoring and training speed beside two scikit-learn pipelines, in one run on one thread.

Each system trains on ASAP prompt 1's train and dev parts of fold 0. Rates are essays per CPU second, best of
three. The command's rate leaves out start-up: the CPU time of a run on one essay is taken from it.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", POLARS_MAX_THREADS="1")

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from corpora import asap, ellipse, merlin, parser, part
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline, make_union

from essaymark import Essays, load, save_model, train, write_table

COMMAND = str(Path(sys.executable).with_name("essaymark"))
EXAMPLE = Path(__file__).parent.parent / "examples" / "class.csv"
LARGE = 15_000


def cpu_seconds(work: Callable[[], object], times: int = 3) -> float:
    """Of this process and of any command that it runs."""

    def once() -> float:
        before = time.process_time() + sum(os.times()[2:4])
        work()
        return time.process_time() + sum(os.times()[2:4]) - before

    return min(once() for _ in range(times))


def run(*arguments: object) -> tuple[float, float]:
    """The command's seconds on the clock, and its peak memory in MB."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"essaymark {arguments} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def compare(name: str, marked: Essays, unseen: list[str], folder: Path) -> None:
    def words() -> TfidfVectorizer:
        return TfidfVectorizer(ngram_range=(1, 2))

    model = train(marked)
    values = model.scale(model.prompts[0]).value
    targets = [values(cell) for cell in next(iter(marked.marks.values()))]
    print(f"\n{name}: {len(marked):,} marked essays, {len(unseen):,} unseen")
    print("| System | Training, CPU s | Essays per CPU s |")
    both = make_union(words(), TfidfVectorizer(analyzer="char", ngram_range=(1, 5)))
    for label, features in (("words and characters", both), ("words", words())):
        peer = make_pipeline(features, Ridge())
        training = cpu_seconds(lambda peer=peer: peer.fit(marked.texts, targets), times=1)
        rate = len(unseen) / cpu_seconds(lambda peer=peer: peer.predict(unseen))
        print(f"| TF-IDF of {label}, Ridge | {training:.1f} | {rate:,.0f} |", flush=True)
    rate = len(unseen) / cpu_seconds(lambda: model.assess(unseen))
    print(f"| essaymark, Python | {cpu_seconds(lambda: train(marked)):.1f} | {rate:,.0f} |")

    saved, seconds = folder / "model.essaymark", []
    save_model(model, saved)
    scorer = load(saved)
    for call in (scorer.predict, scorer.assess):
        each = cpu_seconds(lambda call=call: [call([text]) for text in unseen]) / len(unseen)
        print(f"| essaymark, `{call.__name__}` of one essay ({1000 * each:.2f} ms) | | {1 / each:,.0f} |")
    for count in (1, LARGE):
        # No work is shared between essays, so taking the same ones again gains nothing.
        texts = [unseen[row % len(unseen)] for row in range(count)]
        write_table({"id": list(map(str, range(count))), "essay": texts}, folder / "essays.csv")
        seconds.append(
            cpu_seconds(lambda: run("score", folder / "essays.csv", "-m", saved, "-o", folder / "out.csv"))
        )
    rate = (LARGE - 1) / (seconds[1] - seconds[0])
    print(f"| essaymark, command (start-up {seconds[0]:.1f} s) | | {rate:,.0f} |")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--all", action="store_true", help="ELLIPSE and MERLIN too")
    given = arguments.parse_args()
    # First, as a command's peak memory starts from that of the process that runs it.
    print(f"--help: {min(run('--help')[0] for _ in range(5)):.2f} s")
    print(f"The example: {min(run('score', EXAMPLE)[0] for _ in range(3)):.2f} s")
    seconds, peak = run("score", given.corpora / "asap" / "training_set_rel3.tsv")
    print(f"All of ASAP, learned and scored: {seconds:.0f} s, {peak:,.0f} MB")
    with tempfile.TemporaryDirectory() as name:
        folder, first = Path(name), asap(given.corpora)["1"]
        compare("ASAP prompt 1", part(first, 0, "train", "dev"), part(first, 0, "test").texts, folder)
        for read in (ellipse, merlin) if given.all else ():
            essays = read(given.corpora)
            essays = Essays(essays.ids, essays.texts, marks=essays.marks)
            marked = essays.take([row for row in range(len(essays)) if row % 5])
            compare(read.__name__.upper(), marked, essays.texts[::5], folder)


if __name__ == "__main__":
    main()
