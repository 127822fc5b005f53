"""Add the few samples that make both conditions hold."""

import time
from typing import Any

import numpy as np

from pmfviz.arrays import Array, as_matrix, as_number, unit_rows
from pmfviz.errors import LimitError
from pmfviz.geometry.hulls import support
from pmfviz.geometry.polytope import Polytope, require_polytope
from pmfviz.geometry.stopping import checkpoint, watching
from pmfviz.progress import Progress
from pmfviz.scattering.check import check_scattering
from pmfviz.scattering.report import Verdict
from pmfviz.scattering.samplers import cut_corners, samples_needed
from pmfviz.subsampling import some_rows

MAX_CANDIDATES = 250_000
FEW = 1000  # candidates that may be added all at once, which needs no proof
_ONE_BY_ONE_DIM = 4  # up to here a check costs next to nothing
_PROBES = 2000


def mend(
    samples: Any, polytope: Polytope, time_limit: float = 30.0, *, progress: Progress | None = None
) -> Array:
    """Add few samples, none of them a vertex, so that both scattering conditions hold.

    Each new sample covers the weakest direction that is known. They are chosen among the points
    of the "scattered" sampler, all of which together are always enough.

    Parameters
    ----------
    samples : array-like of shape (N, r)
        One sample a row.
    polytope : Polytope
        Where they are to lie.
    time_limit : float, default 30
        If no proof is found in this many seconds, all those points are added. Where they are
        more than 1,000, `LimitError` is raised instead.
    progress : callable, optional
        Called during long work. If it returns False, `Stopped` is raised.

    Returns
    -------
    ndarray of shape (N + k, r)
        The samples, any outside moved onto the polytope, followed by the new ones.

    Examples
    --------
    >>> from pmfviz import polytope
    >>> len(mend([[0.0, 0.0]], polytope("antisparse", 2)))
    9
    """
    samples = as_matrix(samples, "samples", require_polytope(polytope).dim)
    time_limit = as_number(time_limit, "time_limit", 0, np.inf)
    with watching(progress) as watch:
        samples = polytope.project(samples)
        if (needed := samples_needed(polytope, "scattered")) > MAX_CANDIDATES:
            raise LimitError(
                f"Mending chooses among two points on each edge, here {needed:,}; the limit is "
                f"{MAX_CANDIDATES:,}. Choose a lower dimension."
            )
        chooser = _Chooser(samples, polytope)
        while chooser.left and (spent := time.monotonic() - watch.start) < time_limit:
            watch.done = spent / time_limit
            report = check_scattering(
                chooser.samples, polytope, time_limit=time_limit - spent, n_jobs=1
            )
            checkpoint()
            if report.ss2 == Verdict.HOLDS:
                return chooser.samples
            if report.witness is None:
                break
            chooser.cover(report.witness)
    if chooser.left > FEW:
        raise LimitError(
            f"No few samples could be proven enough in {time_limit:g} seconds, as proofs are slow "
            f"in {polytope.affine_dim} dimensions. The {needed:,} of the scattered sampler always "
            "are. Use that sampler, or a lower dimension."
        )
    return np.vstack([chooser.samples, np.delete(chooser.corners, chooser.added, axis=0)])


class _Chooser:
    """Picks the new samples. Between checks, fixed probes stand in for all directions."""

    def __init__(self, samples: Array, polytope: Polytope) -> None:
        rng, ellipsoid, dim = np.random.default_rng(0), polytope.ellipsoid, polytope.affine_dim
        self.given, self.frame = samples, ellipsoid.frame
        self.corners = cut_corners(polytope, rng)
        self.local = self.frame.to_local(self.corners)
        self.added: list[int] = []
        # The hull is tightest around the contacts, so the probes gather there.
        contacts = np.resize(some_rows(ellipsoid.contact_directions(), _PROBES), (_PROBES, dim))
        aside = unit_rows(rng.standard_normal((_PROBES, dim)))
        self.probes = unit_rows(contacts + rng.uniform(0.3, 2, (_PROBES, 1)) * aside)
        self.heights = support(self.frame.to_local(samples), self.probes)[0]

    @property
    def samples(self) -> Array:
        return np.vstack([self.given, self.corners[self.added]])

    @property
    def left(self) -> int:
        return len(self.corners) - len(self.added)

    def cover(self, witness: Array) -> None:
        """Where checks are slow, the additions grow by a quarter for each one."""
        self._add(self.frame.basis @ witness)
        dim = self.local.shape[1]
        if dim > _ONE_BY_ONE_DIM:
            for _ in range(min(self.left, max(dim, len(self.added) // 4))):
                checkpoint()
                weakest = self.heights.argmin()
                self._add(self.probes[weakest])
                self.heights[weakest] = np.inf

    def _add(self, direction: Array) -> None:
        reach = self.local @ direction
        reach[self.added] = -np.inf
        self.added.append(int(reach.argmax()))
        self.heights = np.maximum(self.heights, self.probes @ self.local[self.added[-1]])
