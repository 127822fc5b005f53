"""Each component's amount over the samples, and the misfit, one above another."""

import numpy as np

from pmfviz.arrays import Array, Indices
from pmfviz.figures.board.curves import curve, marks, peaks, spanned, stripes, titled
from pmfviz.figures.board.screen import Screen, probes
from pmfviz.figures.board.subject import Look, Subject, colour_of, label_text, shortened
from pmfviz.figures.traces import POLYTOPE, Figure, label, plain_layout

_STRIP = 1.25  # from one strip to the next, each of height 1
_VISIBLE = 0.005  # of a strip's height: anything less below zero is rounding
_MOST_NAMED = 25


class Strips:
    def __init__(self, subject: Subject) -> None:
        self.subject, fit = subject, subject.fit
        self.x, self.x_name = _sample_axis(subject)
        values = np.column_stack([fit.amounts, fit.misfit])
        values[fit.blank] = 0
        self.values = np.nan_to_num(values)
        inliers = np.delete(self.values, fit.outliers, axis=0)
        self.low = np.minimum(inliers.min(axis=0), 0)
        self.span = inliers.max(axis=0) - self.low
        self.span[self.span == 0] = 1
        self.levels = -_STRIP * np.arange(subject.rank + 1)
        self.shown = [peaks(column) for column in self.values.T]
        self.nonnegative = np.append(fit.polytope.bounding_box[0] >= 0, False)
        self.probes = probes(np.column_stack([self.x[[0, -1]], [self.levels[-1], 1]]))

    def figure(self, look: Look, moving: bool = False) -> Figure:
        rank, traces, below = self.subject.rank, [], []
        names = [*map(look.name, range(rank)), "misfit"]
        colours = [*map(colour_of, range(rank)), POLYTOPE]
        for index, shown in enumerate(self.shown):
            points = np.column_stack([self.x[shown], self._heights(shown, look)[:, index]])
            traces.append(curve(points[:, 0], points[:, 1], names[index], colours[index], 1.3))
            negative = points[:, 1] < self.levels[index] - _VISIBLE
            below.append(points[negative & self.nonnegative[index]])
        across, down = np.vstack(below).T
        layout = titled(plain_layout("", label(self.x_name)), "Amounts")
        layout["showlegend"] = False
        layout["shapes"] = stripes(self.x, look.selection.rows)
        layout["xaxis"]["title"]["standoff"] = 4
        layout["xaxis"] |= {"zeroline": False} | self._named_ticks()
        texts = [
            f'<span style="color:{colour}">{name}</span>'
            for name, colour in zip(names, colours, strict=True)
        ]
        layout["yaxis"] |= {"tickvals": (self.levels + 0.5).tolist(), "ticktext": texts}
        layout["yaxis"] |= {"showgrid": False, "zeroline": False, "ticklabelstandoff": 6}
        layout["yaxis"]["range"] = [self.levels[-1] - 0.2, _STRIP]
        return {"data": [*traces, marks(across, down, "negative")], "layout": layout}

    def marks(self, row: int, look: Look) -> Array:
        heights = self._heights(np.array([row]), look)[0]
        return np.column_stack([np.full_like(heights, self.x[row]), heights])

    def row_at(self, screen: Screen, pointer: Array) -> int | None:
        return int(np.abs(self.x - screen.points(pointer)[0]).argmin())

    def rows_in(self, screen: Screen, lasso: Array) -> Indices:
        return spanned(self.x, screen.points(lasso))

    def _heights(self, rows: Indices, look: Look) -> Array:
        values = self.values[rows]
        values[:, :-1] = look.remix.sources(values[:, :-1])
        return ((values - self.low) / self.span).clip(-0.3, _STRIP) + self.levels

    def _named_ticks(self) -> dict[str, object]:
        """A few samples go by their first label."""
        columns = [each for each in self.subject.table.labels.values() if each.dtype == object]
        if not columns or len(self.x) > _MOST_NAMED:
            return {}
        texts = [label(shortened(label_text(cell), 12)) for cell in columns[0]]
        return {"tickvals": self.x.tolist(), "ticktext": texts, "title": {"text": ""}}


def _sample_axis(subject: Subject) -> tuple[Array, str]:
    """The first label that rises from sample to sample, such as a time; else their numbers."""
    for name, column in subject.table.labels.items():
        if column.dtype.kind in "if" and (np.diff(column) > 0).all():
            return column.astype(float), name
    return np.arange(1.0, len(subject.fit.sources) + 1), "sample"
