"""Move arrays to torch."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from pmfviz.arrays import Array
from pmfviz.errors import InputError


def to_tensor(array: Array, device: Any = "cpu") -> Tensor:
    """A float64 tensor that shares the array's memory where torch allows it. Never write to it."""
    try:
        if device != "cpu":
            torch.zeros(1, dtype=torch.float64, device=device).cpu()
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        cause = str(error).splitlines()[0][:200]
        raise InputError(f'The device {device!r} cannot be used ({cause}). Use "cpu".') from None
    shareable = array.flags.writeable and min(array.strides, default=1) > 0
    return torch.as_tensor(array if shareable else np.array(array), device=device)
