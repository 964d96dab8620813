"""Assessing essays on a pool of workers, with the results that one process gives."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, fields
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from essaymark.assessment import Assessment
from essaymark.methods import method_info
from essaymark.model import Model, check_lengths
from essaymark.model_file import model_from_content, save_model
from essaymark.progress import Progress, silent
from essaymark.text.batch import chunks
from essaymark.workers import LocalPool, Pool, Shared

CHARACTERS_PER_WORKER = 10_000_000  # fewer are scored in less time than a worker takes to start

Texts = tuple[Sequence[str], Sequence[str] | None]  # essays and their prompts


def is_heavy(method: str) -> bool:
    """The methods that need an extra are slow, and keep a machine's cores busy by themselves."""
    return method_info(method).extra is not None


def like_a_worker(method: str) -> AbstractContextManager[object]:
    """One thread for linear algebra. More gain little here, and their number moves a fit's last digits."""
    return nullcontext() if is_heavy(method) else threadpool_limits(1)


def content_of(model: Model) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        save_model(model, path := Path(folder, "model"))
        return path.read_bytes()


def workers_for(model: Model, characters: int, pool: Pool) -> int:
    return pool.size(characters // CHARACTERS_PER_WORKER, is_heavy(model.options.method))


def assess_on(
    pool: Pool, workers: int, content: bytes, parts: Iterable[Texts], guards: bool
) -> Iterator[Assessment]:
    """Each worker gets the model once, as its file's bytes, so it needs no disk in common with the caller."""
    return pool.map(_assess, ((*part, guards) for part in parts), workers, content)


def _assess(model: Shared, texts: Sequence[str], prompts: Sequence[str] | None, guards: bool) -> Assessment:
    return model.loaded(model_from_content).assess(texts, prompts, guards=guards)


def array_fields(assessment: Assessment) -> dict[str, np.ndarray]:
    """All that an assessment holds for each essay, but for the places of the text that was set aside."""
    held = {each.name: getattr(assessment, each.name) for each in fields(assessment)}
    return {name: value for name, value in held.items() if isinstance(value, np.ndarray)}


def spread(model: Model, pool: Pool | None) -> Model:
    """The same model, whose `assess` uses the pool where that pays."""
    if pool is None:
        return model
    return _Spread(**{each.name: getattr(model, each.name) for each in fields(Model) if each.init}, pool=pool)


@dataclass(frozen=True)
class _Spread(Model):
    pool: Pool = field(default_factory=LocalPool)

    def assess(
        self,
        texts: Sequence[str],
        prompts: Sequence[str] | None = None,
        progress: Progress = silent,
        *,
        guards: bool = True,
    ) -> Assessment:
        if not (texts and (workers := workers_for(self, sum(map(len, texts)), self.pool))):
            return super().assess(texts, prompts, progress, guards=guards)
        check_lengths(texts)
        runs = [slice(int(rows[0]), int(rows[-1]) + 1) for rows in chunks(texts, range(len(texts)))]
        parts = ((texts[rows], prompts and prompts[rows]) for rows in runs)
        whole = Assessment.blank(self.traits, len(texts))
        for rows, part in zip(
            runs, assess_on(self.pool, workers, content_of(self), parts, guards), strict=True
        ):
            for name, values in array_fields(part).items():
                getattr(whole, name)[rows] = values
            whole.spans[rows] = part.spans
            progress("Scoring", rows.stop, len(texts))
        return whole
