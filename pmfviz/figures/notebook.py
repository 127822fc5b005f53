"""The app's main pictures as plotly figures."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from pmfviz.arrays import as_matrix
from pmfviz.factorization.result import Factorization
from pmfviz.figures.domains import domains
from pmfviz.figures.factors import cloud_figure, mixture_figure
from pmfviz.figures.traces import RECOVERED
from pmfviz.figures.view import view_of
from pmfviz.geometry.polytope import Polytope, require_polytope
from pmfviz.scattering.report import ScatteringReport


def plot_scattering(
    samples: Any,
    polytope: Polytope,
    report: ScatteringReport | None = None,
    axes: Sequence[int] = (0, 1, 2),
) -> tuple[go.Figure, go.Figure]:
    """The sample domain and the polar domain, with the failure in `report` marked.

    Above three dimensions, `axes` names the two or three coordinates to show, from 0.
    """
    view = view_of(require_polytope(polytope), tuple(axes))
    both = domains(as_matrix(samples, "samples", polytope.dim), view, report)
    return go.Figure(both.sample), go.Figure(both.polar)


def plot_factorization(
    data: Any, fit: Factorization, polytope: Polytope, axes: Sequence[int] = (0, 1, 2)
) -> tuple[go.Figure, go.Figure]:
    """The data in the fitted image of the polytope, and the unmixed sources in the polytope."""
    view = view_of(require_polytope(polytope), tuple(axes))
    mixtures = mixture_figure(as_matrix(data, "data"), view, fit.mixing, fit.offset)
    return go.Figure(mixtures), go.Figure(cloud_figure(fit.unmixed, view, "Recovered", RECOVERED))
