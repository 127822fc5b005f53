"""The corners of all triangles between two polygons: Borgen and Kowalski's construction.

If a corner is feasible, so is every point beyond it on the ray from inside the inner polygon. So
each ray holds one interval, which ends on the outer polygon.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import ConvexHull

from pmfviz.arrays import Array, Mask, unit_rows

_RAYS = 120
_HALVINGS = 20
_REFINEMENTS = 7
_STRAIGHT = 1e-4
_TOUCHING = 1e-9


def feasible_in_plane(inner: Array, outer: Array) -> tuple[list[Array], list[Array]]:
    """For each of the fit's corners: the feasible points on its region's edge, and its outline.

    Points are rows of three coordinates that sum to 1.
    """
    hull = inner[ConvexHull(inner[:, :2]).vertices, :2]
    centre = hull.mean(axis=0)
    # The fit's own triangle is feasible, whatever the rounding of the polygons says.
    nest = _Nest.of((hull - centre) * (1 - _TOUCHING), (outer[:, :2] - centre) * (1 + _TOUCHING))
    corners = _angles(np.eye(3, 2) - centre)
    # A region can be a single point: at a corner of the fit or of the outer polygon.
    even = np.linspace(-np.pi, np.pi, _RAYS, endpoint=False)
    angles = np.unique(np.concatenate([even, corners, _angles(outer[:, :2] - centre)]))
    angles = np.unique(np.concatenate([angles, nest.ends_of_regions(angles)]))
    angles, near = nest.inner_edge(angles)
    far = nest.on_outer(angles)
    feasible = nest.is_corner(far) | np.isin(angles, corners)
    owner = _owners(angles, feasible, corners)
    regions, outlines = [], []
    for k in range(3):
        turns = _wrapped(angles - corners[k])
        own = feasible & (owner == k)
        between = np.flatnonzero((turns >= turns[own].min()) & (turns <= turns[own].max()))
        between = between[np.argsort(turns[between])]
        regions.append(np.vstack([far[own], near[own]]))
        outlines.append(np.vstack([far[between], near[between[::-1]], far[between[:1]]]))

    def lifted(points: Array) -> Array:
        return np.column_stack([points + centre, 1 - (points + centre).sum(axis=1)])

    return [*map(lifted, regions)], [*map(lifted, outlines)]


@dataclass(frozen=True, eq=False)
class _Nest:
    """Two polygons around the origin. Each has the facets `normals @ x <= 1`."""

    inner: Array
    inner_normals: Array
    outer_normals: Array

    @staticmethod
    def of(inner: Array, outer: Array) -> "_Nest":
        facets = (ConvexHull(polygon).equations for polygon in (inner, outer))
        return _Nest(inner, *(-rows[:, :2] / rows[:, 2:] for rows in facets))

    def on_outer(self, angles: Array) -> Array:
        rays = np.column_stack([np.cos(angles), np.sin(angles)])
        return rays / (rays @ self.outer_normals.T).max(axis=1, keepdims=True)

    def is_corner(self, points: Array) -> Mask:
        """Run both tangents on to the outer polygon: the third side must stay clear."""
        towards = self.inner - points[:, None]
        turns = np.arctan2(_cross(-points[:, None], towards), -(points[:, None] * towards).sum(2))
        right, left = (
            self._exit(self.inner[touching], self.inner[touching] - points)
            for touching in (turns.argmin(axis=1), turns.argmax(axis=1))
        )
        return _cross((left - right)[:, None], self.inner - right[:, None]).min(axis=1) >= 0

    def _exit(self, starts: Array, directions: Array) -> Array:
        room = (1 - starts @ self.outer_normals.T).clip(min=1e-300)
        speed = (directions @ self.outer_normals.T / room).max(axis=1, keepdims=True)
        return starts + directions / speed.clip(min=1e-300)

    def ends_of_regions(self, angles: Array) -> Array:
        """The last feasible angle, wherever a feasible ray has a neighbour that is not."""
        feasible = self.is_corner(self.on_outer(angles))
        ends = feasible != np.roll(feasible, -1)
        first, second = angles[ends], np.append(angles[1:], angles[0] + 2 * np.pi)[ends]
        good, bad = np.where(feasible[ends], [first, second], [second, first])
        for _ in range(_HALVINGS):
            middle = (good + bad) / 2
            works = self.is_corner(self.on_outer(middle))
            good, bad = np.where(works, middle, good), np.where(works, bad, middle)
        return _wrapped(good)

    def inner_edge(self, angles: Array) -> tuple[Array, Array]:
        """These rays, and more where the regions' inner edge bends; and that edge on each."""
        near = self._innermost(self.on_outer(angles))
        for _ in range(_REFINEMENTS):
            chords = unit_rows(near[2:] - near[:-2])
            bent = np.flatnonzero(np.abs(_cross(chords, near[1:-1] - near[:-2])) > _STRAIGHT)
            gaps = np.union1d(bent, bent + 1)
            between = (angles[gaps] + angles[gaps + 1]) / 2
            near = np.insert(near, gaps + 1, self._innermost(self.on_outer(between)), axis=0)
            angles = np.insert(angles, gaps + 1, between)
        return angles, near

    def _innermost(self, far: Array) -> Array:
        """The innermost feasible point on the ray to each of these; itself if there is none."""
        good, bad = far, far / (far @ self.inner_normals.T).max(axis=1, keepdims=True)
        for _ in range(_HALVINGS):
            middle = (good + bad) / 2
            works = self.is_corner(middle)[:, None]
            good, bad = np.where(works, middle, good), np.where(works, bad, middle)
        return good


def _owners(angles: Array, feasible: Mask, corners: Array) -> Array:
    """Each ray goes to the nearest corner of the fit, and to one in its own region if any is."""
    region = np.cumsum(~feasible) % max(1, (~feasible).sum())
    apart = region[:, None] != region[np.searchsorted(angles, corners)]
    return (np.abs(_wrapped(angles[:, None] - corners)) + np.pi * apart).argmin(axis=1)


def _angles(points: Array) -> Array:
    return np.arctan2(points[:, 1], points[:, 0])


def _wrapped(angles: Array) -> Array:
    return (angles + np.pi) % (2 * np.pi) - np.pi


def _cross(first: Array, second: Array) -> Array:
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]
