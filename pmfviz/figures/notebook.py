"""The app's main pictures as plotly figures."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import plotly.graph_objects as go

from pmfviz.arrays import as_matrix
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
    """The polytope, its MVIE and their contacts. `axes` as in `plot_scattering`."""
    return go.Figure(polytope_figure(view_of(require_polytope(polytope), tuple(axes))))


def plot_scattering(
    samples: Any,
    polytope: Polytope,
    report: ScatteringReport | None = None,
    axes: Sequence[int] = (0, 1, 2),
) -> FigurePair:
    """The sample domain and the polar domain, with the failure in `report` marked.

    Above three dimensions, `axes` names the two or three coordinates to show, from 0.
    """
    view = view_of(require_polytope(polytope), tuple(axes))
    both = domains(as_matrix(samples, "samples", polytope.dim), view, report)
    return FigurePair(map(go.Figure, [both.sample, both.polar]))


def plot_factorization(
    data: Any, fit: Factorization, polytope: Polytope, axes: Sequence[int] = (0, 1, 2)
) -> FigurePair:
    """The data in the fitted image of the polytope, and the unmixed sources in the polytope."""
    view = view_of(require_polytope(polytope), tuple(axes))
    data = fit.normalized(as_matrix(data, "data"))
    mixtures = mixture_figure(data, view, fit.mixing, fit.offset)
    return FigurePair(
        map(go.Figure, [mixtures, cloud_figure(fit.unmixed, view, "Recovered", RECOVERED)])
    )


def plot_recovery(result: "RecoveryMap") -> FigurePair:
    """Where the check passes and where recovery succeeds, from `recovery_map`."""
    return FigurePair(map(go.Figure, recovery_figures(result)))
