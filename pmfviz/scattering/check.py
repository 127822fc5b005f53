"""Decide PMF.SS.i and PMF.SS.ii."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from pmfviz.arrays import Array, as_count, as_matrix, as_number, unit_rows
from pmfviz.errors import InputError, LimitError, Stopped
from pmfviz.geometry.polytope import Polytope, require_polytope
from pmfviz.geometry.stopping import checkpoint, watching
from pmfviz.progress import Progress
from pmfviz.rounding import decimals_of, rounding_error
from pmfviz.scattering.explore import explore
from pmfviz.scattering.report import ScatteringReport, Verdict
from pmfviz.scattering.search import Search
from pmfviz.subsampling import some_rows
from pmfviz.tolerances import COARSEST_VERDICT, EPSILON, ROUNDING_GROWTH, VERDICT

MAX_DIM = 100
GRACE = 0.3  # seconds past the time limit in which the step under way may finish
_FARTHEST = 1e12  # outliers fail the check anyway; held at this distance, they cannot overflow it


def check_scattering(
    samples: Any,
    polytope: Polytope,
    *,
    tol: float | None = None,
    time_limit: float = 30.0,
    margin_within: float | None = None,
    n_jobs: int = -1,
    progress: Progress | None = None,
) -> ScatteringReport:
    """Decide whether samples are sufficiently scattered in a polytope.

    PMF.SS.i asks that they lie in the polytope and that their hull contains its MVIE. PMF.SS.ii
    asks that the hull touches the MVIE only where the polytope does.

    Parameters
    ----------
    samples : array-like of shape (N, r)
        One sample a row.
    polytope : Polytope
        Of up to 100 dimensions.
    tol : float, optional
        A share of the MVIE's radius, up to 0.1. By default it follows the precision with which
        the samples and the polytope were written, from 1e-9 to 0.01.
    time_limit : float, default 30
        After this many seconds, what is not proven is "undecided".
    margin_within : float, optional
        Above 6 dimensions a failure is shown long before the margin is known. With this, the
        check goes on while the time lasts, until `margin_bounds` are this close.
    n_jobs : int, default -1
        How many processes share a proof that takes long, in 13 dimensions or more. -1 stands
        for every core.
    progress : callable, optional
        Called with the share of the work that is done. Returning False ends it likewise.

    Returns
    -------
    ScatteringReport

    Examples
    --------
    >>> from pmfviz import polytope
    >>> report = check_scattering([[1, 0], [0, 1], [-1, 0], [0, -1]], polytope("antisparse", 2))
    >>> print(report.ss1, round(report.margin, 4))
    fails 0.7071
    """
    time_limit = as_number(time_limit, "time_limit", 0, np.inf)
    tol = None if tol is None else as_number(tol, "tol", 1e-12, 0.1)
    if margin_within is not None:
        margin_within = as_number(margin_within, "margin_within", 0, 1)
    if as_count(n_jobs, "n_jobs", lowest=-1) == 0:
        raise InputError("n_jobs must be a number of processes, or -1 for every core.")
    if require_polytope(polytope).affine_dim > MAX_DIM:
        raise LimitError(f"Scattering is checked up to dimension {MAX_DIM}, not {polytope.dim}.")
    undecided, search, blur = Verdict.UNDECIDED, None, 0.0
    report = ScatteringReport(undecided, undecided, 1.0, (0.0, 1.0), None, np.arange(0), VERDICT)
    with watching(progress, time_limit + GRACE) as watch, suppress(Stopped):
        samples = as_matrix(samples, "samples", polytope.dim)
        report = replace(report, tol=tol or default_tol(samples, polytope))
        outside = np.flatnonzero(~polytope.contains(samples, report.tol))
        if len(outside):
            blur = 0.0 if tol else _rounding_that_explains(samples, samples[outside], polytope)
            report = replace(report, outside=outside, rounded=blur > 0)
            report = _with_overshoot(report, samples[outside], polytope)
        points = polytope.ellipsoid.frame.to_local(samples)
        points.clip(-_FARTHEST, _FARTHEST, out=points)
        search = Search(points, polytope.ellipsoid, report.tol, time_limit, watch)
        explore(search, polytope, not len(outside), margin_within, n_jobs)
    if len(report.outside) and not report.rounded:
        report = replace(report, ss1=Verdict.FAILS, ss2=Verdict.FAILS)
    return report if search is None else _concluded(report, search, blur)


def default_tol(samples: Array, polytope: Polytope) -> float:
    """How far rounding may have moved a sample or a facet, where the MVIE is the unit ball."""
    ellipsoid = polytope.ellipsoid
    saved = 2 * _in_ball(rounding_error(samples, _pause), polytope)
    computed = ROUNDING_GROWTH * _in_ball(EPSILON * np.abs(ellipsoid.center), polytope)
    typed = min(4 * polytope.rounding, COARSEST_VERDICT)
    return max(ellipsoid.tol, computed, typed, saved if saved <= COARSEST_VERDICT else 0.0)


def _pause(_: float) -> None:
    checkpoint()


def _in_ball(error: Array, polytope: Polytope) -> float:
    return float(np.linalg.norm(error @ np.abs(polytope.ellipsoid.frame.dual)))


def _rounding_that_explains(samples: Array, outside: Array, polytope: Polytope) -> float:
    """The samples' rounding in the unit ball, if it can have put all those outside; else 0."""
    error, decimals = rounding_error(samples, _pause), decimals_of(samples, _pause)
    if decimals:
        error = np.maximum(error, 0.5 * 10.0**-decimals)
    for rows in (some_rows(outside, 20), outside):
        excess = rows - polytope.project(rows)
        if np.any((excess**2).sum(axis=1) > np.abs(excess) @ error * (1 + VERDICT)):
            return 0.0
    return _in_ball(error, polytope)


def _with_overshoot(
    report: ScatteringReport, outside: Array, polytope: Polytope
) -> ScatteringReport:
    gauges = polytope.gauge(outside)
    some = np.vstack([some_rows(outside, 200), outside[gauges.argmax()]])
    excess = some - polytope.project(some)
    distances = np.linalg.norm(excess, axis=1)
    radius = np.linalg.norm(polytope.ellipsoid.frame.basis, -2)
    overshoot = float(max(distances.max() / radius, gauges.max() - 1))
    witness = None if report.rounded else unit_rows(excess[distances.argmax()])
    return replace(report, witness=witness, overshoot=overshoot)


def _concluded(report: ScatteringReport, search: Search, blur: float) -> ScatteringReport:
    """Add what the search found. `blur` is the rounding that has put samples outside."""
    # Samples inside P reach no farther than its facets, which touch the ball.
    capped = report.rounded or not len(report.outside) or np.isinf(search.upper)
    margin = float(np.clip(search.upper, 0, 1 if capped else np.inf))
    report = replace(report, margin=margin, margin_bounds=(min(search.lower, margin), margin))
    if report.ss1 == Verdict.FAILS:
        return report

    def pointing(direction: Array) -> Array:
        return unit_rows(search.ellipsoid.frame.dual @ direction)

    if search.upper < 1 - search.tol - blur:
        return replace(
            report, ss1=Verdict.FAILS, ss2=Verdict.FAILS, witness=pointing(search.weakest)
        )
    if report.rounded:
        return report
    if search.lower >= 1 - search.tol:
        report = replace(report, ss1=Verdict.HOLDS)
    if search.stray is not None:
        return replace(report, ss2=Verdict.FAILS, witness=pointing(search.stray))
    return replace(report, ss2=report.ss1) if search.no_strays else report
