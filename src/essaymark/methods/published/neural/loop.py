"""The one training loop."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import nn

from essaymark.arrays import Floats, Ints
from essaymark.device import torch_device
from essaymark.errors import EssaymarkError
from essaymark.essays.scale import Scale
from essaymark.methods.protocol import Training
from essaymark.methods.published.neural.checkpoints import Checkpoint, Standing
from essaymark.methods.published.neural.layers import Padded
from essaymark.methods.published.neural.network import Examples, Network, groups, seeded
from essaymark.methods.published.neural.settings import LoopSettings
from essaymark.metrics import qwk

GROUPS_IN_BATCH, SMALLEST_GROUP = 4, 16
JITTER = 0.05  # of an essay's length, so that the groups change from epoch to epoch


def scaled_marks(training: Training) -> torch.Tensor:
    scale = training.scales[0]
    return torch.tensor((training.marks[:, 0] - scale.low) / scale.span, dtype=torch.float32)


def on_scale(estimates: Floats, scale: Scale) -> Floats:
    return scale.low + scale.span * estimates


def fit_network(
    network: Network, examples: Examples, dev: Examples, settings: LoopSettings, training: Training, name: str
) -> None:
    """Train, and leave the network as it was after its best epoch on `dev`."""
    network.to(torch_device())
    optimiser = make_optimiser(network, settings)
    scale = training.scales[0]
    choices = [settings.model_dump(exclude={"epochs"}), scale, training.seed]
    checkpoint = Checkpoint(network, optimiser, [examples, dev], choices)
    standing = checkpoint.resume(settings.epochs)
    while not _is_over(standing, settings):
        best = f" (best dev QWK {standing.qwk:.3f})" if standing.epochs else ""
        training.progress(f"Epochs of {name}{best}", standing.epochs, settings.epochs)
        # A seed for each epoch makes a resumed run the same as an unbroken one.
        with seeded(training.seed, standing.epochs + 1) as random:
            run_epoch(network, optimiser, examples, settings, random)
        standing = standing.after(network, *_agreement(network, dev, scale))
        checkpoint.keep(standing, finished=_is_over(standing, settings))
    training.progress(f"Epochs of {name}", settings.epochs, settings.epochs)
    network.load_state_dict(standing.weights)
    network.zero_grad()


def make_optimiser(network: nn.Module, settings: LoopSettings) -> torch.optim.Optimizer:
    weights = [each for each in network.parameters() if each.requires_grad]
    if settings.optimiser == "adam":
        return torch.optim.Adam(
            weights, settings.rate, eps=settings.epsilon, weight_decay=settings.l2, fused=True
        )
    return torch.optim.RMSprop(weights, settings.rate, settings.rho, settings.epsilon, settings.l2)


def run_epoch(
    network: Network,
    optimiser: torch.optim.Optimizer,
    examples: Examples,
    settings: LoopSettings,
    random: np.random.Generator,
) -> None:
    network.train()
    device = next(network.parameters()).device
    for batch in batches(np.array([len(each) for each in examples.inputs]), settings.batch, random):
        optimiser.zero_grad()
        for rows in batch:
            essays = Padded.of([examples.inputs[row] for row in rows], device)
            loss = network.loss(essays, examples.targets[rows].to(device))
            torch.autograd.backward(loss / sum(map(len, batch)))
        if settings.clip:
            nn.utils.clip_grad_norm_(network.parameters(), settings.clip)
        optimiser.step()


def batches(lengths: Ints, size: int, random: np.random.Generator) -> Iterator[list[Ints]]:
    """Each batch is a few groups of essays of like length, short groups beside long ones.

    Marks go with length, so a batch of one length would pull every estimate up or down together.
    """
    count = math.ceil(len(lengths) / size)
    each = min(GROUPS_IN_BATCH, max(1, size // SMALLEST_GROUP))
    order = np.argsort(lengths * random.uniform(1 - JITTER, 1 + JITTER, len(lengths)))
    bands = [np.array_split(band, count) for band in np.array_split(order, each)]
    for number in random.permutation(count):
        parts = (band[-1 - number if place % 2 else number] for place, band in enumerate(bands))
        yield [group for part in parts for group in groups(part, lengths, size)]


def _is_over(standing: Standing, settings: LoopSettings) -> bool:
    return (
        standing.epochs >= settings.epochs or 0 < settings.patience <= standing.epochs - standing.best_epoch
    )


def _agreement(network: Network, dev: Examples, scale: Scale) -> tuple[float, float]:
    """QWK, and the squared error that breaks ties."""
    estimates, targets = network.eval().estimates(dev.inputs), dev.targets.double().numpy()
    if not np.isfinite(estimates).all():
        raise EssaymarkError("Training diverged. Lower the learning rate, as in --set rate=0.0001.")
    kappa = qwk(scale.snap(on_scale(targets, scale)), scale.snap(on_scale(estimates, scale)))
    return 0 if math.isnan(kappa) else kappa, float(np.mean((estimates - targets) ** 2))
