"""The search for the map that mixes the sources and is nearest to a symmetry.

Where the MVIE is the unit ball, symmetries are orthogonal, and they permute the facets f·u <= 1,
which are the vertices of the polar. A map that leaves one of them 2δ outside the polar is exact
for no shape nearer than δ. That δ is the map's distance.
"""

from contextlib import suppress
from math import inf

import numpy as np
from scipy.spatial import KDTree

from pmfviz.arrays import Array, unit_rows
from pmfviz.errors import LimitError
from pmfviz.geometry.hulls import beyond_floating_point, distance_to_hull, support
from pmfviz.geometry.matching import Exhausted, Matching
from pmfviz.geometry.polytope import Polytope
from pmfviz.tolerances import COARSEST_VERDICT, SYMMETRY

MAX_STEPS = 20_000
_BRIEF_STEPS = 150
# A nearly round shape is near to symmetries that take no facet onto another. A brief search
# that matches facets loosely finds those.
_LOOSE = 0.2
_BEYOND = 4  # times its misfit: what a rough reordering of the sources may mix them by
_PLAIN_MIXING = 0.2  # a share of another source that no roughness of a map explains
_MEASURED = 12  # the points that are likeliest to lie farthest out, by each of two bounds

Found = tuple[Array | None, float]  # a matrix and its distance


class MixingMaps:
    """For one polytope. A map counts as a symmetry if its distance is at most `tol`."""

    def __init__(self, polytope: Polytope, offset: bool, tol: float) -> None:
        ellipsoid = polytope.ellipsoid
        frame, flat = ellipsoid.frame, polytope.affine_dim < polytope.dim
        self.facets, self.tree = ellipsoid.facets, KDTree(ellipsoid.facets, balanced_tree=False)
        self.exact = max(SYMMETRY, ellipsoid.tol)
        if self.exact > COARSEST_VERDICT:
            raise beyond_floating_point("its shape is too blurred for the symmetry test")
        self.tol = max(self.exact, tol)
        # A linear map keeps the origin. A flat polytope's hull misses it, so any affine map lifts.
        pinned = np.zeros(polytope.affine_dim) if offset or flat else frame.origin @ frame.dual
        self.pinned = pinned / max(1.0, float(np.linalg.norm(pinned)))
        self.basis = np.vstack([frame.basis, frame.origin]) if flat else frame.basis
        self._best: Found = None, inf

    def nearest(self, sources: Array, whole: bool) -> Found:
        """Among maps that take these facets near to others; measured on them, or on the `whole`."""
        self._best = None, inf
        with suppress(Exhausted):
            self._try(sources, whole, _LOOSE, _BRIEF_STEPS)
        reach = min(_LOOSE, 4 * self.tol)
        while reach > self.exact and self._best[1] > self.exact:
            known = self._best[1] <= self.tol
            try:
                reach = self._try(sources, whole, reach, _BRIEF_STEPS if known else MAX_STEPS)
            except Exhausted:
                if self._best[1] <= self.tol:
                    break
                # Among very many facets, those that match closely must do.
                reach /= 2
                if reach < self.tol or reach <= self.exact:
                    raise LimitError(
                        f"The symmetry test gave up after {MAX_STEPS:,} steps: too many of this "
                        "polytope's facets are nearly alike."
                    ) from None
        return self._best

    def _try(self, sources: Array, whole: bool, reach: float, steps: int) -> float:
        """Measure the maps that match facets within `reach`; gives the reach to try next."""
        shortest = np.linalg.norm(sources, axis=1).min() - reach
        targets = self.facets[np.linalg.norm(self.facets, axis=1) >= shortest]
        matching = Matching(sources, targets, self.pinned, reach, steps)
        roughest, any_mixes = 0.0, False
        for turn, error in matching.maps():
            roughest = max(roughest, error)
            matrix, mixing = self._matrix(turn)
            if mixing <= _BEYOND * self.exact:
                continue
            moved = [self.facets @ turn, self.facets @ turn.T] if whole else [sources @ turn]
            slip = float(np.linalg.norm(self.pinned @ turn - self.pinned))
            misfit = max(self._misfit(np.vstack(moved)), slip)
            # An exact symmetry mixes if it mixes at all; a rough one, if beyond what a
            # slight change of an identifiable shape brings about.
            if misfit > self.exact and mixing <= min(
                _PLAIN_MIXING, max(_BEYOND * misfit, self.tol)
            ):
                continue
            any_mixes = True
            if misfit / 2 < self._best[1]:
                self._best = matrix, misfit / 2
            if self._best[1] <= self.exact:
                break
            if self._best[1] <= self.tol:
                matching.steps = min(matching.steps, _BRIEF_STEPS)
        # Rough generators may hide better maps among their products.
        if matching.lists_all or roughest <= self.exact:
            return 0.0
        if any_mixes:
            return min(reach, roughest) / 2
        return 4 * self.exact if reach > 4 * self.exact else 0.0

    def _misfit(self, points: Array) -> float:
        """How far the farthest of the points lies outside the polar."""
        above = self.tree.query(points)[0]
        points, above = points[above > self.exact], above[above > self.exact]
        below = np.linalg.norm(points, axis=1) - support(self.facets, unit_rows(points))[0]
        misfit = float(below.max(initial=0))
        for index in np.union1d(np.argsort(-below)[:_MEASURED], np.argsort(-above)[:_MEASURED]):
            if misfit < min(above[index], 2 * self._best[1]):
                misfit = max(misfit, distance_to_hull(points[index], self.facets))
        return misfit

    def _matrix(self, turn: Array) -> tuple[Array, float]:
        """The map of the sources, and the largest share that a second source has in any one."""
        lifted = np.eye(len(self.basis))
        lifted[: len(turn), : len(turn)] = turn
        matrix = np.linalg.solve(self.basis, lifted @ self.basis).T
        widths = np.linalg.norm(self.basis, axis=0)
        shares = np.abs(matrix) * widths / widths[:, None]
        ranked = np.sort(np.column_stack([np.zeros(len(shares)), shares]), axis=1)
        tidy = np.where(shares > self.exact**2, matrix, 0.0)
        return tidy, float((ranked[:, -2] / ranked[:, -1]).max())
