"""The samples in the fitted polytope, whose corners can be moved."""

from collections.abc import Sequence

import numpy as np

from pmfviz.arrays import Array, Indices
from pmfviz.diagnosis.words import degrees
from pmfviz.factorization.corners import component_tips
from pmfviz.figures.board.colouring import sample_traces
from pmfviz.figures.board.curves import MARK, titled
from pmfviz.figures.board.doubts import error_regions, feasible_regions, limit_marks
from pmfviz.figures.board.placing import Placing, drop_perspective
from pmfviz.figures.board.screen import Screen, probes
from pmfviz.figures.board.subject import Look, Subject, colour_of
from pmfviz.figures.domains import domains
from pmfviz.figures.outline import outline, sphere
from pmfviz.figures.traces import ELLIPSOID, HULL, POLYTOPE, Figure, Trace, dots, solid


class Cloud:
    def __init__(self, subject: Subject, axes: Sequence[int]) -> None:
        self.subject = subject
        self.placing = placing = Placing(subject, axes)
        self.view = view = placing.view
        self.pointable = np.union1d(placing.rows, placing.strays)
        self.probes = probes(placing.extent)
        hull = outline(view.round(subject.fit.sources[placing.outer]))
        self._hull = solid(hull.moved(view.centre, view.stretch), "conv(S)", HULL, 0.08, 1.5)
        self._ball = sphere(view.dim)
        self._behind = feasible_regions(placing)
        self._in_front = error_regions(placing) + limit_marks(placing)

    def handles(self, look: Look) -> Array:
        """One for each of `placing.components`."""
        tips = component_tips(self.view.polytope)[self.placing.components]
        return self.placing.points(look.remix.points(tips))

    def step(self, look: Look, handle: int, to: Array) -> Array:
        """What takes a handle to a point of the picture, in source coordinates."""
        return self.view.matrix @ (to - self.handles(look)[handle])[: self.view.dim]

    def figure(self, look: Look) -> Figure:
        placing, fit = self.placing, self.subject.fit
        traces = [
            *self._behind,
            *self._hull,
            *self._polytope(look),
            *sample_traces(
                self.subject, placing.rows, placing.samples(placing.rows), look.colour_by
            ),
            *self._in_front,
        ]
        if len(look.selection.rows):
            selected = placing.samples(placing.some(look.selection.rows))
            traces.append(
                dots(selected, "selected", MARK, 14, symbol="square-open", line={"width": 2})
            )
        traces += self._corners(look)
        title = f"Samples in {'a shadow of P' if self.view.partial else 'the fitted polytope'}"
        complete = len(self.pointable) + len(fit.blank) == len(fit.sources)
        note = "" if complete else f"{len(self.pointable):,} of {len(fit.sources):,}"
        layout = titled(placing.layout(self.handles(look)), title, note)
        return {"data": [*map(_as_svg, traces)], "layout": layout}

    def polar(self, look: Look) -> Figure:
        sources = look.remix.sources(self.subject.fit.sources[self.placing.outer])
        figure = domains(sources, self.view).polar
        layout = figure["layout"]
        if self.view.dim == 3:
            drop_perspective(layout["scene"])
        return figure | {"layout": titled(layout, "Polar", layout["title"]["subtitle"]["text"])}

    def marks(self, row: int, look: Look) -> Array:
        return self.placing.samples(np.array([row]))

    def row_at(self, screen: Screen, pointer: Array) -> int | None:
        nearest = screen.nearest(self.placing.samples(self.pointable), pointer)
        return None if nearest is None else int(self.pointable[nearest])

    def rows_in(self, screen: Screen, lasso: Array) -> Indices:
        return screen.enclosed(self.placing.samples(slice(None)), lasso)

    def _polytope(self, look: Look) -> list[Trace]:
        """With its MVIE, which a move takes along. The fit's own outline then stays, thinly."""
        view, remix, frame = self.view, look.remix, self.view.polytope.ellipsoid.frame
        shadow, fitted = view.shadow, []
        if remix.is_moved:
            fitted = solid(shadow, "the fit", POLYTOPE, 0, 1)
            shadow = outline(remix.points(view.polytope.vertices) @ view.matrix)
        _, radii, axes = np.linalg.svd(remix.points(frame.basis) @ view.matrix, False)
        centre, stretch = remix.points(frame.origin) @ view.matrix, (axes.T * radii) @ axes
        fill = 0.1 if view.dim > 1 else 0  # a segment is its own MVIE
        return [
            *(trace | {"showlegend": False} for trace in fitted),
            *solid(shadow, "P", POLYTOPE, 0, 3),
            *solid(self._ball.moved(centre, stretch), "MVIE", ELLIPSOID, fill, 1.5),
        ]

    def _corners(self, look: Look) -> list[Trace]:
        model, traces = self.subject.model, []
        middle = self.placing.points(self.view.polytope.ellipsoid.center[None])[0]
        for index, place in zip(self.placing.components, self.handles(look), strict=True):
            text, colour = look.name(index), colour_of(index)
            trace = dots(place[None], text, colour, 15, line={"width": 1, "color": "white"})
            if model and not look.remix.is_moved:
                text += f" ±{degrees(model.error[index])}"
            trace |= {
                "mode": "markers+text",
                "text": [text],
                "textposition": "top center" if place[-1] > middle[-1] else "bottom center",
                "textfont": {"color": colour, "weight": "bold"},
                "hoverinfo": "skip",
                "showlegend": False,
            }
            traces.append(trace if self.view.dim == 3 else trace | {"cliponaxis": False})
        return traces


def _as_svg(trace: Trace) -> Trace:
    """WebGL's points would cover the corners, whatever the order of the traces."""
    return trace | {"type": "scatter"} if trace["type"] == "scattergl" else trace
