"""Learning from one fold and scoring its test essays, by the same calls that users make."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from essaymark.arrays import Bools, Floats, Ints
from essaymark.essays.scale import Scale
from essaymark.essays.table import Essays
from essaymark.evaluation.cache import entry_for, recall, remember
from essaymark.evaluation.predictions import ESTIMATES, Predictions
from essaymark.methods import make_method
from essaymark.model import Model
from essaymark.options import Options
from essaymark.plan import Plan
from essaymark.progress import Progress, silent
from essaymark.spreading import is_heavy, like_a_worker
from essaymark.training import NothingToLearnError, train
from essaymark.workers import Pool

# Prompts with different scales are put on this one to be learned together.
COMMON_SCALE = Scale(0, 100)
CHARACTERS_PER_WORKER = 4_000_000  # fewer are learned from in less time than a worker takes to start
MOST_WORKERS = 8  # each may take most of a gigabyte


def assess(
    model: Model, essays: Essays, rows: Ints, progress: Progress = silent, guards: bool = True
) -> Predictions:
    tested = essays.take(rows.tolist())
    shared = np.zeros(len(rows), dtype=bool)
    for prompt, positions in tested.by_prompt().items():
        marker = model.marker(prompt)
        shared[positions] = marker is not None and (len(marker.prompts) > 1 or marker.prompts == ("",))
    return Predictions.of(model.assess(tested.texts, tested.prompts, progress, guards=guards), rows, shared)


@dataclass(frozen=True)
class Fit:
    """All that one fold needs, so that any process can run it."""

    fitted: Essays
    tested: Essays  # of which only the text and the prompt are read
    options: Options
    dev: Bools | None = None
    plan: Plan | None = None

    def run(self, progress: Progress = silent) -> Predictions | NothingToLearnError:
        import scipy.linalg  # noqa: F401 (its own BLAS can be limited only once it is loaded)

        try:
            with like_a_worker(self.options.method):
                model = train(self.fitted, self.options, dev=self.dev, plan=self.plan, progress=progress)
        except NothingToLearnError as error:
            return error
        return assess(model, self.tested, np.arange(len(self.tested)))

    def inputs(self) -> object:
        fitted, plan, dev = self.fitted, self.plan, self.dev is not None and self.dev.tolist()
        return {
            "options": asdict(self.options),
            "files": [_version_of(value) for value in self.options.settings.values() if value],
            "fitted": [fitted.texts, fitted.prompts, list(fitted.marks.items()), dev],
            "tested": [self.tested.texts, self.tested.prompts],
            "scales": plan
            and [[prompt, plan.scales[prompt]] for family in plan.families for prompt in family],
        }

    def portable(self) -> "Fit":
        """With the settings read here, as one may name a file that a worker does not have."""
        settings = make_method(self.options.method, self.options.settings).settings.model_dump(mode="json")
        return replace(self, options=replace(self.options, settings=settings))


def run_fits(
    fits: Sequence[Fit], cache: bool, pool: Pool | None, progress: Progress
) -> Iterator[Predictions | NothingToLearnError]:
    """Each one's outcome, in order. The cache is this machine's, wherever the work is done."""
    entries = [entry_for(fit.inputs()) if cache else None for fit in fits]
    known = [recall(entry) if entry else None for entry in entries]
    missing = [fit for fit, found in zip(fits, known, strict=True) if found is None]
    characters = sum(len(text) for fit in missing for text in fit.fitted.texts)
    worth = min(characters // CHARACTERS_PER_WORKER, len(missing), MOST_WORKERS)
    if pool and missing and (workers := pool.size(worth, is_heavy(missing[0].options.method))):
        computed = pool.map(Fit.run, ((fit.portable(),) for fit in missing), workers)
    else:
        computed = (fit.run(progress) for fit in missing)
    for entry, found in zip(entries, known, strict=True):
        outcome = found or next(computed)
        if entry and not found and isinstance(outcome, Predictions):
            remember(entry, outcome)
        yield outcome
    next(computed, None)  # the pool keeps its workers only for work that has run to its end


def across_prompts(fitted: Essays, tested: Essays, options: Options, plan: Plan) -> Fit:
    """For a prompt that has no marks of its own. `on_own_scales` takes its predictions back."""
    low, span = _ranges(fitted, plan)
    common = COMMON_SCALE.snap((plan.values(fitted) - low) / span * COMMON_SCALE.span)
    marks = {name: [COMMON_SCALE.spell(mark) for mark in common[:, i]] for i, name in enumerate(plan.traits)}
    options = replace(options, scale=str(COMMON_SCALE), question=None, source=None)
    pooled = replace(fitted, prompts=None, marks=marks)
    return Fit(pooled, replace(tested, prompts=None), options)


def on_own_scales(found: Predictions, tested: Essays, plan: Plan) -> Predictions:
    low, span = _ranges(tested, plan)
    estimates = {name: low + getattr(found, name) / COMMON_SCALE.span * span for name in ESTIMATES}
    for prompt, rows in tested.by_prompt().items():
        for trait in range(len(plan.traits)):
            if scale := plan.scale(prompt, trait):
                for name in ("score", "low", "high"):
                    estimates[name][rows, trait] = scale.snap(estimates[name][rows, trait])
    return replace(found, **estimates, shared=np.ones(len(tested), dtype=bool))


def _ranges(essays: Essays, plan: Plan) -> tuple[Floats, Floats]:
    """The lowest mark and the span of each essay's scale, for each trait."""
    ranges = np.full((2, len(essays), len(plan.traits)), np.nan)
    for prompt, rows in essays.by_prompt().items():
        for trait in range(len(plan.traits)):
            if scale := plan.scale(prompt, trait):
                ranges[0, rows, trait], ranges[1, rows, trait] = scale.low, scale.span or np.nan
    return ranges[0], ranges[1]


def _version_of(setting: object) -> list[tuple[int, int]] | None:
    """The sizes and times of the file or folder that a setting names, so new files meet no old results."""
    try:
        path = Path(str(setting))
        found = [each.stat() for each in (sorted(path.iterdir()) if path.is_dir() else [path])]
    except (OSError, ValueError):
        return None
    return [(status.st_size, status.st_mtime_ns) for status in found]
