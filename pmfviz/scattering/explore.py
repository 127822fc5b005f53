"""Which methods the scattering check runs, and in what order."""

from contextlib import suppress

import numpy as np
from scipy.spatial import KDTree, QhullError

from pmfviz.arrays import Array, Indices, blocks
from pmfviz.geometry.named import Cube, L1Ball, NamedPolytope
from pmfviz.geometry.polytope import Polytope
from pmfviz.geometry.qhull import most_facets
from pmfviz.geometry.stopping import checkpoint
from pmfviz.scattering.cover import Claim, Cover
from pmfviz.scattering.crew import Crew
from pmfviz.scattering.descent import descend_from_many
from pmfviz.scattering.lazy_hull import outer_samples, settle_by_hull, spanning_samples
from pmfviz.scattering.search import Search

_LARGEST_HULL_DIM = 6
_CHEAP_HULL = 30_000  # facets, by the upper bound theorem
_MOST_L1_DIM = 16  # each of the l1 ball's 2ʳ contacts needs boxes of its own
_POOL = 1500
_QUICK_PROOF_DIM = 12
_PROOF_SHARE = 0.85  # of the time; the rest goes to the margin's lower bound
_BRIEF = 2000  # boxes for each level, where the bound was not asked for
_GROWTH = 1.5
_NEAR = 0.03  # from this near to the margin, the last level costs little more
_CLOSEST = 1e-6


def holds_every_vertex(points: Array, polytope: Polytope, tol: float) -> bool:
    """Separability, for points in the coordinates of the unit ball."""
    if not (isinstance(polytope, NamedPolytope) or polytope.given_by_vertices):
        # Listing the vertices of a large polytope would cost more than it can save.
        bound = most_facets(len(polytope.local_facets), polytope.affine_dim)
        if bound > 100 * len(points):
            return False
    if isinstance(polytope, Cube) and len(points) < 2**polytope.dim:
        return False
    vertices = polytope.ellipsoid.frame.to_local(polytope.vertices)
    far = points[np.linalg.norm(points, axis=1) >= np.linalg.norm(vertices, axis=1).min() - tol]
    if len(far) < len(vertices):
        return False
    tree, held = KDTree(vertices), np.zeros(len(vertices) + 1, dtype=bool)
    for block in blocks(len(far), 4 * far.shape[1]):
        checkpoint()
        held[tree.query(far[block], distance_upper_bound=tol)[1]] = True
    return bool(held[:-1].all())


def explore(
    search: Search, polytope: Polytope, all_inside: bool, margin_within: float | None, n_jobs: int
) -> None:
    """Run the methods that suit the dimension, cheapest first."""
    points, dim = search.points, search.dim
    search.probe(np.vstack([np.eye(dim), -np.eye(dim)]))
    if dim == 1:
        search.lower, search.no_strays = max(0.0, search.upper), True
        return
    spanning = spanning_samples(search)
    if spanning is None or search.upper <= 0:
        return
    if dim > 3 and all_inside and holds_every_vertex(points, polytope, search.tol / 2):
        search.lower, search.no_strays = 1 - search.tol / 2, True
        return
    if dim <= _LARGEST_HULL_DIM or most_facets(len(points), dim) <= _CHEAP_HULL:
        # Where Qhull trips over nearly coplanar samples, the boxes take over.
        with suppress(QhullError):
            return settle_by_hull(search, spanning)
    pool = _pool(points)
    descend_from_many(search, points if len(points) <= 8 * _POOL else points[pool], 8 * dim)
    listable = not (isinstance(polytope, L1Ball) and dim > _MOST_L1_DIM)
    provable = all_inside and listable
    if provable and not search.fails:
        search.probe(search.contacts)
    with Crew(n_jobs) as crew:
        if provable and not search.fails:
            if dim > _QUICK_PROOF_DIM:  # so that a proof that is stopped leaves a bound
                _raise_lower_bound(search, crew, pool, 0.0, _BRIEF)
            if crew.prove(Cover(search, pool, search.contacts), Claim(1.0, _PROOF_SHARE)):
                search.lower = max(search.lower, 1 - search.tol)
                search.no_strays = search.stray is None
                return
        brief = margin_within is None and (search.fails or not all_inside)
        _raise_lower_bound(search, crew, pool, margin_within or 0.0, _BRIEF if brief else np.inf)


def _pool(points: Array) -> Indices:
    """The samples to try first: all of a small set, the outer ones of a large set."""
    if len(points) <= _POOL:
        return np.arange(len(points))
    return outer_samples(points, min(2 * _POOL, 10**9 // points.size))


def _raise_lower_bound(
    search: Search, crew: Crew, pool: Indices, gap: float, most_boxes: float
) -> None:
    """Prove ever higher levels, until the bounds are within `gap` or a proof runs out."""
    cover = Cover(search, pool, np.empty((0, search.dim)))
    # The work grows steeply with the level, so small steps waste the least on the last one.
    step = 0.3 if most_boxes == _BRIEF else 0.12
    while (upper := min(search.upper, 1)) - search.lower > max(gap, _CLOSEST) and upper > 0:
        level = min(search.lower + step * (upper - search.lower), _GROWTH * search.lower)
        level = level or 0.5 * upper / search.dim**0.5  # a whole face may reach that in one box
        if upper - level < max(gap, _NEAR * upper):
            level = upper - max(0.99 * gap, _CLOSEST / 2)
        if crew.prove(cover, Claim(level, 1.0, most_boxes)):
            search.lower = level
        elif search.upper >= level:  # otherwise a deeper dip was found, and the aim is lower
            return
