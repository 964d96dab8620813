"""The scoring methods, by name. Each is imported only when it is used."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from essaymark.errors import EssaymarkError

if TYPE_CHECKING:
    from essaymark.methods.protocol import Method


@dataclass(frozen=True)
class MethodInfo:
    name: str
    location: str  # "module:Class", below this package
    summary: str
    paper: str | None = None  # set for a published system, which is scored as published without guards
    extra: str | None = None  # the extra that installs what it needs

    def load(self) -> "type[Method]":
        module, name = self.location.split(":")
        return getattr(import_module(f"{__name__}.{module}"), name)


DELAES = '"Deep Learning Architecture for Automatic Essay Scoring" (DeLAES)'
BLUFF = '"Calling Out Bluff"'


def _neural(name: str, method: str, summary: str, paper: str) -> MethodInfo:
    return MethodInfo(name, f"published.neural.methods:{method}", summary, paper, "published")


METHODS = {
    info.name: info
    for info in [
        MethodInfo("default", "default:Default", "Gaussian process over n-grams and measures of the text"),
        MethodInfo(
            "encoder",
            "encoder:Encoder",
            "The same learner over a frozen pretrained encoder: more accurate, and far slower",
            extra="encoder",
        ),
        MethodInfo("length", "default:Length", "A curve fitted to length alone: the floor for the others"),
        MethodInfo(
            "ease",
            "published.ease:Ease",
            "edX's scorer: length, grammar, overlap with the question and telling n-grams",
            BLUFF,
            "published",
        ),
        MethodInfo(
            "optimized",
            "published.optimized:Optimized",
            "Over 300 named features, normalised, discretised and selected",
            'Yi, Lee and Rim, "The Effects of Feature Optimization on High-Dimensional Essay Data" (2015)',
            "published",
        ),
        _neural("lstm", "Lstm", "An LSTM over words, averaged over time", BLUFF),
        _neural("skipflow", "SkipFlow", "An LSTM, with the coherence of its states far apart", BLUFF),
        _neural("two-stage", "TwoStage", "Three LSTMs over sentences, then XGBoost with features", BLUFF),
        _neural("memory", "Memory", "A memory network that holds an essay of each score", BLUFF),
        _neural("delaes", "Delaes", "Three channels of convolution, max-pooling and a BiGRU", DELAES),
        _neural("cnn-gru", "CnnGru", "`delaes` with a GRU in one direction", DELAES),
        _neural("cnn-bilstm", "CnnBiLstm", "`delaes` with a BiLSTM", DELAES),
        _neural("cnn-birnn", "CnnBiRnn", "`delaes` with a plain bidirectional RNN", DELAES),
        _neural("bilstm", "BiLstm", "`cnn-bilstm` without convolution", DELAES),
        _neural("birnn", "BiRnn", "`cnn-birnn` without convolution", DELAES),
        MethodInfo("svm", "published.classical:Svm", "Support vector classifier on a bag of words", DELAES),
        MethodInfo("random-forest", "published.classical:RandomForest", "Forest on a bag of words", DELAES),
        MethodInfo("naive-bayes", "published.classical:NaiveBayes", "Naive Bayes on a bag of words", DELAES),
    ]
}


def method_info(name: str) -> MethodInfo:
    if name not in METHODS:
        raise EssaymarkError(f"There is no method {name!r}. Give --method one of: {', '.join(METHODS)}.")
    return METHODS[name]


def make_method(name: str, settings: Mapping[str, Any]) -> "Method":
    """An unfitted method, with its settings checked."""
    from pydantic import ValidationError

    method = method_info(name).load()
    settings = {key: str(value) if isinstance(value, PurePath) else value for key, value in settings.items()}
    try:
        return method(method.settings_type(**settings))
    except ValidationError as error:
        fault = error.errors()[0]
        key = str(fault["loc"][0]) if fault["loc"] else "settings"
        if fault["type"] == "extra_forbidden":
            known = ", ".join(method.settings_type.model_fields) or "none"
            raise EssaymarkError(f"Method {name} has no setting {key!r}. Its settings: {known}.") from None
        raise EssaymarkError(f"--set {key}={settings.get(key, '')}: {fault['msg']}.") from None
