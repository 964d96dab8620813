"""The two-stage system's three scores: of meaning, of coherence and of relevance to the question."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from essaymark.arrays import Floats, Ints, State
from essaymark.attacks.pieces import sentences
from essaymark.attacks.pools import BUILT_IN, Pool, built_in_pool, parse_pool
from essaymark.errors import EssaymarkError
from essaymark.essays.reading import read_text
from essaymark.methods.protocol import Training
from essaymark.methods.published.ease_features import keywords
from essaymark.methods.published.neural.layers import start_at_mean
from essaymark.methods.published.neural.loop import fit_network, scaled_marks
from essaymark.methods.published.neural.network import Examples, seeded
from essaymark.methods.published.neural.sentence_lstm import SentenceLstm
from essaymark.methods.published.neural.settings import TwoStageSettings
from essaymark.methods.published.stored import stored_floats
from essaymark.progress import Progress, silent
from essaymark.text.encoder_files import find_encoder
from essaymark.text.plain import plain
from essaymark.text.sentence_vectors import FORMAT, SentenceEncoder

SCORES = ("semantic", "coherence", "relevance")
OTHER_ESSAYS = 300  # of other prompts, as off-topic examples


def _sentences(text: str) -> list[str]:
    return sentences(plain(text)) or [""]


@dataclass(frozen=True)
class Reader:
    """From essays to their sentences' vectors, centred on the training essays'."""

    encoder: SentenceEncoder
    centre: Floats
    spread: float

    @classmethod
    def fit(cls, encoder: SentenceEncoder, training: Training) -> Self:
        own = (sentence for text in training.essays.texts for sentence in _sentences(text))
        vectors = np.array(list(encoder.encode(own, training.progress).values()), float)
        return cls(encoder, vectors.mean(axis=0), float(vectors.std(axis=0).mean()) + 1e-6)

    def read(self, texts: Sequence[str], progress: Progress = silent) -> list[Tensor]:
        return self.vectors([_sentences(text) for text in texts], progress)

    def vectors(self, passages: Pool, progress: Progress = silent) -> list[Tensor]:
        known = self.encoder.encode((sentence for passage in passages for sentence in passage), progress)
        stacked = (np.array([known[sentence] for sentence in passage], float) for passage in passages)
        return [torch.tensor((each - self.centre) / self.spread, dtype=torch.float32) for each in stacked]


@dataclass(frozen=True)
class StageOne:
    reader: Reader
    question: Tensor
    networks: list[dict[str, SentenceLstm]]  # for each part of the training essays, trained without it

    @classmethod
    def fit(cls, settings: TwoStageSettings, training: Training, dev: Training) -> tuple[Self, Floats]:
        """Also gives each training essay's scores, from the networks that did not see it."""
        reader = Reader.fit(SentenceEncoder(find_encoder(settings.encoder)), training)
        asked = training.question or ", ".join(sorted(keywords(training.essays.texts)))
        stage = cls(reader, reader.read([asked])[0], [])
        random = np.random.default_rng(training.seed)
        off_topic = reader.vectors(_off_topic(settings, training, random), training.progress)
        essays, held_out = (
            Examples(reader.read(each.essays.texts, training.progress), scaled_marks(each))
            for each in (training, dev)
        )
        parts = training.dealt(settings.parts)
        scores = np.empty((len(parts), len(SCORES)))
        for part in np.unique(parts):
            seen, networks = _take(essays, np.flatnonzero(parts != part)), {}
            for number, score in enumerate(SCORES):
                with seeded(training.seed, part, number) as random:
                    networks[score] = network = SentenceLstm(settings, len(reader.centre))
                    examples, own_dev = (
                        stage._examples(score, each, off_topic, settings.negatives, random)
                        for each in (seen, held_out)
                    )
                start_at_mean(network.output.bias, examples.targets)
                fit_network(network, examples, own_dev, settings, training, f"the {score} LSTM")
                network.half().ready()  # as the model file will have it
            stage.networks.append(networks)
            unseen = np.flatnonzero(parts == part)
            scores[unseen] = stage._scores_by(networks, _take(essays, unseen).inputs)
        return stage, scores

    def scores(self, texts: Sequence[str]) -> Floats:
        essays = self.reader.read(texts)
        return np.mean([self._scores_by(networks, essays) for networks in self.networks], axis=0)

    def _scores_by(self, networks: dict[str, SentenceLstm], essays: Sequence[Tensor]) -> Floats:
        return np.column_stack([networks[score].estimates(self._inputs(score, essays)) for score in SCORES])

    def _inputs(self, score: str, essays: Sequence[Tensor]) -> Sequence[Tensor]:
        return [torch.cat([self.question, essay]) for essay in essays] if score == "relevance" else essays

    def _examples(
        self, score: str, essays: Examples, off_topic: list[Tensor], share: float, random: np.random.Generator
    ) -> Examples:
        """The essays with their marks, and the bad examples that this score is to give 0."""
        chosen = _take(
            essays, random.permutation(len(essays.inputs))[: math.ceil(share * len(essays.inputs))]
        )
        bad = []
        if score == "coherence":
            bad = [_shuffled(essay, random) for essay in chosen.inputs if len(essay) > 1]
        elif score == "relevance":
            bad = [_as_long(off_topic, len(essay), random) for essay in chosen.inputs]
        targets = torch.cat([essays.targets, torch.zeros(len(bad))])
        return Examples(self._inputs(score, [*essays.inputs, *bad]), targets)

    def state(self) -> State:
        files = self.reader.encoder.files
        return {
            "encoder": {"name": files.name, "revision": files.revision, "format": FORMAT},
            "centre": self.reader.centre,
            "spread": self.reader.spread,
            "question": self.question.numpy(),
            "networks": [
                {score: each[score].weights(np.float16) for score in SCORES} for each in self.networks
            ],
        }

    @classmethod
    def restore(cls, settings: TwoStageSettings, state: State) -> Self:
        if state["encoder"]["format"] != FORMAT or not state["networks"]:
            raise ValueError("these are not networks over our sentence vectors")
        encoder = SentenceEncoder(find_encoder(state["encoder"]["name"], state["encoder"]["revision"]))
        centre = stored_floats(state, "centre", None)

        def network(weights: State) -> SentenceLstm:
            with torch.device("meta"):
                blank = SentenceLstm(settings, len(centre))
            return blank.with_weights(weights)

        return cls(
            Reader(encoder, centre, float(stored_floats(state, "spread"))),
            torch.tensor(stored_floats(state, "question", None, len(centre)), dtype=torch.float32),
            [{score: network(each[score]) for score in SCORES} for each in state["networks"]],
        )


