"""Scoring a table of any size: on all cores, in bounded memory, and from where a killed run stopped.

The essays are read once, and only their figures are kept, in a journal on disk. What depends on the whole
file (duplicates, the review budget) is then found from the journal, and the results are written from it.
"""

import hashlib
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from io import BufferedReader
from itertools import chain, compress
from pathlib import Path
from typing import Any, cast

import numpy as np

from essaymark.arrays import Floats
from essaymark.device import DEVICE_VARIABLE
from essaymark.errors import EssaymarkError
from essaymark.essays.decoding import opened
from essaymark.essays.limits import MAX_ROWS
from essaymark.essays.table import Essays
from essaymark.essays.table_reader import PART_CHARACTERS, TableReader
from essaymark.essays.writing import Table, check_format, write_parts
from essaymark.files import check_output
from essaymark.guards.duplicates import find_duplicates
from essaymark.installation import digest, identity
from essaymark.journal import Journal, progress_file
from essaymark.kept_marks import KeptMarks, kept_marks
from essaymark.model import Model
from essaymark.model_file import model_content, model_from_content
from essaymark.options import Options
from essaymark.progress import Progress, silent
from essaymark.results import Part, Results, prompts_in, use_held_out
from essaymark.review import Review
from essaymark.spreading import Texts, assess_on, content_of, is_heavy, like_a_worker, workers_for
from essaymark.summary import Summary
from essaymark.training import TooFewMarksError, train
from essaymark.workers import Pool, open_pool

WRITTEN_ROWS = 10_000  # at a time
HEAVY_PART_CHARACTERS = 200_000  # so that a slow method loses little to a kill, and shares out evenly
UNMARKED_SAMPLE = 4_000  # training would take no more than this from one prompt


@dataclass(frozen=True)
class ScoredFile:
    essays: Essays  # without their texts
    model: Model
    summary: Summary
    notes: list[str]
    resumed: int  # essays that an earlier run had scored


def score_file(
    path: Path | str,
    model: Model | Path | str | None,
    output: Path | str | Callable[[Iterator[Table]], object],
    options: Options | Callable[[Essays], Options] | None = None,
    *,
    id: str | None = None,
    text: str | None = None,
    scores: Sequence[str] = (),
    prompt: str | None = None,
    encoding: str | None = None,
    review_share: float | None = None,
    audit: float = 0,
    cluster: str | None = None,
    workers: int | None = None,
    progress: Progress = silent,
) -> ScoredFile:
    """Write the table that `score_essays` gives for `read_essays(path)`, without holding the essays.

    `model` is a model or its file. With None, one is learned from the marked rows and a sample of the others,
    and `options` may be a function of those essays. `output` is a file, or a function that takes the results
    in parts. Only a run that writes a file can be resumed.
    """
    path, file = Path(path), None if callable(output) else Path(output)
    review = Review(review_share, audit)
    if file:
        check_output(file, [path, Path(model) if isinstance(model, Path | str) else None])
        check_format(file)
    reading: dict[str, Any] = {"id": id, "text": text, "scores": scores, "prompt": prompt}
    reader = partial(TableReader, path, encoding=encoding, streamed=True, **reading)
    check_unchanged, held_out = _watch(path), None
    with open_pool(cluster, workers) as pool, progress_file(file) as (scratch, draft_name):
        if model is None:
            model, held_out = _learn(reader, options or Options(), progress)
            options = model.options
        model, content = _with_content(model)
        options = options if isinstance(options, Options) else Options()
        review = replace(review, seed=options.seed)
        if held_out is None:
            reader = partial(reader, likely_scores=model.traits)
            if cluster or is_heavy(model.options.method):  # a fault in the last row must not cost hours
                _kept(model, _without_texts(reader(), progress))
        table = reader()
        key = _key(path, content, [reading, encoding, options.guards, review]) if draft_name else ""
        journal = Journal(scratch, key, model.traits)
        resumed = _Run(model, content, options.guards, pool, check_unchanged, progress).assess(
            table, journal, reader
        )
        check_unchanged()
        results = _results(model, table.sheet(), journal, review, held_out, progress)
        tables = results.tables()
        if callable(output):
            output(tables)
            deque(tables, 0)  # the summary is of every row, whatever was taken
        else:
            write_parts(tables, output, draft_name)
    return ScoredFile(results.essays, model, results.summary, results.notes(), resumed)


def _with_content(model: Model | Path | str) -> tuple[Model, bytes]:
    if isinstance(model, Model):
        return model, content_of(model)
    content = model_content(model)
    return model_from_content(content, model), content


def _key(path: Path, model: bytes, choices: object) -> str:
    """Differs between any two runs whose results could."""
    with opened(path) as file:
        essays = hashlib.file_digest(cast(BufferedReader, file), "sha256").hexdigest()
    machine = identity(), os.environ.get(DEVICE_VARIABLE)
    return digest([essays, path.suffix, hashlib.sha256(model).hexdigest(), choices, machine])


