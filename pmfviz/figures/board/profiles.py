"""Each component over the features, and one sample beside its fit."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import numpy as np

from pmfviz.arrays import Array, Indices
from pmfviz.figures.board.curves import (
    MOST_MARKED,
    curve,
    marks,
    peaks,
    spanned,
    stripes,
    titled,
    translucent,
)
from pmfviz.figures.board.screen import Screen, probes
from pmfviz.figures.board.subject import Look, Subject, colour_of, shortened
from pmfviz.figures.traces import FAILURE, HULL, POLYTOPE, Figure, Trace, label, plain_layout
from pmfviz.io.tables.table import Table
from pmfviz.subsampling import some_rows

_MOST_TICKS = 30
_LONGEST_TICK = 16
_MIXED_UNITS = 30  # features whose sizes differ by this factor cannot share a linear axis
_TALL = 400  # pixels: a legend may reach down beside the ticks
_VISIBLE = 1e-3  # of a profile's height: anything less below zero is rounding


def distinguishing(names: Sequence[str]) -> tuple[list[str], str]:
    """The words in which long names differ, and the phrase around them that all share."""
    words = [name.split() for name in names]
    if len(set(names)) == 1 or max(map(len, names)) <= _LONGEST_TICK:
        return list(names), ""
    spare = min(map(len, words)) - 1
    head = max(0, min(_shared_start(words), spare))
    tail = max(0, min(_shared_start([each[::-1] for each in words]), spare - head))
    own = [" ".join(each[head : len(each) - tail]) for each in words]
    shared = [*words[0][:head], "…", *words[0][len(words[0]) - tail :]]
    return own, " ".join(shared) if head or tail else ""


def _shared_start(words: list[list[str]]) -> int:
    return len([*takewhile(lambda column: len(set(column)) == 1, zip(*words, strict=False))])


def _feature_axis(table: Table) -> Array:
    """Features without names keep their numbers when others are left out."""
    if table.axis is not None:
        return table.axis
    if table.named:
        return np.arange(1.0, len(table.names) + 1)
    return np.array([float(name.split()[-1]) for name in table.names])


class Profiles:
    def __init__(self, subject: Subject) -> None:
        self.subject, table = subject, subject.table
        count = len(table.names)
        self.x = _feature_axis(table)
        self.order = np.argsort(self.x, kind="stable")
        self.units = np.ones(count)
        if table.axis is None and count <= MOST_MARKED:
            sizes = np.sqrt(np.mean(np.nan_to_num(some_rows(table.values, 2_000)) ** 2, axis=0))
            if sizes.any() and sizes.max() > _MIXED_UNITS * sizes[sizes > 0].min():
                self.units = np.where(sizes > 0, sizes, sizes.max())
        self.mixing = subject.fit.mixing / self.units[:, None]
        self.floor = -_VISIBLE * np.abs(self.mixing).max(axis=0)
        self.nonnegative = bool((self.mixing >= self.floor).all())
        self.probes = probes(np.column_stack([self.x[self.order[[0, -1]]], [0, self.mixing.max()]]))

    def negative(self, look: Look) -> Array:
        """Which entries have gone below zero, of a mixing that had none there."""
        return (look.remix.mixing(self.mixing) < self.floor) & self.nonnegative

    def figure(self, look: Look) -> Figure:
        mixing, negative = look.remix.mixing(self.mixing), self.negative(look)
        bands, lines, below = [], [], []
        for index, column in enumerate(mixing.T):
            shown = self.order[peaks(column[self.order])]
            bands += self._bands(index, shown)
            lines.append(curve(self.x[shown], column[shown], look.name(index), colour_of(index)))
            shown = shown[negative[shown, index]]
            below.append(np.column_stack([self.x[shown], column[shown]]))
        layout = self._layout("Profiles", self._band_note())
        blamed = [column for each in self.subject.limits for column in each.marks.columns]
        layout["shapes"] = [
            *stripes(self.x, np.array(blamed, dtype=np.intp), FAILURE),
            *stripes(self.x, look.selection.features),
        ]
        if self.nonnegative:
            # Room below zero for what a moved corner sends there. Wide bands may be cut.
            low = min(mixing.min(), -0.12 * mixing.max())
            layout["yaxis"]["range"] = [low, 1.15 * mixing.max()]
        across, down = np.vstack(below).T
        return {"data": [*bands, *lines, marks(across, down, "negative")], "layout": layout}

    def sample_figure(self, row: int, look: Look) -> Figure:
        """One sample as measured and as fitted, with what each component gives to it."""
        fit, table = self.subject.fit, self.subject.table
        parts = look.remix.mixing(self.mixing) * look.remix.sources(fit.amounts[row])
        fitted = parts.sum(axis=1) + fit.offset / self.units
        measured = table.values[row] / self.units
        shown = self.order[peaks(np.nan_to_num(measured[self.order]))]
        x = self.x[shown]
        traces = [
            curve(x, part[shown], look.name(index), colour_of(index), 1.2)
            | {"mode": "lines", "showlegend": False}
            for index, part in enumerate(parts.T)
        ]
        points = marks(x, measured[shown], "measured", HULL, symbol="circle") | {"showlegend": True}
        if table.sigma is not None and len(x) <= MOST_MARKED:
            points["error_y"] = {"array": (table.sigma[row] / self.units)[shown], "color": HULL}
        traces += [points, curve(x, fitted[shown], "fitted", POLYTOPE, 2.5) | {"mode": "lines"}]
        name = label(shortened(self.subject.sample_name(row), 60))
        return {"data": traces, "layout": self._layout(name, f"misfit {fit.misfit[row]:.1%}")}

    def feature_at(self, screen: Screen, pointer: Array) -> int:
        return int(np.abs(self.x - screen.points(pointer)[0]).argmin())

    def features_in(self, screen: Screen, lasso: Array) -> Indices:
        return spanned(self.x, screen.points(lasso))

    def _bands(self, index: int, shown: Indices) -> list[Trace]:
        """The likely error, shaded, and what nonnegativity alone allows, dotted."""
        model, colour, traces = self.subject.model, colour_of(index), []
        if model is None:
            return []

        def ring(low: Array, high: Array) -> tuple[Array, Array]:
            low, high = ((each[:, index] / self.units)[shown] for each in (low, high))
            return np.append(self.x[shown], self.x[shown][::-1]), np.append(low, high[::-1])

        shade = {"fill": "toself", "fillcolor": translucent(colour, 0.2)}
        traces.append(curve(*ring(*model.intervals), "likely error", colour, 0) | shade)
        if model.bands is not None:
            outline = ring(model.bands.low, model.bands.high)
            traces.append(curve(*outline, "feasible band", colour, 1, dash="dot"))
        return [trace | {"mode": "lines", "showlegend": False} for trace in traces]

    def _band_note(self) -> str:
        model = self.subject.model
        if model is None:
            return ""
        bands = model.bands
        how = "exact" if bands and bands.exact else "found by optimisation"
        dotted = "" if bands is None else f"; dotted: feasible ({how})"
        return f"shaded: likely error{dotted}"

    def _layout(self, title: str, note: str) -> dict[str, Any]:
        table = self.subject.table
        layout = titled(plain_layout("", label(table.axis_name)), title, note)
        left, right = self.x[self.order[[0, -1]]].tolist()
        spare = (right - left) / len(self.x) / 2 or 0.5
        layout["xaxis"] |= {"range": [left - spare, right + spare], "zeroline": False}
        layout["legend"] = {"x": 1, "xanchor": "left", "y": 1, "yanchor": "top", "maxheight": _TALL}
        layout["showlegend"] = True
        layout["yaxis"] |= {"exponentformat": "power", "nticks": 5}
        layout["xaxis"]["title"]["standoff"] = 4
        if np.ptp(self.units):
            layout["yaxis"]["title"] = {"text": "÷ feature's size"}
        if table.axis is not None:
            return layout
        if not table.named:
            layout["xaxis"]["title"]["text"] = "feature"
            layout["xaxis"] |= {"dtick": 1} if len(self.x) <= _MOST_TICKS else {}
            return layout
        ticks = np.unique(np.linspace(0, len(self.x) - 1, _MOST_TICKS).round().astype(int))
        own, shared = distinguishing([table.names[tick] for tick in ticks])
        texts = [label(shortened(name, _LONGEST_TICK)) for name in own]
        layout["xaxis"] |= {"tickvals": self.x[ticks].tolist(), "ticktext": texts}
        layout["xaxis"] |= {"autotickangles": [0, -30, -45, -60], "showgrid": False}
        layout["xaxis"]["title"]["text"] = label(shortened(shared, 72))
        return layout
