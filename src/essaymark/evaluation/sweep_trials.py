"""The sweep's settings, and what each predicts for held-out essays. Settings share the work that they can."""

from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product
from time import process_time
from typing import Any, get_args

import numpy as np

from essaymark.arrays import Bools, Floats, Ints
from essaymark.essays.scale import Scale
from essaymark.methods.published.features import NamedFeatures, Profile, catalogue
from essaymark.methods.published.learners import Problem
from essaymark.methods.published.optimized import (
    Discretisation,
    Learner,
    Normaliser,
    OptimizedSettings,
    Selection,
    fit_learner,
    make_problem,
)
from essaymark.methods.published.transformers import Selector, fit_steps

LEARNERS: tuple[Learner, ...] = get_args(Learner)
NORMALISERS: tuple[Normaliser, ...] = get_args(Normaliser)
DISCRETISERS: tuple[Discretisation, ...] = get_args(Discretisation)[1:]
SELECTORS: tuple[Selection, ...] = get_args(Selection)[1:]
SECTIONS = tuple(range(2, 17, 2))
COUNTS = tuple(range(20, 161, 20))
BASE = OptimizedSettings(
    normalise="min-max", discretise="dfv", sections=10, select="correlation", features=80
)
PUBLISHED = OptimizedSettings()


def variant(**changes: Any) -> OptimizedSettings:
    """The paper's base setting, with these changes."""
    return BASE.model_copy(update=changes)


def settings_to_try(exhaustive: bool = False) -> list[OptimizedSettings]:
    """Each step varied around the base, then the paper's best and its neighbours; or all combinations."""
    normalisations = [{"normalise": name} for name in NORMALISERS]
    cuts: list[dict[str, Any]] = [{"discretise": "none"}]
    cuts += [{"discretise": name, "sections": count} for name in DISCRETISERS for count in SECTIONS]
    selections: list[dict[str, Any]] = [{"select": "none"}]
    selections += [{"select": name, "features": count} for name in SELECTORS for count in COUNTS]
    if exhaustive:
        changes = [a | b | c for a, b, c in product(normalisations, cuts, selections)]
    else:
        changes = [*normalisations, *cuts, *selections]
        changes += [
            {"normalise": PUBLISHED.normalise, **cut, **selection}
            for cut in cuts
            if cut.get("sections") in (None, PUBLISHED.sections)
            for selection in (selections[0], {"features": PUBLISHED.features})
        ]
    return list(
        dict.fromkeys(variant(**change, learner=learner) for change in changes for learner in LEARNERS)
    )


@dataclass(frozen=True)
class Trial:
    estimates: Floats  # a row per setting and a column per held-out essay
    chosen: Ints  # the features that the base setting selected
    seconds: dict[
        str, list[float]
    ]  # by learner, for each of the COUNTS and then all features; empty if untimed


def run_trial(
    essays: list[Profile], marks: Floats, scale: Scale, held_out: Bools, exhaustive: bool, timed: bool
) -> Trial:
    """Fit every setting on the essays that are not held out, exactly as the method `optimized` would."""
    kept = ~held_out
    features = NamedFeatures.of([essays[row] for row in np.flatnonzero(kept)]).of_profiles(essays)

    @lru_cache(maxsize=2)
    def prepared(normalise: Normaliser, discretise: Discretisation, sections: int) -> Floats:
        return fit_steps(features[kept], normalise, discretise, sections).apply(features)

    @cache
    def ranking(select: Selection, *steps: Any) -> Ints:
        if select == "none":
            return np.arange(len(catalogue()))
        return Selector(select, max(COUNTS)).fit(prepared(*steps)[kept], marks[kept]).ranking_

    def design(settings: OptimizedSettings) -> tuple[Problem, Floats]:
        steps = settings.normalise, settings.discretise, settings.sections
        columns = ranking(settings.select, *steps)[: None if settings.select == "none" else settings.features]
        values = prepared(*steps)[:, columns]
        return make_problem(values[kept], marks[kept], scale, settings), values[held_out]

    estimates = []
    for settings in settings_to_try(exhaustive):
        if settings.learner == LEARNERS[0]:
            problem, unseen = design(settings)
        estimates.append(fit_learner(problem, settings).predict(unseen))

    def seconds(settings: OptimizedSettings) -> float:
        problem, _ = design(settings)  # afresh, so that no learner is spared its kernel
        start = process_time()
        fit_learner(problem, settings)
        return process_time() - start

    sizes: list[dict[str, Any]] = [*({"features": count} for count in COUNTS), {"select": "none"}]
    return Trial(
        np.clip(estimates, scale.low, scale.high),
        ranking(BASE.select, BASE.normalise, BASE.discretise, BASE.sections)[: BASE.features],
        {name: [seconds(variant(learner=name, **size)) for size in sizes] for name in LEARNERS if timed},
    )