@dataclass(frozen=True)
class _Run:
    model: Model
    content: bytes
    guards: bool
    pool: Pool
    check_unchanged: Callable[[], None]
    progress: Progress

    def assess(self, reader: TableReader, journal: Journal, reopen: Callable[[], TableReader]) -> int:
        """Bring the journal up to the end of the file. Returns how many essays it had already."""
        size = HEAVY_PART_CHARACTERS if is_heavy(self.model.options.method) else PART_CHARACTERS
        parts = reader.parts(size)
        for first in parts:
            if not journal.resume(len(first)):
                break
            self.progress("Scoring", len(journal), reader.expected_rows())
        else:
            return len(journal)
        if reader.expected_rows() > MAX_ROWS / 2:  # too many rows are refused before any is scored
            _without_texts(reopen(), self.progress)
        resumed, lengths = len(journal), deque[list[int]]()

        def texts() -> Iterator[Texts]:
            for part in chain([first], parts):
                self.check_unchanged()
                lengths.append(list(map(len, part.texts)))
                yield part.texts, part.prompts

        characters = (reader.expected_rows() - resumed) * sum(map(len, first.texts)) // len(first)
        if workers := workers_for(self.model, characters, self.pool):
            found = assess_on(self.pool, workers, self.content, texts(), self.guards)
        else:
            found = (self.model.assess(*part, guards=self.guards) for part in texts())
        with like_a_worker(self.model.options.method):
            for assessment in found:
                journal.append(assessment, lengths.popleft())
                self.progress("Scoring", len(journal), reader.expected_rows())
        self.progress("Scoring", len(journal), len(journal))
        return resumed


def _results(
    model: Model,
    essays: Essays,
    journal: Journal,
    review: Review,
    held_out: Floats | None,
    progress: Progress,
) -> Results:
    kept = _kept(model, essays)

    def parts() -> Iterator[Part]:
        for start in range(0, len(essays), WRITTEN_ROWS):
            rows = slice(start, min(start + WRITTEN_ROWS, len(essays)))
            assessment, lengths = journal.part(rows)
            if held_out is not None:
                use_held_out(model, held_out[rows], prompts_in(essays, rows), assessment, kept.given(rows))
            yield Part(rows, assessment, lengths)
            progress("Writing", rows.stop, len(essays))

    return Results(essays, parts, model, kept, find_duplicates(journal), review, learned=held_out is not None)


def _kept(model: Model, essays: Essays) -> KeptMarks:
    if essays.prompts is None:
        model.assess([], None)  # refuses essays that need a prompt, where the column proved to be empty
    return kept_marks(essays, model.traits, model, model.options.scale)


def _without_texts(reader: TableReader, progress: Progress) -> Essays:
    done = 0
    for part in reader.parts():
        progress("Checking", done := done + len(part), reader.expected_rows())
    progress("Checking", done, done)
    return reader.sheet()


def _learn(
    reader: Callable[[], TableReader], options: Options | Callable[[Essays], Options], progress: Progress
) -> tuple[Model, Floats]:
    """A model of the marked rows, and a held-out estimate for each row of the file that has one."""
    sheet = _without_texts(table := reader(), progress)
    wanted = np.zeros(len(sheet), bool)
    for cells in sheet.marks.values():
        wanted |= np.fromiter(map(bool, cells), bool, len(cells))
    advice = (
        f"{table.path} has too few marks to learn from. Mark a sample of its essays, name their column with "
        "--score if it was not found, or score with a trained model: -m MODEL."
    )
    if not wanted.any():
        raise EssaymarkError(advice)
    # Drawn by chance, as every so many rows could all be of one prompt.
    unmarked = np.flatnonzero(~wanted)
    wanted[np.random.default_rng(0).choice(unmarked, min(len(unmarked), UNMARKED_SAMPLE), replace=False)] = (
        True
    )
    texts = (text for part in reader().parts() for text in part.texts)
    rows = np.flatnonzero(wanted)
    sample = replace(sheet.take(rows.tolist()), texts=list(compress(texts, wanted)))
    try:
        model = train(sample, options(sample) if callable(options) else options, progress=progress)
    except TooFewMarksError:
        raise EssaymarkError(advice) from None
    held_out = np.full((len(sheet), len(model.traits)), np.nan)
    held_out[rows] = model.held_out
    return model, held_out


def _watch(path: Path) -> Callable[[], None]:
    """A check that the file is still the one that the run began with."""

    def state() -> tuple[int, int, int] | None:
        with suppress(OSError):
            status = path.stat()
            return status.st_ino, status.st_size, status.st_mtime_ns
        return None

    def check(before: object) -> None:
        if state() != before:
            raise EssaymarkError(f"{path} changed while it was being scored. Run the command again.")

    return partial(check, state())
