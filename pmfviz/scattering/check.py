"""Decide PMF.SS.i and PMF.SS.ii."""

from contextlib import suppress
from typing import Any

import numpy as np
from scipy.spatial import KDTree, QhullError

from pmfviz.arrays import Array, Indices, as_matrix, as_number, unit_rows
from pmfviz.errors import InputError
from pmfviz.geometry.hulls import most_facets
from pmfviz.geometry.named import Cube, L1Ball, NamedPolytope
from pmfviz.geometry.polytope import Polytope, mvie
from pmfviz.progress import Progress
from pmfviz.rounding import rounding_error
from pmfviz.scattering.cover import Cover
from pmfviz.scattering.descent import descend_from_many
from pmfviz.scattering.lazy_hull import outer_samples, settle_by_hull, spanning_samples
from pmfviz.scattering.report import ScatteringReport, Verdict
from pmfviz.scattering.search import Search
from pmfviz.tolerances import COARSEST_VERDICT, EPSILON, ROUNDING_GROWTH

MAX_DIM = 100
_LARGEST_HULL_DIM = 6
_CHEAP_HULL = 30_000  # facets, by the upper bound theorem
_MOST_L1_DIM = 16  # each of the l1 ball's 2ʳ contacts needs boxes of its own
_POOL = 1500


def check_scattering(
    samples: Any,
    polytope: Polytope,
    *,
    tol: float | None = None,
    time_limit: float = 30.0,
    progress: Progress | None = None,
) -> ScatteringReport:
    """Are the rows of `samples` sufficiently scattered in the polytope?

    `tol` is a share of the MVIE's radius; by default it follows the precision of the samples.
    After `time_limit` seconds, what is not proven is "undecided". `progress` is called with the
    share of the proof that is done, and stops the check by returning False.

    >>> from pmfviz import polytope
    >>> report = check_scattering([[1, 0], [0, 1], [-1, 0], [0, -1]], polytope("antisparse", 2))
    >>> print(report.ss1, round(report.margin, 4))
    fails 0.7071
    """
    ellipsoid = mvie(polytope)
    samples = as_matrix(samples, "samples", polytope.dim)
    if polytope.affine_dim > MAX_DIM:
        raise InputError(f"Scattering is checked up to dimension {MAX_DIM}, not {polytope.dim}.")
    time_limit = as_number(time_limit, "time_limit", 0, np.inf)
    tol = default_tol(samples, polytope) if tol is None else as_number(tol, "tol", 1e-12, 0.1)
    outside = np.flatnonzero(~polytope.contains(samples, tol))
    # Far outliers already fail the check; held at a distance, they cannot overflow it.
    points = ellipsoid.frame.to_local(samples).clip(-1e12, 1e12)
    search = Search(points, ellipsoid, tol, time_limit, progress)
    _explore(search, polytope, all_inside=not len(outside))

    ss1 = ss2 = Verdict.UNDECIDED
    witness, overshoot = None, 0.0
    if len(outside):
        ss1 = ss2 = Verdict.FAILS
        some = samples[outside[:1000]]
        excess = some - polytope.project(some)
        distances = np.linalg.norm(excess, axis=1)
        witness = excess[distances.argmax()]
        radius = np.linalg.norm(ellipsoid.frame.basis, -2)
        overshoot = max(distances.max() / radius, polytope.gauge(samples[outside]).max() - 1)
    elif search.fails:
        ss1 = ss2 = Verdict.FAILS
        witness = ellipsoid.frame.dual @ search.weakest
    else:
        if search.lower >= 1 - tol:
            ss1 = Verdict.HOLDS
        if search.stray is not None:
            ss2, witness = Verdict.FAILS, ellipsoid.frame.dual @ search.stray
        elif search.no_strays and ss1 == Verdict.HOLDS:
            ss2 = Verdict.HOLDS
    # Samples inside P reach no farther than its facets, which touch the ball.
    margin = float(np.clip(search.upper, 0, np.inf if len(outside) else 1))
    bounds = min(search.lower, margin), margin
    witness = None if witness is None else unit_rows(witness)
    return ScatteringReport(ss1, ss2, margin, bounds, witness, outside, tol, float(overshoot))


def default_tol(samples: Array, polytope: Polytope) -> float:
    """How far rounding may have moved a sample, where the MVIE is the unit ball."""
    ellipsoid = polytope.ellipsoid

    def in_ball(error: Array) -> float:
        return float(np.linalg.norm(error @ np.abs(ellipsoid.frame.dual)))

    saved = 2 * in_ball(rounding_error(samples))
    computed = ROUNDING_GROWTH * in_ball(EPSILON * np.abs(ellipsoid.center))
    return max(ellipsoid.tol, computed, saved if saved <= COARSEST_VERDICT else 0.0)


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
    distance, nearest = KDTree(vertices).query(far, distance_upper_bound=tol)
    return len(np.unique(nearest[np.isfinite(distance)])) == len(vertices)


def _explore(search: Search, polytope: Polytope, all_inside: bool) -> None:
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
