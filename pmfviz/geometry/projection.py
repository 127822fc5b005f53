"""Nearest points of polytopes.

The closed forms take NumPy arrays and torch tensors alike, with one point in each *column*:
sums over a few long rows are several times faster than over many short ones.
"""

from collections import Counter
from typing import Any

import numpy as np
from array_api_compat import array_namespace
from scipy.optimize import nnls

from pmfviz.arrays import Array, Indices, blocks


def simplex_threshold(columns: Any, at_most: bool) -> Any:
    """The θ of each column for which max(column - θ, 0) sums to 1; with `at_most`, θ >= 0.

    Newton's method on a convex, piecewise linear function: exact after at most r steps, and
    much faster than sorting.
    """
    xp = array_namespace(columns)
    lowest = 0.0 if at_most else -np.inf
    even = (columns.sum(axis=-2, keepdims=True) - 1) / columns.shape[-2]
    threshold = xp.maximum(xp.max(columns, axis=-2, keepdims=True) - 1, even).clip(min=lowest)
    previous = None
    for _ in range(columns.shape[-2] + 1):
        excess = (columns - threshold).clip(min=0.0)
        count = xp.sign(excess).sum(axis=-2, keepdims=True)
        total = float(count.sum())
        if total == previous:
            break
        previous = total
        step = (excess.sum(axis=-2, keepdims=True) - 1) / count.clip(min=1.0)
        threshold = (threshold + step).clip(min=lowest)
    return threshold


def onto_simplex(columns: Any, at_most: bool = False) -> Any:
    """Project onto x >= 0 with Σx = 1, or with Σx <= 1."""
    return (columns - simplex_threshold(columns, at_most)).clip(min=0.0)


def onto_l1_ball(columns: Any) -> Any:
    threshold = simplex_threshold(abs(columns), at_most=True)
    return columns - columns.clip(-threshold, threshold)


def least_distance(rows: Array, bounds: Array) -> tuple[Array, Indices]:
    """The shortest x with rows @ x <= bounds, and the rows that hold it (Lawson and Hanson)."""
    scale = -bounds.min()
    if scale <= 0:
        return np.zeros(rows.shape[1]), np.empty(0, dtype=np.intp)
    target = np.zeros(rows.shape[1] + 1)
    target[-1] = -1
    weights = nnls(np.vstack([rows.T, bounds / scale]), target, maxiter=100 * len(target))[0]
    active = np.flatnonzero(weights)
    return np.linalg.lstsq(rows[active], bounds[active])[0], active


def onto_halfspaces(points: Array, normals: Array, bounds: Array) -> Array:
    """Project rows of `points` onto normals @ x <= bounds, whose normals have length 1.

    Many points land on one face. Faces are learnt from a few points and then tried on all.
    """
    result = points.copy()
    for block in blocks(len(points), len(normals) // 8):
        part = result[block]
        pending = np.flatnonzero((normals @ part.T > bounds[:, None]).any(axis=0))
        while len(pending):
            faces: Counter[tuple[int, ...]] = Counter()
            probes, pending = np.split(pending, [max(64, len(pending) // 200)])
            for index in probes:
                move, active = least_distance(normals, bounds - normals @ part[index])
                part[index] += move
                faces[tuple(active)] += 1
            for face, hits in faces.most_common():
                if hits > 1 and face and len(pending):
                    pending = _land_on_face(part, pending, list(face), normals, bounds)
    return result


def _land_on_face(
    points: Array, pending: Indices, face: list[int], normals: Array, bounds: Array
) -> Indices:
    """Move the pending points whose projection lies on `face`; return the others."""
    inverse = np.linalg.pinv(normals[face])
    columns = points[pending].T
    move = inverse @ (normals[face] @ columns - bounds[face, None])
    pressed = np.flatnonzero((inverse.T @ move >= 0).all(axis=0))
    landed = columns[:, pressed] - move[:, pressed]
    inside = (normals @ landed <= bounds[:, None] * (1 + 1e-12)).all(axis=0)
    points[pending[pressed[inside]]] = landed[:, inside].T
    return np.delete(pending, pressed[inside])
