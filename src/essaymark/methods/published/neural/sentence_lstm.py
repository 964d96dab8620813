"""A network of the two-stage system's first stage: sentence vectors, an LSTM, its last state, a sigmoid."""

import torch
from torch import Tensor, nn

from essaymark.methods.published.neural.layers import Padded, Recurrent
from essaymark.methods.published.neural.network import Network
from essaymark.methods.published.neural.settings import TwoStageSettings


class SentenceLstm(Network):
    def __init__(self, settings: TwoStageSettings, dimensions: int) -> None:
        super().__init__()
        self.units = settings.units
        width = settings.units * (1 + settings.bidirectional)
        self.layers = nn.Sequential(
            *(
                Recurrent("lstm", width if depth else dimensions, settings.units, settings.bidirectional)
                for depth in range(settings.layers)
            )
        )
        self.output = nn.Linear(width, 1)

    def forward(self, essays: Padded) -> Tensor:
        states: Padded = self.layers(essays)
        # Read backwards, the last state is at the first sentence.
        last = torch.cat([states.last()[:, : self.units], states.values[0, :, self.units :]], 1)
        return self.output(last)[:, 0].sigmoid()
