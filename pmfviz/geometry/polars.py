"""The polar of the hull of samples, which may be unbounded."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pmfviz.arrays import Array, as_matrix, as_number
from pmfviz.geometry.hulls import extreme_points
from pmfviz.geometry.polytope import Polytope, mvie
from pmfviz.tolerances import INCIDENCE, VERDICT


@dataclass(frozen=True, eq=False)
class HullPolar:
    """conv(S)*, cut off by a box if it reaches too far. `clipped` says whether it was."""

    polytope: Polytope
    clipped: bool


def hull_polar(samples: Any, polytope: Polytope, clip: float = 1e6) -> HullPolar:
    """{u : u·(s - g) <= 1 for every sample s}, g the centre of the polytope's MVIE.

    It is unbounded if g is not inside conv(S), so it is cut at `clip` times the size of E*.

    >>> from pmfviz import polytope
    >>> hull_polar([[1, 0], [0, 1]], polytope("antisparse", 2)).clipped
    True
    """
    frame = mvie(polytope).frame
    points = frame.to_local(as_matrix(samples, "samples", polytope.dim))
    facets, clipped = clipped_polar_facets(points, as_number(clip, "clip", 1, 1e9))
    polar = Polytope(frame.polar())
    polar.local_facets = facets
    return HullPolar(polar, clipped)


def clipped_polar_facets(points: Array, clip: float) -> tuple[Array, bool]:
    """The facets of {u : points @ u <= 1, |u|∞ <= clip}, and whether the box is among them."""
    dim = points.shape[1]
    walls = np.vstack([np.eye(dim), -np.eye(dim)]) / clip
    rows = np.vstack([points, walls])
    keep = extreme_points(rows, max(INCIDENCE, VERDICT / clip))
    return rows[keep], bool(keep.max() >= len(points))
