"""The cloud's samples, in one colour or by what else is known of them."""

import numpy as np

from pmfviz.arrays import Array, Indices
from pmfviz.figures.board.subject import BY_MISFIT, Subject, label_text, shortened
from pmfviz.figures.traces import HULL, SERIES, Trace, dots, label

# Each group has a shape too, for those who cannot tell the colours apart.
_SHAPES = (
    "circle",
    "diamond",
    "square",
    "cross",
    "circle-open",
    "diamond-open",
    "square-open",
    "x",
)
_SCALE = [[0, "#3b4cc0"], [0.5, "#1fb5c9"], [1, "#e8c21a"]]  # on light and on dark


def colour_choices(subject: Subject) -> list[str]:
    return list(dict.fromkeys([BY_MISFIT, *subject.table.labels]))


def sample_traces(subject: Subject, rows: Indices, places: Array, by: str | None) -> list[Trace]:
    """Labels with few values make groups. Other text is coloured in the order of the file."""
    if by is None:
        return [_quiet(dots(places, "samples", HULL, opacity=0.75)) | {"showlegend": False}]
    column = 100 * subject.fit.misfit if by == BY_MISFIT else subject.table.labels[by]
    if column.dtype.kind in "if":
        title = "misfit, %" if by == BY_MISFIT else by
        return [_graded(places, column[rows].astype(float), title)]
    texts = np.array([label_text(cell) or "(empty)" for cell in column[rows]])
    groups, first, member = np.unique(texts, return_index=True, return_inverse=True)
    if len(groups) > len(_SHAPES):
        return [_graded(places, 1.0 + first.argsort().argsort()[member], f"{by}, in order")]
    size = dots(places, "", HULL)["marker"]["size"] * (2 if places.shape[1] == 3 else 1) + 1
    return [
        _quiet(
            dots(places[texts == group], label(shortened(group, 20)), colour, size, symbol=shape)
        )
        for group, colour, shape in zip(groups[first.argsort()], SERIES, _SHAPES, strict=False)
    ]


def _graded(places: Array, values: Array, title: str) -> Trace:
    trace = dots(places, "samples", HULL)
    low, high = np.quantile(np.nan_to_num(values), [0.01, 0.99]).tolist()
    bar = {"title": {"text": label(shortened(title, 30)), "side": "right"}, "thickness": 10}
    trace["marker"] |= {"color": values, "colorscale": _SCALE, "cmin": low, "cmax": high}
    trace["marker"]["colorbar"] = bar | {
        "len": 0.7,
        "outlinewidth": 0,
        "x": 0,
        "xanchor": "right",
        "ticklabelposition": "outside",
    }
    return _quiet(trace) | {"showlegend": False}


def _quiet(trace: Trace) -> Trace:
    """A sample's coordinates say nothing; the page tells who it is."""
    return trace | {"hoverinfo": "skip"}
