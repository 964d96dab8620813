"""Each feature through the command, Python and HTTP, beside a TF-IDF ridge of words, all on one thread.

Times are on the clock. The command's include its start-up and its files. Python and HTTP are timed with the
model loaded and after a first call. Nothing is read from a cache. The model that scores has learned up to
1,400 essays, and the essays that it is given are others; the large set is made as in million.py. The peer's
time for that set is scaled from its first 10,000 essays. Without `--all`, ELLIPSE and MERLIN get a large
set of a tenth the size, and the slowest other cells are filled for ASAP alone.
"""

# Each lambda is run before its loop moves on.
# ruff: noqa: B023

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import json
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
from corpora import asap, ellipse, merlin, parser
from million import write_essays
from service import serving
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline
from speed import run

import essaymark
from essaymark import Essays

CORPORA = {"ASAP": lambda folder: asap(folder)["1"], "ELLIPSE": ellipse, "MERLIN": merlin}
FEATURES = ("train", "score", "evaluate", "explain", "stress", "features")
DOORS = ("command", "Python", "HTTP", "peer")
TRAINING, PEER_SAMPLE, BATCH = 1400, 10_000, 2000

Work = Callable[[], object]
Row = tuple[int, dict[str, Work]]


def new_peer() -> Pipeline:
    return make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), Ridge())


@dataclass
class Bench:
    """One corpus. Each feature's method yields a number of essays, and the work at each door."""

    essays: Essays
    folder: Path
    sizes: list[int]  # one essay, a class, and a large file
    thorough: bool

    def __post_init__(self) -> None:
        order = np.random.default_rng(0).permutation(len(self.essays)).tolist()
        plain = Essays(
            self.essays.ids, self.essays.texts, marks={"score": next(iter(self.essays.marks.values()))}
        )
        spare = max(300, len(order) - TRAINING)
        self.unseen, self.marked = plain.take(order[:spare]), plain.take(order[spare:])
        self.model = essaymark.train(self.marked)
        self.saved = self.folder / "model.essaymark"
        essaymark.save_model(self.model, self.saved)
        self.peer = new_peer().fit(self.marked.texts, self.values(self.marked))

    def values(self, essays: Essays) -> list[float]:
        scale = self.model.scale()
        return [scale.value(mark) for mark in essays.marks["score"]]

    def some(self, count: int, marked: bool = False) -> tuple[Essays, Path]:
        """No essay is in the sets of two sizes, or in the one that warms up."""
        essays = self.unseen.take(range(1 + (count > 1), 1 + (count > 1) + count))
        essays = essays if marked else Essays(essays.ids, essays.texts)
        return essays, self.written(essays)

    def written(self, essays: Essays) -> Path:
        essaymark.write_table(
            {"id": essays.ids, "essay": essays.texts, **essays.marks}, self.folder / "in.csv"
        )
        return self.folder / "in.csv"

    def train(self) -> Iterator[Row]:
        for essays in (self.marked.take(range(self.sizes[1])), self.marked):
            path, values = self.written(essays), self.values(essays)
            yield len(essays), {
                "command": lambda: run("train", path, "-o", self.folder / "new"),
                "Python": lambda: essaymark.train(essays),
                "peer": lambda: new_peer().fit(essays.texts, values),
            }  # fmt: skip

    def score(self) -> Iterator[Row]:
        with serving(self.saved) as (port, _):
            for count in filter(None, self.sizes):
                if count == self.sizes[2]:
                    write_essays(self.unseen.texts, count, path := self.folder / "in.csv")
                    essays = essaymark.read_essays(path)
                else:
                    essays, path = self.some(count)
                yield count, {
                    "command": lambda: run("score", path, "-m", self.saved, "-o", self.folder / "out.csv"),
                    "Python": lambda: essaymark.score_essays(essays, self.model),
                    "HTTP": lambda: over_http(port, essays.texts),
                    "peer": lambda: self.peer.predict(essays.texts[:PEER_SAMPLE]),
                }  # fmt: skip

    def evaluate(self) -> Iterator[Row]:
        essays = self.marked.take(range(self.sizes[1]))
        path, values = self.written(essays), self.values(essays)
        essaymark.evaluate(essays.take(range(20)), cache=False)
        yield len(essays), {
            "command": lambda: run("evaluate", path, "--no-cache", "-o", self.folder / "report.html"),
            "Python": lambda: essaymark.evaluate(essays, cache=False),
            "peer": lambda: cross_val_predict(new_peer(), essays.texts, values, cv=5),
        }  # fmt: skip

    def explain(self) -> Iterator[Row]:
        def explain(essays: Essays) -> object:
            return essaymark.explain_scores(essays, essaymark.score_essays(essays, self.model))

        explain(Essays(["first"], [f"{self.unseen.texts[0]} It is beutiful."]))  # loads the spelling lists
        for count in self.sizes[:2]:
            essays, path = self.some(count)
            yield count, {
                "command": lambda: run("explain", path, "-m", self.saved, "-o", self.folder / str(count)),
                "Python": lambda: explain(essays),
            }  # fmt: skip

    def stress(self) -> Iterator[Row]:
        essays, path = self.some(self.sizes[1])
        doors = {"command": lambda: run("stress", path, "-m", self.saved, "-o", self.folder / "report.html")}
        if self.thorough:
            doors["Python"] = lambda: essaymark.stress(self.model, essays.texts)
        yield len(essays), doors

    def features(self) -> Iterator[Row]:
        if self.model.markers[0].language != "en" or not self.thorough:
            return
        essaymark.feature_table(self.unseen.take([0]))
        for count in self.sizes[:2]:
            essays, path = self.some(count)
            yield count, {
                "command": lambda: run("features", path, "-o", self.folder / "out.csv"),
                "Python": lambda: essaymark.feature_table(essays),
            }  # fmt: skip


