"""The runs behind `methods.py`. Each gives a few figures, which are kept in results/methods.jsonl."""

import json
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from corpora import ASAP_SCALES, asap, asap_options, marks, part

from essaymark import Options, evaluate, stress, train
from essaymark.evaluation.folds import Design
from essaymark.evaluation.settings import Analysis
from essaymark.files import cache_folder
from essaymark.metrics import qwk
from essaymark.model import Model, fingerprints
from essaymark.model_file import load_model, save_model

RESULTS = Path(__file__).parent / "results" / "methods.jsonl"
SHORT_PROMPT = "4"
STRESSED = (SHORT_PROMPT, "7")
ATTACKS = (
    *("encyclopedic", "verse", "speeches", "false_facts", "repeat"),
    *("delete_random", "shuffle_sentences", "grammar_errors", "nonsense"),
)
ATTACKED_ESSAYS = {"stress": 100, "padding": 200}
TIMED_ESSAYS = 150


@dataclass(frozen=True)
class System:
    name: str
    method: str
    settings: dict = field(default_factory=dict)
    guards: bool = False
    augment: bool = False

    def options(self, corpora: Path, prompt: str) -> Options:
        question = (corpora / "asap" / "prompts" / f"set{prompt}_prompt.txt").read_text()
        if self.method in ("default", "encoder"):
            return asap_options(corpora, prompt, method=self.method, guards=self.guards)
        return Options(
            self.method,
            self.settings,
            ASAP_SCALES[prompt],
            question,
            guards=self.guards,
            augment=self.augment,
        )


@dataclass(frozen=True)
class Run:
    kind: str  # one of the methods below
    system: System
    prompt: str
    split: int | None = None

    @property
    def name(self) -> str:
        return "/".join(
            str(each) for each in (self.kind, self.system.name, self.prompt, self.split) if each is not None
        )

    def measure(self, corpora: Path) -> None:
        figures = getattr(self, self.kind)(corpora)
        RESULTS.parent.mkdir(exist_ok=True)
        with RESULTS.open("a") as file:
            file.write(json.dumps({"run": self.name, "settings": self.system.settings, **figures}) + "\n")

    def fold(self, corpora: Path) -> dict:
        """Fold 0. The short prompt starts with an empty cache, so that its training time is the whole."""
        essays, options = asap(corpora)[self.prompt], self.system.options(corpora, self.prompt)
        test, fitted = part(essays, 0, "test"), part(essays, 0, "train", "dev")
        fitted = fitted.take(
            np.flatnonzero(~np.isin(fingerprints(fitted.texts), fingerprints(test.texts))).tolist()
        )
        with _empty_cache(self.prompt == SHORT_PROMPT):
            started = time.process_time()
            model = train(fitted, options, dev=np.array(fitted.extra["fold_0"]) == "dev")
            seconds = time.process_time() - started
        if self.prompt in STRESSED:
            self._model_file.parent.mkdir(parents=True, exist_ok=True)
            save_model(model, self._model_file)
        found, calibration = model.assess(test.texts), model.markers[0].calibrations[0]
        scale = calibration.scale
        stretched = replace(calibration, as_published=False).apply(found.raw[:, 0]).score
        score = np.nan_to_num(found.score[:, 0], nan=scale.low)
        return {
            "qwk": qwk(marks(test), score),
            "stretched": qwk(marks(test), stretched if calibration.as_published else score),
            "dev": calibration.agreement,
            "seconds": seconds,
        }

    def rate(self, corpora: Path) -> dict:
        """New essays scored in a CPU second, once the model has scored others."""
        model, texts = self._model(corpora), part(asap(corpora)[self.prompt], 0, "test").texts
        with _empty_cache(True):
            model.assess(texts[-20:])
            started = time.process_time()
            model.assess(texts[:TIMED_ESSAYS])
            return {"rate": TIMED_ESSAYS / (time.process_time() - started)}

    def padding(self, corpora: Path) -> dict:
        return self.stress(corpora, ATTACKS[:1])

    def stress(self, corpora: Path, attacks: tuple[str, ...] = ATTACKS) -> dict:
        texts = part(asap(corpora)[self.prompt], 0, "test").texts[: ATTACKED_ESSAYS[self.kind]]
        found = stress(self._model(corpora), texts, attacks=attacks, amounts=[0.25], positions=["end"])
        kept = ("gained", "mean_change", "mean_score", "withheld")
        return {
            trial.attack: {name: getattr(trial.mean, name) for name in kept}
            for trial in found.trials
            if not trial.bounded
        }

    def splits(self, corpora: Path) -> dict:
        """One of the ten 70/10/20 splits that `essaymark evaluate --splits 10` makes."""
        found = evaluate(
            asap(corpora)[self.prompt],
            options=self.system.options(corpora, self.prompt),
            design=Design(splits=10, fold=self.split),
            analysis=Analysis(resamples=0),
        )
        return {"qwk": next(each for each in found.methods if not each.floor).qwk.value}

    @property
    def _model_file(self) -> Path:
        return cache_folder() / "benchmarks" / f"{self.system.name}-{self.prompt}.essaymark"

    def _model(self, corpora: Path) -> Model:
        if not self._model_file.exists():
            self.fold(corpora)
        return load_model(self._model_file)


def read_results() -> dict[str, dict]:
    lines = RESULTS.read_text().splitlines() if RESULTS.exists() else []
    return {result["run"]: result for result in map(json.loads, lines)}


@contextmanager
def _empty_cache(wanted: bool) -> Iterator[None]:
    usual = str(cache_folder())
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ESSAYMARK_CACHE"] = folder if wanted else usual
        try:
            yield
        finally:
            os.environ["ESSAYMARK_CACHE"] = usual
