"""Figures as JSON, and as one HTML file that needs no network."""

import base64
import json
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from pmfviz.figures.traces import Figure
from pmfviz.io.files import package_folder

PLOT_CONFIG = {"displaylogo": False, "showSendToCloud": False, "responsive": True}
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #202124; max-width: 1150px; margin: 2em auto; }
.row { display: flex; flex-wrap: wrap; }
.row > div { flex: 1 1 270px; min-width: 0; height: 430px; }
table { border-collapse: collapse; } td, th { padding: .2em .8em; text-align: left; }
tr { border-bottom: 1px solid #ddd; }
"""


def plotly_folder() -> Path:
    """Where the plotly package keeps its own plotly.min.js."""
    return package_folder("plotly") / "package_data"


def to_json(content: Any) -> str:
    """Arrays go as plotly's base64 typed arrays. The text is safe inside a script element."""
    return json.dumps(content, default=_typed_array).replace("<", "\\u003c")


def _typed_array(array: np.ndarray) -> Any:
    if array.size < 16:
        return np.where(np.isfinite(array), array, None).tolist()  # type: ignore[call-overload]
    kind = "i4"
    if array.dtype.kind == "f":
        low, high = np.fmin.reduce(array, axis=None), np.fmax.reduce(array, axis=None)
        size = max(abs(low), abs(high))
        kind = "f4" if 1e-20 < size < 1e20 and high - low > 1e-2 * size else "f8"
    packed = {"dtype": kind, "bdata": base64.b64encode(array.astype(f"<{kind}").tobytes()).decode()}
    return packed | ({"shape": "{},{}".format(*array.shape)} if array.ndim == 2 else {})


def html_page(title: str, parts: Sequence[str | Sequence[Figure]]) -> str:
    """A page of HTML fragments, which the caller has escaped, and rows of figures."""
    body: list[str] = []
    figures: list[Figure] = []
    for part in parts:
        if isinstance(part, str):
            body.append(part)
        else:
            body.append(f'<div class="row">{"<div></div>" * len(part)}</div>')
            figures += part
    library = (plotly_folder() / "plotly.min.js").read_text(encoding="utf-8")
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{escape(title)}</title>
<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">
<style>{_STYLE}</style></head>
<body><h1>{escape(title)}</h1>
{"".join(body)}
<script>{library}</script>
<script>
const figures = {to_json(figures)}, config = {to_json(PLOT_CONFIG)};
document.querySelectorAll(".row > div").forEach(
  (element, index) => Plotly.newPlot(element, {{ ...figures[index], config }}));
</script></body></html>
"""
