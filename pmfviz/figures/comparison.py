"""Methods side by side: their scores, and each one's error where it is largest."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np

from pmfviz.arrays import Array
from pmfviz.baselines.outcomes import Outcome, matched_sources, worst_pair
from pmfviz.factorization.scores import EXACT_SIR, USABLE_SIR
from pmfviz.figures.outline import outline
from pmfviz.figures.traces import (
    CLEAR,
    FAILURE,
    GRID,
    HULL,
    POLYTOPE,
    Figure,
    Trace,
    dots,
    plain_layout,
    segments,
    solid,
)
from pmfviz.geometry.named import NamedPolytope, polytope
from pmfviz.geometry.polytope import Polytope
from pmfviz.simulation.mixing import Mixture
from pmfviz.subsampling import subsample

HIGHEST_SIR = 80  # dB; the end of the chart
_MOST_POINTS = 400
_MOST_MOVES = 50
_LONGEST_ASPECT = 3
_FRAME = 0.1  # the room around the polytope, as a share of its size


def decibels(sir: float) -> str:
    return f"{round(sir)} dB".replace("-", "−")


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.1f} s"
    milliseconds = 1000 * seconds
    return f"{milliseconds:.0f} ms" if milliseconds >= 1 else "under 1 ms"


def score_figure(outcomes: Sequence[Outcome]) -> Figure:
    """SIR above, time below. The scale of the SIR is the same whatever the result."""
    names = [each.method for each in outcomes]
    scores = np.array([each.sir for each in outcomes], dtype=float)
    seconds = np.array([each.seconds for each in outcomes])
    layout = _panels("Scores", CLEAR)  # the title only names the saved picture
    layout["margin"] |= {"r": 84, "t": 26, "b": 4}
    rows = {"type": "category", "range": [len(names) - 0.5, -0.5], "ticklabelstandoff": 6}
    rows |= {"automargin": True, "fixedrange": True, "dtick": 1}
    scale = {"fixedrange": True, "gridcolor": GRID, "zerolinecolor": GRID}
    levels = [0, USABLE_SIR, EXACT_SIR]
    layout |= {
        "xaxis": scale | {"range": [0, HIGHEST_SIR], "tickvals": levels},
        "yaxis": rows | {"domain": [0.57, 1]},
        "xaxis2": scale | {"range": [0, seconds.max()], "anchor": "y2", "visible": False},
        "yaxis2": rows | {"domain": [0, 0.43], "anchor": "x2"},
        "annotations": [_heading("SIR in dB: 20 usable, 60 exact", ""), _heading("Time", "2")],
    }
    colours = [HULL if name == "Det-Max" else POLYTOPE for name in names]
    bars: Trace = {"type": "bar", "orientation": "h", "y": names, "marker": {"color": colours}}
    bars |= {"textposition": "outside", "cliponaxis": False, "hoverinfo": "skip"}
    bars |= {"constraintext": "none"}
    accuracy = {"x": scores.clip(0, HIGHEST_SIR), "text": [*map(decibels, scores)]}
    time = {"x": seconds, "text": [*map(duration, seconds)], "xaxis": "x2", "yaxis": "y2"}
    return {"data": [bars | accuracy, bars | time], "layout": layout}


def error_figure(mixture: Mixture, shape: Polytope, outcomes: Sequence[Outcome]) -> Figure:
    """The true sources, then each method's, with lines from where samples belong to where they are.

    One figure holds all panels, so that they fit the screen together.
    """
    rows = subsample(mixture.sources, _MOST_POINTS)
    truth = mixture.sources[rows]
    clouds = {"True sources": truth} | {
        f"{each.method}: {decibels(each.sir)}": matched_sources(mixture, each.mixing)[rows]
        for each in outcomes
        if each.mixing is not None and each.sir is not None
    }
    columns = ceil(np.sqrt(len(clouds)))
    layout, traces = _panels("Errors, as lines from each sample's true place", FAILURE), []
    layout["margin"] |= {"l": 24, "r": 24, "t": 48, "b": 2}
    layout["grid"] = {"rows": ceil(len(clouds) / columns), "columns": columns}
    layout["grid"] |= {"pattern": "independent", "xgap": 0.1, "ygap": 0.18}
    for index, (title, cloud) in enumerate(clouds.items()):
        number, pair = str(index + 1) if index else "", worst_pair(truth, cloud)
        corners, start, end = (
            _flat(a) for a in (_shadow(shape, pair), truth[:, pair], cloud[:, pair])
        )
        panel = [
            *solid(outline(corners), "P", POLYTOPE, 0),
            dots(end, "samples", HULL, 3.5 if len(end) > _MOST_MOVES else 6, opacity=0.6),
            segments(np.stack([start, end], axis=1)[:_MOST_MOVES], "errors", FAILURE, 2),
        ]
        place = {"xaxis": f"x{number}", "yaxis": f"y{number}", "hoverinfo": "skip"}
        traces += [trace | place for trace in panel]
        layout[f"xaxis{number}"], layout[f"yaxis{number}"] = _axes(corners, number)
        layout["annotations"] += [_heading(title, number), *_axis_names(pair, number)]
    return {"data": traces, "layout": layout}


def _shadow(shape: Polytope, pair: list[int]) -> Array:
    """Points whose hull is the polytope as seen in these coordinates."""
    if isinstance(shape, NamedPolytope) and shape.dim > len(pair):
        # A named polytope's shadow is again one, which spares listing 2ʳ vertices.
        return polytope(shape.name.replace("simplex", "nonnegative-sparse"), len(pair)).vertices
    return shape.vertices[:, pair]


def _flat(points: Array) -> Array:
    """A single source is drawn on a line."""
    return np.pad(points, ((0, 0), (0, 2 - points.shape[1])))


def _axes(corners: Array, number: str) -> list[dict[str, Any]]:
    """Framed on the polytope alone, so that a wild result cannot shrink its own panel."""
    low, high = corners.min(axis=0), corners.max(axis=0)
    room = _FRAME * np.where(high > low, high - low, (high - low).max())
    x, y = (
        {"visible": False, "constrain": "domain", "range": [start, end]}
        for start, end in zip(low - room, high + room, strict=True)
    )
    # The SIR ignores each source's scale, so a long polytope must not hide an error across it.
    ratio = 1 if room.max() <= _LONGEST_ASPECT * room.min() else room[0] / room[1]
    return [x, y | {"scaleanchor": f"x{number}", "scaleratio": ratio}]


def _axis_names(pair: list[int], number: str) -> list[Trace]:
    """At the axes' far ends, where they take no height from the picture."""
    ends = ({"x": 1, "y": 0, "xanchor": "left"}, {"x": 0, "y": 1, "xanchor": "right"})
    return [
        _note(f"s{index + 1}", number) | end | {"font": {"color": POLYTOPE}}
        for index, end in zip(pair, ends, strict=False)
    ]


def _panels(title: str, colour: str) -> dict[str, Any]:
    layout = plain_layout(title)
    layout["title"]["font"] = {"color": colour, "size": 16}
    return layout | {"showlegend": False, "dragmode": False, "annotations": []}


def _heading(text: str, number: str) -> Trace:
    return _note(f"<b>{text}</b>", number) | {"x": 0.5, "y": 1, "yanchor": "bottom"}


def _note(text: str, number: str) -> Trace:
    """Text that is placed by shares of the panel with this `number`."""
    panel = {"xref": f"x{number} domain", "yref": f"y{number} domain"}
    return panel | {"text": text, "showarrow": False}
