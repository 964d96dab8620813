"""Where PyTorch computes. It is a matter for this machine, so no model file records it."""

import os

from essaymark.errors import EssaymarkError

# A variable of the environment reaches worker processes too.
DEVICE_VARIABLE = "ESSAYMARK_DEVICE"


def torch_device() -> str:
    """The device that was asked for, else a CUDA GPU where there is one, else the processor."""
    import torch

    name = os.environ.get(DEVICE_VARIABLE) or "auto"
    if name == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    try:
        torch.zeros(1, dtype=torch.float64, device=name).item()  # scores are in double precision
    except (RuntimeError, AssertionError, ImportError, TypeError):  # each backend has its own
        raise EssaymarkError(
            f"PyTorch cannot use the device {name!r} here. Give --device cpu, or cuda where there is a GPU."
        ) from None
    return name
