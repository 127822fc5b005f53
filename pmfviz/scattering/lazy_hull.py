"""Low dimensions: build only the part of the hull that comes near the ball."""

import numpy as np

from pmfviz.arrays import Array, Indices
from pmfviz.geometry.hulls import support
from pmfviz.geometry.qhull import convex_hull
from pmfviz.geometry.stopping import checkpoint
from pmfviz.scattering.search import Search
from pmfviz.subsampling import some_rows

_FLAT_WIDTH = 1e-7  # thinner hulls are beyond Qhull
_COPLANAR = 1e-12


def outer_samples(points: Array, count: int) -> Indices:
    """The samples that reach farthest along the axes and along `count` random directions."""
    dim = points.shape[1]
    random = np.random.default_rng(0).standard_normal((count, dim))
    return np.unique(support(points, np.vstack([np.eye(dim), -np.eye(dim), random]))[1])


def spanning_samples(search: Search) -> Indices | None:
    """Samples that make a solid simplex; None, with the witness recorded, if the hull is flat."""
    points = search.points
    chosen = [int(points[:, 0].argmax())]
    for _ in range(search.dim):
        checkpoint()
        across = np.linalg.svd(points[chosen] - points[chosen[0]])[2][-1]
        offsets = np.abs(points @ across - points[chosen[0]] @ across)
        if offsets.max() < _FLAT_WIDTH:
            search.probe(np.array([across, -across]))
            return None
        chosen.append(int(offsets.argmax()))
    return np.array(chosen)


def settle_by_hull(search: Search, spanning: Indices) -> None:
    """Find the margin and any stray contact exactly, unless time runs out. Qhull may raise.

    The hull of a subset lies inside the whole hull, so its nearest facet bounds the margin from
    below. Each round adds the farthest sample beyond every facet that is still too near.
    """
    points = search.points
    few = len(points) <= 20 * search.dim
    chosen = np.arange(len(points)) if few else outer_samples(points, 8 * search.dim)
    chosen = tried = np.union1d(chosen, spanning)
    while True:
        hull = convex_hull(points[chosen])
        normals, distances = hull.equations[:, :-1], -hull.equations[:, -1]
        chosen = chosen[hull.vertices]
        search.lower = max(search.lower, float(distances.min()))
        search.probe(normals[[distances.argmin()]])
        if search.upper <= 0:
            return
        near = distances <= (search.upper if search.fails else max(search.upper, 1) + search.tol)
        # The pieces of one facet share their plane, and thousands may lie on a facet of P.
        planes = np.unique(hull.equations[near].round(14), axis=0)
        # A few new samples mend most facets, and every one makes the next hull dearer.
        for some in (some_rows(planes, len(chosen)), planes):
            heights, farthest = search.probe(some[:, :-1])
            beyond = (heights > _COPLANAR - some[:, -1]) & ~np.isin(farthest, tried)
            if beyond.any() or len(some) == len(planes):
                break
        if not beyond.any():
            search.probe_facets(planes[:, :-1])
            search.no_strays = search.stray is None
            return
        search.report(search.lower / search.upper)
        if not search.has_time():
            return
        chosen, tried = np.union1d(chosen, farthest[beyond]), np.union1d(tried, farthest[beyond])
