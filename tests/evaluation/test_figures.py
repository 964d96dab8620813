"""The figures, against hand-worked values and independent implementations."""

import json

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import cohen_kappa_score, r2_score

from essaymark.essays.reading import read_essays
from essaymark.evaluation.agreement import agreement_draws, mean_over_prompts
from essaymark.evaluation.bootstrap import Bootstrap, figure
from essaymark.evaluation.compare import Outcome, compare
from essaymark.evaluation.evaluate import evaluate
from essaymark.evaluation.fairness import explain_errors
from essaymark.evaluation.raters import true_score
from essaymark.evaluation.settings import Analysis, Thresholds
from essaymark.metrics import qwk

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def values(figures):
    return {name: each.value for name, each in figures.items()}


def only(evaluation):
    (prompt,) = evaluation.methods[0].prompts
    return prompt


def test_hand_worked_agreement(judge):
    # Means 2.5 and 2.75, variances 1.25 and 1.1875, covariance 1.125; chance matches 4 of 16.
    found = values(only(judge([1, 2, 3, 4], [1, 3, 3, 4])).rounded)
    assert found == pytest.approx(
        {
            "qwk": 0.9,
            "r": 1.125 / (1.25 * 1.1875) ** 0.5,
            "smd": 0.25 / (5 / 3) ** 0.5,
            "mse": 0.25,
            "rmse": 0.5,
            "r2": 0.8,
            "sd_ratio": 0.95**0.5,
            "kappa": (0.75 - 0.25) / 0.75,
            "exact_pct": 75,
            "adjacent_pct": 100,
        }
    )


@given(
    st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=3, max_size=40), st.integers(-3, 900)
)
def test_agreement_matches_scikit_learn_on_any_even_scale(pairs, start):
    human, machine = np.array(pairs).T
    assume(np.ptp(human) and np.ptp(machine))
    boot = Bootstrap(np.arange(len(pairs)), 0)
    found = agreement_draws(boot, start + human / 2, start + machine / 2, step=0.5)
    expected = {
        "qwk": cohen_kappa_score(human, machine, labels=range(7), weights="quadratic"),
        "kappa": cohen_kappa_score(human, machine),
        "r": np.corrcoef(human, machine)[0, 1],
        "r2": r2_score(human, machine),
        "adjacent_pct": 100 * np.mean(abs(human - machine) <= 1),
    }
    assert {name: found[name][0] for name in expected} == pytest.approx(expected, abs=1e-9)


def test_undefined_figures_say_why_and_pass_nothing(judge):
    evaluation = judge([3] * 60, [3] * 60)
    prompt = only(evaluation)
    assert all(prompt.rounded[name].undefined for name in ("qwk", "r", "smd", "kappa", "r2"))
    assert {check.passed for check in prompt.checks} == {None}
    assert evaluation.verdict.status == "unclear"
    assert json.loads(json.dumps(evaluation.to_json(), allow_nan=False))["methods"][0]["qwk"]["value"] is None


def test_a_constant_machine_fails(judge, ratings):
    evaluation = judge(ratings[1], [3.1] * 600)
    assert (only(evaluation).unrounded["qwk"].value, evaluation.verdict.status) == (0, "fail")
    assert only(evaluation).unrounded["r"].undefined


@pytest.mark.parametrize("essays", [300, 5000])
def test_bootstrap_interval_of_a_mean_is_the_textbook_one(essays):
    data = np.sort(np.random.default_rng(0).normal(size=essays))
    found = figure(Bootstrap(np.arange(essays), 4000).mean(data))
    assert found.high - found.low == pytest.approx(2 * 1.96 * stats.sem(data), rel=0.08)


def test_testing_an_essay_again_does_not_narrow_the_interval():
    data = np.random.default_rng(0).normal(size=100)
    once = figure(Bootstrap(np.arange(100), 500).mean(data))
    tenfold = figure(Bootstrap(np.tile(np.arange(100), 10), 500).mean(np.tile(data, 10)))
    assert (tenfold.low, tenfold.high) == pytest.approx((once.low, once.high))


def test_bootstrap_interval_of_qwk_matches_scipy(judge, ratings):
    _, first, second, _ = ratings
    found = only(judge(first, second, resamples=3000)).rounded["qwk"]
    expected = stats.bootstrap(
        (first, second), qwk, paired=True, n_resamples=3000, method="percentile", random_state=0
    )
    assert (found.low, found.high) == pytest.approx(tuple(expected.confidence_interval), abs=0.006)


