"""All singular values of a table, and its leading directions."""

import torch
from torch import Tensor

from pmfviz.arrays import as_generator, blocks

_LONGEST_EXACT_SIDE = 200
_SPARE_DIRECTIONS = 10
_SWEEPS = 5


def principal_axes(
    data: Tensor, mean: Tensor, count: int, used: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """For the `used` rows of data - mean: the values, and `count` directions as rows."""
    if min(data.shape) > _LONGEST_EXACT_SIDE:
        rows = data - mean if used is None else data[used].sub_(mean)
        return _by_iteration(rows, count)
    # QR by blocks is exact, and keeps memory flat.
    triangle = data.new_zeros(0, data.shape[1])
    for part in blocks(len(data), min(data.shape[1], 64)):
        rows = data[part] if used is None else data[part][used[part]]
        triangle = torch.linalg.qr(torch.cat([triangle, rows - mean]), mode="r").R
    _, values, directions = torch.linalg.svd(triangle, full_matrices=False)
    return values, directions[:count]


def _by_iteration(rows: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Subspace iteration, then the Gram matrix of what is left. Overwrites `rows`.

    A Gram matrix loses the values below 1e-7 of its largest, so the signal must be out of it.
    """
    start = as_generator(0).standard_normal((rows.shape[1], count + _SPARE_DIRECTIONS))
    right = rows.new_tensor(start)
    for _ in range(_SWEEPS):
        right = torch.linalg.qr(rows.T @ torch.linalg.qr(rows @ right).Q).Q
    scores = rows @ right
    _, leading, turn = torch.linalg.svd(scores, full_matrices=False)
    rest = rows.addmm_(scores, right.T, alpha=-1).div_(leading[0].clip(min=1e-300))
    energy = torch.linalg.eigvalsh(rest.T @ rest if len(rest) > len(rest.T) else rest @ rest.T)
    tail = leading[0] * torch.where(energy > 1e-13 * energy[-1], energy, 0).sqrt()
    values = torch.cat([leading, tail]).sort(descending=True).values
    return values[: min(rows.shape)], turn[:count] @ right.T
