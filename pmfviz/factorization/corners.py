"""Move a fit's corners by hand. Every such move rebuilds the data exactly as well as the fit."""

from dataclasses import dataclass

import numpy as np

from pmfviz.arrays import Array
from pmfviz.geometry.polytope import Polytope

MOST_MOVABLE = 4  # components: above, a picture hides too much of a move
_FLATTEST = 0.02  # of the fit's volume: a flatter polytope has no sources worth drawing
_LARGEST_ENTRY = 1e3


def component_tips(polytope: Polytope) -> Array:
    """Row k lies on component k's axis, as far out as the polytope reaches along it.

    That is a corner of every named polytope but the signed cube, where it is a facet's centre.
    """
    low, high = polytope.bounding_box
    return np.diag(np.where(high >= -low, high, low))


def is_movable(polytope: Polytope) -> bool:
    """In a flat polytope the tips must lie in its plane, which they do in the simplex."""
    solid = polytope.affine_dim == polytope.dim
    return polytope.dim <= MOST_MOVABLE and (solid or polytope.name == "simplex")


@dataclass(frozen=True, eq=False)
class Remix:
    """H S = (H T)(T⁻¹ S). In the fit's own coordinates, the polytope P has become T P."""

    matrix: Array

    @staticmethod
    def none(rank: int) -> "Remix":
        return Remix(np.eye(rank))

    @property
    def is_moved(self) -> bool:
        return not np.array_equal(self.matrix, np.eye(len(self.matrix)))

    @property
    def volume(self) -> float:
        """Of the moved polytope, over the fit's."""
        return abs(float(np.linalg.det(self.matrix)))

    def shifted(self, polytope: Polytope, component: int, step: Array) -> "Remix":
        """With that component's tip moved by `step`; unchanged if that flattens the polytope."""
        matrix = self.matrix.copy()
        matrix[:, component] += step / component_tips(polytope)[component, component]
        sound = np.abs(matrix).max() < _LARGEST_ENTRY and Remix(matrix).volume >= _FLATTEST
        return Remix(matrix) if sound else self

    def points(self, points: Array) -> Array:
        """Where points of P, one a row, have gone."""
        return points @ self.matrix.T

    def mixing(self, mixing: Array) -> Array:
        return mixing @ self.matrix

    def sources(self, sources: Array) -> Array:
        """Components along the last axis."""
        return sources @ np.linalg.inv(self.matrix).T