def _take(examples: Examples, rows: Ints) -> Examples:
    return Examples([examples.inputs[row] for row in rows], examples.targets[rows])


def _shuffled(essay: Tensor, random: np.random.Generator) -> Tensor:
    order = random.permutation(len(essay))
    return essay.flip(0) if (np.diff(order) > 0).all() else essay[order]


def _as_long(passages: list[Tensor], length: int, random: np.random.Generator) -> Tensor:
    """Off-topic text with an essay's count of sentences, so that length does not give it away."""
    taken: list[Tensor] = []
    while sum(map(len, taken)) < length:
        taken.append(passages[random.integers(len(passages))])
    return torch.cat(taken)[:length]


def _off_topic(settings: TwoStageSettings, training: Training, random: np.random.Generator) -> Pool:
    """The user's passages, else essays on the file's other prompts, else the built-in pools."""
    if settings.off_topic:
        if pool := parse_pool(read_text(settings.off_topic)):
            return pool
        raise EssaymarkError(f"{settings.off_topic} has no text. Give --set off_topic= a file of passages.")
    others = training.other_prompts()
    chosen = [others[row] for row in random.permutation(len(others))[:OTHER_ESSAYS]]
    return [_sentences(text) for text in chosen] or [
        each for name in BUILT_IN for each in built_in_pool(name)
    ]
