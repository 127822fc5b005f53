"""The polar of the hull of samples, which may be unbounded."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pmfviz.arrays import Array, as_matrix, as_number
from pmfviz.geometry.caching import lazy
from pmfviz.geometry.frame import Frame
from pmfviz.geometry.hulls import extreme_points, lies_outside, support
from pmfviz.geometry.polytope import Polytope, mvie
from pmfviz.tolerances import INCIDENCE


@dataclass(frozen=True, eq=False)
class HullPolar:
    """conv(S)*, cut off by a box if it reaches too far. `clipped` says whether it was."""

    polytope: Polytope
    clipped: bool


def hull_polar(samples: Any, polytope: Polytope, clip: float = 1e3) -> HullPolar:
    """{u : u·(s - g) <= 1 for every sample s}, g the centre of the polytope's MVIE.

    It is unbounded if g is not inside conv(S), so it is cut at `clip` times the size of E*.

    >>> from pmfviz import polytope
    >>> hull_polar([[1, 0], [0, 1]], polytope("antisparse", 2)).clipped
    True
    """
    frame = mvie(polytope).frame
    points = frame.to_local(as_matrix(samples, "samples", polytope.dim))
    clip = as_number(clip, "clip", 1, 1e9)
    walls = clipping_walls(polytope.affine_dim, clip)
    clipped = any(lies_outside(wall, points, INCIDENCE) for wall in walls)
    return HullPolar(_SamplePolar(frame.polar(), np.vstack([points, walls])), clipped)


class _SamplePolar(Polytope):
    """Each sample is a halfspace. Sifting out the redundant ones waits until they are listed."""

    def __init__(self, frame: Frame, rows: Array) -> None:
        super().__init__(frame)
        self._rows = rows

    @lazy
    def local_facets(self) -> Array:
        return self._rows[extreme_points(self._rows, INCIDENCE)]

    def gauge(self, points: Array) -> Array:
        return support(self._rows, self.frame.to_local(points))[0]


def clipping_walls(dim: int, clip: float) -> Array:
    """Points that, added to a hull, cut its polar down to the box |u|∞ <= clip."""
    return np.vstack([np.eye(dim), -np.eye(dim)]) / clip
