"""Taghipour and Ng's scorer: word vectors, perhaps a convolution, an LSTM, its mean over time, a sigmoid."""

from torch import Tensor, nn

from essaymark.methods.published.neural.layers import (
    Dropout,
    Padded,
    Recurrent,
    WordConvolution,
    distinct_vectors,
    remember_for,
    start_at_mean,
)
from essaymark.methods.published.neural.network import Examples
from essaymark.methods.published.neural.settings import LstmSettings
from essaymark.methods.published.neural.words import WordNetwork


class MeanLstm(WordNetwork):
    def __init__(self, settings: LstmSettings, vectors: Tensor, longest: int, levels: int) -> None:
        super().__init__(settings, vectors, longest, levels)
        width = vectors.shape[1]
        self.convolution = WordConvolution(width, width, settings.window) if settings.convolution else None
        self.lstm = Recurrent("lstm", width, settings.units)
        remember_for(self.lstm.onward, longest)
        self.dropout = Dropout(settings.dropout)
        self.output = nn.Linear(settings.units, 1)

    def start(self, examples: Examples) -> None:
        start_at_mean(self.output.bias, examples.targets)

    def forward(self, essays: Padded) -> Tensor:
        if self.convolution is None:
            vectors = self.embedding(essays.values)
        else:
            vectors = self.convolution(*distinct_vectors(self.embedding, essays.values))
        states = self.lstm(essays.holding(vectors))
        mean = states.holding(self.dropout(states.values)).mean()
        return self.output(mean)[:, 0].sigmoid()
