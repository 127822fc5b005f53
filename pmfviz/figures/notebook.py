"""The app's main pictures as plotly figures."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go

from pmfviz.arrays import as_matrix
from pmfviz.factorization.observations import Observations
from pmfviz.factorization.result import Factorization
from pmfviz.figures.charts import recovery_figures
from pmfviz.figures.domains import domains, polytope_figure
from pmfviz.figures.factors import cloud_figure, mixture_figure
from pmfviz.figures.traces import RECOVERED
from pmfviz.figures.view import view_of
from pmfviz.geometry.polytope import Polytope, require_polytope
from pmfviz.scattering.report import ScatteringReport

if TYPE_CHECKING:  # it would load torch
    from pmfviz.simulation.recovery import RecoveryMap


class FigurePair(tuple[go.Figure, go.Figure]):
    """Two figures. As the last line of a notebook's cell, both are shown."""

    def show(self) -> None:
        for figure in self:
            figure.show()

    _ipython_display_ = show


def plot_polytope(polytope: Polytope, axes: Sequence[int] = (0, 1, 2)) -> go.Figure:
    """Draw a polytope, its MVIE and their contacts.

    Parameters
    ----------
    polytope : Polytope
        What to draw.
    axes : sequence of int, default (0, 1, 2)
        Above three dimensions, the two or three coordinates to show, from 0.

    Returns
    -------
    plotly.graph_objects.Figure
        In 2-D or 3-D.

    Examples
    --------
    >>> import pmfviz as pv
    >>> figure = pv.plot_polytope(pv.polytope("sparse", 3))
    """
    return go.Figure(polytope_figure(view_of(require_polytope(polytope), tuple(axes))))


def plot_scattering(
    samples: Any,
    polytope: Polytope,
    report: ScatteringReport | None = None,
    axes: Sequence[int] = (0, 1, 2),
) -> FigurePair:
    """Draw samples in their polytope, beside the polars of both.

    Parameters
    ----------
    samples : array-like of shape (N, r)
        The sources.
    polytope : Polytope
        Where they lie.
    report : ScatteringReport, optional
        From `check_scattering`; its failure is marked.
    axes : sequence of int, default (0, 1, 2)
        Above three dimensions, the two or three coordinates to show, from 0.

    Returns
    -------
    FigurePair
        Two plotly figures: the sample domain and the polar domain.

    Examples
    --------
    >>> import pmfviz as pv
    >>> square = pv.polytope("antisparse", 2)
    >>> sample_domain, polar_domain = pv.plot_scattering(pv.sample(square, 20, seed=0), square)
    """
    view = view_of(require_polytope(polytope), tuple(axes))
    both = domains(as_matrix(samples, "samples", polytope.dim), view, report)
    return FigurePair(map(go.Figure, [both.sample, both.polar]))


def plot_factorization(
    data: Any, fit: Factorization, polytope: Polytope | None = None, axes: Sequence[int] = (0, 1, 2)
) -> FigurePair:
    """Draw the data in the fitted image of the polytope, beside the unmixed sources.

    Parameters
    ----------
    data : array-like of shape (N, M)
        What was factorized. Gaps are filled from the fit, and blank rows are left out.
    fit : Factorization
        From `factorize`.
    polytope : Polytope, optional
        By default the polytope of that fit.
    axes : sequence of int, default (0, 1, 2)
        Above three dimensions, the two or three coordinates to show, from 0.

    Returns
    -------
    FigurePair
        Two plotly figures: the data and the sources.

    Examples
    --------
    >>> import pmfviz as pv
    >>> square = pv.polytope("antisparse", 2)
    >>> data = pv.mix(pv.sample(square, 50, "scattered", seed=0), seed=0).data
    >>> mixed, recovered = pv.plot_factorization(data, pv.factorize(data, square))
    """
    view = view_of(require_polytope(polytope or fit.polytope), tuple(axes))
    values = Observations.of(data).arranged(fit.model.features, len(fit.mixing)).values
    found = fit.model.unmix(values)
    missing = np.isnan(values) | np.isin(values, fit.model.codes)
    whole = np.delete(np.where(missing, found.reconstruction, values), found.blank, axis=0)
    mixtures = mixture_figure(fit.normalized(whole), view, fit.mixing, fit.offset)
    sources = cloud_figure(np.delete(fit.unmixed, fit.blank, axis=0), view, "Recovered", RECOVERED)
    return FigurePair(map(go.Figure, [mixtures, sources]))


def plot_recovery(result: "RecoveryMap") -> FigurePair:
    """Draw where the check passes and where recovery succeeds.

    Parameters
    ----------
    result : RecoveryMap
        From `recovery_map`.

    Returns
    -------
    FigurePair
        Two plotly heat maps, by size and inflation.

    Examples
    --------
    >>> import pmfviz as pv
    >>> chances = pv.recovery_map(pv.polytope("antisparse", 2), [10, 40], [1.5], trials=1)
    >>> passed, recovered = pv.plot_recovery(chances)
    """
    return FigurePair(map(go.Figure, recovery_figures(result)))
