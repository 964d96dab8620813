"""How the default method's cost grows with the number of marked essays and with an essay's length.

One thread; times are CPU time, with guards on.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", POLARS_MAX_THREADS="1")

import random
import resource
import time
import timeit
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import numpy as np
from corpora import asap, marks, parser, part

from essaymark import Essays, Options, train
from essaymark.attacks.pieces import sentences
from essaymark.essays.limits import MAX_ESSAY_CHARACTERS
from essaymark.methods import default
from essaymark.metrics import qwk

SIZES = (2_000, 20_000)
LENGTHS = (MAX_ESSAY_CHARACTERS // 100, MAX_ESSAY_CHARACTERS // 10, MAX_ESSAY_CHARACTERS)


def sheet(texts: list[str], values: Iterable[float]) -> Essays:
    return Essays(list(map(str, range(len(texts)))), texts, marks={"score": list(map(str, values))})


def recombined(real: Essays, count: int) -> Essays:
    """Distinct essays. Each has a real one's mark and as many sentences, from essays of that mark."""
    chance, pools, made = random.Random(0), {}, {}
    shapes = [(mark, sentences(text)) for mark, text in zip(marks(real), real.texts, strict=True)]
    for mark, own in shapes:
        pools.setdefault(mark, []).extend(own)
    while len(made) < count:
        mark, own = chance.choice(shapes)
        made[" ".join(chance.choices(pools[mark], k=len(own)))] = mark
    return sheet(list(made), made.values())


def training_cost(essays: Essays) -> tuple[float, float]:
    """Seconds, after a small run has loaded the libraries, and the process's peak memory in MB."""
    train(essays.take(range(100)))
    start = time.process_time()
    train(essays)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def training(corpora: Path) -> None:
    print("\n| Essays, recombined from ASAP prompt 1 | Training, CPU s | Times the first | Peak MB |")
    costs = []
    for count in SIZES:
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            costs.append(fresh.submit(training_cost, recombined(asap(corpora)["1"], count)).result())
        seconds, peak = costs[-1]
        print(f"| {count:,} | {seconds:.1f} | {seconds / costs[0][0]:.1f} | {peak:,.0f} |", flush=True)


def pooled(corpora: Path, prompts: str, fold: int, *names: str) -> Essays:
    parts = [part(asap(corpora)[prompt], fold, *names) for prompt in prompts]
    return sheet([text for each in parts for text in each.texts], np.concatenate(list(map(marks, parts))))


def agreement(corpora: Path) -> None:
    """Both fits on the same essays, by moving the limit at which one gives way to the other."""
    print("\n| ASAP, five folds | QWK, exact | QWK, fit for many | Difference | In one fold | Same score |")
    for prompts in ("34", "56"):  # each pair shares a scale
        kappas, same = [], []
        for fold in range(5):
            marked, unseen = (
                pooled(corpora, prompts, fold, "train", "dev"),
                pooled(corpora, prompts, fold, "test"),
            )
            scores = []
            for limit in (len(marked), 0):
                with patch.object(default, "EXACT_LIMIT", limit):
                    scores.append(train(marked, Options(guards=False)).assess(unseen.texts).score[:, 0])
            kappas.append([qwk(marks(unseen), each) for each in scores])
            same.append(np.mean(scores[0] == scores[1]))
        (exact, large), gaps = np.mean(kappas, axis=0), np.diff(kappas)
        print(
            f"| Prompts {' and '.join(prompts)} pooled, {len(marked):,} marked | {exact:.4f} | {large:.4f} | "
            f"{large - exact:+.4f} | {gaps.min():+.4f} to {gaps.max():+.4f} | {np.mean(same):.1%} |",
            flush=True,
        )


def length(corpora: Path) -> None:
    first = asap(corpora)["1"]
    model, unseen = train(part(first, 0, "train")), part(first, 0, "dev", "test").texts
    chance = random.Random(0)
    kinds = {
        "essays end to end": " ".join(unseen),
        "one essay over and over": unseen[0] + " ",
        "one sentence over and over": sentences(unseen[0])[1] + " ",
        "one word over and over": "computers ",
        "no spaces": "".join(unseen[0].split()),
        "only punctuation": "?!,",
        "random letters": "".join(chance.choices("abcdefghijklmnopqrstuvwxyz    ", k=max(LENGTHS))),
    }
    print(f"\n| Milliseconds, by characters | {' | '.join(f'{each:,}' for each in LENGTHS)} | Growth |")
    for name, piece in kinds.items():
        text = piece * (1 + max(LENGTHS) // len(piece))
        times = [
            min(timeit.repeat(lambda cut=text[:size]: model.assess([cut]), timer=time.process_time, number=1))
            for size in LENGTHS
        ]
        growth = ", ".join(f"{ratio:.1f}x" for ratio in np.divide(times[1:], times[:-1]))
        print(f"| {name} | {' | '.join(f'{1000 * each:.1f}' for each in times)} | {growth} |", flush=True)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--only", choices=["training", "agreement", "length"])
    given = arguments.parse_args()
    if given.only in (None, "training"):
        training(given.corpora)
    if given.only in (None, "agreement"):
        agreement(given.corpora)
    if given.only in (None, "length"):
        length(given.corpora)


if __name__ == "__main__":
    main()
