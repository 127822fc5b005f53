"""A first MVIE by a barrier method, in steps short enough to be stopped between."""

import numpy as np
from scipy.linalg import polar

from pmfviz.arrays import Array
from pmfviz.geometry.frame import moved_facets
from pmfviz.geometry.stopping import checkpoint

_GAP = 1e-6  # in log det
_CENTRED = 0.5  # Newton's decrement
_MOST_STEPS = 500


def outer_products(rows: Array) -> Array:
    """f fᵀ for each row f, in an orthonormal basis of the symmetric matrices."""
    row, column = np.triu_indices(rows.shape[1])
    return rows[:, row] * rows[:, column] * np.where(row == column, 1, np.sqrt(2))


def symmetric_matrices(coordinates: Array, dim: int) -> Array:
    """The matrices that have these coordinates, on the last axis, in that basis."""
    row, column = np.triu_indices(dim)
    upper = np.zeros((*coordinates.shape[:-1], dim, dim))
    upper[..., row, column] = coordinates * np.where(row == column, 0.5, np.sqrt(0.5))
    return upper + upper.swapaxes(-1, -2)


def solve_with_barrier(facets: Array) -> tuple[Array, Array]:
    """The centre and symmetric shape of the MVIE of facets @ z <= 1, to about four digits.

    Newton's method minimises -w log det C - Σ log((1 - f·c)² - |C f|²) as the weight w grows.
    Each step starts from coordinates in which the ellipsoid so far is the unit ball.
    """
    count, dim = facets.shape
    shift, stretch = np.zeros(dim), 0.5 * np.eye(dim) / np.linalg.norm(facets, axis=1).max()
    basis = symmetric_matrices(np.eye(dim * (dim + 1) // 2), dim)
    flat_basis, trace = basis.reshape(len(basis), -1), np.trace(basis, axis1=1, axis2=2)
    weight = count / dim
    for _ in range(_MOST_STEPS):
        checkpoint()
        rows = moved_facets(facets, shift, stretch)
        room = 1 - (rows**2).sum(axis=1)
        slopes = np.hstack([outer_products(rows), rows]) * (2 / room[:, None])
        moment = (rows.T * (2 / room)) @ rows
        hessian = slopes.T @ slopes
        hessian[:-dim, :-dim] += (basis @ moment).reshape(len(basis), -1) @ flat_basis.T
        hessian[:-dim, :-dim] += weight * np.eye(len(basis))
        hessian[-dim:, -dim:] -= moment
        pull = np.append(weight * trace, np.zeros(dim)) - slopes.sum(axis=0)
        step = np.linalg.solve(hessian, pull)
        change, move = symmetric_matrices(step[:-dim], dim), step[-dim:]
        stride = _best_stride(rows, change, move, weight)
        shift, stretch = shift + stride * move @ stretch, stretch + stride * change @ stretch
        if step @ pull < _CENTRED**2:
            if count / weight < _GAP:
                break
            weight *= 8
    return shift, polar(stretch)[1]


def _best_stride(rows: Array, change: Array, move: Array, weight: float) -> float:
    strides = 0.7 ** np.arange(30)[:, None]
    turned, growth = rows @ change, 1 + strides * np.linalg.eigvalsh(change)
    slack = 1 - strides * (rows @ move)
    reach = (rows**2).sum(axis=1) + 2 * strides * (rows * turned).sum(axis=1)
    room = slack**2 - reach - strides**2 * (turned**2).sum(axis=1)
    inside = (np.minimum(slack, room).min(axis=1) > 0) & (growth.min(axis=1) > 0)
    gains = weight * np.log(growth[inside]).sum(axis=1) + np.log(room[inside]).sum(axis=1)
    return float(strides[inside][gains.argmax(), 0]) if inside.any() else 0.0
