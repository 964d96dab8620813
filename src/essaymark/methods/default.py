"""The default method, and the floor that uses length alone."""

import json
import math
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import BeforeValidator, Field

from essaymark.arrays import Floats, Ints, State, checked
from essaymark.methods import gaussian_process
from essaymark.methods.kernels import LENGTH_SHARPNESS, Kernel, RadialKernel, SetKernel
from essaymark.methods.prior import LANGUAGE, Prior, PriorKernel, class_measures
from essaymark.methods.protocol import Method, Settings, Training
from essaymark.text.batch import Batch
from essaymark.text.ngrams import Sets, ngram_sets

EXACT_LIMIT = 3000  # exact fitting is cubic in the number of essays
TUNING_ESSAYS = 2000  # past that limit, the kernels are weighed on a sample
# Folds are then held out in turn until there are this many estimates. Fewer would calibrate unevenly.
FOLDS, HELD_OUT_ESSAYS = 5, 4000
# With few marks the prior already accounts for length, and what is left to learn is mostly in the words.
FEW_MARKS = 200
WITH_FEW_MARKS = (0.1, 2, 4, 4, 2)  # factors on the default's shares


def _read_weights(given: object) -> object:
    """A path becomes the weights in it, so that the model does not depend on the file."""
    if not isinstance(given, str | Path):
        return given
    try:
        return json.loads(Path(given).read_bytes())
    except OSError as error:
        raise ValueError(error.strerror) from None


def _lengths(essays: Batch) -> Floats:
    return essays.lengths


def _measures(essays: Batch) -> Floats:
    return essays.measures


def _character_sets(essays: Batch, bits: int) -> Sets:
    return ngram_sets(essays.tokens.characters, essays.tokens.character_bounds, 5, bits)


def _word_sets(essays: Batch, bits: int) -> Sets:
    return ngram_sets(essays.tokens.word, essays.tokens.essay_bounds, 2, bits)


class Length(Method):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._kernels, self._shares = zip(*self._parts(), strict=True)

    def _parts(self) -> list[tuple[Kernel, float]]:
        """Each kernel, with the share of the marks' variance that it is expected to explain."""
        return [(RadialKernel(_lengths, LENGTH_SHARPNESS), 0.3)]

    def _expect(self, training: Training) -> Floats:
        """The mean function: each standardised mark, as expected before any mark is seen."""
        return np.zeros(len(training.marks))

    def fit(self, training: Training) -> Floats:
        exact = len(training.marks) <= EXACT_LIMIT
        self.held_out_by = Method.held_out_by if exact else "cross-validation"
        centre, self._spread = np.nanmean(training.marks, axis=0), np.nanstd(training.marks, axis=0)
        marks = (training.marks - centre) / self._spread
        expected = self._expect(training)[:, None]
        marks -= expected
        for kernel in self._kernels:
            kernel.learn(training.essays)
        weights, dual, held_out = self._fit_exact(marks) if exact else self._fit_large(marks, training)
        for kernel, weight in zip(self._kernels, weights.T, strict=True):
            kernel.fold(dual * weight, exact)
        self._centre = centre + self._spread * gaussian_process.LEVEL * dual.sum(axis=0)
        return centre + self._spread * (expected + held_out)

    def predict(self, essays: Batch) -> Floats:
        return self._centre + self._spread * sum(kernel.predict(essays) for kernel in self._kernels)

    def state(self) -> State:
        kernels = [kernel.state() for kernel in self._kernels]
        return {
            "centre": self._centre,
            "spread": self._spread,
            "kernels": kernels,
            "held_out_by": self.held_out_by,
        }

    def restore(self, state: State) -> Self:
        self._centre, self._spread = checked([state["centre"], state["spread"]], np.float64, 2, None)
        self.held_out_by = str(state["held_out_by"])
        for kernel, saved in zip(self._kernels, state["kernels"], strict=True):
            kernel.restore(saved, len(self._centre))
        return self

    def _fit_exact(self, marks: Floats) -> tuple[Floats, Floats, Floats]:
        matrices = [kernel.matrix(np.arange(len(marks))) for kernel in self._kernels]
        weights, dual, held_out = [], np.zeros_like(marks), np.full_like(marks, np.nan)
        for trait, rows in enumerate(_marked_rows(marks)):
            among = [matrix if len(rows) == len(marks) else matrix[np.ix_(rows, rows)] for matrix in matrices]
            fit = gaussian_process.fit_exact(among, self._shares, marks[rows, trait])
            weights.append(fit.weights)
            dual[rows, trait], held_out[rows, trait] = fit.dual, fit.held_out
        return np.array(weights), dual, held_out

    def _fit_large(self, marks: Floats, training: Training) -> tuple[Floats, Floats, Floats]:
        features = [kernel.features() for kernel in self._kernels]
        weights, dual, held_out = [], np.zeros_like(marks), np.full_like(marks, np.nan)
        for trait, rows in enumerate(_marked_rows(marks)):
            shuffled = np.random.default_rng(training.seed).permutation(rows)
            sample = np.sort(shuffled[:TUNING_ESSAYS])
            matrices = [kernel.matrix(sample) for kernel in self._kernels]
            fit = gaussian_process.fit_exact(matrices, self._shares, marks[sample, trait])
            weights.append(fit.weights)
            dual[:, trait], _ = gaussian_process.solve(features, fit, marks[:, trait], rows)
            if len(sample) == len(rows):
                held_out[sample, trait] = fit.held_out
                continue
            for dev in np.array_split(shuffled, FOLDS)[: math.ceil(FOLDS * HELD_OUT_ESSAYS / len(rows))]:
                _, estimates = gaussian_process.solve(features, fit, marks[:, trait], np.setdiff1d(rows, dev))
                held_out[dev, trait] = estimates[dev]
        return np.array(weights), dual, held_out


class DefaultSettings(Settings):
    prior: bool = Field(True, description="Start from the starter prior, where the essays are in English.")
    prior_weights: Annotated[dict[str, float] | None, BeforeValidator(_read_weights)] = Field(
        None, description="A JSON file of other weights for the prior."
    )


class Default(Length):
    settings_type = DefaultSettings
    settings: DefaultSettings

    def _parts(self) -> list[tuple[Kernel, float]]:
        self._prior = PriorKernel()
        return [
            *super()._parts(),
            (RadialKernel(_measures, sharpness=0.15), 0.05),
            (SetKernel(_character_sets, favour_rare=True), 0.08),
            (SetKernel(_word_sets, favour_rare=False), 0.08),
            (self._prior, 0.01),
        ]

    def _expect(self, training: Training) -> Floats:
        if not (self.settings.prior and training.essays.language == LANGUAGE):
            return super()._expect(training)
        fewness = FEW_MARKS**2 / (FEW_MARKS**2 + len(training.marks) ** 2)
        self._shares = tuple(
            share * factor**fewness for share, factor in zip(self._shares, WITH_FEW_MARKS, strict=True)
        )
        measures = class_measures(training.essays, training.unmarked)
        return self._prior.start(Prior.for_class(measures, self.settings.prior_weights), training.essays)


def _marked_rows(marks: Floats) -> list[Ints]:
    return [np.flatnonzero(~np.isnan(column)) for column in marks.T]
