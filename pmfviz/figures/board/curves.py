"""What the board's figures share."""

from typing import Any

import numpy as np

from pmfviz.arrays import Array, Indices
from pmfviz.figures.traces import FAILURE, Trace

MOST_MARKED = 50  # points of a curve that still get a marker each
MARK = "#8a8f98"  # of a selection
_BUCKETS = 600  # about a chart's width in pixels


def peaks(values: Array) -> Indices:
    """The points that a chart needs to look the same: each bucket's lowest and highest."""
    width = len(values) // _BUCKETS
    if width < 4:
        return np.arange(len(values))
    buckets = np.pad(values, (0, -len(values) % width), "edge").reshape(-1, width)
    starts = width * np.arange(len(buckets))
    return np.union1d(starts + buckets.argmin(axis=1), starts + buckets.argmax(axis=1))


def spanned(positions: Array, lasso: Array) -> Indices:
    """On a chart, a lasso takes all that lies between its left and its right."""
    return np.flatnonzero((positions >= lasso[:, 0].min()) & (positions <= lasso[:, 0].max()))


def curve(x: Array, y: Array, name: str, colour: str, width: float = 2, **line: object) -> Trace:
    trace = {"type": "scatter", "x": x, "y": y, "name": name, "hoverinfo": "skip"}
    style = {"line": {"color": colour, "width": width, **line}, "marker": {"color": colour}}
    return trace | style | {"mode": "lines+markers" if len(x) <= MOST_MARKED else "lines"}


def marks(x: Array, y: Array, name: str, colour: str = FAILURE, **marker: object) -> Trace:
    trace = {"type": "scatter", "mode": "markers", "x": x, "y": y, "name": name}
    size = 10 if len(x) <= MOST_MARKED else 5
    style = {"marker": {"color": colour, "size": size, "symbol": "x", **marker}}
    return trace | style | {"hoverinfo": "skip", "showlegend": False}


def stripes(positions: Array, chosen: Indices, colour: str = MARK) -> list[dict[str, object]]:
    """A shape that shades the chosen positions, run by run."""
    if not len(chosen):
        return []
    half = np.ptp(positions) / min(len(positions), _BUCKETS) / 2 or 0.5
    places = np.sort(positions[chosen])
    breaks = np.flatnonzero(np.diff(places) > 3 * half)
    starts, ends = places[np.append(0, breaks + 1)] - half, places[np.append(breaks, -1)] + half
    path = "".join(f"M{a},0H{b}V1H{a}Z" for a, b in zip(starts, ends, strict=True))
    shade = {"fillcolor": colour, "opacity": 0.35, "line": {"width": 0}, "layer": "below"}
    return [{"type": "path", "path": path, "yref": "paper"} | shade]


def listed_once(traces: list[Trace]) -> list[Trace]:
    """The first stands for all in the legend."""
    return traces[:1] + [trace | {"showlegend": False} for trace in traces[1:]]


def titled(layout: dict[str, Any], title: str, note: str = "") -> dict[str, Any]:
    """One small line, which leaves the room to the picture."""
    small = f' <span style="font-size:85%">{note}</span>' if note else ""
    text = f'<span style="font-size:80%"><b>{title}</b>{small}</span>'
    heading = {"text": text, "x": 0.5, "y": 1, "yanchor": "top", "pad": {"t": 6}}
    return layout | {"title": heading, "margin": layout["margin"] | {"t": 26}}


def translucent(colour: str, opacity: float) -> str:
    return "rgba({},{},{},{})".format(*bytes.fromhex(colour[1:]), opacity)
