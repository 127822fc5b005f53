"""Affine coordinates in which a polytope is full-dimensional and well rounded."""

from dataclasses import dataclass

import numpy as np

from pmfviz.arrays import Array
from pmfviz.tolerances import FLAT


@dataclass(frozen=True, eq=False)
class Frame:
    """x = origin + z @ basis, for local z with d coordinates and x with n >= d."""

    origin: Array
    basis: Array  # d x n
    dual: Array  # n x d: the pseudo-inverse of the basis

    @classmethod
    def from_axes(cls, origin: Array, directions: Array, lengths: Array) -> "Frame":
        """From orthonormal rows and their lengths, so that the inverse is exact."""
        return cls(origin, directions * lengths[:, None], directions.T / lengths)

    def to_local(self, points: Array) -> Array:
        return (points - self.origin) @ self.dual

    def to_world(self, local: Array) -> Array:
        return self.origin + local @ self.basis

    def moved(self, shift: Array, stretch: Array) -> "Frame":
        """The frame of the coordinates u with z = shift + u @ stretch."""
        return Frame(self.to_world(shift), stretch @ self.basis, self.dual @ np.linalg.inv(stretch))

    def polar(self) -> "Frame":
        """The frame in which the polar has the local coordinates of the local polar."""
        return Frame(np.zeros_like(self.origin), self.dual.T, self.basis.T)

    def normal_space(self) -> Array:
        """Orthonormal rows across the affine hull; none for a full-dimensional frame."""
        return np.linalg.svd(self.basis)[2][len(self.basis) :]

    @property
    def reach(self) -> Array:
        """About the largest size of each coordinate."""
        return np.abs(self.origin) + np.abs(self.basis).sum(axis=0)

    def with_true_zeros(self, points: Array) -> Array:
        """Computed points, with 0 where the way through the frame left only round-off."""
        return np.where(np.abs(points) > FLAT / 8 * self.reach, points, 0.0)

    def tidy_planes(self, normals: Array, distances: Array) -> tuple[Array, Array]:
        """The planes n·(x - origin) = distance as (A, b), likewise with true zeros."""
        bounds, terms = distances + normals @ self.origin, np.abs(normals) * self.reach
        noise = FLAT / 8 * terms.sum(axis=1)
        normals = np.where(terms > noise[:, None], normals, 0.0)
        return normals, np.where(np.abs(bounds) > noise, bounds, 0.0)


def moved_facets(facets: Array, shift: Array, stretch: Array) -> Array:
    """Rewrite facets @ z <= 1 for the coordinates u with z = shift + u @ stretch."""
    return facets @ stretch.T / (1 - facets @ shift)[:, None]
