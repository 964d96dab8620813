"""The memory network: an essay's summed vectors query one marked essay of each score, over several hops."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from essaymark.methods.published.neural.layers import Padded
from essaymark.methods.published.neural.network import Examples
from essaymark.methods.published.neural.settings import MemorySettings
from essaymark.methods.published.neural.words import WordNetwork


class MemoryNetwork(WordNetwork):
    def __init__(self, settings: MemorySettings, vectors: Tensor, longest: int, levels: int) -> None:
        super().__init__(settings, vectors, longest, levels)
        self.hops, self.gives_likeliest = settings.hops, settings.estimate == "likeliest"
        self.scores: Tensor = nn.Buffer(torch.zeros(levels))
        self.memory: Tensor = nn.Buffer(torch.zeros(levels, vectors.shape[1]))
        self.centre: Tensor = nn.Buffer(torch.zeros(vectors.shape[1]))
        self.spread: Tensor = nn.Buffer(torch.ones(1))
        self.query, self.key, self.value = (
            nn.Linear(vectors.shape[1], settings.features, bias=False) for _ in range(3)
        )
        self.hop = nn.Linear(settings.features, settings.features)
        self.output = nn.Linear(settings.features, levels)

    def read(self, words: Tensor) -> Tensor:
        """One step: the sum of the vectors, where dimension i of d at word j of J is weighted by both."""
        vectors = self.embedding(words.to(self.memory.device))
        (count, size), like = vectors.shape, {"dtype": vectors.dtype, "device": vectors.device}
        place = (torch.arange(1, count + 1).to(**like) - count / 2) / count
        dimension = (torch.arange(1, size + 1).to(**like) - size / 2) / size
        return (vectors.sum(0) + 4 * dimension * (place @ vectors))[None]

    def start(self, examples: Examples) -> None:
        essays = torch.cat(list(examples.inputs))
        self.centre, self.spread = essays.mean(0), essays.var(0, correction=0).mean().sqrt()[None] + 1e-6
        self.scores = torch.unique(examples.targets)
        shuffled = torch.randperm(len(essays))
        first_of_each = (examples.targets[shuffled] == self.scores[:, None]).int().argmax(1)
        self.memory = essays[shuffled[first_of_each]]

    def logits(self, essays: Padded) -> Tensor:
        essay, memory = ((each - self.centre) / self.spread for each in (essays.values[0], self.memory))
        query, keys, values = self.query(essay), self.key(memory), self.value(memory)
        for _ in range(self.hops):
            attention = (query @ keys.T).softmax(1)
            query = self.hop(query + attention @ values).relu()
        return self.output(query)

    def forward(self, essays: Padded) -> Tensor:
        logits = self.logits(essays)
        return self.scores[logits.argmax(1)] if self.gives_likeliest else logits.softmax(1) @ self.scores

    def loss(self, essays: Padded, targets: Tensor) -> Tensor:
        levels = torch.searchsorted(self.scores, targets)
        return functional.cross_entropy(self.logits(essays), levels, reduction="sum")
