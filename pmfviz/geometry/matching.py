"""The rotations and reflections that take some points near to others.

Such a map is fixed by where it takes a basis among the points. The search tries images for one
basis point after another, and turns back as soon as some point has no possible image left
(as Plesken and Souvignier do for lattices).
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import orthogonal_procrustes
from scipy.spatial import KDTree

from pmfviz.arrays import Array, Indices, Mask
from pmfviz.geometry.stopping import checkpoint
from pmfviz.subsampling import some_rows

_WITNESSES = 40  # points beside the basis that steer the search
_LISTED_DIM = 3  # up to here all maps are listed; above, generators of their group
_FARTHEST = 0.2
_INDEPENDENT = 0.35  # of the best choice, for a point that joins the basis

Pairs = tuple[Indices, Indices]  # each watched point, and each target that it may still go to


class Exhausted(Exception):
    """The search ran out of steps."""


class Matching:
    """Orthogonal maps that move each source to within `tol` of a target, and `pinned` no farther.

    Some that miss by a few times as much are given too, as ruling them out takes long.
    Points are rows of length at most 1, and every source is also a target.
    """

    def __init__(
        self, sources: Array, targets: Array, pinned: Array, tol: float, steps: int
    ) -> None:
        self.sources, self.targets, self.pinned = sources, targets, pinned
        self.tol, self.steps, self.dim = tol, steps, len(pinned)
        self.lists_all = self.dim <= _LISTED_DIM
        self.most = min(2 * self.dim**0.5 * tol, max(tol, _FARTHEST))
        self.tree = KDTree(targets, balanced_tree=False)
        basis = _basis(sources, 1.0 if self.lists_all else _INDEPENDENT)
        self.watched = np.vstack([basis, some_rows(sources, _WITNESSES)])
        self.home = self.tree.query(basis)[1]

    def maps(self) -> Iterator[tuple[Array, float]]:
        """Each map, for rows, with the farthest that it leaves a point from its target."""
        lengths = [np.linalg.norm(rows, axis=1) for rows in (self.watched, self.targets)]
        alike = np.abs(lengths[0][:, None] - lengths[1]) <= self.tol
        heights = self.watched @ self.pinned, self.targets @ self.pinned
        alike &= np.abs(heights[0][:, None] - heights[1]) <= 2 * self.tol
        point, target = np.nonzero(alike)
        if self.lists_all:
            yield from self._extensions((point, target), [])
            return
        chain = [(point, target)]
        for level in range(self.dim - 1):
            chain.append(self._narrowed(chain[-1], level, self.home[level]))
        orders: list[Indices] = []
        # The maps that keep the first k basis points are known before those that keep k - 1.
        for level in reversed(range(self.dim)):
            orbit = self._orbit(self.home[level], orders)
            for image in self._images(chain[level], level):
                if orbit[image]:
                    continue
                pairs = self._narrowed(chain[level], level, image)
                found = next(self._extensions(pairs, [*self.home[:level], image]), None)
                if found is not None:
                    yield found
                    orders.append(self._nearest(self.targets @ found[0], max(self.tol, found[1])))
                    orbit = self._orbit(self.home[level], orders)

    def _images(self, pairs: Pairs, level: int) -> Indices:
        return pairs[1][pairs[0] == level]

    def _narrowed(self, pairs: Pairs, level: int, image: int) -> Pairs:
        """The pairs that keep their inner product with this basis point and its image."""
        checkpoint()
        self.steps -= 1
        if self.steps < 0:
            raise Exhausted
        point, target = pairs
        before, after = self.watched @ self.watched[level], self.targets @ self.targets[image]
        kept = np.abs(before[point] - after[target]) <= 2 * self.tol
        return point[kept], target[kept]

    def _extensions(self, pairs: Pairs, images: list[int]) -> Iterator[tuple[Array, float]]:
        level = len(images)
        if not np.bincount(pairs[0], minlength=len(self.watched)).all():
            return
        if level == self.dim:
            if (found := self._fitted(self.targets[images])) is not None:
                yield found
            return
        choices = self._images(pairs, level)
        # The images that keep inner products best go first.
        products = self.targets[choices] @ self.targets[images].T
        misfits = np.abs(products - self.watched[:level] @ self.watched[level]).sum(axis=1)
        for image in choices[np.argsort(misfits, kind="stable")]:
            yield from self._extensions(self._narrowed(pairs, level, image), [*images, image])

    def _fitted(self, images: Array) -> tuple[Array, float] | None:
        """The map with these images of the basis, refitted to all sources, if it is near enough."""
        given = np.vstack([self.watched[: self.dim], self.pinned])
        wanted = np.vstack([images, self.pinned])
        turn = orthogonal_procrustes(given, wanted, check_finite=False)[0]
        for points in (self.watched, self.sources):
            nearest = self._nearest(points @ turn, 2 * self.most)
            if nearest.max() == len(self.targets):
                return None
        given, wanted = np.vstack([given, self.sources]), np.vstack([wanted, self.targets[nearest]])
        turn = orthogonal_procrustes(given, wanted, check_finite=False)[0]
        error = float(np.linalg.norm(given @ turn - wanted, axis=1).max())
        return (turn, error) if error <= self.most else None

    def _nearest(self, points: Array, reach: float) -> Indices:
        """The target near each point, or one past the last where there is none."""
        checkpoint()
        return self.tree.query(points, distance_upper_bound=reach)[1]

    def _orbit(self, start: int, orders: list[Indices]) -> Mask:
        reached = np.zeros(len(self.targets) + 1, dtype=bool)
        reached[[start, -1]] = True
        fresh = np.array([start])
        while len(fresh) and orders:
            fresh = np.unique([order[fresh] for order in orders])
            fresh = fresh[~reached[fresh]]
            reached[fresh] = True
        return reached


def _basis(points: Array, independence: float) -> Array:
    """Points that lie close together, as those have the fewest possible images."""
    rest = points.copy()
    chosen: list[int] = []
    for _ in range(points.shape[1]):
        heights = np.linalg.norm(rest, axis=1)
        fit = np.flatnonzero(heights >= independence * heights.max())
        chosen.append(fit[(points[fit] @ points[chosen[0]] if chosen else heights[fit]).argmax()])
        across = rest[chosen[-1]] / heights[chosen[-1]]
        rest -= np.outer(rest @ across, across)
    return points[chosen]
