"""Reduce data to its top singular directions, whiten it, and find what does not belong."""

from dataclasses import dataclass

import torch
from torch import Tensor

from pmfviz.arrays import Array, blocks
from pmfviz.devices import to_tensor
from pmfviz.errors import InputError
from pmfviz.factorization.prepare.principal import principal_axes
from pmfviz.rounding import rounding_error
from pmfviz.tolerances import RANK

_ORDINARY_SHARE = 0.97  # of the samples, at least, are taken to be no outliers
_FEWEST_TO_SCREEN = 50


@dataclass(frozen=True, eq=False)
class Subspace:
    """data ≈ mean + (whitened * spread) @ axes, fitted to the samples that are `ordinary`."""

    mean: Tensor
    axes: Tensor  # d x M, orthonormal
    spectrum: Tensor  # all singular values, over √N
    whitened: Tensor  # d x N
    residuals: Tensor  # each sample's distance from the subspace
    ordinary: Tensor
    noise: float | None  # per feature; None if no direction is left to measure it in
    noise_given: bool = False

    @property
    def spread(self) -> Tensor:
        return self.spectrum[: len(self.axes)]

    @property
    def noise_free(self) -> bool:
        return self.noise is not None and self.noise <= RANK * float(self.spectrum[0])

    def in_subspace(self) -> Tensor:
        """Which samples are no farther from the subspace than noise explains."""
        floor = 1e-6 * float(self.spectrum[0])
        return self.residuals <= max(3 * _typical_largest(self.residuals), floor)

    def gap(self) -> float:
        """How far the weakest kept direction stands above the strongest discarded one."""
        dim, floor = len(self.axes), RANK * self.spectrum[0]
        below = self.spectrum[dim] if len(self.spectrum) > dim else floor
        return float(self.spectrum[dim - 1] / torch.maximum(below, floor).clip(min=1e-300))


def reduce(data: Tensor, dim: int, centre: bool, ordinary: Tensor | None = None) -> Subspace:
    """The best subspace for the ordinary samples."""
    count, features = data.shape
    if ordinary is None:
        ordinary = torch.ones(count, dtype=torch.bool, device=data.device)
    used = int(ordinary.sum())
    mean = ordinary.to(data.dtype) @ data / used if centre else data.new_zeros(features)
    values, axes = principal_axes(data, mean, dim, None if used == count else ordinary)
    spectrum = values / used**0.5
    whitened, residuals = data.new_empty(dim, count), data.new_empty(count)
    for part in blocks(count, features):
        rows = data[part] - mean
        scores = axes @ rows.T
        whitened[:, part] = scores / spectrum[:dim, None].clip(min=1e-300)
        residuals[part] = torch.linalg.vector_norm(rows.addmm_(scores.T, axes, alpha=-1), dim=1)
    spare_rows, spare_columns = used - dim - centre, features - dim
    noise = None
    if min(spare_rows, spare_columns) > 0:
        noise = noise_level(values[dim:].cpu().numpy(), spare_rows, spare_columns)
    return Subspace(mean, axes, spectrum, whitened, residuals, ordinary, noise)


def noise_level(discarded: Array, rows: int, columns: int) -> float:
    """The noise of each entry of a rows x columns residual with these singular values.

    Their energy-weighted mean gives σ² for white noise, like the plain mean. But real misfit
    gathers in a few directions, and the plain mean would hide it.
    """
    if not discarded[0]:
        return 0.0
    energy = (discarded / discarded[0]) ** 2
    return float(discarded[0] * ((energy**2).sum() / energy.sum() / (rows + columns + 1)) ** 0.5)


def without_outliers(data: Tensor, whole: Subspace, centre: bool) -> Subspace:
    """Refit without the few samples that lie far from the rest, in the subspace or off it."""
    dim, subspace = len(whole.axes), whole
    if len(data) < max(_FEWEST_TO_SCREEN, 4 * dim):
        return whole
    for _ in range(4):
        reach = subspace.whitened.square().sum(dim=0).sqrt()
        ordinary = (reach <= 2.5 * _typical_largest(reach)) & subspace.in_subspace()
        if torch.equal(ordinary, subspace.ordinary):
            break
        subspace = reduce(data, dim, centre, ordinary)
        # If a whole direction went with them, they were the samples of a rare source.
        if subspace.gap() < min(2.0, whole.gap()):
            return whole
    return subspace


def require_rank(data: Tensor, subspace: Subspace, rank: int) -> None:
    """Refuse data with fewer independent directions than the polytope needs."""
    spectrum, dim = subspace.spectrum, len(subspace.axes)
    floor = RANK * float(torch.maximum(spectrum[0], subspace.mean.norm()))
    if spectrum[dim - 1] < 1e-2 * spectrum[0]:
        # Rounding to float32 or to a few decimals fills every direction with a little noise.
        saved = subspace.axes[-1].abs().cpu().numpy() * rounding_error(data.cpu().numpy())
        floor = max(floor, float((saved**2).sum() ** 0.5))
    if (found := int((spectrum > floor).sum())) < dim:
        raise InputError(
            f"The data has rank {found + rank - dim}, below the rank {rank} that was asked for. "
            "Choose a polytope of lower dimension."
        )


def _typical_largest(values: Tensor) -> float:
    some = values[:: 1 + len(values) // 4096]
    return float(some.kthvalue(max(1, int(_ORDINARY_SHARE * len(some)))).values)


def exact_rank(data: Array, centre: bool) -> int:
    """The number of directions in which the data varies at all; at least 1."""
    spectrum = reduce(to_tensor(data), 1, centre).spectrum
    return max(1, int((spectrum > 1e4 * RANK * spectrum[0]).sum()))