def test_prompts_on_different_scales_are_averaged_not_pooled(judge):
    human = [1, 2, 3] * 20 + [30, 40, 50] * 20
    evaluation = judge(human, [2] * 60 + [40] * 60, prompts=["a"] * 60 + ["b"] * 60)
    assert [prompt.prompt for prompt in evaluation.methods[0].prompts] == ["a", "b"]
    assert evaluation.methods[0].qwk.value == 0
    assert evaluation.methods[0].rmse.undefined


def test_tiny_prompts_on_one_scale_are_pooled(judge, ratings):
    _, first, second, _ = ratings
    prompt = only(judge(first, second, prompts=[f"p{row % 50}" for row in range(600)]))
    assert (len(prompt.prompts), prompt.n) == (50, 600)
    assert prompt.rounded["qwk"].value == pytest.approx(qwk(first, second))
    assert prompt.qwk_within_prompts < prompt.qwk_pooled


def test_fishers_mean():
    draws = [np.array([0.5]), np.array([0.9]), np.array([np.nan])]
    assert mean_over_prompts(draws)[0] == pytest.approx(0.7)
    assert mean_over_prompts(draws, fisher=True)[0] == pytest.approx((57**0.5 - 1) / (57**0.5 + 1))


def test_hand_worked_prmse():
    # var_e = (2 + 0) / 2; the mean is 3.4; var_T = (7.2 - 2) / (5 - 9 / 5); MSE_T = (2 + 2 + 0 - 3) / 5.
    ratings = np.array([[1, 3], [4, 4], [5, np.nan]])
    found = true_score(Bootstrap(np.arange(3), 0), ratings, np.array([3.0, 3.0, 5.0]))
    assert {name: draws[0] for name, draws in found.items()} == pytest.approx(
        {"error_variance": 1, "true_score_variance": 1.625, "mse_true": 0.2, "prmse": 1 - 0.2 / 1.625}
    )


def test_prmse_recovers_agreement_with_the_true_scores(judge, ratings):
    true, first, second, machine = ratings
    partial = np.where(np.arange(600) % 2, second, np.nan)
    raters = only(judge(first, machine, other=partial, second=("other",))).raters
    prmse = raters.true_score["unrounded"]["prmse"]
    assert raters.n == 300
    assert prmse.low < r2_score(true, machine) < prmse.high < prmse.low + 0.2
    people = qwk(first[1::2], second[1::2])
    assert raters.degradation["unrounded"]["qwk"].value == pytest.approx(qwk(first, machine) - people)


@pytest.mark.parametrize("factor", [1, 3])
def test_a_resolved_score_is_put_on_the_raters_scale(judge, ratings, factor):
    _, first, second, machine = ratings
    columns = {"one": first, "two": second, "first": ("one",), "second": ("two",)}
    resolved = only(judge(factor * (first + second), factor * 2 * machine, **columns)).raters
    direct = only(judge(first, machine, two=second, second=("two",))).raters
    assert values(resolved.human_human) == pytest.approx(values(direct.human_human))
    assert values(resolved.true_score["unrounded"]) == pytest.approx(
        values(direct.true_score["unrounded"]), abs=0.003
    )
    assert not resolved.same_scale


def test_a_second_rater_on_another_scale_gives_no_figure(judge, ratings):
    _, first, second, machine = ratings
    evaluation = judge(first + second, 2 * machine, two=second, second=("two",))
    assert not only(evaluation).raters.human_human
    assert any("--first" in line for line in evaluation.verdict.not_checked)


def _fit(outcome, *factors):
    columns = np.hstack([np.ones((len(outcome), 1)), *(np.equal.outer(f, np.unique(f)) for f in factors)])
    weights, _, rank, _ = np.linalg.lstsq(columns, outcome)
    residual, left = np.sum((outcome - columns @ weights) ** 2), len(outcome) - rank
    return 1 - residual / left / outcome.var(ddof=1), residual, left


@pytest.mark.parametrize("seed", range(5))
def test_fairness_matches_least_squares(seed):
    random = np.random.default_rng(seed)
    human, group = random.integers(1, 6, 40).astype(float), np.arange(40) % 3
    machine = 0.7 * human + 0.2 * group + random.normal(size=40)
    error, found = machine - human, explain_errors(human, machine, group)
    for name, outcome in [("overall_score_accuracy", error**2), ("overall_score_difference", error)]:
        anova = stats.f_oneway(*(outcome[group == each] for each in range(3)))
        assert (found[name].adj_r2, found[name].p) == pytest.approx((_fit(outcome, group)[0], anova.pvalue))
    (small, before, _), (large, after, left) = _fit(error, human), _fit(error, human, group)
    p = stats.f.sf((before - after) / 2 / (after / left), 2, left)
    conditional = found["conditional_score_difference"]
    assert (conditional.adj_r2, conditional.p) == pytest.approx((large - small, p))


