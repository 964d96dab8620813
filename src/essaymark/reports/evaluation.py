"""The evaluation report: one page that leads with the verdict."""

import json
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from essaymark.evaluation.checks import Check
from essaymark.evaluation.findings import Evaluation, LeftOut
from essaymark.evaluation.learning_curve import LearningCurve
from essaymark.evaluation.results import PromptResult
from essaymark.evaluation.tables import Confusion
from essaymark.evaluation.uncertainty import Review
from essaymark.files import replacing
from essaymark.reports.charts import Series, line_chart
from essaymark.reports.figures import count, number, percent
from essaymark.reports.page import render_page, write_html

SMALL_CHART = 340


@dataclass(frozen=True)
class Row:
    """One line of the report's tables: a prompt, a trait, or a trait on a prompt."""

    name: str  # "" where there is only one
    title: str
    result: PromptResult

    def check(
        self, name: str, form: str, column: str | None = None, group: str | None = None
    ) -> Check | None:
        wanted = name, form, column, group
        return next((c for c in self.result.checks if (c.name, c.form, c.column, c.group) == wanted), None)

    def group_failures(self, form: str) -> tuple[int, int]:
        """How many groups miss a threshold, of how many that were judged."""
        judged = [c for c in self.result.checks if c.form == form and c.group and c.passed is not None]
        groups = {(c.column, c.group) for c in judged}
        return len({(c.column, c.group) for c in judged if not c.passed}), len(groups)


def write_report(evaluation: Evaluation, path: Path, source: str = "") -> None:
    """Write the page, or the same content as JSON if the name ends in .json."""
    if path.suffix.lower() == ".json":
        with replacing(path) as draft:
            draft.write_text(json.dumps(evaluation.to_json(), indent=2) + "\n", encoding="utf-8")
    else:
        write_html(path, render_report(evaluation, source))


def render_report(evaluation: Evaluation, source: str = "") -> str:
    """`source` names the file of essays in the heading."""
    lead = [result for result in evaluation.methods if result.method == evaluation.verdict.method]
    traits, prompts = len(lead) > 1, any(len(result.prompts) > 1 for result in lead)
    rows = [
        Row(
            ", ".join([result.trait] * traits + [prompt.prompt] * prompts),
            ", ".join([result.trait] * traits + [f"Prompt {prompt.prompt}"] * prompts),
            prompt,
        )
        for result in lead
        for prompt in result.prompts
    ]
    return render_page(
        "evaluation.html",
        e=evaluation,
        source=source,
        lead=lead,
        rows=rows,
        row_heading=", ".join(["trait"] * traits + ["prompt"] * prompts).capitalize(),
        left_out=_by_reason(evaluation.left_out, traits),
        review_chart=review_chart,
        distribution_chart=distribution_chart,
        learning_chart=learning_chart,
    )


def _by_reason(left_out: list[LeftOut], several_traits: bool) -> dict[str, list[LeftOut]]:
    reasons: dict[str, list[LeftOut]] = {}
    for row in left_out:
        reasons.setdefault(f"{row.trait}: {row.reason}" if several_traits else row.reason, []).append(row)
    return reasons


def review_chart(review: Review, title: str) -> Markup:
    points = review.curve
    shares = [point.share for point in points]
    return line_chart(
        [
            Series("flagged, then doubtful", shares, [point.qwk for point in points]),
            Series("at random", shares, [point.random_qwk for point in points]),
        ],
        title=title or "Agreement after review",
        x_label="Share of essays reviewed",
        y_label="QWK",
        x_format=lambda share: percent(share, 0),
        y_format=lambda qwk: number(qwk, 2),
        width=SMALL_CHART if title else 560,
        height=220 if title else 280,
    )


def distribution_chart(confusion: Confusion) -> Markup:
    places = range(len(confusion.levels))
    crowded = len(places) * max(map(len, confusion.levels)) > 30
    return line_chart(
        [Series("people", places, confusion.human), Series("machine", places, confusion.machine)],
        title="How often each score is given",
        x_label="Score",
        y_label="Essays",
        x_ticks=places[:: 1 + len(places) // 5] if crowded else places,
        x_format=lambda place: confusion.levels[round(place)],
        y_range=(0, 5),
        width=SMALL_CHART,
        height=210,
    )


def learning_chart(curve: LearningCurve, title: str, goal: float) -> Markup:
    return line_chart(
        [Series("QWK", curve.marks, curve.qwk)],
        title=title or "Agreement by the number of marks",
        x_label="Marks learned from",
        y_label="QWK",
        x_format=count,
        y_format=lambda qwk: number(qwk, 2),
        log_x=True,
        reference=(goal, "threshold"),
        width=SMALL_CHART if title else 560,
        height=220 if title else 280,
    )
