"""Which methods the scattering check runs, and in what order."""

from contextlib import suppress

import numpy as np
from scipy.spatial import KDTree, QhullError

from pmfviz.arrays import Array, Indices, blocks
from pmfviz.geometry.named import Cube, L1Ball, NamedPolytope
from pmfviz.geometry.polytope import Polytope
from pmfviz.geometry.qhull import most_facets
from pmfviz.geometry.stopping import checkpoint
from pmfviz.scattering.cover import Cover
from pmfviz.scattering.descent import descend_from_many
from pmfviz.scattering.lazy_hull import outer_samples, settle_by_hull, spanning_samples
from pmfviz.scattering.search import Search

_LARGEST_HULL_DIM = 6
_CHEAP_HULL = 30_000  # facets, by the upper bound theorem
_MOST_L1_DIM = 16  # each of the l1 ball's 2ʳ contacts needs boxes of its own
_POOL = 1500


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


def explore(search: Search, polytope: Polytope, all_inside: bool) -> None:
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
    if all_inside and listable and not search.fails:
        search.probe(search.contacts)
        if not search.fails:
            Cover(search, pool, search.contacts).prove_both(share=0.85)
    if search.lower < 1 - search.tol and search.upper > 0:
        _bound_from_below(search, pool, decided=search.fails or not all_inside)


def _pool(points: Array) -> Indices:
    """The samples to try first: all of a small set, the outer ones of a large set."""
    if len(points) <= _POOL:
        return np.arange(len(points))
    return outer_samples(points, min(2 * _POOL, 10**9 // points.size))


def _bound_from_below(search: Search, pool: Indices, decided: bool) -> None:
    """Prove ever higher levels: briefly if the verdict is known, else for the time left."""
    cover = Cover(search, pool, np.empty((0, search.dim)))
    for share in (0.5 / np.sqrt(search.dim), 0.4, 0.55, 0.7, 0.8, 0.9, 0.95, 0.99):
        level = share * min(search.upper, 1)
        if level > search.lower and not cover.prove_level(level, 2000 if decided else np.inf):
            return
