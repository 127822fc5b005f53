"""The conditions of nonnegative matrix factorization: PMF's conditions on the simplex."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from pmfviz.arrays import Array, as_matrix
from pmfviz.errors import InputError
from pmfviz.geometry.hulls import most_facets
from pmfviz.geometry.named import polytope
from pmfviz.geometry.polytope import Polytope
from pmfviz.geometry.projection import onto_simplex
from pmfviz.progress import Progress
from pmfviz.rounding import rounding_error
from pmfviz.scattering.check import check_scattering, holds_every_vertex
from pmfviz.scattering.report import ScatteringReport, Verdict
from pmfviz.tolerances import COARSEST_VERDICT, VERDICT

_LARGEST_HULL = 500_000  # facets, by the upper bound theorem


@dataclass(frozen=True, eq=False)
class NMFReport:
    """NMF.SS.i/ii as a report on the simplex, with the two older conditions.

    `purity` is Lin's purity level, the largest a for which the simplex's points with |x| <= a lie
    in the hull of the scaled samples; None where that takes too large a hull.
    `separable`: some sample lies on each axis. `scaled` holds the nonzero samples, each with sum 1.
    """

    scattering: ScatteringReport
    purity: float | None
    separable: bool
    scaled: Array

    @property
    def ss1(self) -> Verdict:
        return self.scattering.ss1

    @property
    def ss2(self) -> Verdict:
        return self.scattering.ss2


def check_nmf(
    samples: Any,
    *,
    tol: float | None = None,
    time_limit: float = 30.0,
    progress: Progress | None = None,
) -> NMFReport:
    """Check nonnegative samples, whose cone is what counts. Options as in `check_scattering`.

    >>> report = check_nmf([[2, 0, 0], [0, 5, 0], [0, 0, 1], [1, 1, 1]])
    >>> print(report.ss2, report.separable, report.purity)
    holds True 1.0
    """
    samples = as_matrix(samples, "samples")
    error = rounding_error(samples)
    if len(negative := np.argwhere(samples < -error - VERDICT * samples.max())):
        raise InputError(
            f"samples{negative[0].tolist()} is negative, and NMF's conditions are for nonnegative "
            "samples. Use check_scattering with a signed polytope."
        )
    # Zero is in every cone, and a sample that is zero but for rounding has no direction.
    samples = samples[samples.sum(axis=1) > 1e3 * error.sum()].clip(min=0)
    if not len(samples):
        raise InputError("Every sample is zero. Give samples with a positive entry.")
    sums = samples.sum(axis=1, keepdims=True)
    scaled, simplex = samples / sums, polytope("simplex", samples.shape[1])
    frame = simplex.ellipsoid.frame
    if tol is None:
        moved = 4 * np.linalg.norm(error) * np.linalg.norm(frame.dual, 2) / np.median(sums)
        tol = float(np.clip(moved, VERDICT, COARSEST_VERDICT))
    report = check_scattering(scaled, simplex, tol=tol, time_limit=time_limit, progress=progress)
    points = frame.to_local(scaled)
    separable = holds_every_vertex(points, simplex, tol * simplex.dim)
    return NMFReport(
        report, 1.0 if separable else _purity(points, simplex, report), separable, scaled
    )


def _purity(points: Array, simplex: Polytope, report: ScatteringReport) -> float | None:
    """The least norm of a point of the simplex beyond some facet of the hull."""
    rank, (low, high) = simplex.dim, report.margin_bounds
    if report.ss1 != Verdict.HOLDS:
        known = high - low <= 1e-6
        return float(np.sqrt(1 / rank + high**2 / (rank * (rank - 1)))) if known else None
    points = np.unique(points[np.linalg.norm(points, axis=1) >= 1 - 2 * report.tol], axis=0)
    if rank > 5 and most_facets(len(points), rank - 1) > _LARGEST_HULL:
        return None
    try:
        planes = np.unique(ConvexHull(points).equations, axis=0)
    except QhullError:
        return None
    normals, levels = simplex.frame.dual @ planes[:, :-1].T, -planes[:, -1]
    # The simplex's own facets have nothing beyond them.
    cutting = normals.max(axis=0) > levels + rank**2 * report.tol
    normals, levels = normals[:, cutting], levels[cutting]
    # The shortest point beyond a plane is the projection of some multiple of its normal.
    short, long = np.full(len(levels), -10.0), np.full(len(levels), 10.0)
    for _ in range(50):
        middle = (short + long) / 2
        beyond = (normals * onto_simplex(np.exp(middle) * normals)).sum(axis=0) >= levels
        short, long = np.where(beyond, short, middle), np.where(beyond, middle, long)
    return float(np.linalg.norm(onto_simplex(np.exp(long) * normals), axis=0).min(initial=1))