def test_a_group_that_is_marked_down_fails_and_a_small_one_gets_no_verdict(judge, ratings):
    _, first, _, machine = ratings
    group = np.array(["Low"] * 100 + [" low"] * 50 + ["few"] * 20 + ["rest"] * 430)
    biased = machine - 0.5 * (group != "rest")
    evaluation = judge(first, biased, home=group, groups=("home",), scale="0..6")
    groups = {each.name: each for each in only(evaluation).fairness[0].groups}
    assert {name: each.n for name, each in groups.items()} == {"Low": 150, "few": 20, "rest": 430}
    dsm = (stats.zscore(biased, ddof=1) - stats.zscore(first, ddof=1))[:150].mean()
    assert groups["Low"].unrounded["dsm"].value == pytest.approx(dsm)
    assert groups["few"].rounded["smd"].high < 0
    assert {check.group for check in only(evaluation).checks} == {None, "Low", "rest"}
    assert any("home 'Low'" in line and "lower" in line for line in evaluation.verdict.failed)


def test_thresholds_are_settings(judge, ratings):
    _, first, _, machine = ratings
    assert judge(first, machine).verdict.status == "pass"
    strict = judge(first, machine, thresholds=Thresholds.parse({"qwk": "0.95"})).verdict
    assert (strict.status, len(strict.failed)) == ("fail", 1)


def test_pass_or_fail_at_a_cut(judge):
    cut = only(judge([1, 2, 2, 3, 3, 4, 4, 4], [1, 2, 3, 2, 2, 4, 4, 3], cuts={"": "3"})).cut
    assert (cut.accuracy.value, cut.false_pass.value, cut.false_fail.value) == pytest.approx(
        (5 / 8, 1 / 3, 2 / 5)
    )
    beyond = judge([1, 2, 3], [1, 2, 3], cuts={"": "9"})
    assert only(beyond).cut is None
    assert "--cut 9" in beyond.notes[0]


def test_comparison_is_paired_and_wilcoxon_needs_ten_folds():
    shared = np.random.default_rng(0).normal(0.7, 0.1, 201)
    folds = np.linspace(0.5, 0.8, 10)

    def difference(count):
        ours = Outcome("", shared + 0.01, 1.02 * folds[:count])
        return compare("score", ("a", "b"), [ours], [Outcome("", shared, folds[:count])], False).mean

    assert (difference(10).qwk.low, difference(10).bootstrap_p) == pytest.approx((0.01, 2 / 201))
    assert (difference(10).wilcoxon_p, difference(10).folds_won) == pytest.approx((2 / 2**10, 10))
    assert difference(5).wilcoxon_undefined


def test_every_figure_of_rsmtool(corpora):
    expected = json.loads((corpora / "rsmtool" / "expected.json").read_text())
    extra = ["machine", "human2", "group"]
    essays = read_essays(
        corpora / "rsmtool" / "predictions.csv", scores=["human"], extra=extra, needs_text=False
    )
    analysis = Analysis(second=("human2",), groups=("group",))
    found = only(evaluate(essays, analysis=analysis, predicted=["machine"]))
    raters, fairness = found.raters, found.fairness[0]
    forms = {"raw_trim": "unrounded", "raw_trim_round": "rounded"}
    ours = {
        "unrounded": {"n": found.n} | values(found.unrounded | raters.true_score["unrounded"]),
        "rounded": {"n": found.n} | values(found.rounded),
        "human_human": {"n": raters.n} | values(raters.human_human),
        "degradation": {name: values(raters.degradation[form]) for name, form in forms.items()},
        "dsm_by_group": {"n": {group.name: group.n for group in fairness.groups}}
        | {
            name: {g.name: getattr(g, form)["dsm"].value for g in fairness.groups}
            for name, form in forms.items()
        },
        "fairness": {name: vars(each) for name, each in fairness.unrounded.items()},
    }

    def pairs(theirs, mine):
        for name, value in theirs.items():
            if isinstance(value, dict):
                yield from pairs(value, mine[name])
            elif not isinstance(value, str):
                yield value, mine[name]

    theirs, mine = zip(*pairs({name: expected[name] for name in ours}, ours), strict=True)
    assert len(theirs) == 49
    assert mine == pytest.approx(theirs, abs=1e-6)
