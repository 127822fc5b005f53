"""What the cone's fit minimises, with its first two derivatives, for a batch of corner matrices.

    (1/2N) Σ dist²(z, cone(A)) + (w/2) log det(AᵀA + δI) + ½ Σ κ (negative entries of the mixing)²

The scores z are in units of the noise, so the distance is in the data's own metric. Their first
coordinate is along the mean, and the first row of A is all ones: that fixes each corner's length.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from pmfviz.arrays import blocks
from pmfviz.factorization.nearest import nearest, orthant

_WIDEST = 256  # numbers for each sample that count towards a block's size


class Terms(NamedTuple):
    """For K matrices A, each r x r."""

    value: Tensor
    gradient: Tensor  # K x r x r
    hessian: Tensor  # K x r x r x r x r, in the order (row, column, row, column)


@dataclass(frozen=True, eq=False)
class Objective:
    """`axes` (r x M) maps scores to features, if the mixing is to be nonnegative."""

    scores: Tensor  # r x n
    volume_weight: float
    blur: float  # δ: noise leaves no cone thinner than this, so none gains by collapsing
    axes: Tensor | None
    sign_weights: Tensor | None = None  # κ, K x r

    def __call__(self, corners: Tensor) -> Terms:
        parts = [self._distance(corners), self._volume(corners)]
        if self.axes is not None:
            parts.append(self._negativity(corners, self.axes))
        return Terms(*(sum(terms[1:], terms[0]) for terms in zip(*parts, strict=True)))

    def _distance(self, corners: Tensor) -> Terms:
        (batch, rank, _), total = corners.shape, self.scores.shape[1]
        inverse = torch.linalg.inv_ex(corners).inverse.nan_to_num(0, 0, 0)
        value, gradient = corners.new_zeros(batch), torch.zeros_like(corners)
        hessian = corners.new_zeros(batch, rank, rank, rank, rank)
        for block in blocks(total, min(batch * rank**2, _WIDEST)):
            scores = self.scores[:, block]
            scores = scores[:, ((inverse @ scores).flatten(0, 1).amin(dim=0) < 0).nonzero()[:, 0]]
            amounts, held = _nonnegative_least_squares(inverse, scores)
            misses = scores - corners @ amounts
            value += misses.square().sum(dim=(1, 2)) / 2
            gradient -= misses @ amounts.mT
            hessian += _distance_hessian(inverse, amounts, misses, held)
        return Terms(value / total, gradient / total, hessian / total)

    def _volume(self, corners: Tensor) -> Terms:
        eye = torch.eye(corners.shape[1], dtype=corners.dtype, device=corners.device)
        gram = corners.mT @ corners + self.blur * eye
        inverse = torch.linalg.inv_ex(gram).inverse
        pull = corners @ inverse
        across = eye - pull @ corners.mT
        hessian = across[:, :, None, :, None] * inverse[:, None, :, None, :]
        hessian = hessian - pull[:, :, None, None, :] * pull.mT[:, None, :, :, None]
        value = torch.linalg.slogdet(gram).logabsdet / 2
        return Terms(*(self.volume_weight * term for term in (value, pull, hessian)))

    def _negativity(self, corners: Tensor, axes: Tensor) -> Terms:
        assert self.sign_weights is not None
        below = (corners.mT @ axes).clip(max=0)
        weighted = self.sign_weights[:, :, None] * below
        active = self.sign_weights[:, :, None] * (below < 0)
        hessian = torch.diag_embed(((active[:, :, None] * axes) @ axes.T).permute(0, 2, 3, 1))
        value = (weighted * below).sum(dim=(1, 2)) / 2
        return Terms(value, axes @ weighted.mT, hessian.transpose(2, 3))


def _nonnegative_least_squares(inverse: Tensor, scores: Tensor) -> tuple[Tensor, Tensor]:
    """The amounts (K x r x n), and the projectors off each sample's face (K x r x r x n)."""
    (batch, rank, _), count = inverse.shape, scores.shape[1]
    free = (inverse @ scores).transpose(0, 1).flatten(1)
    roots = inverse[0]
    if batch > 1:
        roots = inverse.permute(1, 2, 0)[..., None].expand(-1, -1, -1, count).flatten(2)
    held = free.new_zeros(batch * count, rank, rank)
    amounts = nearest(free, roots, orthant, held).relu_().view(rank, batch, count)
    return amounts.transpose(0, 1), held.view(batch, count, rank, rank).permute(0, 2, 3, 1)


def _distance_hessian(inverse: Tensor, amounts: Tensor, misses: Tensor, held: Tensor) -> Tensor:
    """With the amounts s eliminated. For a step D, misses e, W = A⁻¹ and P = I - held, it is

    (Ds)ᵀ held (Ds) + 2 (Ds)ᵀ P Wᵀ Dᵀe - eᵀD W P Wᵀ Dᵀe.
    """
    batch, rank, _ = inverse.shape
    eye = torch.eye(rank, dtype=inverse.dtype, device=inverse.device)
    pairs = [(amounts, amounts), (amounts, misses), (misses, misses)]
    products = torch.cat([(a[:, :, None] * b[:, None]).flatten(1, 2) for a, b in pairs], dim=1)
    moments = (held.flatten(1, 2) @ products.mT).view(batch, rank, rank, 3, rank, rank)
    along = eye[:, :, None, None, None] * products.sum(dim=2).view(batch, 1, 1, 3, rank, rank)
    along = along - moments
    mixed = torch.einsum("zlc,zackb->zakbl", inverse, along[:, :, :, 1])
    turned = torch.einsum("zlc,zdcab->zdabl", inverse, along[:, :, :, 2])
    return (
        moments[:, :, :, 0].transpose(2, 3)
        + mixed
        + mixed.permute(0, 3, 4, 1, 2)
        - torch.einsum("zkd,zdabl->zakbl", inverse, turned)
    )
