"""Nonnegative least squares, in steps short enough to be stopped between."""

import numpy as np
from scipy.optimize import nnls

from pmfviz.arrays import Array
from pmfviz.geometry.stopping import checkpoint
from pmfviz.tolerances import EPSILON

_AT_ONCE = 50_000  # numbers


def nonnegative_weights(rows: Array, target: Array) -> tuple[Array, float]:
    """The w >= 0 that brings w @ rows nearest to the target, and the distance that is left.

    At most one row for each column gets a weight, so many rows are taken in a few at a time.
    """
    checkpoint()
    width = len(target)
    if rows.size <= _AT_ONCE or len(rows) <= 2 * width:
        weights, distance = nnls(rows.T, target, maxiter=100 * width)
        return weights, float(distance)
    weights, distance = np.zeros(len(rows)), float(np.linalg.norm(target))
    while distance > EPSILON:
        checkpoint()
        slopes = rows @ (target - weights @ rows)
        tried = np.union1d(np.flatnonzero(weights), np.argpartition(-slopes, width)[:width])
        found, nearer = nnls(rows[tried].T, target, maxiter=100 * width)
        if nearer >= distance:
            break
        weights[tried], distance = found, float(nearer)
    return weights, distance
