"""Tokens, tags, lemmas, sentences, noun phrases and entities of English text, worked out once per essay."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from essaymark.arrays import Bools, Ints
from essaymark.files import caching
from essaymark.progress import Progress, silent
from essaymark.text.annotation_cache import AnnotationCache
from essaymark.text.annotation_pipeline import ROLE_NUMBERS, TAG_NUMBERS, Depth, Field, run_pipeline
from essaymark.text.plain import plain
from essaymark.workers import in_parallel

Result = TypeVar("Result")

MOST_REMEMBERED = 15_000
TEXTS_PER_TASK = 20
# Starting a process and loading the pipeline costs as much as annotating this many essays.
TEXTS_PER_WORKER = {"tags": 400, "full": 100}
# A large file comes in batches, and the workers outlive them, so it is the running total that counts.
_asked_for: Counter[Depth] = Counter()


@dataclass(frozen=True)
class Annotation:
    text: str  # as `plain` gives it
    table: Ints  # a row per token and a column per `Field`

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, field: Field) -> Ints:
        return self.table[:, field]

    def tokens(self) -> list[str]:
        return [self.text[start:end] for start, end in self.table[:, [Field.START, Field.END]].tolist()]

    def tagged(self, *tags: str) -> Bools:
        return _among(self[Field.TAG], TAG_NUMBERS, tags)

    def in_role(self, *roles: str) -> Bools:
        return _among(self[Field.ROLE], ROLE_NUMBERS, roles)


def _among(column: Ints, numbers: dict[str, int], names: Sequence[str]) -> Bools:
    wanted = np.zeros(len(numbers), dtype=bool)
    wanted[[numbers[name] for name in names]] = True
    return wanted[column]


def annotate(texts: Sequence[str], depth: Depth = "full", progress: Progress = silent) -> list[Annotation]:
    """Annotate the texts that the cache does not know, on all cores where there are many."""
    cleaned = [plain(text) for text in texts]
    cache = AnnotationCache()
    distinct = dict.fromkeys(cleaned)
    tables = cache.read(distinct, depth)
    missing = [text for text in distinct if text not in tables]
    tasks = [missing[start : start + TEXTS_PER_TASK] for start in range(0, len(missing), TEXTS_PER_TASK)]
    _asked_for[depth] += len(missing)
    workers = _asked_for[depth] // TEXTS_PER_WORKER[depth] if len(tasks) > 1 else 1
    results = in_parallel(run_pipeline, [(task, depth) for task in tasks], most_workers=workers)
    for task, result in zip(tasks, results, strict=True):
        found = dict(zip(task, result, strict=True))
        cache.write(found)
        tables |= found
        progress("Annotating", len(tables), len(distinct))
    return [Annotation(text, tables[text]) for text in cleaned]


def remembered(
    read: Callable[[Annotation], Result], depth: Depth
) -> Callable[[Sequence[str], Progress], list[Result]]:
    """A function from texts to what `read` makes of their annotations, which keeps the latest in memory.

    Folds and traits ask about the same essays again and again.
    """
    known: dict[str, Result] = {}
    lock = threading.Lock()

    def read_all(texts: Sequence[str], progress: Progress) -> list[Result]:
        with lock:
            missing = [text for text in dict.fromkeys(texts) if text not in known]
            if missing:
                known.update(zip(missing, map(read, annotate(missing, depth, progress)), strict=True))
            results = [known[text] for text in texts]
            for text in list(known)[: -(MOST_REMEMBERED if caching.get() else len(texts))]:
                del known[text]
        return results

    return read_all
