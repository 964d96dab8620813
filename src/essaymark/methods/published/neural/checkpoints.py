"""A run's progress on disk, so that the same run carries on from it. The files hold no essay text."""

import hashlib
import json
import math
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from essaymark.errors import EssaymarkError
from essaymark.files import cache_folder, replacing
from essaymark.methods.published.neural.network import Examples

SECONDS_APART = 20
# Finished networks stay, as a run may train many, or go on to more epochs. The oldest go first.
MOST_BYTES = 4 * 2**30


@dataclass(frozen=True)
class Standing:
    """The epochs run so far, and the best of them."""

    epochs: int = 0
    best_epoch: int = 0
    qwk: float = -math.inf
    error: float = math.inf
    weights: dict[str, Tensor] = field(default_factory=dict)

    def after(self, network: nn.Module, qwk: float, error: float) -> "Standing":
        if (qwk, -error) <= (self.qwk, -self.error):
            return replace(self, epochs=self.epochs + 1)
        weights = {name: each.clone() for name, each in network.state_dict().items()}
        return Standing(self.epochs + 1, self.epochs + 1, qwk, error, weights)


class Checkpoint:
    def __init__(
        self, network: nn.Module, optimiser: torch.optim.Optimizer, data: Sequence[Examples], choices: object
    ) -> None:
        """Its name is a hash of all that training depends on: code, first weights, data and choices."""
        self._network, self._optimiser, self._kept_at = network, optimiser, time.monotonic()
        device = next(network.parameters()).device
        digest = hashlib.sha256(repr([choices, type(network), device, torch.__version__]).encode())
        for source in sorted(Path(__file__).parent.glob("*.py")):
            digest.update(source.read_bytes())
        examples = (tensor for each in data for tensor in (*each.inputs, each.targets))
        for tensor in (*network.state_dict().values(), *examples):
            digest.update(repr(tensor.shape).encode() + tensor.cpu().numpy().tobytes())
        self.path = cache_folder() / "checkpoints" / f"{digest.hexdigest()}.safetensors"

    def resume(self, most_epochs: int) -> Standing:
        """Bring the network and optimiser to where the run stopped. A damaged file is as good as none."""
        try:
            with safe_open(self.path, "pt") as file:
                tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
                figures, checksum = (file.metadata()[name] for name in ("standing", "checksum"))
        except (OSError, SafetensorError, KeyError, TypeError):
            return Standing()
        if checksum != _checksum(figures, tensors) or json.loads(figures)["epochs"] > most_epochs:
            return Standing()
        parts: defaultdict[str, dict[str, Tensor]] = defaultdict(dict)
        for name, tensor in tensors.items():
            part, own_name = name.split("/")
            parts[part][own_name] = tensor
        best = parts.pop("best")
        self._network.load_state_dict(parts.pop("latest"))
        moments = {int(number): each for number, each in parts.items()}
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": moments})
        return Standing(**json.loads(figures), weights=best)

    def keep(self, standing: Standing, finished: bool) -> None:
        if not finished and time.monotonic() - self._kept_at < SECONDS_APART:
            return
        parts = {"best": standing.weights, "latest": self._network.state_dict()}
        parts |= self._optimiser.state_dict()["state"]
        tensors = {
            f"{part}/{name}": tensor.cpu().contiguous()
            for part, named in parts.items()
            for name, tensor in named.items()
        }
        figures = json.dumps({name: value for name, value in vars(standing).items() if name != "weights"})
        with suppress(OSError, EssaymarkError, SafetensorError):  # training goes on without
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(self.path) as draft:
                save_file(tensors, draft, {"standing": figures, "checksum": _checksum(figures, tensors)})
            _drop_oldest(self.path.parent)
        self._kept_at = time.monotonic()


def _checksum(figures: str, tensors: dict[str, Tensor]) -> str:
    digest = hashlib.sha256(figures.encode())
    for name in sorted(tensors):
        digest.update(name.encode() + tensors[name].numpy().tobytes())
    return digest.hexdigest()


def _drop_oldest(folder: Path) -> None:
    total = 0
    for path in sorted(folder.iterdir(), key=lambda path: -path.stat().st_mtime):
        if total > MOST_BYTES:
            path.unlink()
        else:
            total += path.stat().st_size
