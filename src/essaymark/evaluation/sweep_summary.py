"""From each prompt's held-out estimates to the paper's tables."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from essaymark.arrays import Floats, Ints
from essaymark.essays.scale import Scale
from essaymark.evaluation.sweep_trials import (
    BASE,
    COUNTS,
    DISCRETISERS,
    LEARNERS,
    NORMALISERS,
    PUBLISHED,
    SECTIONS,
    SELECTORS,
    settings_to_try,
    variant,
)
from essaymark.methods.published.features import catalogue
from essaymark.methods.published.optimized import OptimizedSettings
from essaymark.metrics import qwk


@dataclass(frozen=True)
class Outcome:
    name: str
    marks: Floats
    scale: Scale
    fold: Ints
    by_fold: Floats  # a row per setting: each essay's estimate, made without its fold
    by_block: Floats  # likewise, made without its block of folds
    chosen: list[Ints]  # in each fold, by the base setting
    seconds: dict[str, list[float]]

    def standard(self, values: Floats) -> Floats:
        """As z-scores of this prompt's marks. Pooled as they are, prompts' means would count as skill."""
        return (values - self.marks.mean()) / self.marks.std()


def pearson(estimates: Floats, marks: Floats) -> Floats:
    """Of each row with the marks; NaN where either does not vary."""
    varies = (np.ptp(estimates, axis=-1) > 1e-9) & (np.ptp(marks) > 0)
    estimates, marks = estimates - estimates.mean(axis=-1, keepdims=True), marks - marks.mean()
    spread = np.sqrt((estimates**2).sum(axis=-1) * (marks**2).sum())
    return estimates @ marks / np.where(varies, spread, np.nan)


def summarise(outcomes: list[Outcome], blocks: Ints, exhaustive: bool = False) -> dict[str, Any]:
    tried = settings_to_try(exhaustive)
    marks = np.concatenate([each.standard(each.marks) for each in outcomes])
    overall = pearson(np.hstack([each.standard(each.by_fold) for each in outcomes]), marks)
    row_of = {settings: row for row, settings in enumerate(tried)}

    def r(**changes: Any) -> float | None:
        return _number(overall[row_of[variant(**changes)]])

    def experiment(
        learner: str, step: str, ways: tuple[str, ...], size: str, sizes: tuple[int, ...]
    ) -> dict[str, Any]:
        curves = {way: [r(learner=learner, **{step: way, size: count}) for count in sizes] for way in ways}
        return {"none": r(learner=learner, **{step: "none"}), **curves}

    def result(rows: Ints) -> dict[str, Any]:
        """Agreement when each fold uses the setting in its row."""
        picked = [each.by_fold[rows[each.fold], np.arange(len(each.fold))] for each in outcomes]
        pairs = list(zip(outcomes, picked, strict=True))
        kappas = [qwk(each.marks, each.scale.snap(estimates)) for each, estimates in pairs]
        return {
            "r": _number(pearson(np.concatenate([each.standard(values) for each, values in pairs]), marks)),
            "qwk": _number(np.mean(kappas)),
            "prompts": [
                {"prompt": each.name, "r": _number(pearson(values, each.marks)), "qwk": _number(kappa)}
                for (each, values), kappa in zip(pairs, kappas, strict=True)
            ],
        }

    def fixed(row: int) -> dict[str, Any]:
        return {"settings": describe(tried[row]), **result(np.full(len(blocks), row))}

    nested = _nested_choices(outcomes, blocks, marks)
    return {
        "essays": len(marks),
        "folds": len(blocks),
        "prompts": [
            {"prompt": each.name, "essays": len(each.marks), "scale": str(each.scale)} for each in outcomes
        ],
        "base": describe(BASE, learner=False),
        "best": fixed(_best(overall)),
        "nested": {"settings_by_fold": [describe(tried[row]) for row in nested], **result(nested)},
        "published": fixed(row_of[variant(**PUBLISHED.model_dump())]),
        "normalisation": {
            name: {way: r(learner=name, normalise=way) for way in NORMALISERS} for name in LEARNERS
        },
        "discretisation": {
            "sections": list(SECTIONS),
            "r": {
                name: experiment(name, "discretise", DISCRETISERS, "sections", SECTIONS) for name in LEARNERS
            },
        },
        "selection": {
            "features": list(COUNTS),
            "r": {name: experiment(name, "select", SELECTORS, "features", COUNTS) for name in LEARNERS},
        },
        "training_time": {
            "features": [*COUNTS, len(catalogue())],
            "cpu_seconds": {
                name: np.mean([each.seconds[name] for each in outcomes], axis=0).round(4).tolist()
                for name in LEARNERS
            },
        },
        "chosen_features": _chosen(outcomes),
        "settings": [
            describe(settings) | {"r": _number(value)} for settings, value in zip(tried, overall, strict=True)
        ],
    }


def describe(settings: OptimizedSettings, learner: bool = True) -> dict[str, Any]:
    """The settings that the sweep varies, as `--set` takes them."""
    names = {"learner"} if learner else set()
    names |= {"normalise", "discretise", "select"}
    names |= {"sections"} if settings.discretise != "none" else set()
    names |= {"features"} if settings.select != "none" else set()
    return settings.model_dump(include=names)


def _nested_choices(outcomes: list[Outcome], blocks: Ints, marks: Floats) -> Ints:
    """For each fold, the setting that did best on the other folds of its block."""
    inner = np.hstack([each.standard(each.by_block) for each in outcomes])
    fold = np.concatenate([each.fold for each in outcomes])
    others = [(blocks[fold] == block) & (fold != number) for number, block in enumerate(blocks)]
    return np.array([_best(pearson(inner[:, rows], marks[rows])) for rows in others])


def _best(r: Floats) -> int:
    return int(np.nan_to_num(r, nan=-2).argmax())


def _chosen(outcomes: list[Outcome]) -> list[dict[str, Any]]:
    selections = [chosen.tolist() for each in outcomes for chosen in each.chosen]
    times = Counter(column for chosen in selections for column in chosen)
    ranks = {
        column: np.mean([each.index(column) + 1 for each in selections if column in each]) for column in times
    }
    return [
        catalogue()[column]._asdict()
        | {"share": times[column] / len(selections), "mean_rank": _number(ranks[column])}
        for column in sorted(times, key=lambda column: (-times[column], ranks[column]))
    ]


def _number(value: Any) -> float | None:
    return round(float(value), 4) if np.isfinite(value) else None
