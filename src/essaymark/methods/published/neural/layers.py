"""Layers that several networks share. Time is the first axis, and no layer lets padding reach an essay."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

CELLS = {"gru": nn.GRU, "lstm": nn.LSTM, "rnn": nn.RNN}


class Padded(NamedTuple):
    values: Tensor  # step, essay, and any further axes
    lengths: Tensor

    @classmethod
    def of(cls, sequences: Sequence[Tensor], device: torch.device | str = "cpu") -> "Padded":
        lengths = torch.tensor([len(sequence) for sequence in sequences], device=device)
        return cls(nn.utils.rnn.pad_sequence(list(sequences)).to(device), lengths)

    def holding(self, values: Tensor) -> "Padded":
        return Padded(values, self.lengths)

    @property
    def steps(self) -> Tensor:
        return torch.arange(len(self.values), device=self.lengths.device)[:, None]

    @property
    def is_real(self) -> Tensor:
        return self.steps < self.lengths

    def mean(self) -> Tensor:
        return (self.values * (self.is_real[..., None] / self.lengths[:, None].to(self.values))).sum(0)

    def last(self) -> Tensor:
        return self.values[self.lengths - 1, torch.arange(len(self.lengths))]

    def backwards(self) -> "Padded":
        """Each essay reversed, with its padding still at the end."""
        source = torch.where(self.is_real, self.lengths - 1 - self.steps, self.steps)
        rows = source * len(self.lengths) + torch.arange(len(self.lengths), device=source.device)
        return self.holding(self.values.flatten(0, 1).index_select(0, rows.flatten()).view_as(self.values))


def recurrent_layer(cell: str, inputs: int, units: int) -> nn.RNNBase:
    """Started as Keras starts it, in which the papers' networks were built."""
    layer: nn.RNNBase = CELLS[cell](inputs, units)
    reading, recurring, bias, second_bias = layer.parameters()
    nn.init.xavier_uniform_(reading)
    for gate in torch.split(recurring.detach(), units):
        nn.init.orthogonal_(gate, gain=(units / len(recurring)) ** 0.5)
    nn.init.zeros_(bias)
    nn.init.zeros_(second_bias)
    if cell == "lstm":
        nn.init.ones_(bias.detach()[units : 2 * units])  # it starts by forgetting little
    return layer


def remember_for(layer: nn.RNNBase, longest: int) -> None:
    """Start an LSTM with memories of every span up to `longest` steps, after Tallec and Ollivier."""
    let_in, keep, *_ = layer.get_parameter("bias_ih_l0").detach().chunk(4)
    keep.uniform_(1, max(longest, 2)).log_()
    let_in.copy_(-keep / 2)


class Recurrent(nn.Module):
    """One or both directions. PyTorch's packed sequences would give the same, but skip its fast kernels."""

    def __init__(self, cell: str, inputs: int, units: int, bidirectional: bool = False) -> None:
        super().__init__()
        self.onward = recurrent_layer(cell, inputs, units)
        self.back = recurrent_layer(cell, inputs, units) if bidirectional else None
        self.width = units * (1 + bidirectional)

    def forward(self, essays: Padded) -> Padded:
        states = self.onward(essays.values)[0]
        if self.back is not None:
            from_the_end = essays.holding(self.back(essays.backwards().values)[0])
            states = torch.cat([states, from_the_end.backwards().values], 2)
        return essays.holding(states)


class WordConvolution(nn.Module):
    """A convolution over word vectors, where the window at each word reaches forward.

    It is linear in each word, so a batch's distinct words are multiplied once and the products looked up.
    """

    def __init__(self, dimensions: int, filters: int, window: int) -> None:
        super().__init__()
        bound = (6 / (window * (dimensions + filters))) ** 0.5
        self.weight = nn.Parameter(torch.empty(window, filters, dimensions).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(filters))

    def forward(self, vectors: Tensor, places: Tensor) -> Tensor:
        """`places` has each word's row of `vectors`, whose first row is the padding's and is zero."""
        window, filters, _ = self.weight.shape
        products = functional.linear(vectors, self.weight.flatten(0, 1)).view(-1, filters)
        words = functional.pad(places, (0, 0, 0, window - 1)).unfold(0, window, 1)
        rows = (words * window + torch.arange(window, device=places.device)).flatten(0, 1)
        return functional.embedding_bag(rows, products, mode="sum").view(*places.shape, filters) + self.bias


class Dropout(nn.Dropout):
    """On a processor, drawing the mask costs a tenth of training. This gets four chances from each draw."""

    def forward(self, input: Tensor) -> Tensor:
        if not self.training:
            return input
        draws = torch.empty(-(-input.numel() // 4), dtype=torch.int64, device=input.device)
        chances = draws.random_(-(2**63), None).view(torch.int16)[: input.numel()].view(input.shape)
        return input * (chances >= int(self.p * 2**16) - 2**15).to(input.dtype).div_(1 - self.p)


def distinct_vectors(embedding: nn.Embedding, words: Tensor) -> tuple[Tensor, Tensor]:
    """The vectors of the padding and of each distinct word, and every word's place among them."""
    distinct, places = torch.unique(functional.pad(words, (0, 0, 0, 1)), return_inverse=True)
    return embedding(distinct), places[:-1]


def start_at_mean(bias: Tensor, targets: Tensor) -> None:
    """Set the bias under a sigmoid so that the first estimates are the mean mark."""
    nn.init.constant_(bias, float(targets.mean().logit(1e-3)))
