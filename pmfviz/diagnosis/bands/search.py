"""Feasible simplices in any dimension, by pushing one coordinate of one corner at a time."""

from itertools import product

import numpy as np
from scipy.optimize import minimize

from pmfviz.arrays import Array, Indices
from pmfviz.subsampling import some_rows

_EVERY_DIRECTION = 5  # the highest rank at which each corner is pushed towards each other one
_ROWS = 3000
_ROUNDS = 4
_STEPS = 25
_HALVINGS = 12
_FEASIBLE = -1e-7


def feasible_by_search(inner: Array, limits: Array) -> list[Array]:
    """For each corner, feasible points. `limits` @ corner >= 0, and all rows sum to 1."""
    rank = inner.shape[1]
    inner = np.vstack([inner[_extremes(inner)], some_rows(inner, _ROWS)])
    found: list[Array] = [np.eye(rank)]
    for corner, coordinate, sign in product(range(rank), range(rank), (1, -1)):
        if corner == coordinate or rank <= _EVERY_DIRECTION:
            aim = np.zeros((rank, rank))
            aim[corner, coordinate] = sign
            found.append(_pushed(inner, limits, aim))
    return list(np.stack(found, axis=1))


def _extremes(rows: Array) -> Indices:
    """The numbers of the rows that bind first: those with the least ratio of two coordinates."""
    ratios = ((rows + 1e-9) / (column[:, None] + 1e-9) for column in rows.T)
    return np.unique([each.argmin(axis=0) for each in ratios])


def _pushed(inner: Array, limits: Array, aim: Array) -> Array:
    """Corners, one a row, that go far along `aim`. Rows join the problem when they are violated."""
    samples, features = _extremes(inner), _extremes(limits)
    start: Array = np.eye(len(aim))
    for _ in range(_ROUNDS):
        corners = _optimum(inner[samples], limits[features], aim)
        if _is_feasible(inner, limits, corners):
            return corners
        samples = np.union1d(samples, (inner @ np.linalg.pinv(corners)).argmin(axis=0))
        features = np.union1d(features, (limits @ corners.T).argmin(axis=0))
    for _ in range(_HALVINGS):
        middle = (start + corners) / 2
        start, corners = (
            (middle, corners) if _is_feasible(inner, limits, middle) else (start, middle)
        )
    return start


def _is_feasible(inner: Array, limits: Array, corners: Array) -> bool:
    lowest = min((inner @ np.linalg.pinv(corners)).min(), (limits @ corners.T).min())
    # Corners that have changed places would blur each other's bands.
    return bool(lowest > _FEASIBLE and (corners.argmax(axis=1) == np.arange(len(corners))).all())


def _optimum(inner: Array, limits: Array, aim: Array) -> Array:
    rank = len(aim)
    identity = np.eye(rank)
    profiles, sums = np.kron(identity, limits), np.kron(identity, np.ones(rank))

    def shares(flat: Array) -> Array:
        return (inner @ np.linalg.pinv(flat.reshape(rank, rank))).ravel()

    def slopes(flat: Array) -> Array:
        inverse = np.linalg.pinv(flat.reshape(rank, rank))
        return -np.kron(inner @ inverse, inverse.T)

    result = minimize(
        lambda flat: (-aim.ravel() @ flat, -aim.ravel()),
        identity.ravel(),
        jac=True,
        method="SLSQP",
        constraints=[
            {"type": "eq", "fun": lambda flat: sums @ flat - 1, "jac": lambda _: sums},
            {"type": "ineq", "fun": lambda flat: profiles @ flat, "jac": lambda _: profiles},
            {"type": "ineq", "fun": shares, "jac": slopes},
        ],
        options={"maxiter": _STEPS, "ftol": 1e-9},
    )
    return result.x.reshape(rank, rank) if np.isfinite(result.x).all() else identity
