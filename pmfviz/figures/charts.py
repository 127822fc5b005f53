"""Ordinary charts: bars, curves and maps."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pmfviz.arrays import Array
from pmfviz.figures.traces import HULL, POLYTOPE, SERIES, Figure, label, plain_layout

if TYPE_CHECKING:  # it would load torch
    from pmfviz.simulation.recovery import RecoveryMap

_LONGEST_TRACE = 3_000
_MOST_TRACES = 12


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


def spectra(mixing: Array, names: Sequence[str], band: tuple[Array, Array] | None = None) -> Figure:
    """Each column of the mixing matrix over the features, with its interval if there is one."""
    try:
        positions: list[Any] = [float(name.removeprefix("feature ")) for name in names]
    except ValueError:
        positions = [label(name) for name in names]
    traces = []
    for index, column in enumerate(mixing.T[:_MOST_TRACES]):
        colour = SERIES[index % len(SERIES)]
        trace = {"x": positions, "y": column, "name": f"component {index + 1}"}
        if len(names) <= 16:
            trace |= {"type": "bar", "marker": {"color": colour}}
            if band is not None:
                errors = {
                    "array": band[1][:, index] - column,
                    "arrayminus": column - band[0][:, index],
                }
                trace["error_y"] = errors | {"color": POLYTOPE}
        else:
            trace |= {"type": "scatter", "mode": "lines", "line": {"color": colour}}
            if band is not None:
                ring = {
                    "x": positions + positions[::-1],
                    "y": np.append(band[0][:, index], band[1][::-1, index]),
                }
                shade = {"fill": "toself", "fillcolor": colour, "opacity": 0.25, "mode": "none"}
                traces.append(
                    ring | shade | {"type": "scatter", "showlegend": False, "hoverinfo": "skip"}
                )
        traces.append(trace)
    return {"data": traces, "layout": plain_layout("Mixing matrix", "feature")}


def signals(sources: Array) -> Figure:
    """Each source over the samples, one above another."""
    shown = sources[:_LONGEST_TRACE, :_MOST_TRACES]
    scaled = (shown - shown.min(axis=0)) / np.ptp(shown, axis=0).clip(min=1e-300)
    part = f", first {len(shown):,} samples" if len(shown) < len(sources) else ""
    layout = plain_layout(f"Sources{part}", "sample")
    layout["showlegend"] = False
    levels = -1.1 * np.arange(shown.shape[1])
    layout["yaxis"] |= {
        "tickvals": levels + 0.5,
        "ticktext": [f"s{i + 1}" for i in range(len(levels))],
    }
    layout["yaxis"] |= {"showgrid": False, "zeroline": False}
    style = {"type": "scatter", "mode": "lines", "line": {"width": 1.2}, "hoverinfo": "skip"}
    return {"data": [style | {"y": column} for column in (scaled + levels).T], "layout": layout}


def abundance_maps(sources: Array, pixels: np.ndarray) -> list[Figure]:
    """Each source as an image. `pixels` holds the row of `sources` for each pixel."""
    step = 1 + max(pixels.shape) // 400
    figures = []
    for index, column in enumerate(sources.T[:_MOST_TRACES]):
        layout = plain_layout(f"Component {index + 1}")
        layout["xaxis"] |= {"visible": False, "constrain": "domain"}
        layout["yaxis"] |= {"visible": False, "scaleanchor": "x", "autorange": "reversed"}
        trace = {"type": "heatmap", "z": column[pixels[::step, ::step]], "colorscale": "Cividis"}
        figures.append({"data": [trace | {"colorbar": {"thickness": 10}}], "layout": layout})
    return figures


def factor_figures(
    mixing: Array,
    sources: Array,
    names: Sequence[str],
    pixels: np.ndarray | None,
    band: tuple[Array, Array] | None = None,
) -> list[list[Figure]]:
    """Rows of figures that suit the data: abundance maps for an image, else traces."""
    if pixels is None:
        return [[spectra(mixing, names, band), signals(sources)]]
    maps = abundance_maps(sources, pixels)
    return [[spectra(mixing, names, band)], *(maps[i : i + 4] for i in range(0, len(maps), 4))]
