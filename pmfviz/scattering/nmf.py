"""The conditions of nonnegative matrix factorization: PMF's conditions on the simplex."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial import QhullError

from pmfviz.arrays import Array, as_matrix, as_number
from pmfviz.errors import InputError, Stopped
from pmfviz.geometry.named import polytope
from pmfviz.geometry.polytope import Polytope
from pmfviz.geometry.projection import onto_simplex
from pmfviz.geometry.qhull import convex_hull, most_facets
from pmfviz.geometry.stopping import watching
from pmfviz.progress import Progress
from pmfviz.scattering.check import GRACE, check_scattering
from pmfviz.scattering.report import ScatteringReport, Verdict
from pmfviz.tolerances import VERDICT

_LARGEST_HULL = 500_000  # facets, by the upper bound theorem
_ALWAYS_HULLED_RANK = 5
_ROUND_OFF = 1e-6  # of a row's size, as float32 leaves it
_SAME_MARGIN = 1e-6


@dataclass(frozen=True, eq=False)
class NMFReport:
    """NMF.SS.i/ii as a report on the simplex, with the two older conditions.

    Attributes
    ----------
    scattering : ScatteringReport
        The report on `scaled`.
    purity : float or None
        Lin's purity level: the largest a for which the simplex's points with |x| <= a lie in the
        hull of `scaled`. None where that takes too large a hull, or too long.
    separable : bool
        Whether some sample lies on each axis.
    scaled : ndarray of shape (N, r)
        The samples that are not zero, each with sum 1.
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
    n_jobs: int = -1,
    progress: Progress | None = None,
) -> NMFReport:
    """Decide NMF's scattering conditions for the cone of nonnegative samples.

    Only a sample's direction counts: rows of zeros are passed over, and scaling any other row
    changes nothing.

    Parameters
    ----------
    samples : array-like of shape (N, r)
        One sample a row.
    tol : float, default 1e-9
        A share of the MVIE's radius. Rounding keeps zeros, and so the samples on the facets.
    time_limit : float, default 30
        After this many seconds, what is not proven is "undecided".
    n_jobs : int, default -1
        As in `check_scattering`.
    progress : callable, optional
        Called with the share of the work that is done. Returning False ends it likewise.

    Returns
    -------
    NMFReport
        The verdicts `ss1` and `ss2`, Lin's `purity`, and whether the samples are `separable`.

    Examples
    --------
    >>> report = check_nmf([[2, 0, 0], [0, 5, 0], [0, 0, 1], [1, 1, 1]])
    >>> print(report.ss2, report.separable, report.purity)
    holds True 1.0
    """
    time_limit = as_number(time_limit, "time_limit", 0, np.inf)
    with watching(progress, time_limit + GRACE) as watch:
        scaled = _directions(as_matrix(samples, "samples"))
        simplex, tol = polytope("simplex", scaled.shape[1]), VERDICT if tol is None else tol
        report = check_scattering(
            scaled, simplex, tol=tol, time_limit=time_limit, n_jobs=n_jobs, progress=watch.advance
        )
        separable, purity = bool(scaled.max(axis=0).min() >= 1 - report.tol), None
        with suppress(Stopped):
            purity = 1.0 if separable else _purity(simplex.frame.to_local(scaled), simplex, report)
    return NMFReport(report, purity, separable, scaled)


def _directions(samples: Array) -> Array:
    """The rows that are not zero, each with sum 1."""
    sizes = np.abs(samples).max(axis=1)
    negative = samples < -_ROUND_OFF * sizes[:, None]
    if len(places := np.argwhere(negative & (samples < -VERDICT * sizes.max()))):
        raise InputError(
            f"samples{places[0].tolist()} is negative, and NMF's conditions are for nonnegative "
            "samples. Use check_scattering with a signed polytope."
        )
    # The rows left with a negative entry are round-off about zero, and have no direction.
    samples = samples[(sizes > 0) & ~negative.any(axis=1)].clip(min=0)
    if not len(samples):
        raise InputError("Every sample is zero. Give samples with a positive entry.")
    return samples / samples.sum(axis=1, keepdims=True)


def _purity(points: Array, simplex: Polytope, report: ScatteringReport) -> float | None:
    """The least norm of a point of the simplex beyond some facet of the hull."""
    rank, (low, high) = simplex.dim, report.margin_bounds
    if report.ss1 != Verdict.HOLDS:
        known = high - low <= _SAME_MARGIN
        return float(np.sqrt(1 / rank + high**2 / (rank * (rank - 1)))) if known else None
    points = np.unique(points[np.linalg.norm(points, axis=1) >= 1 - 2 * report.tol], axis=0)
    if rank > _ALWAYS_HULLED_RANK and most_facets(len(points), rank - 1) > _LARGEST_HULL:
        return None
    try:
        planes = np.unique(convex_hull(points).equations, axis=0)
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
