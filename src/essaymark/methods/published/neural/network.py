"""What the training loop needs of a network, and how a trained one scores and is stored."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from essaymark.arrays import Floats, Ints, State
from essaymark.device import torch_device
from essaymark.methods.published.neural.layers import Padded
from essaymark.methods.published.stored import stored_floats

SCORED_TOGETHER = 64
MOST_STEPS = 32_768  # in one group, padding included, which bounds memory


class Examples(NamedTuple):
    inputs: Sequence[Tensor]  # for each essay, a word or a vector at each step
    targets: Tensor  # marks, scaled to 0-1


class Network(nn.Module):
    """`forward` takes `Padded` essays, and gives each an estimate between 0 and 1."""

    def loss(self, essays: Padded, targets: Tensor) -> Tensor:
        """The sum over the essays."""
        return (self(essays) - targets).square().sum()

    def estimates(self, inputs: Sequence[Tensor]) -> Floats:
        like = next(self.parameters())
        found = np.empty(len(inputs))
        lengths = np.array([len(each) for each in inputs], int)
        with torch.inference_mode():
            for rows in groups(np.argsort(lengths, kind="stable"), lengths, SCORED_TOGETHER):
                essays = Padded.of([inputs[row] for row in rows], like.device)
                if essays.values.is_floating_point():
                    essays = essays.holding(essays.values.to(like))
                found[rows] = self(essays).double().cpu().numpy()
        return found

    def ready(self) -> Self:
        """Fit to score. In single precision, the other essays in a batch would move the last digits."""
        return self.to(torch_device(), torch.float64).eval()

    def weights(self, precision: type[np.floating] = np.float32) -> State:
        return {name: each.cpu().numpy().astype(precision) for name, each in self.state_dict().items()}

    def with_weights(self, weights: State) -> Self:
        """Build the network on the "meta" device, so that nothing is allocated before this check."""
        shapes = {name: each.shape for name, each in self.state_dict().items()}
        tensors = {
            name: torch.from_numpy(stored_floats(weights, name, *shape).astype(float))
            for name, shape in shapes.items()
        }
        self.load_state_dict(tensors, assign=True)
        return self.ready()


def groups(by_length: Ints, lengths: Ints, size: int) -> list[Ints]:
    """Essays that are in order of length, cut into groups that need little padding."""
    found, first = [], 0
    while first < len(by_length):
        longest = np.maximum.accumulate(lengths[by_length[first : first + size]])
        count = max(1, int(np.sum(longest * np.arange(1, len(longest) + 1) <= MOST_STEPS)))
        found.append(by_length[first : first + count])
        first += count
    return found


@contextmanager
def seeded(*seeds: int) -> Iterator[np.random.Generator]:
    """Seed PyTorch for a while, leaving the caller's own random state as it was."""
    random = np.random.default_rng(seeds)
    with torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(int(random.integers(2**62)))
        yield random