def over_http(port: int, texts: list[str]) -> None:
    essays = [{"text": text} for text in texts]
    batches = (("/v1/batch", {"essays": essays[at : at + BATCH]}) for at in range(0, len(essays), BATCH))
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        for path, body in [("/v1/score", essays[0])] if len(essays) == 1 else batches:
            connection.request("POST", path, json.dumps(body))
            reply = connection.getresponse()
            if "detail" in (answer := json.load(reply)):
                raise RuntimeError(answer)


def seconds(work: Work, may_repeat: bool) -> float:
    """What is quick is run five times, for the median."""
    times: list[float] = []
    while not times or (may_repeat and len(times) < 5 and times[-1] < 0.2):
        with tempfile.TemporaryDirectory() as os.environ["ESSAYMARK_CACHE"]:
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
    return float(np.median(times))


def spelled(time: float) -> str:
    return f"{time:.1f} s" if time >= 1 else f"{1000 * time:.{int(time < 0.01)}f} ms"


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--corpus", action="append", choices=CORPORA)
    arguments.add_argument("--feature", action="append", choices=FEATURES)
    arguments.add_argument("--door", action="append", choices=DOORS)
    arguments.add_argument("--class-size", type=int, default=150, choices=range(20, 299), metavar="N")
    arguments.add_argument(
        "--large", type=int, default=100_000, help="essays in the large file, or 0 for none"
    )
    arguments.add_argument("--all", action="store_true", help="fill every cell for every corpus")
    given = arguments.parse_args()
    print("| Corpus | Feature | Essays | Command | Python | HTTP | TF-IDF ridge |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for name in given.corpus or CORPORA:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["ESSAYMARK_CACHE"] = folder
            thorough = given.all or name == "ASAP"
            sizes = [1, given.class_size, given.large if thorough else given.large // 10]
            bench = Bench(CORPORA[name](given.corpora), Path(folder), sizes, thorough)
            for feature in given.feature or FEATURES:
                for count, doors in getattr(bench, feature)():
                    cells = dict.fromkeys(DOORS, "")
                    for door in (door for door in given.door or DOORS if door in doors):
                        # `features` remembers essays, so a second run of it would do no work.
                        taken = seconds(doors[door], may_repeat=feature != "features")
                        cells[door] = spelled(taken * (max(count / PEER_SAMPLE, 1) if door == "peer" else 1))
                    os.environ["ESSAYMARK_CACHE"] = folder
                    print(f"| {name} | {feature} | {count:,} | {' | '.join(cells.values())} |", flush=True)


if __name__ == "__main__":
    main()
