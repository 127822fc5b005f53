"""Pictures of a factorization: clouds in their polytopes, convergence, and the iterates."""

from collections.abc import Sequence

import numpy as np

from pmfviz.arrays import Array, Indices
from pmfviz.factorization.result import History
from pmfviz.figures.outline import outline
from pmfviz.figures.traces import (
    ELLIPSOID,
    FAILURE,
    HULL,
    POLYTOPE,
    RECOVERED,
    Figure,
    Trace,
    dots,
    plain_layout,
    solid,
    space,
    unbox,
)
from pmfviz.figures.view import View
from pmfviz.geometry.named import Cube
from pmfviz.subsampling import some_rows, subsample

_MOST_POINTS = 1_500
_MOST_MOVING_POINTS = 1_000
_MOST_FRAMES = 80
_VISIBLE = 4e-3  # of the polytope's width
_LARGEST_OUTLINED_CUBE = 14  # dimensions
_TINTS = [[0, HULL], [0.45, HULL], [0.55, ELLIPSOID], [1, ELLIPSOID]]


def cloud_figure(
    sources: Array,
    view: View,
    title: str,
    colour: str | Array = HULL,
    mark_beyond: float | None = None,
) -> Figure:
    """Sources in their polytope, with a cross on those outside by more than `mark_beyond`.

    `colour` may hold a number for each sample instead.
    """
    rows = _drawn_rows(sources)
    some = sources[rows]
    drawn = some @ view.matrix
    traces = [*solid(view.shadow, "P", POLYTOPE, 0, 3), _tinted(drawn, "samples", colour, rows)]
    if isinstance(colour, str) and mark_beyond is not None:
        outside = ~view.polytope.contains(some, mark_beyond)
        traces[-1] = dots(drawn[~outside], "samples", colour, traces[-1]["marker"]["size"])
        traces.append(dots(drawn[outside], "outside", FAILURE, 10, symbol="x"))
    # A few strays must not shrink the picture.
    bulk = np.quantile(drawn, [0.005, 0.995], axis=0)
    return _cloud_space(traces, title, view.labels, np.vstack([view.shadow.vertices, bulk]))


def _drawn_rows(values: Array) -> Indices:
    return subsample(values, _MOST_POINTS) if len(values) > _MOST_POINTS else np.arange(len(values))


def _tinted(drawn: Array, name: str, colour: str | Array, rows: Indices) -> Trace:
    if isinstance(colour, str):
        return dots(drawn, name, colour)
    return dots(drawn, name, HULL, color=colour[rows], colorscale=_TINTS)


def _cloud_space(traces: list[Trace], title: str, labels: Sequence[str], extent: Array) -> Figure:
    figure = space(traces, title, labels, extent)
    figure["layout"]["showlegend"] = False
    if len(labels) == 3:
        unbox(figure, labels, extent)
    return figure


def mixture_figure(
    data: Array,
    view: View,
    mixing: Array | None,
    offset: Array | float = 0,
    colour: str | Array = ELLIPSOID,
) -> Figure:
    """Observations, inside the polytope's image under `mixing` if there is one."""
    rows = _drawn_rows(data)
    some, shape, dim = data[rows], view.polytope, min(view.dim, data.shape[1])
    axes, labels = np.eye(data.shape[1], dim), [f"y{index + 1}" for index in range(dim)]
    if data.shape[1] > dim:
        axes = np.linalg.svd(some - some.mean(axis=0), full_matrices=False)[2][:dim].T
        axes = np.pad(axes, ((0, 0), (0, dim - axes.shape[1])))
        labels = [f"PC {index + 1}" for index in range(dim)]
    drawn = some @ axes
    traces = [_tinted(drawn, "mixtures", colour, rows)]
    extent = np.quantile(drawn, [0.002, 0.998], axis=0)
    if mixing is not None and not (isinstance(shape, Cube) and shape.dim > _LARGEST_OUTLINED_CUBE):
        corners = (shape.vertices @ mixing.T + offset) @ axes
        centre, size = corners.mean(axis=0), np.ptp(corners, axis=0).max() or 1.0
        image = outline((corners - centre) / size).moved(centre, size * np.eye(dim))
        traces = [*solid(image, "H P", POLYTOPE, 0, 3), *traces]
        extent = np.vstack([extent, image.vertices])
    return _cloud_space(traces, "Mixtures", labels, extent)


