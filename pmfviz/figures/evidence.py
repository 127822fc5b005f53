"""The numbers behind a diagnosis, as charts and as tables of text, for the page and the report."""

from collections.abc import Mapping, Sequence

import numpy as np

from pmfviz.diagnosis.result import Diagnosis
from pmfviz.diagnosis.words import degrees, percent
from pmfviz.figures.charts import bars
from pmfviz.figures.traces import HULL, POLYTOPE, Figure, plain_layout
from pmfviz.tolerances import RANK

TextTable = list[dict[str, str]]

_MOST_VALUES = 30
_LOOSEST = 10.0


def evidence_figures(found: Diagnosis) -> list[Figure]:
    """The singular values, and the candidate polytopes if there were several."""
    figures = [_spectrum_figure(found)] if len(found.singular_values) else []
    if found.model and len(found.model.volumes) > 1:
        figures.append(_candidates_figure(found.model.volumes))
    return figures


def component_table(found: Diagnosis, names: Sequence[str]) -> TextTable:
    rows = [
        {"Component": name, "Within, in 9 of 10 cases": degrees(error)}
        for name, error in zip(names, found.error, strict=True)
    ]
    if found.bands is not None:
        heading = "Nonnegativity alone allows" + ("" if found.bands.exact else ", at least")
        for row, angle in zip(rows, found.bands.angles, strict=True):
            row[heading] = degrees(angle)
    return rows


def rank_table(found: Diagnosis) -> TextTable:
    return [
        {
            "Rank": str(each.rank),
            "Polytope": each.polytope.name,
            "Plausible": percent(each.plausibility),
            "Misfit": _share(each.misfit),
            "The last adds": _share(each.gain),
            "Error": degrees(each.error.max()),
            "Verdict": each.verdict,
        }
        for each in found.ranks
    ]


def _share(share: float) -> str:
    return f"{share:.2%}"


def _spectrum_figure(found: Diagnosis) -> Figure:
    values = found.singular_values[:_MOST_VALUES]
    varying = values[values > RANK * values[0]]
    # Below real noise, the zero that a constant sum leaves would squash the logarithmic axis.
    values = varying if len(varying) > found.signal_dim else values
    layout = plain_layout("Singular values", "direction")
    layout["yaxis"] |= {"type": "log", "exponentformat": "power", "minorloglabels": "none"}
    layout["legend"] = {"x": 1, "xanchor": "right", "y": 1}
    numbers, cut = np.arange(1, len(values) + 1), found.signal_dim
    traces = [
        {"type": "scatter", "mode": "markers", "name": name, "marker": marker}
        | {"x": numbers[part], "y": values[part]}
        for name, part, marker in (
            ("in the model", slice(cut), {"color": HULL, "size": 11}),
            (
                "left over",
                slice(cut, None),
                {"color": POLYTOPE, "size": 7, "symbol": "circle-open"},
            ),
        )
    ]
    return {"data": traces, "layout": layout}


def _candidates_figure(volumes: Mapping[str, float]) -> Figure:
    lengths = [min(ratio, _LOOSEST) for ratio in volumes.values()]
    texts = [f"{ratio:.2f}" if ratio < _LOOSEST else "no fit" for ratio in lengths]
    return bars(list(volumes), lengths, texts, "Volume around the samples: less is tighter")
