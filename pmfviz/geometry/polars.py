"""The polar of the hull of samples, which may be unbounded."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pmfviz.arrays import Array, as_matrix, as_number
from pmfviz.geometry.caching import lazy
from pmfviz.geometry.frame import Frame
from pmfviz.geometry.hulls import distance_to_hull, extreme_points, support
from pmfviz.geometry.polytope import Polytope, mvie
from pmfviz.tolerances import INCIDENCE


@dataclass(frozen=True, eq=False)
class HullPolar:
    """conv(S)*, cut off by a box if it reaches too far. `clipped` says whether it was."""

    polytope: Polytope
    clipped: bool


def hull_polar(samples: Any, polytope: Polytope, clip: float = 1e3) -> HullPolar:
    """The polar of the samples' hull: {u : u·(s - g) <= 1 for every sample s}.

    Parameters
    ----------
    samples : array-like of shape (N, r)
        One sample a row.
    polytope : Polytope
        Gives g, the centre of its MVIE E.
    clip : float, default 1000
        The polar is unbounded if g is not inside the hull, so it is cut at this many times the
        size of E's polar.

    Returns
    -------
    HullPolar
        The polar as `polytope`, and whether it was `clipped`.

    Examples
    --------
    >>> from pmfviz import polytope
    >>> hull_polar([[1, 0], [0, 1]], polytope("antisparse", 2)).clipped
    True
    """
    frame = mvie(polytope).frame
    points = frame.to_local(as_matrix(samples, "samples", polytope.dim))
    clip = as_number(clip, "clip", 1, 1e9)
    walls = clipping_walls(polytope.affine_dim, clip)
    clipped = any(distance_to_hull(wall, points) > INCIDENCE for wall in walls)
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
