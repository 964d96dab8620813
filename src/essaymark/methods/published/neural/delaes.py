"""DeLAES: word vectors, then in each channel a convolution, max-pooling and a BiGRU, then one sigmoid.

Its five baselines change the recurrent layer, or have one channel with no convolution and no pooling.
"""

import math
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from essaymark.methods.published.neural.layers import (
    Dropout,
    Padded,
    Recurrent,
    WordConvolution,
    distinct_vectors,
    start_at_mean,
)
from essaymark.methods.published.neural.network import Examples
from essaymark.methods.published.neural.settings import DelaesSettings
from essaymark.methods.published.neural.words import WordNetwork

# RMSProp moves every weight about as far, so a dense layer over many steps overshoots unless it is scaled.
DENSE_GAIN = 5
CATCHING_UP = 0.25  # how far the running mean moves toward each group's


class Dense(nn.Module):
    """A channel's part of the dense layer, which has weights for the state at every step.

    It is an ordinary linear map, in a form that RMSProp learns quickly. A step's weights are the sum of some
    that all steps share and its own. The average essay's output is taken off, or else learning that length
    counts would raise every estimate.
    """

    def __init__(self, steps: int, width: int) -> None:
        super().__init__()
        self.shared = nn.Parameter(torch.zeros(width, 1))
        self.own = nn.Parameter(torch.zeros(steps, width, 1))
        self.reached = nn.Buffer(torch.zeros(steps))  # by this share of the training essays
        self.mean_state: Tensor = nn.Buffer(torch.zeros(width))

    def forward(self, states: Padded) -> Tensor:
        if self.training:
            self.mean_state = self.mean_state.lerp(states.mean().detach().mean(0), CATCHING_UP)
        weights = (self.shared + self.own) * min(1, DENSE_GAIN / len(self.own))
        each_step = torch.bmm(states.values, weights[: len(states.values)])[..., 0]
        return (each_step * states.is_real).sum(0) - self.reached @ weights[..., 0] @ self.mean_state


class Channel(nn.Module):
    def __init__(self, settings: DelaesSettings, dimensions: int, longest: int, window: int | None) -> None:
        super().__init__()
        self.convolution = WordConvolution(dimensions, settings.filters, window) if window else None
        self.pool = settings.pool if window else 1
        self.steps = 1 if window and settings.pooling == "global" else math.ceil(longest / self.pool)
        inputs = settings.filters if window else dimensions
        self.recurrent = Recurrent(settings.cell, inputs, settings.units, settings.bidirectional)
        self.dropout = Dropout(settings.dropout)
        self.dense = Dense(self.steps, self.recurrent.width)

    def start(self, lengths: Tensor) -> None:
        first_words = self.pool * torch.arange(self.steps)
        self.dense.reached.copy_((first_words[:, None] < lengths).float().mean(1))

    def forward(self, vectors: Tensor, places: Padded) -> Tensor:
        if self.convolution is None:
            features = self._pooled(places.holding(functional.embedding(places.values, vectors)))
        else:
            features = self._pooled(places.holding(self.convolution(vectors, places.values)))
            features = features.holding(features.values.relu())  # the same after a maximum as before it
        states = self.recurrent(features)
        return self.dense(states.holding(self.dropout(states.values)))

    def _pooled(self, features: Padded) -> Padded:
        """The maximum over every few words. The last step takes all that a longer essay has left."""
        if self.pool == 1 and len(features.values) <= self.steps:
            return features
        values = features.values.masked_fill(~features.is_real[..., None], -math.inf)
        as_image = values.permute(2, 0, 1)[None].contiguous(memory_format=torch.channels_last)
        values = functional.max_pool2d(as_image, (self.pool, 1), ceil_mode=True)[0].permute(1, 2, 0)
        if len(values) > self.steps:
            values = torch.cat([values[: self.steps - 1], values[self.steps - 1 :].amax(0, keepdim=True)])
        pooled = Padded(values, ((features.lengths + self.pool - 1) // self.pool).clamp(max=self.steps))
        return pooled.holding(values.masked_fill(~pooled.is_real[..., None], 0))


class DelaesNetwork(WordNetwork):
    def __init__(self, settings: DelaesSettings, vectors: Tensor, longest: int, levels: int) -> None:
        super().__init__(settings, vectors, longest, levels)
        windows = settings.windows if settings.convolution else [None]
        self.channels = nn.ModuleList(Channel(settings, vectors.shape[1], longest, each) for each in windows)
        self.bias = nn.Parameter(torch.zeros(1))

    def start(self, examples: Examples) -> None:
        start_at_mean(self.bias, examples.targets)
        lengths = torch.tensor([len(essay) for essay in examples.inputs])
        for channel in self.channels:
            cast(Channel, channel).start(lengths)

    def forward(self, essays: Padded) -> Tensor:
        vectors, places = distinct_vectors(self.embedding, essays.values)
        return sum(
            (channel(vectors, essays.holding(places)) for channel in self.channels), self.bias
        ).sigmoid()
