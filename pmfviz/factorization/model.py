"""What a fit has learnt, without its samples: enough to unmix new ones."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import numpy as np

from pmfviz.arrays import Array, Indices
from pmfviz.factorization.observations import Observations
from pmfviz.factorization.settings import Settings
from pmfviz.geometry.named import Simplex
from pmfviz.geometry.polytope import Polytope
from pmfviz.progress import Progress


@dataclass(frozen=True, eq=False)
class Model:
    """data ≈ amounts @ mixing.T + offset, where each row of amounts lies in a polytope.

    With `settings.normalize`, a row of amounts is any multiple of a point in the polytope.

    Attributes
    ----------
    polytope : Polytope
    mixing : ndarray of shape (M, r)
    offset : ndarray of shape (M,)
    scales : ndarray of shape (M,)
        Each feature's relative noise. Least squares divide the feature by it.
    settings : Settings
        The options that the fit was made with.
    features : tuple of str, or None
        The names by which new data is matched.
    codes : tuple of float
        Values that count as missing: a code for "no data", and the level of clipping.

    Examples
    --------
    >>> import pmfviz as pv
    >>> cube = pv.polytope("antisparse", 2)
    >>> data = pv.mix(pv.sample(cube, 99, "scattered", seed=0), channels=4, seed=0).data
    >>> pv.factorize(data, cube).model.transform(data[:5]).shape
    (5, 2)
    """

    polytope: Polytope
    mixing: Array
    offset: Array
    scales: Array
    settings: Settings
    features: tuple[str, ...] | None = None
    codes: tuple[float, ...] = ()

    def transform(
        self,
        data: Any,
        *,
        sigma: Any = None,
        names: Iterable[Any] | None = None,
        progress: Progress | None = None,
    ) -> Array:
        """Find the points of the polytope that fit new rows best, by least squares.

        Parameters
        ----------
        data : array-like of shape (N, M)
            NaN and masked cells are missing. A cube's pixels are taken as rows.
        sigma : array-like of shape (N, M) or (M,), optional
            The uncertainties of the cells. By default `scales` stands for them.
        names : sequence of str, optional
            The names of the columns, which a DataFrame gives by itself. If the model has names
            too, columns are matched by name; otherwise by place.
        progress : callable, optional
            Gets the share of the work that is done. If it returns False, `Stopped` is raised.

        Returns
        -------
        ndarray of shape (N, r)
            The sources; with `normalize`, as shares that sum to 1.
        """
        return self.unmix(data, sigma=sigma, names=names, progress=progress).sources

    def unmix(
        self,
        data: Any,
        *,
        sigma: Any = None,
        names: Iterable[Any] | None = None,
        progress: Progress | None = None,
    ) -> "Unmixed":
        """Like `transform`, with the amounts, the reconstruction and the misfit as well.

        Parameters
        ----------
        data : array-like of shape (N, M)
        sigma : array-like of shape (N, M) or (M,), optional
        names : sequence of str, optional
        progress : callable, optional

        Returns
        -------
        Unmixed
        """
        from pmfviz.factorization.prepare.cells import Cells
        from pmfviz.factorization.sources import unmix

        new = Observations.of(data, sigma, names).arranged(self.features, len(self.mixing))
        by_sums = self.settings.normalize and not self.is_cone
        if by_sums:
            new, sums = new.over_sums()
        found, _ = unmix(
            self, Cells(new.values, new.sigma, self.scales, self.codes), None, progress
        )
        return replace(found, sums=sums) if by_sums else found

    @property
    def is_cone(self) -> bool:
        """Whether the amounts are any nonnegative numbers, each fitted with its sample."""
        return is_cone(self.polytope, self.settings)

    @property
    def proportions(self) -> Array | None:
        """The mixing with each row scaled to sum 1; None unless it is nonnegative.

        These are the tissues' proportions in each specimen, where genes are the rows of the data.
        A cone leaves each column's scale open. It is first chosen so that the rows' sums are as
        even as can be.
        """
        if self.mixing.min() < 0:
            return None
        columns = self.mixing / self.mixing.max()
        if self.settings.normalize:
            factors = np.linalg.lstsq(columns, np.ones(len(columns)))[0]
            columns = columns * factors if factors.min() > 0 else columns
        return shares_of(columns)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to a small file that `load_model` reads.

        Parameters
        ----------
        path : str or path
        """
        from pmfviz.io.models import save_model

        save_model(self, path)


@dataclass(frozen=True, eq=False)
class Unmixed:
    """Rows of data, as a model explains them.

    Attributes
    ----------
    model : Model
    sources : ndarray of shape (N, r)
        The points of the polytope that fit best; with `normalize`, shares that sum to 1.
    unmixed : ndarray of shape (N, r)
        The same with no regard to the polytope's facets.
    sums : ndarray of shape (N,), or None
        With `normalize`, the fitted sum of each sample.
    misfit : ndarray of shape (N,)
        The share of each row's norm that the factors miss; with `sigma`, of the row over it.
    residual : float
        The same for the whole table. A fit leaves its outliers out of it.
    q : float or None
        With `sigma`, the mean of (miss / uncertainty)² over the cells.
    blank : ndarray of int
        The rows that settle no sources: zero, or with fewer values than unknowns.
    """

    model: Model
    sources: Array
    unmixed: Array
    sums: Array | None
    misfit: Array
    residual: float
    q: float | None
    blank: Indices

    @property
    def amounts(self) -> Array:
        """N x r: the sources, times `sums` if there are any."""
        return self.sources if self.sums is None else self.sources * self.sums[:, None]

    @property
    def reconstruction(self) -> Array:
        """N x M: the data as the factors give it, in its own units and with its gaps filled."""
        return self.amounts @ self.model.mixing.T + self.model.offset


def is_cone(polytope: Polytope, settings: Settings) -> bool:
    return settings.normalize and isinstance(polytope, Simplex) and settings.method == "det-max"


def shares_of(data: Array) -> Array:
    """Each row over its sum. A row with no positive sum stays as it is."""
    sums = np.nansum(data, axis=1, keepdims=True)
    return data / np.where(sums > 0, sums, 1)
