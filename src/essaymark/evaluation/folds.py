"""Which essays are learned from and which are held out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from essaymark.arrays import Bools, Floats, Ints
from essaymark.errors import EssaymarkError, listed
from essaymark.essays.reading import read_table
from essaymark.essays.table import Essays
from essaymark.evaluation.sample import has_mark, prompts_of

UNUSED, TRAIN, DEV, TEST = range(4)
ROLES = {"": UNUSED, "train": TRAIN, "test": TEST} | dict.fromkeys(["dev", "val", "valid", "validation"], DEV)
DEFAULT_K = 5
MOST_FOLDS = 200
# Ten essays at a time go to these parts, which makes 70/10/20.
SPLIT_PATTERN = np.array([TRAIN, TEST, TRAIN, TRAIN, DEV, TRAIN, TEST, TRAIN, TRAIN, TRAIN])


@dataclass(frozen=True)
class Design:
    """How essays are held out. With none of the first four given, it is five-fold cross-validation."""

    k: int | None = None
    folds: Path | None = None
    splits: int | None = None  # this many random 70/10/20 splits
    cross_prompt: bool = False
    fold: int | None = None  # run this fold alone
    train_only: bool = False  # keep the dev part out of fitting
    on_dev: bool = False  # fit on train and score dev, leaving test unseen

    def __post_init__(self) -> None:
        ways = {"-k": self.k, "--folds": self.folds, "--splits": self.splits}
        given = [name for name, way in ways.items() if way is not None] + [
            "--cross-prompt"
        ] * self.cross_prompt
        if len(given) > 1:
            raise EssaymarkError(f"{' and '.join(given)} are different ways to hold essays out. Give one.")
        if self.cross_prompt and self.needs_dev:
            raise EssaymarkError("--cross-prompt has no dev part. Leave out --train-only and --on-dev.")
        for name, count, least in [("-k", self.k, 2 + self.needs_dev), ("--splits", self.splits, 1)]:
            if count is not None and not least <= count <= MOST_FOLDS:
                raise EssaymarkError(f"Give {name} a number from {least} to {MOST_FOLDS}, not {count}.")

    @property
    def needs_dev(self) -> bool:
        return self.train_only or self.on_dev

    def describe(self) -> str:
        way = f"{self.k or DEFAULT_K}-fold cross-validation"
        if self.folds:
            way = f"the folds of {self.folds.name}"
        elif self.splits:
            way = f"{self.splits} random 70/10/20 split{'s' * (self.splits > 1)}"
        elif self.cross_prompt:
            way = "leaving out one prompt at a time"
        if self.fold is not None:
            way += f", fold {self.fold} only"
        if self.on_dev:
            return f"{way}, fitted on the train part and scored on the dev part"
        return f"{way}, fitted on the train part alone" if self.train_only else way


@dataclass(frozen=True)
class Fold:
    number: int
    role: Ints  # of every essay in the file

    @property
    def fitted(self) -> Bools:
        return (self.role == TRAIN) | (self.role == DEV)

    @property
    def tested(self) -> Bools:
        return self.role == TEST


def make_folds(essays: Essays, marks: Floats, design: Design, seed: int) -> list[Fold]:
    """The folds to run. Unmarked essays are there to be fitted on, unless a folds file says otherwise."""
    marked = has_mark(marks)
    random = np.random.default_rng(seed)
    if design.folds:
        folds = _read_folds(design.folds, essays, design.needs_dev)
    elif design.cross_prompt:
        folds = _by_prompt(essays, marked)
    elif design.splits:
        ranks = (_ranks(essays, marks, random) + random.integers(10) for _ in range(design.splits))
        folds = [Fold(n, np.where(marked, SPLIT_PATTERN[rank % 10], TRAIN)) for n, rank in enumerate(ranks)]
    else:
        part = np.where(marked, _ranks(essays, marks, random) % (design.k or DEFAULT_K), -1)
        folds = _rotate(part, sorted(set(part[marked].tolist())), design.needs_dev)
    if design.fold is not None:
        numbers = [fold.number for fold in folds]
        if design.fold not in numbers:
            raise EssaymarkError(
                f"There is no fold {design.fold}. Give --fold one of: {listed(numbers, 12)}."
            )
        folds = [folds[numbers.index(design.fold)]]
    return [_narrow(fold, design) for fold in folds]


def originals(texts: Sequence[str]) -> Ints:
    """For each text, the position of its first copy, spacing aside. An empty text is a copy of none."""
    first: dict[str | int, int] = {}
    return np.array([first.setdefault("".join(text.split()) or at, at) for at, text in enumerate(texts)])


def _ranks(essays: Essays, marks: Floats, random: np.random.Generator) -> Ints:
    """Number the essays by prompt, then mark, so that dealing them in turn gives each part a like share.

    Copies of one text share a number: a copy in the train part would give its mark away.
    """
    marked = has_mark(marks)
    original = originals([text if used else "" for text, used in zip(essays.texts, marked, strict=True)])
    prompt = np.unique(prompts_of(essays), return_inverse=True)[1]
    order = np.lexsort((random.random(len(essays)), marks[:, 0], prompt))
    order = order[marked[order] & (original[order] == order)]
    rank = np.zeros(len(essays), dtype=int)
    rank[order] = np.arange(len(order))
    return rank[original]


def _rotate(part: Ints, numbers: list[int], with_dev: bool) -> list[Fold]:
    """Test each part in turn. Where a dev part is needed, it is the next."""
    folds = []
    for number, following in zip(numbers, numbers[1:] + numbers[:1], strict=True):
        role = np.where(part == number, TEST, np.where((part == following) & with_dev, DEV, TRAIN))
        folds.append(Fold(number, role))
    return folds


def _by_prompt(essays: Essays, marked: Bools) -> list[Fold]:
    part = np.full(len(essays), -1)
    prompts = [rows for rows in essays.by_prompt().values() if marked[rows].any()]
    if len(prompts) < 2:
        raise EssaymarkError(
            "--cross-prompt needs marks on two prompts or more. Name their column with --prompt."
        )
    for number, rows in enumerate(prompts):
        part[rows] = number
    return _rotate(part, list(range(len(prompts))), with_dev=False)


def _narrow(fold: Fold, design: Design) -> Fold:
    if not design.needs_dev:
        return fold
    if design.on_dev and not (fold.role == DEV).any():
        raise EssaymarkError(f"Fold {fold.number} has no dev part. Leave out --on-dev.")
    scored = DEV if design.on_dev else TEST
    return replace(fold, role=np.select([fold.role == TRAIN, fold.role == scored], [TRAIN, TEST], UNUSED))


def _read_folds(path: Path, essays: Essays, with_dev: bool) -> list[Fold]:
    """Ids in the first column; then a column of train, dev and test per fold, or one of fold numbers."""
    header, rows = read_table(path)
    by_id = {row[0].strip(): [cell.strip().lower() for cell in row[1:]] for row in rows}
    if len(by_id) < len(rows):
        ids, counts = np.unique([row[0].strip() for row in rows], return_counts=True)
        raise EssaymarkError(
            f"{path} lists these ids twice: {listed(ids[counts > 1].tolist())}. Keep one each."
        )
    if len(header) < 2 or not any(name in by_id for name in essays.ids):
        raise EssaymarkError(
            f"{path} gives no fold to any essay. Its first column must hold their ids "
            f"({listed(essays.ids, 3)}), and each further column train, dev or test. "
            "--id names the essays' id column."
        )
    absent = [""] * (len(header) - 1)
    columns = list(zip(*(by_id.get(name, absent) for name in essays.ids), strict=True))
    if len(columns) == 1 and all(re.fullmatch(r"\d{0,9}", cell) for cell in columns[0]):
        part = np.array([int(cell or -1) for cell in columns[0]])
        numbers = sorted(set(part[part >= 0].tolist()))
        if not 2 + with_dev <= len(numbers) <= MOST_FOLDS:
            raise EssaymarkError(
                f"{path} has {len(numbers)} fold numbers. Give it {2 + with_dev} to {MOST_FOLDS}."
            )
        return [replace(f, role=np.where(part < 0, UNUSED, f.role)) for f in _rotate(part, numbers, with_dev)]
    folds = []
    for number, name, cells in zip(_fold_numbers(header[1:]), header[1:], columns, strict=True):
        if strays := sorted(set(cells) - set(ROLES)):
            raise EssaymarkError(
                f"Column {name!r} of {path} holds {listed(strays, 3)}. After the ids, a folds file has "
                "columns of train, dev and test, or one column of fold numbers."
            )
        folds.append(Fold(number, np.array([ROLES[cell] for cell in cells])))
    return folds


def _fold_numbers(names: list[str]) -> list[int]:
    """The numbers that the columns' names end in, else their places from 0."""
    numbers = [int(match[0]) for name in names if (match := re.search(r"\d{1,9}$", name))]
    return numbers if len(set(numbers)) == len(names) else list(range(len(names)))
