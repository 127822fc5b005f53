"""Convex hulls of well-rounded points around the origin.

A facet is a row f with f @ z <= 1. Facets of a polytope are vertices of its polar, so the same
functions turn vertices into facets and facets into vertices.
"""

import numpy as np
from scipy import sparse
from scipy.optimize import linprog
from scipy.spatial import KDTree, QhullError

from pmfviz.arrays import Array, Indices, blocks
from pmfviz.errors import LimitError, SolveError
from pmfviz.geometry.nonnegative import nonnegative_weights
from pmfviz.geometry.qhull import convex_hull, most_facets
from pmfviz.geometry.stopping import checkpoint

MAX_EXTREME_POINTS = 20_000
CHEAP_HULL = 100_000  # facets, by the upper bound theorem
_LARGEST_HULL = 20_000_000
_ALWAYS_LISTED_DIM = 4
_OFTEN_LISTED = (6, 1000)  # dimensions and points within which the bound is far too cautious
_SIFTED_BY_HULL = (5, 100)  # up to this dimension, Qhull thins out more points than this
_FAR = 1e3


def beyond_floating_point(what: str) -> SolveError:
    return SolveError(
        f"This polytope is beyond floating point: {what}. Rescale its coordinates, move it "
        "nearer the origin, or use exact arithmetic (cdd, lrs)."
    )


def support(points: Array, directions: Array) -> tuple[Array, Indices]:
    """For each direction: the largest inner product with a point, and that point's index."""
    # A large cloud is read once for many directions, in parts that stay in the cache.
    parts = list(blocks(len(points), min(len(directions), 32)))
    if len(parts) > 1:
        found = [support(points[part], directions) for part in parts]
        heights, within = map(np.array, zip(*found, strict=True))
        winner, each = heights.argmax(axis=0), np.arange(len(directions))
        return heights[winner, each], winner * parts[0].stop + within[winner, each]
    best = np.empty(len(directions), dtype=np.intp)
    for block in blocks(len(directions), len(points)):
        checkpoint()
        best[block] = (directions[block] @ points.T).argmax(axis=1)
    return np.einsum("ij,ij->i", directions, points[best]), best


def incidence(facets: Array, points: Array, tol: float) -> sparse.csr_array:
    """Sparse facets x points matrix: 1 where the point lies on the facet."""
    lowest = 1 - tol * np.maximum(1, np.linalg.norm(facets, axis=1, keepdims=True))
    parts = []
    for block in blocks(len(facets), len(points)):
        checkpoint()
        parts.append(sparse.csr_array(facets[block] @ points.T >= lowest[block], dtype=np.int32))
    return sparse.vstack(parts, format="csr")


def extreme_points(points: Array, tol: float) -> Indices:
    """Sorted indices of the points that are farther than `tol` from the hull of the others."""
    dim = points.shape[1]
    if dim == 1:
        return np.unique([points.argmin(), points.argmax()])
    index = np.sort(np.unique(points, axis=0, return_index=True)[1])
    if dim <= _SIFTED_BY_HULL[0] and len(index) > _SIFTED_BY_HULL[1]:
        index = index[convex_hull(points[index], joggled=True).vertices]
    if len(index) > MAX_EXTREME_POINTS:
        raise LimitError(
            f"This polytope has {len(index):,} candidate vertices or facets; "
            f"the limit is {MAX_EXTREME_POINTS:,}. Simplify it."
        )
    points = points[index]
    lengths = np.linalg.norm(points, axis=1)
    lead = np.empty(len(points))
    for block in blocks(len(points), len(points)):
        checkpoint()
        products = points[block] @ points.T
        np.fill_diagonal(products[:, block], -np.inf)
        lead[block] = lengths[block] ** 2 - products.max(axis=1)
    keep = np.ones(len(points), dtype=bool)
    # A point that leads in its own direction is extreme. The others need their distance.
    for candidate in np.flatnonzero(lead <= tol * lengths)[::-1]:
        keep[candidate] = False
        keep[candidate] = distance_to_hull(points[candidate], points[keep]) > tol
    return index[keep]


def distance_to_hull(point: Array, others: Array) -> float:
    """How far a point is from the hull of the others. A distance d counts as d/√(1 + d²)."""
    rows = np.column_stack([others - point, np.ones(len(others))])
    return nonnegative_weights(rows, np.eye(len(point) + 1)[-1])[1]


