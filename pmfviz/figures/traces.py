"""Plotly traces and layouts as plain dictionaries, which cost no time to validate.

One colour stands for one object everywhere. The colours are Okabe and Ito's, which stay apart for
colour-blind readers, on light and on dark.
"""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pmfviz.arrays import Array
from pmfviz.figures.outline import Outline

Trace = dict[str, Any]
Figure = dict[str, Any]

POLYTOPE = "#8a8f98"
ELLIPSOID = "#e69f00"
HULL = "#2b8fd0"
FAILURE = "#d6479b"
RECOVERED = "#009e73"
SERIES = (HULL, ELLIPSOID, RECOVERED, FAILURE, "#d55e00", "#56b4e9", POLYTOPE, "#b8ac1e")
GRID = "rgba(128,128,128,0.2)"
CLEAR = "rgba(0,0,0,0)"

MAX_DRAWN = 10_000
_MOST_EDGES = 900
_MOST_BOLD_EDGES = 150
_FLAT = 1e-12  # of the widest extent
_MOST_SVG_POINTS = 1_500
_LONGEST_ASPECT = 40
_PADDING = 0.07
_EYE = {"x": 1.72, "y": 1.02, "z": 0.72}
_LEAN, _LIFT = 14, 38  # pixels from a badge to what it points at
_HIGH = 0.5  # above this, a badge hangs below its point


def label(text: str) -> str:
    """Users' text for plotly, which would read tags in it."""
    return escape(text, quote=False)


def _coordinates(points: Array) -> Trace:
    if points.shape[1] == 1:
        points = np.column_stack([points, 0 * points])
    kind = "scatter3d" if points.shape[1] == 3 else "scatter"
    return {"type": kind, **dict(zip("xyz", points.T, strict=False))}


def dots(points: Array, name: str, colour: str, size: float = 0, **marker: Any) -> Trace:
    trace = _coordinates(points)
    size = size or float(np.clip(30 / max(1, len(points)) ** 0.3, 2.5, 9))
    if trace["type"] == "scatter3d":
        size *= 0.5
    elif len(points) > _MOST_SVG_POINTS:
        trace["type"] = "scattergl"
    marker = {"color": colour, "size": size, **marker}
    return trace | {"mode": "markers", "name": name, "marker": marker, "hoverinfo": "x+y+z+name"}


def segments(ends: Array, name: str, colour: str, width: float = 2, **line: Any) -> Trace:
    """`ends` is segments x 2 x dimension."""
    path = np.concatenate([ends, np.full_like(ends[:, :1], np.nan)], axis=1)
    trace = _coordinates(path.reshape(-1, ends.shape[2]))
    line = {"color": colour, "width": width * (1.6 if "z" in trace else 1), **line}
    return trace | {"mode": "lines", "name": name, "line": line, "hoverinfo": "skip"}


def solid(shape: Outline, name: str, colour: str, fill: float, width: float = 2) -> list[Trace]:
    """True edges with faint faces: plotly does not sort transparent meshes by depth."""
    vertices = shape.vertices
    if vertices.shape[1] < 3:
        ring = _coordinates(np.vstack([vertices, vertices[:1]]))
        red, green, blue = bytes.fromhex(colour[1:])
        style = {"fill": "toself", "fillcolor": f"rgba({red},{green},{blue},{fill})"}
        line = {"color": colour, "width": width if vertices.shape[1] == 2 else 2 + 60 * fill}
        return [ring | style | {"mode": "lines", "name": name, "line": line, "hoverinfo": "skip"}]
    ends = vertices[shape.edges]
    if len(ends) > _MOST_EDGES:
        # Thousands of short edges would paint the faces over.
        ends = ends[np.argsort(-np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1))[:_MOST_EDGES]]
    traces = [segments(ends, name, colour, width * (0.5 if len(ends) > _MOST_BOLD_EDGES else 1))]
    if fill and len(shape.triangles):
        faces = _coordinates(vertices) | dict(zip("ijk", shape.triangles.T, strict=True))
        look = {"color": colour, "opacity": fill, "hoverinfo": "skip", "flatshading": True}
        traces.append(faces | look | {"type": "mesh3d", "name": name, "showlegend": False})
    return [trace | {"legendgroup": name} for trace in traces]


def plain_layout(title: str, x: str = "", y: str = "") -> dict[str, Any]:
    return {
        "title": {"text": title, "x": 0.5, "y": 0.985, "yanchor": "top"},
        "margin": {"l": 10, "r": 10, "t": 34, "b": 10},
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "legend": {
            "orientation": "h",
            "x": 0.5,
            "xanchor": "center",
            "y": 0,
            "yref": "container",
            "yanchor": "bottom",
        },
        "colorway": list(SERIES),
        "xaxis": _axis(x) | {"automargin": True},
        "yaxis": _axis(y) | {"automargin": True},
    }


