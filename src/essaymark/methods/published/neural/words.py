"""The frame for networks that read words: tokens, a vocabulary of hashes, and the trained scorer."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from essaymark.arrays import Floats, Ints, State
from essaymark.essays.scale import Scale
from essaymark.methods.protocol import Training
from essaymark.methods.published.hashed import locate, word_keys
from essaymark.methods.published.neural.loop import fit_network, on_scale, scaled_marks
from essaymark.methods.published.neural.network import Examples, Network, seeded
from essaymark.methods.published.neural.settings import WordSettings
from essaymark.methods.published.neural.vectors import word_vectors
from essaymark.methods.published.stored import stored_ints
from essaymark.text.batch import Batch
from essaymark.text.plain import plain

PADDING, UNKNOWN, FIRST_WORD = range(3)
NUMBER = "0"  # stands for every number
_NUMBER = re.compile(r"[+-]?\d[\d.,]*")


@cache
def _tokeniser() -> Callable[[str], list[str]]:
    from nltk.tokenize import NLTKWordTokenizer

    return NLTKWordTokenizer().tokenize


@lru_cache(maxsize=200_000)
def _split(piece: str) -> tuple[str, ...]:
    return tuple(NUMBER if _NUMBER.fullmatch(token) else token for token in _tokeniser()(piece))


def tokens(text: str) -> list[str]:
    """NLTK's tokens in lower case. It is given what lies between spaces, so it needs no sentences."""
    return [token for piece in plain(text).lower().split() for token in _split(piece)]


def numbered(words: list[str], vocabulary: Ints) -> Tensor:
    places, found = locate(vocabulary, word_keys(words or [""]))
    return torch.from_numpy(np.where(found, places + FIRST_WORD, UNKNOWN))


def _vocabulary(essays: list[list[str]], most: int) -> tuple[Ints, list[str]]:
    """Words used only once stay unknown, so that the network learns what an unknown word means."""
    counts = Counter(word for essay in essays for word in essay)
    words = [word for word, count in counts.most_common(most) if count > 1]
    keys, first = np.unique(word_keys(words), return_index=True)
    return keys, [words[place] for place in first]


class WordNetwork(Network):
    def __init__(self, settings: Any, vectors: Tensor, longest: int, levels: int) -> None:
        """`longest` counts the words of the longest training essay, and `levels` the distinct marks."""
        super().__init__()
        words, dimensions = vectors.shape
        self.embedding = nn.Embedding(words, dimensions, PADDING, _weight=vectors)
        self.embedding.requires_grad_(settings.tune_vectors)

    def read(self, words: Tensor) -> Tensor:
        """What `forward` is given of an essay. Work that training does not change can be done here, once."""
        return words

    def start(self, examples: Examples) -> None:
        """Take first values from the training essays."""

    @classmethod
    def untrained(cls, settings: WordSettings, training: Training) -> "tuple[WordModel, Examples]":
        essays = [tokens(text) for text in training.essays.texts]
        vocabulary, words = _vocabulary(essays, settings.words)
        sizes = [max(1, *map(len, essays)), len(np.unique(training.marks))]
        with seeded(training.seed) as random:
            language = training.essays.language
            vectors = word_vectors(
                ["<unknown>", *words], settings.vectors, settings.dimensions, language, random
            )
            table = torch.tensor(np.pad(settings.norm * vectors, ((1, 0), (0, 0))), dtype=torch.float32)
            network = cls(settings, table, *sizes)
            inputs = [network.read(numbered(essay, vocabulary)) for essay in essays]
            network.start(examples := Examples(inputs, scaled_marks(training)))
        return WordModel(network, vocabulary, sizes, training.scales[0]), examples

    @classmethod
    def fit(cls, settings: WordSettings, training: Training, dev: Training) -> "WordModel":
        model, examples = cls.untrained(settings, training)
        held_out = Examples(model.inputs(dev.essays), scaled_marks(dev))
        fit_network(model.network, examples, held_out, settings, training, "the network")
        model.network.ready()
        return model

    @classmethod
    def restore(cls, settings: WordSettings, state: State) -> "WordModel":
        vocabulary, sizes = stored_ints(state, "vocabulary", None), stored_ints(state, "sizes", 2).tolist()
        dimensions = np.shape(state["weights"]["embedding.weight"])[1]
        with torch.device("meta"):
            network = cls(settings, torch.empty(FIRST_WORD + len(vocabulary), dimensions), *sizes)
        return WordModel(
            network.with_weights(state["weights"]), vocabulary, sizes, Scale.from_state(state["scale"])
        )


@dataclass(frozen=True)
class WordModel:
    network: WordNetwork
    vocabulary: Ints  # the words' hashes, in order
    sizes: list[int]
    scale: Scale

    def inputs(self, essays: Batch) -> list[Tensor]:
        return [self.network.read(numbered(tokens(text), self.vocabulary)) for text in essays.texts]

    def predict(self, essays: Batch) -> Floats:
        return on_scale(self.network.estimates(self.inputs(essays)), self.scale)

    def state(self) -> State:
        return {
            "weights": self.network.weights(),
            "vocabulary": self.vocabulary,
            "sizes": np.array(self.sizes),
            "scale": self.scale.state(),
        }