def facets_of(points: Array, tol: float) -> Array:
    """The facets of the hull of extreme `points`, coplanar pieces merged."""
    count, dim = points.shape
    if dim == 1:
        return 1 / np.array([[points.min()], [points.max()]])
    bound = most_facets(count, dim)
    if dim > _ALWAYS_LISTED_DIM and bound > CHEAP_HULL:
        facets = _facets_by_ray_shooting(points, tol)
        if facets is not None:
            return facets
        if bound > _LARGEST_HULL and (dim > _OFTEN_LISTED[0] or count > _OFTEN_LISTED[1]):
            raise LimitError(
                f"Converting between the vertices and facets of this polytope ({count:,} of one "
                f"kind, in {dim} dimensions) is past the limit. Use fewer, or a named polytope."
            )
    return _facets_by_qhull(points, tol)


def edges_of(vertices: Array, facets: Array, tol: float) -> Indices:
    """Index pairs of the vertices that an edge joins."""
    dim = vertices.shape[1]
    if dim == 1:
        return np.array([[0, 1]])
    on = incidence(facets, vertices, tol).T.tocsr()
    found = []
    for block in blocks(len(vertices), len(vertices)):
        checkpoint()
        first, second = (on[block] @ on.T >= dim - 1).nonzero()
        found.append(np.column_stack([first + block.start, second]))
    pairs = np.vstack(found)
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    # The facets that both ends lie on meet in an edge only if no third vertex lies on them all.
    is_edge = np.empty(len(pairs), dtype=bool)
    for block in blocks(len(pairs), len(vertices)):
        checkpoint()
        shared = on[pairs[block, 0]] * on[pairs[block, 1]]
        holds_all = (shared @ on.T).toarray() == shared.sum(axis=1)[:, None]
        is_edge[block] = holds_all.sum(axis=1) == 2
    return pairs[is_edge]


def _facets_by_qhull(points: Array, tol: float) -> Array:
    try:
        planes = convex_hull(points).equations
    except QhullError:
        # Nearly coplanar points defeat Qhull's merging. Joggled pieces are merged below instead.
        planes = convex_hull(points, joggled=True).equations
        tol = max(tol, 1e-8)
    planes = np.unique(planes, axis=0)
    return _merge_coplanar(points, planes[:, :-1] / -planes[:, -1:], tol)


def _merge_coplanar(points: Array, facets: Array, tol: float) -> Array:
    """Replace all pieces of one facet by a single plane fitted to its points."""
    on = incidence(facets, points, tol)
    sizes = on.sum(axis=1)
    members = np.split(on.indices, on.indptr[1:-1])
    wide = {members[row].tobytes(): row for row in np.flatnonzero(sizes > points.shape[1])}
    covered = np.zeros(len(facets), dtype=bool)
    merged = []
    by_point = on.tocsc()
    for row in sorted(wide.values(), key=lambda row: -sizes[row]):
        if not covered[row]:
            checkpoint()
            covered |= by_point[:, members[row]].sum(axis=1) == sizes
            merged.append(np.linalg.lstsq(points[members[row]], np.ones(sizes[row]))[0])
    return np.vstack([facets[~covered], *merged])


def _facets_by_ray_shooting(points: Array, tol: float) -> Array | None:
    """Few facets of many points, as of a cube, where Qhull's triangulation would explode.

    Shoot a ray at each corner of the outer approximation that is not one of the points.
    Gives None once the facets turn out to be many.
    """
    count, dim = points.shape
    rng = np.random.default_rng(0)
    fence = np.vstack([np.eye(dim), -np.ones(dim)]) / (4 * dim * np.abs(points).max())
    tree = KDTree(points)
    facets: Array = np.empty((0, dim))
    targets = _FAR * rng.standard_normal((4 * dim, dim))
    while len(targets):
        known = len(facets)
        while len(targets):
            checkpoint()
            # The nudge keeps the ray off ridges, where the facet would be ambiguous.
            ray = targets[0] / np.linalg.norm(targets[0]) + 1e-3 * rng.standard_normal(dim)
            hit = linprog(-ray, A_ub=points, b_ub=np.ones(count), bounds=(None, None)).x
            if hit is None:
                return None
            on = points[points @ hit >= 1 - max(tol, 1e-7) * np.linalg.norm(hit)]
            facet = np.linalg.lstsq(on, np.ones(len(on)))[0]
            facets = _merge_coplanar(points, np.vstack([facets, facet]), tol)
            facets = facets[np.unique(facets.round(9), axis=0, return_index=True)[1]]
            if len(facets) >= count or most_facets(len(facets), dim) > _LARGEST_HULL // 10:
                return None
            cut = (targets @ facet > 1 + tol) & (np.linalg.norm(targets, axis=1) < _FAR)
            targets = targets[1:][~cut[1:]]
        if len(facets) == known:
            return None
        outer = np.vstack([facets, fence])
        corners = _facets_by_qhull(outer[extreme_points(outer, tol)], tol)
        targets = corners[tree.query(corners)[0] > dim * tol]
    return facets if support(points, facets)[0].max() <= 1 + dim * tol else None