def convergence_figures(history: History) -> list[Figure]:
    """What Det-Max raises, and what it must bring down."""
    volume = plain_layout("Determinant, relative to the result", "iterate")
    distance = plain_layout("Distance outside the polytope", "iterate")
    distance["yaxis"] |= {"type": "log", "exponentformat": "power"}
    curves = (np.exp(history.log_det), HULL), (history.violation.clip(min=1e-16), FAILURE)
    return [
        {"data": [{"type": "scatter", "y": values, "line": {"color": colour}}], "layout": layout}
        for (values, colour), layout in zip(curves, (volume, distance), strict=True)
    ]


def iterates_figure(data: Array, history: History, view: View) -> Figure:
    """The cloud at each iterate."""
    some, count = some_rows(data, _MOST_MOVING_POINTS), len(history.log_det)
    steps = np.unique(np.linspace(0, count - 1, _MOST_FRAMES).astype(int))
    clouds = [some @ history.unmixing[t].T + history.intercept[t] for t in steps]
    return film_figure(clouds, view, [*map(str, steps)], ["Det-Max at work"] * len(steps))


def film_figure(
    clouds: Sequence[Array], view: View, names: Sequence[str], titles: Sequence[str]
) -> Figure:
    """A cloud in motion, with play, pause and a slider that need no server."""
    drawn, shown = [cloud @ view.matrix for cloud in clouds], [0]
    # Steps that change nothing visible would only make the film long.
    visible = _VISIBLE * np.ptp(view.shadow.vertices, axis=0).max()
    for step in range(1, len(drawn)):
        if step == len(drawn) - 1 or np.abs(drawn[step] - drawn[shown[-1]]).max() > visible:
            shown.append(step)
    still = solid(view.shadow, "P", POLYTOPE, 0, 3)
    bulks = [np.quantile(drawn[step], [0.01, 0.99], axis=0) for step in shown]
    traces, extent = [*still, dots(drawn[0], "sources", RECOVERED)], [view.shadow.vertices, *bulks]
    figure = _cloud_space(traces, titles[0], view.labels, np.vstack(extent))
    figure["frames"] = [
        {
            "name": names[step],
            "traces": [len(still)],
            "data": [dict(zip("xyz", drawn[step].T, strict=False))],
            "layout": {"title.text": titles[step]},
        }
        for step in shown
    ]
    if "xaxis" in figure["layout"]:
        figure["layout"]["xaxis"]["title"]["text"] = ""  # the player stands there
    figure["layout"] |= _player([names[step] for step in shown])
    return figure


def _player(names: Sequence[str]) -> dict[str, object]:
    def timing(milliseconds: int) -> dict[str, object]:
        return {
            "frame": {"duration": milliseconds, "redraw": True},
            "transition": {"duration": 0.8 * milliseconds, "easing": "linear"},
            "mode": "immediate",
            "fromcurrent": True,
        }

    buttons = [
        {"label": "Play", "method": "animate", "args": [None, timing(450)]},
        {"label": "Pause", "method": "animate", "args": [[None], timing(0)]},
    ]
    below = {"y": 0, "yanchor": "top", "xanchor": "left"}
    menu = {"type": "buttons", "direction": "left", "x": 0, "pad": {"t": 62}, "showactive": False}
    colours = {"bgcolor": "#e8eaed", "font": {"color": "#202124"}}
    steps = [{"label": name, "method": "animate", "args": [[name], timing(0)]} for name in names]
    slider = {"x": 0.42, "len": 0.58, "pad": {"t": 55}, "currentvalue": {"visible": False}}
    return {
        "updatemenus": [menu | below | colours | {"buttons": buttons}],
        "sliders": [slider | below | {"steps": steps}],
    }
