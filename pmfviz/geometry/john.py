"""The maximum volume inscribed ellipsoid of facets @ z <= 1, and John's proof of it."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from pmfviz.arrays import Array, unit_rows
from pmfviz.geometry.barrier import outer_products, solve_with_barrier, symmetric_matrices
from pmfviz.geometry.frame import moved_facets
from pmfviz.geometry.hulls import beyond_floating_point
from pmfviz.geometry.nonnegative import nonnegative_weights
from pmfviz.geometry.projection import least_distance
from pmfviz.geometry.stopping import checkpoint
from pmfviz.tolerances import CERTIFICATE

# CVXPY cannot be interrupted, so it gets the polytopes that it solves in a fraction of a second.
_CVXPY_DIM = 12
_CVXPY_NUMBERS = 3000
_SETTLED = 1e-12
_USUAL_STEPS, _MOST_STEPS = 30, 100


@dataclass(frozen=True, eq=False)
class JohnCertificate:
    """Unit vectors u and weights c >= 0 with Σ c u = 0 and Σ c u uᵀ = I, up to `residual`.

    The vectors are the contact points in the coordinates that make the ellipsoid the unit ball.
    """

    directions: Array
    weights: Array
    residual: float


def john_certificate(directions: Array) -> JohnCertificate:
    """The weights that best meet John's conditions on the given unit vectors."""
    system, target = _john_system(directions)
    # Equal weights are the natural answer where many are possible, as on symmetric polytopes.
    weights = np.full(len(directions), directions.shape[1] / len(directions))
    if np.linalg.norm(weights @ system - target) > CERTIFICATE:
        weights = nonnegative_weights(system, target)[0]
    return JohnCertificate(directions, weights, float(np.linalg.norm(weights @ system - target)))


_passing = ContextVar("passing", default=False)


@contextmanager
def in_passing() -> Iterator[None]:
    """For polytopes that are shown once and never sampled, as during a drag.

    The barrier's start leads to the same ellipsoid sooner, in axes that differ by about 1e-6.
    """
    token = _passing.set(True)
    try:
        yield
    finally:
        _passing.reset(token)


def inscribe(facets: Array) -> tuple[Array, Array]:
    """The MVIE {shift + u @ stretch : |u| <= 1} of a well-rounded polytope, certified."""
    small = facets.shape[1] <= _CVXPY_DIM and facets.size <= _CVXPY_NUMBERS
    small = small and not _passing.get()
    shift, stretch = solve_with_cvxpy(facets) if small else solve_with_barrier(facets)
    for step in range(1, _MOST_STEPS + 1):
        checkpoint()
        move, reshape, size = _newton_step(moved_facets(facets, shift, stretch))
        shift, stretch = shift + move @ stretch, reshape @ stretch
        # Among nearly parallel facets the steps never die down, and only some can be certified.
        if size < _SETTLED or step >= _USUAL_STEPS:
            rows = moved_facets(facets, shift, stretch)
            reach = np.linalg.norm(rows, axis=1)
            touching = rows[reach > reach.max() - CERTIFICATE]
            if john_certificate(unit_rows(touching)).residual <= CERTIFICATE:
                return shift, stretch / reach.max()
    raise beyond_floating_point("its inscribed ellipsoid could not be certified")


def solve_with_cvxpy(facets: Array) -> tuple[Array, Array]:
    """The MVIE to about four digits."""
    import cvxpy as cp

    dim = facets.shape[1]
    shape, centre = cp.Variable((dim, dim), PSD=True), cp.Variable(dim)
    inside = cp.norm(facets @ shape, axis=1) + facets @ centre <= 1
    try:
        with warnings.catch_warnings():
            # The answer is only a start: it is polished and certified afterwards.
            warnings.filterwarnings("ignore", message="Solution may be inaccurate")
            cp.Problem(cp.Maximize(cp.log_det(shape)), [inside]).solve(
                solver=cp.CLARABEL, accept_unknown=True
            )
    except cp.SolverError as error:
        raise beyond_floating_point("the solver found no inscribed ellipsoid") from error
    if shape.value is None:
        raise beyond_floating_point("the solver found no inscribed ellipsoid")
    return centre.value, shape.value


def _john_system(directions: Array) -> tuple[Array, Array]:
    """Rows (u uᵀ, u) and the target (I, 0), symmetric matrices in an orthonormal basis."""
    dim = directions.shape[1]
    row, column = np.triu_indices(dim)
    return np.hstack([outer_products(directions), directions]), np.concatenate(
        [row == column, np.zeros(dim)]
    )


def _newton_step(facets: Array) -> tuple[Array, Array, float]:
    """One step of sequential quadratic programming from the unit ball.

    The ellipsoid becomes {t + (I + D) u}. A facet with unit normal a at distance 1 + gap then
    asks for aᵀD a + a·t <= gap, to first order, and log det (I + D) is to grow.
    """
    dim = facets.shape[1]
    gaps = 1 / np.linalg.norm(facets, axis=1) - 1
    near = gaps < gaps.min() + 0.1
    directions, gaps = unit_rows(facets[near]), gaps[near]
    system, gradient = _john_system(directions)
    touching = gaps < gaps.min() + max(CERTIFICATE / 10, 1e3 * abs(gaps.min()), 1e-3)
    weights = np.zeros(len(gaps))
    # Charging for the gap keeps the weight off facets that only come close.
    weights[touching] = nonnegative_weights(
        np.column_stack([system[touching], 1e3 * (gaps[touching] - gaps.min())]),
        np.append(gradient, 0),
    )[0]
    checkpoint()
    outer = system[:, :-dim]
    # The Lagrangian's Hessian, made definite by terms that vanish on the touching facets.
    hessian = 2 * (system.T * weights) @ system + 1e-6 * np.eye(len(gradient))
    hessian[:-dim, :-dim] += 2 * np.eye(outer.shape[1]) - (outer.T * weights) @ outer
    factor = np.linalg.cholesky(hessian)
    free = solve_triangular(factor, gradient + 2 * (weights * gaps) @ system, lower=True)
    rows = solve_triangular(factor, system.T, lower=True).T
    correction, _ = least_distance(rows, gaps - rows @ free)
    step = solve_triangular(factor.T, free + correction, lower=False)
    size = float(np.linalg.norm(step))
    step *= min(1.0, 0.2 / max(size, 1e-300))
    return step[-dim:], np.eye(dim) + symmetric_matrices(step[:-dim], dim), size
