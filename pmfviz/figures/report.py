"""A diagnosis in pictures, and as one self-contained HTML report."""

from collections.abc import Mapping
from html import escape

import numpy as np

import pmfviz
from pmfviz.diagnosis.result import Diagnosis
from pmfviz.figures.charts import bars, factor_figures
from pmfviz.figures.export import html_page
from pmfviz.figures.factors import cloud_figure
from pmfviz.figures.traces import HULL, POLYTOPE, RECOVERED, Figure, plain_layout
from pmfviz.figures.view import view_of
from pmfviz.io.tables.read import Table
from pmfviz.tolerances import RANK

_MOST_VALUES = 30
_LOOSEST = 10.0


def overview_figures(found: Diagnosis) -> list[Figure]:
    """The singular values, the sources in their polytope, and the candidates."""
    values = found.singular_values[:_MOST_VALUES]
    varying = values[values > RANK * values[0]]
    # Below real noise, the zero that a constant sum leaves would squash the logarithmic axis.
    values = varying if len(varying) > found.signal_dim else values
    layout = plain_layout("Singular values", "direction of the centred data")
    layout["yaxis"] |= {"type": "log", "exponentformat": "power", "minorloglabels": "none"}
    numbers, cut = np.arange(1, len(values) + 1), found.signal_dim
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": numbers[part],
            "y": values[part],
            "marker": marker,
        }
        for name, part, marker in (
            ("signal", slice(cut), {"color": HULL, "size": 11}),
            ("noise", slice(cut, None), {"color": POLYTOPE, "size": 7, "symbol": "circle-open"}),
        )
    ]
    figures = [{"data": traces, "layout": layout}]
    if model := found.model:
        view = view_of(model.polytope)
        figures.append(cloud_figure(model.fit.unmixed, view, "Unmixed samples", RECOVERED))
        if len(model.volumes) > 1:
            figures.append(_candidates_figure(model.volumes))
    return figures


def _candidates_figure(volumes: Mapping[str, float]) -> Figure:
    names = [
        name.partition(",")[0].replace("nonnegative", "nonneg.") + " + offset" * ("offset" in name)
        for name in volumes
    ]
    lengths = [min(ratio, _LOOSEST) for ratio in volumes.values()]
    texts = [f"{ratio:.2f}" if ratio < _LOOSEST else "no fit" for ratio in lengths]
    return bars(names, lengths, texts, "Volume: less is tighter")


def result_figures(found: Diagnosis, table: Table) -> list[list[Figure]]:
    if found.model is None:
        return []
    fit = found.model.fit
    return factor_figures(fit.mixing, fit.sources, table.names, table.pixels, found.model.intervals)


def diagnosis_report(
    found: Diagnosis, table: Table, name: str, settings: Mapping[str, object]
) -> str:
    """`name` is the file's, and `settings` say how it was read and what was asked."""
    items = "".join(
        f"<li>{'' if each.level == 'ready' else f'<b>{each.level}:</b> '}{escape(str(each))}</li>"
        for each in found.findings
    )
    facts = {
        "file": name,
        **settings,
        "suggested model": found.summary,
        "pmfviz": pmfviz.__version__,
    }
    rows = "".join(
        f"<tr><th>{escape(key)}<td>{escape(_spelled(value))}" for key, value in facts.items()
    )
    return html_page(
        f"Is {name} fit to factorize?",
        [
            f"<h2>{found.verdict.capitalize()}. {escape(found.summary)}</h2>",
            f"<p>{escape(table.summary)}</p><ul>{items}</ul><p>{found.CAVEAT}</p>",
            overview_figures(found),
            *result_figures(found, table),
            f"<h2>Settings</h2><table>{rows}</table>",
        ],
    )


def _spelled(setting: object) -> str:
    if isinstance(setting, list):
        return ", ".join(map(str, setting)) or "none"
    if isinstance(setting, bool):
        return "yes" if setting else "no"
    return "found automatically" if setting is None else str(setting)
