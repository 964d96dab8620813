"""SkipFlow: an LSTM's mean state beside the coherence of states far apart, a dense layer, a sigmoid."""

import torch
from torch import Tensor, nn

from essaymark.methods.published.neural.layers import Padded, Recurrent, remember_for, start_at_mean
from essaymark.methods.published.neural.network import Examples
from essaymark.methods.published.neural.settings import SkipFlowSettings
from essaymark.methods.published.neural.words import WordNetwork


class TensorLayer(nn.Module):
    """How well two states go together, from 0 to 1."""

    def __init__(self, units: int, slices: int) -> None:
        super().__init__()
        self.forms = nn.Parameter(torch.randn(slices, units, units) / units)
        self.linear = nn.Linear(2 * units, slices)
        self.output = nn.Linear(slices, 1)

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        bilinear = torch.einsum("pei,kij,pej->pek", first, self.forms, second)
        return self.output((bilinear + self.linear(torch.cat([first, second], 2))).tanh())[..., 0].sigmoid()


class SkipFlowNetwork(WordNetwork):
    def __init__(self, settings: SkipFlowSettings, vectors: Tensor, longest: int, levels: int) -> None:
        super().__init__(settings, vectors, longest, levels)
        self.padded_length, self.offset, self.delta = longest, settings.offset, settings.delta
        self.pairs = max(1, longest // settings.delta)
        self.lstm = Recurrent("lstm", vectors.shape[1], settings.units)
        remember_for(self.lstm.onward, longest)
        self.tensor_layer = TensorLayer(settings.units, settings.slices)
        self.dense = nn.Linear(settings.units + self.pairs, settings.dense)
        self.output = nn.Linear(settings.dense, 1)

    def start(self, examples: Examples) -> None:
        start_at_mean(self.output.bias, examples.targets)

    def forward(self, essays: Padded) -> Tensor:
        states = self.lstm(essays.holding(self.embedding(essays.values)))
        snapshots, is_real = self._snapshots(states)
        coherence = self.tensor_layer(snapshots[:-1], snapshots[1:]) * is_real[:-1]
        return self.output(self.dense(torch.cat([states.mean(), coherence.T], 1)).relu())[:, 0].sigmoid()

    def _snapshots(self, states: Padded) -> tuple[Tensor, Tensor]:
        """The state at every `delta` words, wrapping at the padded length, and which lie within the essay."""
        counts = torch.arange(self.pairs + 1, device=states.lengths.device)
        places = (self.offset + self.delta * counts) % self.padded_length
        is_real = places[:, None] < states.lengths
        return states.values[places.clamp(max=len(states.values) - 1)] * is_real[..., None], is_real
