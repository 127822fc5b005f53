"""Ordinary charts: bars, and grids of shares."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from pmfviz.arrays import Array
from pmfviz.figures.traces import HULL, POLYTOPE, Figure, label, plain_layout

if TYPE_CHECKING:  # it would load torch
    from pmfviz.simulation.recovery import RecoveryMap


def bars(
    names: Sequence[str],
    values: Sequence[float],
    texts: Sequence[str],
    title: str,
    log: bool = False,
) -> Figure:
    """Horizontal bars from the top down, the first one highlighted."""
    layout = plain_layout(title)
    layout["xaxis"] |= {"type": "log", "dtick": 1} if log else {}
    layout["yaxis"] |= {"autorange": "reversed", "type": "category", "ticklabelstandoff": 6}
    layout["margin"]["r"] = 70
    colours = [HULL] + [POLYTOPE] * (len(names) - 1)
    trace = {"type": "bar", "orientation": "h", "x": list(values), "y": [*map(label, names)]}
    style = {
        "text": list(texts),
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    return {"data": [trace | style | {"marker": {"color": colours}}], "layout": layout}


def recovery_figures(result: "RecoveryMap") -> list[Figure]:
    shares = {"Both conditions hold": result.passed, "Recovered at 40 dB": result.recovered}
    return [_share_map(z, result.sizes, result.inflations, title) for title, z in shares.items()]


def _share_map(shares: Array, columns: Sequence[int], rows: Sequence[float], title: str) -> Figure:
    """A grid of shares, by the number of samples and the inflation."""
    layout = plain_layout(title, "samples N", "inflation")
    for axis in ("xaxis", "yaxis"):
        layout[axis] |= {"type": "category", "showgrid": False}
    cells = [[None if np.isnan(share) else share for share in row] for row in shares.tolist()]
    trace = {"type": "heatmap", "z": cells, "x": [*map(str, columns)], "y": [*map(str, rows)]}
    style = {
        "zmin": 0,
        "zmax": 1,
        "colorscale": "Cividis",
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    texts = [["" if share is None else f"{share:.0%}" for share in row] for row in cells]
    words = {"text": texts, "texttemplate": "%{text}", "hoverinfo": "skip"}
    return {"data": [trace | style | words], "layout": layout}
