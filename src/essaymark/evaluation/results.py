"""Every figure of one method: on each prompt, and averaged over the prompts."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from essaymark.arrays import Floats
from essaymark.errors import EssaymarkError, listed
from essaymark.evaluation.agreement import ONE_LEVEL, agreement_draws, figures, mean_over_prompts, moments
from essaymark.evaluation.bootstrap import Draws, Figure, figure, undefined
from essaymark.evaluation.checks import Check, run_checks
from essaymark.evaluation.compare import WILCOXON_ESSAYS, Outcome
from essaymark.evaluation.fairness import Fairness, measure_fairness
from essaymark.evaluation.length import LengthEffect, measure_length
from essaymark.evaluation.raters import Raters, compare_raters, read_ratings
from essaymark.evaluation.sample import Sample, prompts_of
from essaymark.evaluation.settings import Analysis
from essaymark.evaluation.tables import Confusion, Disagreement, confusion, largest_disagreements
from essaymark.evaluation.uncertainty import (
    Cut,
    Intervals,
    Review,
    measure_cut,
    measure_intervals,
    measure_review,
)
from essaymark.metrics import qwk

NO_SECOND_RATER = "no second rater was named (--second)"
BETWEEN_PROMPTS = 0.3  # of the marks' variance


@dataclass(frozen=True)
class PromptResult:
    """For one prompt, or for several that are evaluated together."""

    prompt: str  # "" where there is no prompt column
    prompts: dict[str, int]  # the essays tested from each
    scale: str
    labelled: bool  # if so, numbers count the labels from 0
    n: int
    withheld: int
    folds_averaged: bool  # else their scores were pooled
    qwk_by_fold: dict[int, float]
    qwk_pooled: float
    qwk_within_prompts: float  # with each prompt's mean human mark taken from both sides
    qwk_not_withheld: float
    human_mean: float
    machine_mean: float
    rounded: dict[str, Figure]
    unrounded: dict[str, Figure]
    calibrated: dict[str, Figure] | None  # for a published method: with essaymark's calibration
    raters: Raters
    fairness: list[Fairness]
    checks: list[Check]
    length: LengthEffect | None
    intervals: Intervals | None
    review: Review | None
    cut: Cut | None
    confusion: Confusion
    disagreements: list[Disagreement]


@dataclass(frozen=True)
class MethodResult:
    """For one trait. The figures are means over prompts: QWK of the scores, r and RMSE of `raw`."""

    method: str
    trait: str
    floor: bool  # added to show what length alone achieves
    n: int
    withheld: int
    qwk: Figure
    calibrated_qwk: Figure | None
    r: Figure
    rmse: Figure
    prompts: list[PromptResult]


@dataclass(frozen=True)
class Measured:
    result: MethodResult
    outcomes: list[Outcome]
    notes: list[str]


def measure_method(
    name: str, samples: Sequence[Sample], analysis: Analysis, words: Floats, *, published: bool, floor: bool
) -> Measured:
    prompts, draws, outcomes = [], [], []
    notes: list[str] = []
    for sample in samples:
        forms = {"rounded": sample.score, "unrounded": sample.raw}
        if published:
            forms["calibrated"] = sample.scale.snap(sample.counted("stretched"))
        draws.append({form: _draws(sample, form, scores) for form, scores in forms.items()})
        result = _measure_prompt(sample, draws[-1], analysis, words, notes)
        by_fold = (
            list(result.qwk_by_fold.values()) if np.bincount(sample.fold).min() >= WILCOXON_ESSAYS else []
        )
        prompts.append(result)
        outcomes.append(Outcome(result.prompt, draws[-1]["rounded"]["qwk"], np.array(by_fold)))

    def mean(form: str, metric: str) -> Figure:
        fisher = analysis.fisher and metric != "rmse"
        return figure(mean_over_prompts([each[form][metric] for each in draws], fisher), ONE_LEVEL)

    one_scale = len({sample.scale for sample in samples}) == 1
    whole = MethodResult(
        method=name,
        trait=samples[0].trait_name,
        floor=floor,
        n=sum(prompt.n for prompt in prompts),
        withheld=sum(prompt.withheld for prompt in prompts),
        qwk=mean("rounded", "qwk"),
        calibrated_qwk=mean("calibrated", "qwk") if published else None,
        r=mean("unrounded", "r"),
        rmse=mean("unrounded", "rmse") if one_scale else undefined("the prompts have different scales"),
        prompts=prompts,
    )
    if len(prompts) > 1 and (lost := [p.prompt for p in prompts if p.rounded["qwk"].undefined]):
        notes.append(f"The mean QWK of {name} leaves out prompt {listed(lost)}, where {ONE_LEVEL}.")
    return Measured(whole, outcomes, notes)


def _draws(sample: Sample, form: str, scores: Floats) -> dict[str, Draws]:
    step = None if form == "unrounded" else sample.scale.step
    return agreement_draws(sample.boot, sample.human, scores, step=step, fold=sample.averaged_over)


def _measure_prompt(
    sample: Sample, draws: dict[str, dict[str, Draws]], analysis: Analysis, words: Floats, notes: list[str]
) -> PromptResult:
    agreement = {form: figures(values) for form, values in draws.items()}
    raters = Raters(0, NO_SECOND_RATER)
    if analysis.second:
        first = analysis.first[sample.trait] if analysis.first else None
        ratings = read_ratings(sample, first or None, analysis.second[sample.trait])
        raters = compare_raters(sample, ratings)
        notes += ratings.notes
    fairness = [measure_fairness(sample, column) for column in analysis.groups]
    essays, human, scored = np.unique(sample.rows.essay), sample.human, ~sample.withheld
    by_fold = moments(sample.boot, human, sample.score, sample.fold).qwk[0]
    cut = _pass_mark(sample, analysis, notes)
    return PromptResult(
        prompt=sample.label,
        prompts=dict(Counter(prompts_of(sample.essays)[essays].tolist())),
        scale=str(sample.scale),
        labelled=bool(sample.scale.labels),
        n=len(essays),
        withheld=len(np.unique(sample.rows.essay[sample.withheld])),
        folds_averaged=sample.averaged_over is not None,
        qwk_by_fold=dict(zip(np.unique(sample.rows.fold).tolist(), by_fold.tolist(), strict=True)),
        qwk_pooled=qwk(human, sample.score),
        qwk_within_prompts=_within_prompts(sample, notes),
        qwk_not_withheld=qwk(human[scored], sample.score[scored]),
        human_mean=float(human.mean()),
        machine_mean=float(sample.score.mean()),
        rounded=agreement["rounded"],
        unrounded=agreement["unrounded"],
        calibrated=agreement.get("calibrated"),
        raters=raters,
        fairness=fairness,
        checks=run_checks(agreement, raters, fairness, analysis.thresholds),
        length=measure_length(sample, words),
        intervals=measure_intervals(sample),
        review=measure_review(sample, analysis.review_share),
        cut=None if math.isnan(cut) else measure_cut(sample, cut),
        confusion=confusion(sample),
        disagreements=largest_disagreements(sample, analysis.quote_essays),
    )


def _within_prompts(sample: Sample, notes: list[str]) -> float:
    """Pooling rewards a method for telling prompts apart, so say when that is much of its QWK."""
    prompt = np.unique(prompts_of(sample.essays)[sample.rows.essay], return_inverse=True)[1]
    level = (np.bincount(prompt, sample.human) / np.bincount(prompt))[prompt]
    if level.var() > BETWEEN_PROMPTS * sample.human.var() > 0:
        notes.append(
            f"The prompts evaluated together ({sample.label}) differ widely in their marks, which raises "
            "QWK. If they are not on one scale, evaluate each in a file of its own."
        )
    return qwk(sample.human - level, sample.score - level)


def _pass_mark(sample: Sample, analysis: Analysis, notes: list[str]) -> float:
    """The cut for these prompts, or NaN. A cut that does not divide the scale is noted and not used."""
    cuts = {analysis.cuts.get(prompt, analysis.cuts.get("", "")) for prompt in sample.prompts}
    where = f" on prompt {sample.label}" if sample.label else ""
    if len(cuts) > 1:
        notes.append(f"There are no pass-or-fail figures{where}: prompts evaluated together need one --cut.")
        return math.nan
    text = cuts.pop()
    with suppress(EssaymarkError):
        if not text or sample.scale.value(text) > sample.scale.low:
            return sample.scale.value(text)
    notes.append(
        f"There are no pass-or-fail figures{where}: --cut {text} does not divide the scale {sample.scale}."
    )
    return math.nan
