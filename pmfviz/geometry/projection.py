"""Nearest points of polytopes.

The closed forms take NumPy arrays and torch tensors alike, with one point in each *column*:
sums over a few long rows are several times faster than over many short ones.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from array_api_compat import array_namespace

from pmfviz.arrays import Array, Indices, blocks, unit_rows
from pmfviz.geometry.frame import Frame
from pmfviz.geometry.hulls import support
from pmfviz.geometry.nonnegative import nonnegative_weights
from pmfviz.geometry.stopping import checkpoint

_MOST_FACES = 200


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
        checkpoint()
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
    weights = nonnegative_weights(np.column_stack([rows, bounds / scale]), target)[0]
    active = np.flatnonzero(weights)
    return np.linalg.lstsq(rows[active], bounds[active])[0], active


def facet_projector(frame: Frame, facets: Array) -> Callable[[Any], Any]:
    """Projects columns onto the polytope that has these facets in this frame."""
    flat = len(frame.basis) < len(frame.origin)
    axes = np.linalg.qr(frame.basis.T)[0] if flat else np.eye(len(frame.origin))
    normals = facets @ frame.dual.T @ axes
    onto_facets = HalfspaceProjection(unit_rows(normals), 1 / np.linalg.norm(normals, axis=1))

    def project(columns: Any) -> Any:
        if not isinstance(columns, np.ndarray):
            return columns.new_tensor(project(columns.cpu().numpy()))
        start = (columns.T - frame.origin) @ axes
        nearest = onto_facets(start)
        # On very thin polytopes rounding can leave a point just outside.
        nearest /= np.maximum(1, support(normals, nearest)[0])[:, None]
        untouched = (nearest == start).all(axis=1) & (not flat)
        landed = frame.with_true_zeros(frame.origin + nearest @ axes.T)
        return np.where(untouched, columns, landed.T)

    return project


class HalfspaceProjection:
    """Projects rows onto normals @ x <= bounds, whose normals have length 1.

    Many points land on one face. Faces are learnt from a few points and then tried on all, also
    in later calls.
    """

    def __init__(self, normals: Array, bounds: Array) -> None:
        self.normals, self.bounds = normals, bounds
        self._faces: dict[tuple[int, ...], Array] = {}
        self._stacked: Array | None = None
        self._worth_trying = True

    def __call__(self, points: Array) -> Array:
        result, normals, bounds = points.copy(), self.normals, self.bounds
        for block in blocks(len(points), len(normals) // 8):
            checkpoint()
            part = result[block]
            pending = np.flatnonzero((normals @ part.T > bounds[:, None]).any(axis=0))
            pending = self._land_on_known(part, pending)
            while len(pending):
                hits: Counter[tuple[int, ...]] = Counter()
                probes, pending = np.split(pending, [max(64, len(pending) // 200)])
                for index in probes:
                    move, active = least_distance(normals, bounds - normals @ part[index])
                    part[index] += move
                    hits[tuple(active)] += 1
                room = _MOST_FACES - len(self._faces)
                new = [face for face, _ in hits.most_common(room) if face not in self._faces]
                if new:
                    self._faces |= {face: self._face_maps(face) for face in new}
                    self._stacked = None
                if len(pending) and (common := [face for face in hits if hits[face] > 1]):
                    pending = self._land(part, pending, np.array([*map(self._face_maps, common)]))
        return result

    def _land_on_known(self, points: Array, pending: Indices) -> Indices:
        if not (self._faces and self._worth_trying):
            return pending
        if self._stacked is None:
            self._stacked = np.array([*self._faces.values()])
        left = self._land(points, pending, self._stacked)
        # In high dimensions, hardly two points share a face.
        self._worth_trying = len(self._faces) < _MOST_FACES or 2 * len(left) <= len(pending)
        return left

    def _face_maps(self, face: tuple[int, ...]) -> Array:
        """Two maps of (point, 1): to the move onto the face's flat, and to its multipliers."""
        if face in self._faces:
            return self._faces[face]
        rows, dim = list(face), self.normals.shape[1]
        inverse = np.linalg.pinv(self.normals[rows])
        maps = np.zeros((2, dim, dim + 1))
        maps[0] = inverse @ np.column_stack([self.normals[rows], -self.bounds[rows]])
        maps[1, : len(rows)] = (inverse.T @ maps[0])[:dim]
        return maps

    def _land(self, points: Array, pending: Indices, faces: Array) -> Indices:
        """Move the pending points whose projection lies on one of the faces; return the others."""
        left, dim = [pending[:0]], points.shape[1]
        for block in blocks(len(pending), 4 * len(faces) * dim):
            checkpoint()
            rows = pending[block]
            columns = np.vstack([points[rows].T, np.ones(len(rows))])
            found = (faces.reshape(-1, dim + 1) @ columns).reshape(len(faces), 2, dim, -1)
            moves, pressed = found[:, 0], found[:, 1].min(axis=1) >= 0
            # With no negative multiplier a move is at most the true distance, so the longest wins.
            lengths = np.einsum("fdn,fdn->fn", moves, moves) * pressed
            best, each = lengths.argmax(axis=0), np.arange(len(rows))
            landed = points[rows] - moves[best, :, each]
            inside = (self.normals @ landed.T <= self.bounds[:, None] * (1 + 1e-12)).all(axis=0)
            inside &= pressed[best, each]
            points[rows[inside]] = landed[inside]
            left.append(rows[~inside])
        return np.concatenate(left)
