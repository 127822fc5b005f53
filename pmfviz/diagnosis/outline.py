"""How the samples lie in the fitted polytope: at its facets, and in its corners."""

from dataclasses import dataclass

import numpy as np

from pmfviz.arrays import Array
from pmfviz.geometry.polytope import Polytope
from pmfviz.geometry.stopping import Watch
from pmfviz.scattering.descent import descend_from_many
from pmfviz.scattering.search import Search
from pmfviz.subsampling import subsample
from pmfviz.tolerances import VERDICT

# Shares of the samples that a facet would have, if they were dealt out evenly to all facets.
_OUTERMOST, _NEAR, _TOUCHING, _SHELL, _BODY = 0.005, 0.04, 0.1, 0.2, 0.4
_BINS, _EMPTY = 20, 0.1
_COVERED = 600
_COUNTED_FACETS = 16
_ON_FACET, _SAME_SPOT = 0.02, 0.25  # radii of the MVIE, beyond the noise
_DESCENDED = 5_000
_MOST_CELLS = 2_000_000  # samples times facets or corners


@dataclass(frozen=True, eq=False)
class Outline:
    """Depths below a facet are in standard deviations of the samples across it.

    For each facet: `edge` is the depth that the outermost 4% of its samples span, `shell` that of
    20% and `body` that of 40%; all are small where samples pile up on it. `contact` is how widely
    the nearest ones spread along it, in its narrowest direction, relative to all. `support` is the
    number of separate places where samples lie on it, over the number that any facet needs.

    For each corner: `void` is the share of the way to the far side that holds no sample.

    `reach` is how far the samples get towards the worst corner, in radii of the MVIE, and `spread`
    their standard deviation in those units. `variety` is how far a usual sample lies from a few
    that cover the cloud: little for a curve or a few groups. `outside` is a share of the samples.
    `hollow` is the share of the way across a facet that lies in gaps between the samples.
    """

    edge: Array
    body: Array
    shell: Array
    support: Array
    contact: Array
    void: Array
    reach: float
    spread: float
    variety: float
    outside: float
    hollow: float


def outline(sources: Array, polytope: Polytope, noise: float) -> Outline:
    """`sources` are unprojected, and in a random order. `noise` is in radii of the MVIE."""
    frame, dim = polytope.ellipsoid.frame, polytope.affine_dim
    facets, corners = polytope.local_facets, frame.to_local(polytope.vertices)
    sources = sources[: max(_COVERED, _MOST_CELLS // max(len(facets), len(corners)))]
    local, depths = frame.to_local(sources), 1 - polytope.frame.to_local(sources) @ facets.T
    order, fair = np.argsort(depths, axis=0), len(local) / len(facets)
    ranked = np.take_along_axis(depths, order, axis=0) / (depths.std(axis=0) + 1e-9)

    def span(first: float, last: float) -> Array:
        return ranked[int(min(last, len(ranked) - 1))] - ranked[int(first)]

    lower = np.linalg.cholesky(np.atleast_2d(np.cov(local.T)) + 1e-9 * np.eye(dim))
    white = np.linalg.solve(lower, local.T).T
    lengths = np.linalg.norm(corners, axis=1)
    reach = (local @ corners.T).max(axis=0) / lengths
    far_side = (corners @ corners.T).min(axis=0) / lengths
    return Outline(
        edge=span(_OUTERMOST * fair, max(2, _NEAR * fair)),
        body=span(_OUTERMOST * fair, max(3, _BODY * fair)),
        shell=span(_OUTERMOST * fair, max(3, _SHELL * fair)),
        support=_spots(local, depths[:, :_COUNTED_FACETS], noise) / dim,
        contact=_narrowest(white[order[: max(3 * dim, int(_TOUCHING * fair))].T]),
        void=(lengths - reach) / (lengths - far_side),
        reach=float(reach.min()),
        spread=float(np.exp(np.log(lower.diagonal()).mean())),
        variety=_variety(white[:_COVERED]),
        hollow=_hollow(depths[:, 0]),
        outside=float((depths.min(axis=1) < 0).mean()),
    )


def margin(sources: Array, polytope: Polytope) -> float:
    """The least γ that descent finds. Unlike a proof, that takes no time limit."""
    local = polytope.ellipsoid.frame.to_local(sources)
    search = Search(local, polytope.ellipsoid, VERDICT, np.inf, Watch(None, np.inf, None))
    descend_from_many(search, local[subsample(local, _DESCENDED)], 8 * polytope.affine_dim)
    return float(np.clip(search.upper, 0, 1))


def _narrowest(patches: Array) -> Array:
    """For each set of points near a facet: its least width but for the one across the facet."""
    if patches.shape[2] == 1:
        return np.ones(len(patches))
    centred = patches - patches.mean(axis=1, keepdims=True)
    return np.sqrt(np.linalg.eigvalsh(centred.mT @ centred)[:, 1].clip(min=0) / patches.shape[1])


def _hollow(depths: Array) -> float:
    """As the chance that a bin holds next to no sample."""
    counts = np.histogram(depths, _BINS)[0]
    return float(np.mean(counts <= _EMPTY * len(depths) / _BINS))


def _spots(local: Array, depths: Array, noise: float) -> Array:
    """For each facet, the number of separate places at which samples lie on it."""
    counts = np.zeros(depths.shape[1])
    for facet, depth in enumerate(depths.T):
        left = local[depth < _ON_FACET + noise][:_COVERED]
        while len(left) and counts[facet] < 4 * local.shape[1]:
            left = left[np.linalg.norm(left - left[0], axis=1) > _SAME_SPOT + 5 * noise]
            counts[facet] += 1
    return counts


def _variety(white: Array) -> float:
    """By farthest-point traversal."""
    dim = white.shape[1]
    farthest = np.linalg.norm(white - white.mean(axis=0), axis=1).argmax()
    distances = np.full(len(white), np.inf)
    for _ in range(min(4 * (dim + 1), len(white) // 3 + 1)):
        distances = np.minimum(distances, np.linalg.norm(white - white[farthest], axis=1))
        farthest = distances.argmax()
    return float(np.median(distances) / dim**0.5)
