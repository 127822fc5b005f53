"""How well a fitted polytope explains the samples, if they fill it evenly or pile up on its facets.

Volumes are taken where the samples' covariance is the identity, so that all models compare.
"""

from math import lgamma, log
from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from pmfviz.arrays import Array
from pmfviz.diagnosis.candidate import Candidate
from pmfviz.geometry.named import Cube, L1Ball, Simplex
from pmfviz.geometry.polytope import Polytope

_ENCLOSED = 0.97  # volumes are compared where each polytope holds this share of the samples
_SHELLS = np.geomspace(0.005, 0.3, 7)  # their depths, in radii
# Samples pile up on true facets only, so a clear pile is worth more than its own likelihood.
_CLEAR_PILE, _PILE_WORTH = 0.08, 0.7
_FAR_COUNTS = np.array([25, 60, 150, 400])
# The share of the samples in one standard deviation of an evenly spread brightness. At the far side
# of an evenly filled polytope it is 0.47 or more.
_EVEN = 12**-0.5
_BEYOND_CHANCE = 5.0


class Hold(NamedTuple):
    log_volume: float
    pile: float  # what the log likelihood of a sample gains from a denser outer shell

    @property
    def cost(self) -> float:
        return self.log_volume - _PILE_WORTH * float(np.tanh(self.pile / _CLEAR_PILE))


def hold(candidate: Candidate, sources: Array) -> Hold:
    """`sources` are unprojected; in a cone they are amounts."""
    shape = candidate.polytope
    if not candidate.normalize:
        volume, pile = _local_hold(shape, sources)
        return Hold(volume - _log_spread(shape.frame.to_local(sources)), pile)
    # A cone's amounts have no scale of their own. One that evens out their sizes or their sums may
    # be better.
    evening = np.linalg.lstsq(sources, np.ones(len(sources)))[0]
    scales = np.ones(shape.dim), 1 / np.abs(sources).mean(axis=0), evening
    return min(_cone_hold(shape, sources * scale) for scale in scales if scale.min() > 0)


def has_far_side(candidate: Candidate, sources: Array) -> bool:
    """Whether the samples end sharply at the facets that a polytope adds to its cone."""
    shape = candidate.polytope
    if candidate.offset or not shape.name.startswith("nonnegative"):
        return False
    levels = np.sort(sources.max(axis=1) if isinstance(shape, Cube) else sources.sum(axis=1))[::-1]
    # The fit itself puts a few samples on every facet.
    first = shape.dim**2
    counts = _FAR_COUNTS[first + _FAR_COUNTS < len(levels) / 4]
    if not len(counts):
        return False
    even = _EVEN * (levels[first] - levels[first + counts]) / levels.std() * len(levels)
    return bool((counts > even * (1 + _BEYOND_CHANCE / counts**0.5)).any())


def _cone_hold(simplex: Polytope, amounts: Array) -> Hold:
    """A cone has no far side. Its depth is that of a log-normal brightness."""
    sums, frame = amounts.sum(axis=1), simplex.frame
    bright = sums >= np.median(sums)
    section, pile = _local_hold(simplex, amounts[bright] / sums[bright, None])
    section += np.linalg.slogdet(np.vstack([frame.basis, frame.origin]))[1]
    levels = np.log(sums.clip(min=1e-3 * np.abs(sums).mean()))
    depth = log(2 * np.pi * np.e * levels.var() + 1e-300) / 2 + simplex.dim * levels.mean()
    return Hold(float(section + depth - _log_spread(amounts)), pile)


def _log_spread(points: Array) -> float:
    spread = np.linalg.svd(points - points.mean(axis=0), compute_uv=False) / len(points) ** 0.5
    return float(np.log(spread.clip(min=1e-300)).sum())


def _local_hold(shape: Polytope, sources: Array) -> Hold:
    gauges, dim = np.sort(shape.gauge(sources)), shape.affine_dim
    gauges = gauges[: int(np.ceil(_ENCLOSED * len(gauges)))]
    # Nearly all samples may sit at the centre, as those of a silent recording do.
    reach = max(1e-3, float(gauges[-1]))
    room = 1 - (1 - _SHELLS) ** dim
    # The fit itself puts a sample on a facet for each of its unknowns.
    counts = (gauges[:, None] > reach * (1 - _SHELLS)).sum(axis=0) - dim * (dim + 1)
    shares = np.maximum(room, counts / len(gauges))
    gains = rel_entr(shares, room) + rel_entr(1 - shares, 1 - room)
    return Hold(_log_local_volume(shape) + dim * log(reach), float(gains.max()))


def _log_local_volume(shape: Polytope) -> float:
    dim = shape.affine_dim
    if isinstance(shape, Cube):
        return dim * log(2)
    if isinstance(shape, L1Ball):
        return dim * log(2 * dim**0.5) - lgamma(dim + 1)
    if isinstance(shape, Simplex):
        corners = shape.local_vertices
        return float(np.linalg.slogdet(corners[1:] - corners[0])[1]) - lgamma(dim + 1)
    return 0.0  # a custom polytope is only ever compared with itself
