"""All singular values of a table, and its leading directions."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor

from pmfviz.arrays import as_generator

_LONGEST_EXACT_SIDE = 400
_SPARE_DIRECTIONS = 10
_SWEEPS = 5
_GRAM_REACH = 1e-9  # of the largest eigenvalue: below it, a Gram matrix has too few digits left


def principal_axes(
    parts: Callable[[], Iterator[Tensor]], shape: tuple[int, int], count: int
) -> tuple[Tensor, Tensor]:
    """The singular values, and `count` directions as rows, of the blocks of rows from `parts`."""
    height, width = shape
    if width > _LONGEST_EXACT_SIDE and height > _LONGEST_EXACT_SIDE and height < 10 * width:
        return _by_iteration(torch.cat(list(parts())), count)
    if height < width:
        rows = torch.cat(list(parts()))
        values, left = principal_axes(lambda: iter([rows.T]), (width, height), count)
        right = torch.linalg.qr(rows.T @ left.T).Q
        return values, right.T
    unit, gram = None, None
    for rows in parts():
        # Squares of very large or small numbers would leave the range of floats.
        unit = rows.abs().max().clip(min=1e-300) if unit is None else unit
        product = (rows.T @ rows) / unit / unit
        gram = product if gram is None else gram.add_(product)
    assert gram is not None
    assert unit is not None
    if bool(gram.isfinite().all()):
        energy, axes = torch.linalg.eigh(gram)
        if energy[max(0, width - count - 1)] > _GRAM_REACH * energy[-1]:
            energy = torch.where(energy > 1e-14 * energy[-1], energy, 0)
            return unit * energy.flip(0).sqrt(), axes.flip(1)[:, :count].T.contiguous()
    # QR by blocks is exact, and keeps memory flat.
    triangle = gram[:0]
    for rows in parts():
        triangle = torch.linalg.qr(torch.cat([triangle, rows]), mode="r").R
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