def space(
    traces: list[Trace], title: str, labels: Sequence[str], extent: Array, note: str = ""
) -> Figure:
    """A figure with equal scales that holds the points of `extent`."""
    low, high = extent.min(axis=0), extent.max(axis=0)
    # Along an axis with no extent, the picture gets that of the widest.
    flat, widest = high - low <= _FLAT * (high - low).max(), (high - low).max() or 1.0
    low, high = low - flat * widest / 2, high + flat * widest / 2
    widths = high - low
    equal = widths.max() <= _LONGEST_ASPECT * widths.min()
    note = note if equal else f"{note} Scales differ.".strip()
    pad = _PADDING * (widths.max() if equal else widths)
    ranges = np.column_stack([low - pad, high + pad])
    layout = plain_layout(title, *labels[:2])
    # The room for a note is always kept, so that a picture holds still when one appears.
    layout["title"]["subtitle"] = {"text": note}
    layout["margin"]["t"] = 46
    if len(labels) == 3:
        sides = np.ptp(ranges, axis=1)
        ratio = (sides / sides.max() if equal else np.ones(3)).tolist()
        layout["scene"] = {
            f"{letter}axis": _axis(name)
            | {"range": span, "showbackground": False, "showspikes": False, "nticks": 5}
            for letter, name, span in zip("xyz", labels, ranges.tolist(), strict=True)
        } | {
            "aspectmode": "manual",
            "aspectratio": dict(zip("xyz", ratio, strict=True)),
            "camera": {
                "eye": dict(_EYE),
                "center": {"x": 0, "y": 0, "z": -0.16},
            },
        }
        del layout["xaxis"], layout["yaxis"]
        return {"data": traces, "layout": layout}
    layout["xaxis"] |= {"range": ranges[0].tolist(), "constrain": "domain"}
    for axis in ("xaxis", "yaxis"):
        layout[axis]["title"]["standoff"] = 4
    if len(labels) == 1:
        layout["yaxis"] |= {"range": [-1, 1], "visible": False}
    else:
        layout["yaxis"] |= {
            "range": ranges[1].tolist(),
            "constrain": "domain",
            "constraintoward": "top",
        }
        layout["yaxis"] |= {"scaleanchor": "x"} if equal else {}
    return {"data": traces, "layout": layout}


def framed(figure: Figure, low: ArrayLike, high: ArrayLike) -> Figure:
    """Give a 2-D figure these bounds, so that it holds still while its content moves."""
    pad = _PADDING * np.subtract(high, low).max()
    for letter, least, most in zip("xy", np.subtract(low, pad), np.add(high, pad), strict=True):
        figure["layout"][f"{letter}axis"]["range"] = [float(least), float(most)]
    return figure


def unbox(figure: Figure, labels: Sequence[str], extent: Array, axes: Array | None = None) -> None:
    """Swap a 3-D scene's box for three axes, so that the solids fill the view.

    `axes` holds their ends; by default they run through the middle.
    """
    scene = figure["layout"]["scene"]
    ranges = np.array([scene[f"{letter}axis"]["range"] for letter in "xyz"])
    ratio, sides = np.array([*scene["aspectratio"].values()]), np.ptp(ranges, axis=1)
    middle, arms = ranges.mean(axis=1), np.diag(0.49 * sides)
    radius = np.linalg.norm((extent - middle) / sides * ratio, axis=1).max()
    scene["aspectratio"] = dict(
        zip("xyz", (0.74 / max(radius, 0.49) * ratio).tolist(), strict=True)
    )
    scene["camera"]["center"]["z"] = 0
    for letter in "xyz":
        scene[f"{letter}axis"]["visible"] = False
    axes = np.stack([middle - arms, middle + arms], axis=1) if axes is None else axes
    lines = segments(axes, "axes", POLYTOPE, 1)
    names = _coordinates(axes[:, 1]) | {
        "mode": "text",
        "textposition": "middle right",
        "text": list(labels),
        "hoverinfo": "skip",
    }
    figure["data"] += [trace | {"showlegend": False} for trace in (lines, names)]


def callout(figure: Figure, point: Array, text: str) -> None:
    """Point at something. Unlike a marker, a callout shows through the solids of a 3-D scene."""
    place = dict(zip("xyz", [*point.tolist(), 0][: max(2, len(point))], strict=False))
    layout = figure["layout"].get("scene", figure["layout"])
    ranges = np.array([layout[f"{letter}axis"]["range"] for letter in place])
    # Where the point is, from -1 to 1 across the picture and up it.
    spot = (np.array([*place.values()]) - ranges.mean(axis=1)) / np.ptp(ranges, axis=1) * 2
    across, up = (spot[1] * _EYE["x"] - spot[0] * _EYE["y"], spot[2]) if "z" in place else spot
    # The badge leans towards the middle, where no edge can cut it.
    lean = {"ax": -_LEAN if across > 0 else _LEAN, "ay": _LIFT if up > _HIGH else -_LIFT}
    style = {"arrowcolor": FAILURE, "arrowwidth": 2, "standoff": 6, **lean}
    badge = {"text": text, "bgcolor": FAILURE, "font": {"color": "white"}, "borderpad": 2}
    layout["annotations"] = [place | style | badge]


def _axis(name: str) -> dict[str, Any]:
    return {"title": {"text": name}, "gridcolor": GRID, "zerolinecolor": GRID}
