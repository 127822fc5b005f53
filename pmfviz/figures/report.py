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
from pmfviz.io.tables import Table

_MOST_VALUES = 30


def overview_figures(found: Diagnosis) -> list[Figure]:
    """The singular values, the sources in their polytope, and the candidates."""
    values = found.singular_values[:_MOST_VALUES]
    layout = plain_layout("Singular values", "direction of the centred data")
    layout["yaxis"] |= {"type": "log", "exponentformat": "power"}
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
        view, ratios = view_of(model.polytope), list(model.volumes.values())
        figures.append(cloud_figure(model.fit.unmixed, view, "Unmixed samples", RECOVERED))
        names = [
            name.replace("nonnegative", "nonneg.").replace(", with offset", "<offset")
            for name in model.volumes
        ]
        names = [name.partition(",")[0] + " + offset" * name.endswith("offset") for name in names]
        figures.append(
            bars(names, ratios, [f"{ratio:.2f}" for ratio in ratios], "Volume around the data")
        )
    return figures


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
    rows = "".join(f"<tr><th>{escape(key)}<td>{escape(str(value))}" for key, value in facts.items())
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
