"""The state that all methods of the scattering check share.

Here the MVIE is the unit ball. The samples reach h(u) = max x·u along a unit direction u, and the
margin is the least h.
"""

import time

import numpy as np
from scipy.spatial import KDTree

from pmfviz.arrays import Array, Indices, Mask, unit_rows
from pmfviz.geometry.caching import lazy
from pmfviz.geometry.ellipsoid import InscribedEllipsoid
from pmfviz.geometry.hulls import support
from pmfviz.geometry.stopping import Watch
from pmfviz.tolerances import EPSILON


class Search:
    """Upper bounds and witnesses, gathered from every direction that any method tries."""

    def __init__(
        self,
        points: Array,
        ellipsoid: InscribedEllipsoid,
        tol: float,
        time_limit: float,
        watch: Watch,
    ) -> None:
        self.points, self.ellipsoid, self.tol = points, ellipsoid, tol
        self.dim = points.shape[1]
        # Tilting a facet by θ moves it by θ²/2, so contacts this close cannot be told apart.
        self.same_contact = 2 * np.sqrt(2 * tol)
        self.lower, self.upper = 0.0, np.inf
        self.weakest = np.eye(self.dim)[0]
        self.stray: Array | None = None  # where the hull touches the ball and P does not
        self.no_strays = False  # proven
        self._time_limit, self._watch = time_limit, watch

    @property
    def fails(self) -> bool:
        return self.upper < 1 - self.tol

    @lazy
    def contacts(self) -> Array:
        return self.ellipsoid.contact_directions(self.tol)

    @lazy
    def _contact_tree(self) -> KDTree:
        return KDTree(self.contacts)

    def at_contact(self, directions: Array) -> Mask:
        """Which unit directions count as a contact of the polytope itself."""
        distance, _ = self._contact_tree.query(directions, distance_upper_bound=self.same_contact)
        return np.isfinite(distance)

    def probe(self, directions: Array) -> tuple[Array, Indices]:
        """Measure h along unit directions; also gives the samples that reach farthest."""
        heights, farthest = support(self.points, directions)
        if len(heights) and heights.min() < self.upper:
            self.upper, self.weakest = float(heights.min()), directions[heights.argmin()]
        return heights, farthest

    def probe_facets(self, normals: Array) -> None:
        """Like `probe`, for normals of true facets of the hull: these can witness against SS.ii."""
        normals = unit_rows(normals)
        touching = normals[self.probe(normals)[0] <= 1 + self.tol]
        if len(touching) and not self.fails and self.stray is None:
            self.stray = next(iter(touching[~self.at_contact(touching)]), None)

    def has_time(self, share: float = 1.0) -> bool:
        """Whether less than `share` of the time limit is spent. Raises `Stopped` if asked to."""
        self._watch.check()
        return self.time_left(share) > 0

    def time_left(self, share: float) -> float:
        return share * self._time_limit - (time.monotonic() - self._watch.start)

    def report(self, done: float) -> None:
        """Tell the caller how far the proof is. The time that is spent counts too."""
        spent = (time.monotonic() - self._watch.start) / max(self._time_limit, EPSILON)
        self._watch.done = max(self._watch.done, done, spent)
