"""What a factorization found."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from os import PathLike
from typing import Any

import numpy as np

from pmfviz.arrays import Array, Indices, as_matrix
from pmfviz.factorization.model import Unmixed, shares_of
from pmfviz.geometry.polytope import Polytope
from pmfviz.progress import Progress

_LISTED = 5


class Status(StrEnum):
    """How a fit ended. With the first two it has converged."""

    CONVERGED = "converged"
    STARTS_DISAGREE = "starts-disagree"
    NOT_SETTLED = "not-settled"
    TOO_MANY_GAPS = "too-many-gaps"
    UNEXPLAINED = "unexplained"
    NOT_ENCLOSED = "not-enclosed"
    NOT_IDENTIFIABLE = "not-identifiable"


_MESSAGES = {
    Status.CONVERGED: "The fit converged.",
    Status.STARTS_DISAGREE: (
        "The fit converged, but the starts disagree, so a better one may exist. Try a longer "
        "search, another seed or another polytope."
    ),
    Status.NOT_SETTLED: (
        "The iteration had not settled when it stopped. Try another seed, a lower rank or another "
        "polytope."
    ),
    Status.TOO_MANY_GAPS: (
        "Too many values are missing for this rank, so the factors may be far off. Lower the "
        "rank, or add samples with fewer gaps."
    ),
    Status.UNEXPLAINED: (
        "The factors do not explain the data: much of it is left over. Try a higher rank, or "
        "check whether the data is a mixture at all."
    ),
    Status.NOT_ENCLOSED: (
        "The samples do not fit in this polytope: many lie far outside it. Allow an offset, or "
        "choose another polytope or method."
    ),
    Status.NOT_IDENTIFIABLE: (
        "The polytope is not identifiable: mixtures of these sources fit just as well. Choose "
        "another polytope."
    ),
}


@dataclass(frozen=True, eq=False)
class History:
    """T iterates, ending in the result. Number t gives data @ unmixing[t].T + intercept[t]."""

    unmixing: Array  # T x r x M
    intercept: Array  # T x r
    log_det: Array  # of the sources' spread, relative to the result: what Det-Max raises
    violation: Array  # root mean square distance from the polytope, over up to 1,000 samples


@dataclass(frozen=True, eq=False, repr=False)
class Factorization(Unmixed):
    """data (N x M) ≈ amounts (N x r) @ mixing.T + offset, and how the fit went.

    Attributes
    ----------
    model, sources, unmixed, sums, misfit, residual, q, blank
        As for `Unmixed`. `blank` also lists the fill rows.
    unmixing : ndarray of shape (r, M)
    intercept : ndarray of shape (r,)
        A whole row y has the `unmixed` sources unmixing @ y + intercept; with `normalize`, up to
        a factor.
    status : Status
        The worst thing to say of the fit. `message` puts it in words, with a remedy.
    converged : bool
        The iteration settled, on factors that explain the data.
    enclosed : bool
        The polytope holds the samples, up to their noise.
    exact : bool
        More samples lie exactly on the facets than chance can put there.
    iterations : int
        The solver's steps, over all starts.
    noise : float
        The standard deviation of noise and misfit in a usual sample; in each feature, times its
        entry of `scales`.
    starts_agree : bool or None
        Other starts reached the same optimum. None for the published methods, which have one.
    identifiable : bool or None
        Whether the polytope allows a unique answer. None if it is too large to test.
    outliers : ndarray of int
        The rows that the fit left out, the `blank` ones among them. They have sources too.
    bound : float or None
        On request, a proven limit on the factor by which any exact factorization's determinant
        can exceed this one's. 1 is optimal, and infinity is no limit at all.
    history : History or None
        On request, the iterates.
    """

    unmixing: Array
    intercept: Array
    status: Status
    converged: bool
    enclosed: bool
    exact: bool
    iterations: int
    noise: float
    starts_agree: bool | None
    identifiable: bool | None
    outliers: Indices
    bound: float | None
    history: History | None

    @property
    def mixing(self) -> Array:
        """M x r. With `normalize`, each column sums to 1."""
        return self.model.mixing

    @property
    def offset(self) -> Array:
        """One for each feature; all 0 unless an offset was allowed."""
        return self.model.offset

    @property
    def scales(self) -> Array:
        """Each feature's relative noise, by which it was divided for the fit."""
        return self.model.scales

    @property
    def polytope(self) -> Polytope:
        """The polytope that the sources lie in."""
        return self.model.polytope

    @property
    def proportions(self) -> Array | None:
        """The mixing with each row scaled to sum 1: see `Model.proportions`."""
        return self.model.proportions

    @property
    def message(self) -> str:
        """How far to trust the result, in plain words."""
        if self.status == Status.CONVERGED and self.starts_agree:
            return "The fit converged, and independent starts agree."
        return _MESSAGES[self.status]

    @property
    def outliers_text(self) -> str:
        """Which samples the fit left out, counted from 1; empty if none."""
        kinds = {
            "empty, zero or fill": self.blank,
            "outlying": np.setdiff1d(self.outliers, self.blank),
        }
        parts = [_some_samples(kind, rows) for kind, rows in kinds.items() if len(rows)]
        if not parts:
            return ""
        return f"The fit left out {' and '.join(parts)}; do not trust the sources there."

    def transform(
        self,
        data: Any,
        *,
        sigma: Any = None,
        names: Iterable[Any] | None = None,
        progress: Progress | None = None,
    ) -> Array:
        """Find the sources of new rows, as `Model.transform` does.

        Parameters
        ----------
        data : array-like of shape (N, M)
        sigma : array-like of shape (N, M) or (M,), optional
        names : sequence of str, optional
        progress : callable, optional

        Returns
        -------
        ndarray of shape (N, r)
        """
        return self.model.transform(data, sigma=sigma, names=names, progress=progress)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model, without the samples, to a file that `load_model` reads.

        Parameters
        ----------
        path : str or path
        """
        self.model.save(path)

    def normalized(self, data: Any) -> Array:
        """Give rows as the polytope sees them: with `normalize`, each over its own sum.

        Parameters
        ----------
        data : array-like of shape (N, M)

        Returns
        -------
        ndarray of shape (N, M)
        """
        data = as_matrix(data, "data", gaps=True)
        return shares_of(data) if self.model.settings.normalize else data

    def __repr__(self) -> str:
        (samples, rank), features = self.sources.shape, len(self.mixing)
        return (
            f"Factorization({samples:,} samples x {features:,} features, rank {rank}, "
            f"residual {self.residual:.2g}. {self.message})"
        )


def _some_samples(kind: str, rows: Indices) -> str:
    numbers = [str(row + 1) for row in rows[:_LISTED]]
    if len(rows) > _LISTED:
        numbers.append("...")
    noun = "sample" if len(rows) == 1 else "samples"
    return f"{len(rows):,} {kind} {noun} (number {', '.join(numbers)} of those read)"
