"""The polar of the hull of samples, which may be unbounded."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pmfviz.arrays import Array, as_matrix, as_number
from pmfviz.geometry.hulls import extreme_points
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
    rows = np.vstack([points, clipping_walls(polytope.affine_dim, clip)])
    keep = extreme_points(rows, INCIDENCE)
    polar = Polytope(frame.polar())
    polar.local_facets = rows[keep]
    return HullPolar(polar, clipped=bool(keep.max() >= len(points)))


def clipping_walls(dim: int, clip: float) -> Array:
    """Points that, added to a hull, cut its polar down to the box |u|∞ <= clip."""
    return np.vstack([np.eye(dim), -np.eye(dim)]) / clip
