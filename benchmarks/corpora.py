"""The human-scored corpora that the benchmarks read. docs/results.md says where to get them."""

import argparse
from functools import cache
from pathlib import Path

import numpy as np

from essaymark import Essays, Options, read_essays
from essaymark.arrays import Floats
from essaymark.essays.reading import read_table
from essaymark.methods.prior import fit_weights
from essaymark.text.batch import Batch

ASAP_SCALES = {
    "1": "2..12",
    "2": "1..6",
    "3": "0..3",
    "4": "0..3",
    "5": "0..4",
    "6": "0..4",
    "7": "0..30",
    "8": "0..60",
}


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("corpora", type=Path, help="the folder that holds asap/, ellipse/ and merlin/")
    return arguments


@cache
def asap(corpora: Path) -> dict[str, Essays]:
    """Each prompt's essays that the folds name, with its part in each fold as `extra["fold_0"]` and so on."""
    essays = read_essays(corpora / "asap" / "asap.tsv", extra=["rater1_domain1", "rater2_domain1"])
    header, rows = read_table(corpora / "asap" / "folds.csv")
    parts = {row[0]: row for row in rows}
    essays = essays.take([row for row, id in enumerate(essays.ids) if id in parts])
    essays.extra.update({name: [parts[id][place] for id in essays.ids] for place, name in enumerate(header)})
    return {prompt: essays.take(rows) for prompt, rows in essays.by_prompt().items()}


def ellipse(corpora: Path) -> Essays:
    return read_essays(corpora / "ellipse" / "ellipse.csv", extra=["gender", "race_ethnicity", "SES"])


def merlin(corpora: Path) -> Essays:
    return read_essays(corpora / "merlin" / "merlin_de.csv")


def part(essays: Essays, fold: int, *names: str) -> Essays:
    return essays.take([row for row, name in enumerate(essays.extra[f"fold_{fold}"]) if name in names])


def marks(essays: Essays) -> Floats:
    return np.array(next(iter(essays.marks.values())), float)


def asap_options(corpora: Path, prompt: str, **choices: object) -> Options:
    """The prompt's own scale, with a starter prior that has never seen that prompt."""
    others = [each for other, each in _measured(corpora).items() if other != prompt]
    return Options(settings={"prior_weights": fit_weights(others)}, scale=ASAP_SCALES[prompt], **choices)


@cache
def _measured(corpora: Path) -> dict[str, tuple[Floats, Floats]]:
    return {prompt: (Batch(essays.texts).measures, marks(essays)) for prompt, essays in asap(corpora).items()}


def show(name: str, values: list[float], digits: int = 3) -> None:
    """A Markdown row of one figure for each prompt, and their mean."""
    cells = [f"{value:.{digits}f}" for value in [*values, np.nanmean(values)]]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)
