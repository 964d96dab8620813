"""An encoder's matrix products in 8-bit integers.

Every token has its own scale, so no token's rounding depends on another's. The rounding is the same on every
device, and only x86 processors gain speed from it.
"""

from collections.abc import Callable

import torch

# With weights of 7 bits, the 16-bit sums of AVX2's instruction cannot overflow.
WEIGHT_LEVELS, INPUT_LEVELS = 63, 127
ZERO = 128


class Int8Linear(torch.nn.Module):
    def __init__(self, linear: torch.nn.Linear, balance: torch.Tensor | None, native: bool) -> None:
        """`balance` moves part of the size of each input into its weights (SmoothQuant, Xiao et al. 2023)."""
        super().__init__()
        weight = linear.weight.detach() if balance is None else linear.weight.detach() * balance
        scales = weight.abs().amax(1).clamp(min=1e-12) / WEIGHT_LEVELS
        whole = (weight / scales[:, None]).round()
        bias = torch.zeros(len(weight)) if linear.bias is None else linear.bias.detach()
        self.shrink = None if balance is None else torch.nn.Buffer(1 / balance)
        self.scales, self.shift = torch.nn.Buffer(scales), torch.nn.Buffer(bias.clone())
        self.whole = None if native else torch.nn.Buffer(whole.T)
        if native:
            self.packed = torch.ops.onednn.qlinear_prepack(whole.to(torch.int8), [256, weight.shape[1]])
            self.zeros = torch.zeros(len(weight), dtype=torch.long)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        if self.shrink is not None:
            rows = rows * self.shrink
        size = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
        step = size.clamp(min=1e-12) / INPUT_LEVELS
        levels = (rows / step).add_(ZERO + 0.5)
        if self.whole is None:
            # The cast rounds down. By way of 16 bits, it is vectorised.
            products = torch.ops.onednn.qlinear_pointwise(
                levels.to(torch.int16).to(torch.uint8), 1.0, ZERO, self.packed, self.scales, self.zeros,
                None, 1.0, 0, torch.float32, "none", [], "",
            )  # fmt: skip
        else:
            products = (levels.floor_().sub_(ZERO) @ self.whole).mul_(self.scales)
        return torch.addcmul(self.shift, products, step, out=products).reshape(*inputs.shape[:-1], -1)


def has_native_int8() -> bool:
    engines = torch.backends.quantized.supported_engines
    return torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512") and "onednn" in engines


def quantise(network: torch.nn.Module, read_sample: Callable[[], object], width: int, native: bool) -> None:
    """Replace the network's linear layers. `read_sample` runs it once, to show which inputs are large."""
    sizes: dict[torch.nn.Module, torch.Tensor] = {}

    def measure(layer: torch.nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
        # The first and last tokens are special, and far larger than the rest.
        if inputs[0].ndim == 3 and inputs[0].shape[1] > 2:
            sizes[layer] = inputs[0][0, 1:-1].square().mean(0).sqrt()

    layers = {name: layer for name, layer in network.named_modules() if type(layer) is torch.nn.Linear}
    hooks = [layer.register_forward_pre_hook(measure) for layer in layers.values()]
    read_sample()
    for hook in hooks:
        hook.remove()
    for name, layer in layers.items():
        if (size := sizes.get(layer)) is not None:
            # A few of the main stream's dimensions are large in every text. Elsewhere, the text decides.
            balance = (size / size.median()).clamp(min=1).sqrt() if len(size) == width else None
            network.set_submodule(name, Int8Linear(layer, balance, native))
