"""NMF's picture: the orthant, the second-order cone, and their cut through the simplex."""

from functools import cache, partial

import numpy as np

from pmfviz.arrays import Array
from pmfviz.figures.domains import domains
from pmfviz.figures.outline import outline, sphere
from pmfviz.figures.traces import (
    ELLIPSOID,
    HULL,
    MAX_DRAWN,
    POLYTOPE,
    Figure,
    dots,
    segments,
    solid,
    space,
    unbox,
)
from pmfviz.figures.view import view_of
from pmfviz.geometry.named import polytope
from pmfviz.scattering.nmf import NMFReport
from pmfviz.subsampling import some_rows

_simplex = cache(partial(polytope, "simplex"))
_RIM_POINTS = 40


def cone_figures(report: NMFReport) -> list[Figure]:
    """The cut through the simplex and, up to three dimensions, the cones."""
    rank = report.scaled.shape[1]
    cut = domains(report.scaled, view_of(_simplex(rank)), report.scattering).sample
    cut["layout"]["title"]["text"] = "The cut through the simplex"
    return [cut, cone_figure(report.scaled)] if rank <= 3 else [cut]


def cone_figure(scaled: Array) -> Figure:
    """For samples of two or three coordinates that sum to 1."""
    rank = scaled.shape[1]
    frame, apex = _simplex(rank).ellipsoid.frame, np.zeros((1, rank))
    rim = frame.to_world(sphere(rank - 1, _RIM_POINTS).vertices)
    corners = frame.to_world(outline(frame.to_local(scaled)).vertices)
    axes = np.stack([np.zeros((rank, rank)), 1.3 * np.eye(rank)], axis=1)
    wall = solid(outline(np.vstack([apex, 1.25 * rim])), "cone C", ELLIPSOID, 0.2, 1)
    traces = [
        segments(axes, "orthant", POLYTOPE, 2, dash="dash"),
        *solid(outline(np.eye(rank)), "simplex", POLYTOPE, 0.1, 3),
        *solid(outline(np.vstack([apex, corners])), "cone(S)", HULL, 0.1),
        *wall,
        dots(some_rows(scaled, MAX_DRAWN), "samples", HULL) | {"showlegend": False},
    ]
    labels = [f"s{index + 1}" for index in range(rank)]
    figure = space(traces, "The cones in the orthant", labels, axes.reshape(-1, rank))
    if rank == 3:
        unbox(figure, labels, axes.reshape(-1, rank), axes)
        figure["layout"]["scene"]["camera"]["eye"] = {"x": 1.65, "y": -0.59, "z": 0.53}
    return figure
