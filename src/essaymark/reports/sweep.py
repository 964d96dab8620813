"""The sweep's page."""

from pathlib import Path
from typing import Any

from markupsafe import Markup

from essaymark.reports.charts import Series, bar_chart, line_chart
from essaymark.reports.page import write_page

HEADLINES = {
    "nested": "Choosing by this sweep (nested estimate)",
    "best": "The best setting, on the essays that chose it",
    "published": "The paper's best setting",
}
NAMES = {
    "regression": "Multiple regression",
    "maximum-entropy": "Maximum entropy",
    "svm": "SVM",
    "svr": "SVR",
    "din": "Equal counts (DIN)",
    "dfv": "Equal ranges (DFV)",
    "correlation": "Correlation",
    "information-gain": "Information gain",
    "mrmr": "mRMR",
    "none": "None",
}
R = "Pearson's r"
SHOWN_FEATURES = 25


def as_options(settings: dict[str, Any]) -> str:
    return " ".join(["--method optimized", *(f"--set {name}={value}" for name, value in settings.items())])


def write_sweep(path: Path, results: dict[str, Any], file_name: str) -> None:
    by_learner, time = results["normalisation"], results["training_time"]
    ways = next(iter(by_learner.values()))
    write_page(
        path,
        "sweep.html",
        results=results,
        file_name=file_name,
        headlines=HEADLINES,
        best_options=as_options(results["best"]["settings"]),
        features=results["chosen_features"][:SHOWN_FEATURES],
        normalisation=bar_chart(
            [NAMES[learner] for learner in by_learner],
            {NAMES.get(way, way): [figures[way] for figures in by_learner.values()] for way in ways},
            title="Normalisation by learner",
            value_label=R,
            value_format="{:.3f}".format,
        ),
        discretisation=_curves(results["discretisation"], "sections"),
        selection=_curves(results["selection"], "features"),
        training_time=line_chart(
            [Series(NAMES[name], time["features"], seconds) for name, seconds in time["cpu_seconds"].items()],
            title="Training time by number of features",
            x_label="Features",
            y_label="CPU seconds",
        ),
    )


def _curves(experiment: dict[str, Any], size: str) -> list[Markup]:
    """A chart for each learner, where leaving the step out is a level line."""
    sizes = experiment[size]
    return [
        line_chart(
            [
                Series(NAMES[way], sizes, [figures] * len(sizes) if way == "none" else figures)
                for way, figures in curves.items()
            ],
            title=NAMES[learner],
            x_label=size.capitalize(),
            y_label=R,
            x_ticks=sizes,
            width=480,
            height=260,
        )
        for learner, curves in experiment["r"].items()
    ]
