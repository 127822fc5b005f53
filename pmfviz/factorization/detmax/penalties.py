"""How far unmixed samples lie outside a polytope, with the derivatives that Newton's method needs.

Everything is in the polytope's local coordinates. `unmixing` is a batch, K x d x q; samples are
the columns of a q x n tensor; the unmixed samples are unmixing @ samples - origin.
"""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import torch
from torch import Tensor

from pmfviz.geometry.named import L1Ball
from pmfviz.geometry.polytope import Polytope
from pmfviz.geometry.projection import simplex_threshold

_CHUNK_CELLS = 1 << 18


class Violation(NamedTuple):
    """Sums over the samples, for each matrix of the batch."""

    squares: Tensor  # of the distances outside
    gradient: Tensor  # of half of `squares`: K x d x q
    hessian: Tensor  # K x d x d x q x q


class Penalty(Protocol):
    width: int  # numbers held for each sample

    def measure(self, unmixing: Tensor, samples: Tensor, products: Tensor) -> Violation:
        """`products` holds z zᵀ for each sample z, as n x q²."""

    def depth(self, unmixing: Tensor, samples: Tensor) -> Tensor:
        """K x n: how far beyond its worst facet each sample is; negative inside."""

    def contacts(self, unmixing: Tensor, samples: Tensor, tol: float) -> int:
        """How many equations hold these samples, which lie on the boundary, in place."""


class FacetPenalty:
    """The squared distances beyond each facet's plane, summed. For a cube this is dist²."""

    def __init__(self, facets: Tensor, origin: Tensor) -> None:
        lengths = facets.norm(dim=1, keepdim=True)
        self.normals = facets / lengths
        self.bounds = (1 + facets @ origin[:, None]) / lengths
        self.outer = (self.normals[:, :, None] * self.normals[:, None, :]).flatten(1).T
        self.width = len(facets)

    def _excess(self, unmixing: Tensor, samples: Tensor) -> Tensor:
        return (self.normals @ unmixing @ samples).sub_(self.bounds)

    def measure(self, unmixing: Tensor, samples: Tensor, products: Tensor) -> Violation:
        batch, dim, size = unmixing.shape
        excess = self._excess(unmixing, samples).relu_()
        squares = torch.linalg.vector_norm(excess, dim=(1, 2)).square()
        gradient = self.normals.T @ (excess @ samples.T)
        hessian = self.outer @ (excess.sign_() @ products)
        return Violation(squares, gradient, hessian.view(batch, dim, dim, size, size))

    def depth(self, unmixing: Tensor, samples: Tensor) -> Tensor:
        return self._excess(unmixing, samples).amax(dim=1)

    def contacts(self, unmixing: Tensor, samples: Tensor, tol: float) -> int:
        return int((self._excess(unmixing, samples) > -tol).sum())


class L1Penalty:
    """dist² from the l1 ball of radius √d, through the projection: it has too many facets."""

    def __init__(self, dim: int) -> None:
        self.radius = dim**0.5
        self.width = dim * dim

    def measure(self, unmixing: Tensor, samples: Tensor, products: Tensor) -> Violation:
        batch, dim, size = unmixing.shape
        points = unmixing / self.radius @ samples
        threshold = simplex_threshold(points.abs(), at_most=True)
        excess = points.clip(-threshold, threshold)
        outside = threshold.sign()
        # The projection keeps these coordinates, with these signs; it sets the others to 0.
        signs = (points - excess).sign_().mul_(outside)
        kept = signs.abs()
        shares = signs / kept.sum(dim=1, keepdim=True).clip(min=1)
        jacobian = (shares[:, :, None] * signs[:, None]).flatten(1, 2)
        jacobian[:, :: dim + 1] += outside - kept
        return Violation(
            (self.radius * torch.linalg.vector_norm(excess, dim=(1, 2))).square(),
            self.radius * (excess @ samples.T),
            (jacobian @ products).view(batch, dim, dim, size, size),
        )

    def depth(self, unmixing: Tensor, samples: Tensor) -> Tensor:
        return (unmixing @ samples).abs_().sum(dim=1) / self.radius - 1

    def contacts(self, unmixing: Tensor, samples: Tensor, tol: float) -> int:
        return samples.shape[1] + int(((unmixing @ samples).abs() < tol).sum())


def penalty_for(polytope: Polytope, origin: Tensor) -> Penalty:
    if isinstance(polytope, L1Ball):
        return L1Penalty(polytope.dim)
    return FacetPenalty(origin.new_tensor(polytope.local_facets), origin)


class Cloud:
    """Samples under a penalty, handled in chunks so that memory does not grow with their number.

    `total` is the size of the set that they stand for; the rest of it is well inside.
    """

    def __init__(self, penalty: Penalty, samples: Tensor, total: int | None = None) -> None:
        self.penalty, self.samples = penalty, samples
        self.total = total or samples.shape[1]
        small = samples.numel() * len(samples) <= 2 * _CHUNK_CELLS
        self._products = _products(samples) if small else None
        self._latest: tuple[Tensor, Violation] | None = None

    def _chunks(self, batch: int) -> Iterator[slice]:
        step = max(1024, _CHUNK_CELLS // max(batch * self.penalty.width, len(self.samples) ** 2))
        return (slice(start, start + step) for start in range(0, self.samples.shape[1], step))

    def measure(self, unmixing: Tensor) -> Violation:
        # Each stage starts where the one before it ended.
        if self._latest is not None and torch.equal(self._latest[0], unmixing):
            return self._latest[1]
        total = None
        for chunk in self._chunks(len(unmixing)):
            samples = self.samples[:, chunk]
            products = _products(samples) if self._products is None else self._products[chunk]
            part = self.penalty.measure(unmixing, samples, products)
            total = part if total is None else Violation(*map(torch.add, total, part))
        assert total is not None
        self._latest = unmixing, total
        return total

    def depth(self, unmixing: Tensor) -> Tensor:
        chunks = self._chunks(len(unmixing))
        return torch.cat([self.penalty.depth(unmixing, self.samples[:, c]) for c in chunks], dim=1)

    def subset(self, which: Tensor, total: int | None = None) -> "Cloud":
        return Cloud(self.penalty, self.samples[:, which], total)


def _products(samples: Tensor) -> Tensor:
    return (samples[:, None] * samples[None]).flatten(0, 1).T
