"""Move arrays to torch, and leave the cores to it."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import numpy as np
import torch
from threadpoolctl import ThreadpoolController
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


_pools = cache(ThreadpoolController)
_lock, _limit, _users = threading.Lock(), ExitStack(), 0


@contextmanager
def torch_has_the_cores() -> Iterator[None]:
    """NumPy's idle threads spin, and would halve the speed of torch's between their small jobs."""
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_pools().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
