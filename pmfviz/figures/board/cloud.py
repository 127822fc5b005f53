"""The samples in the fitted polytope, with what is known and doubted about its corners."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pmfviz.arrays import Array, Indices
from pmfviz.diagnosis.words import degrees
from pmfviz.factorization.corners import component_tips
from pmfviz.figures.board.colouring import sample_traces
from pmfviz.figures.board.curves import MARK, titled
from pmfviz.figures.board.screen import Screen, probes
from pmfviz.figures.board.subject import Look, Subject, colour_of
from pmfviz.figures.domains import domains
from pmfviz.figures.outline import Outline, outline, sphere
from pmfviz.figures.traces import (
    ELLIPSOID,
    FAILURE,
    HULL,
    POLYTOPE,
    Figure,
    Trace,
    dots,
    segments,
    solid,
    space,
    unbox,
)
from pmfviz.figures.view import view_of
from pmfviz.scattering.lazy_hull import outer_samples
from pmfviz.subsampling import subsample

_MOST_DRAWN = 1_300
_DIRECTIONS = 100  # along which the farthest sample is always drawn, so that conv(S) is right
_MOST_MARKED = 300
_ROOM = 0.2  # of the polytope's size: how far beyond it the picture goes, at most
_LEAST_ROOM = 0.08
_EYE = {"x": 3.75, "y": 4.65, "z": 2.1}  # no corner of the simplex hides another
_ZOOM = 1.35
_VAGUE = 0.3  # of the polytope's size: a wider error region is not filled, or it would hide all
_ON_FACET = 1e-6


class Cloud:
    """A segment is drawn with each sample at the height of its misfit."""

    def __init__(self, subject: Subject, axes: Sequence[int]) -> None:
        self.subject, fit = subject, subject.fit
        self.view = view = view_of(fit.polytope, tuple(axes))
        inliers = np.delete(np.arange(len(fit.sources)), fit.outliers)
        sources = fit.sources[inliers]
        outer = inliers[outer_samples(view.round(sources), _DIRECTIONS)]
        strays = self._some(np.setdiff1d(fit.outliers, fit.blank))
        self.rows = np.union1d(inliers[subsample(sources, _MOST_DRAWN)], outer)
        self.pointable = np.union1d(self.rows, strays)
        self.strays, self.outer = strays, outer
        self.hull = outline(view.round(fit.sources[outer])).moved(view.centre, view.stretch)
        self.ball = sphere(view.dim)
        self.tips = component_tips(fit.polytope)
        # In a shadow, the components that are hidden all fall on one point.
        self.components = np.flatnonzero(np.abs(view.matrix).max(axis=1) > 0)
        corners = self._lifted(view.shadow.vertices)
        self.size = np.ptp(corners, axis=0).max()
        self.worst = float(np.nanquantile(fit.misfit[self.rows], 0.99)) or 1.0
        self.extent = self._extent(corners)
        self.probes = probes(self.extent)

    def places(self, rows: Indices | slice) -> Array:
        fit = self.subject.fit
        drawn = fit.unmixed[rows] @ self.view.matrix
        if self.view.dim > 1:
            return drawn
        return np.column_stack([drawn, self._heights(fit.misfit[rows])])

    def handles(self, look: Look) -> Array:
        return self._lifted(look.remix.points(self.tips[self.components]) @ self.view.matrix)

    def step(self, look: Look, handle: int, to: Array) -> Array:
        """What takes a handle to a point of the picture, in source coordinates."""
        return self.view.matrix @ (to - self.handles(look)[handle])[: self.view.dim]

    def figure(self, look: Look) -> Figure:
        polytope, ellipsoid = self._moved(look)
        fitted = solid(self.view.shadow, "the fit", POLYTOPE, 0, 1) if look.remix.is_moved else []
        traces = [
            *self._allowed(),
            *_unlisted(fitted),
            *solid(self.hull, "conv(S)", HULL, 0.08, 1.5),
            *solid(polytope, "P", POLYTOPE, 0, 3),
            *solid(ellipsoid, "MVIE", ELLIPSOID, 0.1 if self.view.dim > 1 else 0, 1.5),
            *sample_traces(self.subject, self.rows, self.places(self.rows), look.colour_by),
            *self._error_regions(),
            *self._marks(look),
            *self._corners(look),
        ]
        return self._framed(traces, look)

    def polar(self, look: Look) -> Figure:
        sources = look.remix.sources(self.subject.fit.sources[self.outer])
        figure = domains(sources, self.view).polar
        note = figure["layout"]["title"]["subtitle"]["text"]
        if self.view.dim == 3:
            _without_perspective(figure["layout"])
        return figure | {"layout": titled(figure["layout"], "Polar", note)}

    def marks(self, row: int, look: Look) -> Array:
        return self.places(np.array([row]))

    def row_at(self, screen: Screen, pointer: Array) -> int | None:
        nearest = screen.nearest(self.places(self.pointable), pointer)
        return None if nearest is None else int(self.pointable[nearest])

    def rows_in(self, screen: Screen, lasso: Array) -> Indices:
        return screen.enclosed(self.places(slice(None)), lasso)

    def _lifted(self, drawn: Array) -> Array:
        return drawn if self.view.dim > 1 else np.column_stack([drawn, 0 * drawn])

    def _heights(self, misfit: Array) -> Array:
        return self.size * (0.08 + 0.5 * np.nan_to_num(misfit / self.worst).clip(max=1.2))

    def _some(self, rows: Indices) -> Indices:
        return rows[subsample(self.subject.fit.unmixed[rows], _MOST_MARKED)] if len(rows) else rows

    def _extent(self, corners: Array) -> Array:
        """The polytope, with as much of what surrounds it as leaves it large."""
        model = self.subject.model
        around = [np.quantile(self.places(self.rows), [0.005, 0.995], axis=0)]
        if model and model.bands and not self.view.partial:
            around += [self._lifted(each @ self.view.matrix) for each in model.bands.regions]
        low, high = corners.min(axis=0), corners.max(axis=0)
        if self.view.dim == 1:
            high[1] = 0.4 * self.size
        near, far = _LEAST_ROOM * self.size, _ROOM * self.size
        if self.view.dim == 3:
            return np.vstack(
                [corners, corners.mean(axis=0) + 1.2 * (corners - corners.mean(axis=0))]
            )
        return np.vstack([low - near, high + near, np.vstack(around).clip(low - far, high + far)])

    def _moved(self, look: Look) -> tuple[Outline, Outline]:
        """The shadows of the polytope and of its MVIE, which an affine map takes along."""
        view, remix = self.view, look.remix
        if not remix.is_moved:
            return view.shadow, self.ball.moved(view.centre, view.stretch)
        frame = view.polytope.ellipsoid.frame
        _, radii, axes = np.linalg.svd(remix.points(frame.basis) @ view.matrix, False)
        ellipsoid = self.ball.moved(
            remix.points(frame.origin) @ view.matrix, (axes.T * radii) @ axes
        )
        return outline(remix.points(view.polytope.vertices) @ view.matrix), ellipsoid

    def _allowed(self) -> list[Trace]:
        """The outer boundary, past which a profile is negative, and where each corner may lie."""
        bands = self.subject.model.bands if self.subject.model else None
        if bands is None or bands.outer is None or self.view.partial:
            return []
        traces = solid(outline(bands.outer @ self.view.matrix), "profiles ≥ 0", POLYTOPE, 0, 1.5)
        traces[0]["line"]["dash"] = "dash"
        for index, region in enumerate(bands.regions):
            drawn = region @ self.view.matrix
            # In the plane a region need not be convex, and comes in order.
            shape = outline(drawn) if self.view.dim != 2 else _ring(drawn)
            parts = solid(shape, "feasible", colour_of(index), 0.1, 1)
            parts[0]["line"]["dash"] = "dot"
            if self.view.dim == 1:  # above the segment, where the error region is not
                parts[0]["y"] = parts[0]["y"] + 0.04 * self.size
            traces += _unlisted(parts) if index else parts
        return traces

    def _error_regions(self) -> list[Trace]:
        if (model := self.subject.model) is None:
            return []
        traces: list[Trace] = []
        for index in self.components:
            radius = min(model.radius[index], self.size)
            stretch, fill = (
                radius * np.eye(self.view.dim),
                0.15 if radius < _VAGUE * self.size else 0,
            )
            region = self.ball.moved(self.tips[index] @ self.view.matrix, stretch)
            parts = solid(region, "likely error", colour_of(index), fill, 1)
            traces += _unlisted(parts) if traces else parts
        return traces

    def _marks(self, look: Look) -> list[Trace]:
        """What limits the verdict, what the fit left out, and the selection."""
        traces = []
        for finding in self.subject.limits:
            name, marks = finding.code.replace("-", " "), finding.marks
            parts = [self._facet(facet, name) for facet in marks.facets]
            if marks.corners:
                corners = self.view.polytope.vertices[list(marks.corners)] @ self.view.matrix
                ring = {"symbol": "circle-open", "line": {"width": 4, "color": FAILURE}}
                parts.append(dots(self._lifted(corners), name, FAILURE, 34, **ring))
            if marks.rows:
                rows = self._some(np.setdiff1d(marks.rows, self.subject.fit.outliers))
                parts += (
                    [dots(self.places(rows), name, FAILURE, 9, symbol="x")] if len(rows) else []
                )
            traces += [*parts[:1], *_unlisted(parts[1:])]
        if len(self.strays):
            traces.append(dots(self.places(self.strays), "outliers", FAILURE, 7, symbol="x"))
        if len(look.selection.rows):
            places = self.places(self._some(look.selection.rows))
            traces.append(dots(places, "selected", MARK, 11, symbol="square-open"))
        return traces

    def _facet(self, facet: int, name: str) -> Trace:
        shape = self.view.polytope
        on = shape.local_vertices @ shape.local_facets[facet] > 1 - _ON_FACET
        face = outline(shape.vertices[on] @ self.view.matrix)
        if self.view.dim == 1:
            return dots(self._lifted(face.vertices[:1]), name, FAILURE, 22, symbol="square-open")
        return segments(face.vertices[face.edges], name, FAILURE, 6)

    def _corners(self, look: Look) -> list[Trace]:
        model, traces = self.subject.model, []
        places = self.handles(look)
        middle = self._lifted(self.view.centre[None])[0]
        for index, place in zip(self.components, places, strict=True):
            text, colour = look.name(index), colour_of(index)
            if model and not look.remix.is_moved:
                text += f" ±{degrees(model.error[index])}"
            side = "top" if place[-1] > middle[-1] else "bottom"
            corner = dots(
                place[None], look.name(index), colour, 15, line={"width": 1, "color": "white"}
            )
            words = {
                "text": [text],
                "textposition": f"{side} center",
                "textfont": {"color": colour, "weight": "bold"},
            }
            traces.append(corner | words | {"mode": "markers+text", "hoverinfo": "skip"})
            if self.view.dim < 3:
                traces[-1]["cliponaxis"] = False
        return _unlisted(traces)

    def _framed(self, traces: list[Trace], look: Look) -> Figure:
        extent = self.extent
        if look.remix.is_moved:
            extent = np.vstack([extent, self.handles(look) - _LEAST_ROOM * self.size / 2])
            extent = np.vstack([extent, self.handles(look) + _LEAST_ROOM * self.size / 2])
        labels = ["" for _ in extent.T]
        figure = space([], "", labels, extent)
        fit, shape = (
            self.subject.fit,
            "a shadow of P" if self.view.partial else "the fitted polytope",
        )
        note = f"{len(self.pointable):,} of {len(fit.sources):,}"
        complete = len(self.pointable) + len(fit.blank) == len(fit.sources)
        layout = titled(figure["layout"], f"Samples in {shape}", "" if complete else note)
        layout["legend"]["tracegroupgap"] = 0
        if self.view.dim == 3:
            unbox(figure, labels, extent)  # and the corners' names stand in for its axes
            return {"data": traces, "layout": _without_perspective(layout)}
        for axis in ("xaxis", "yaxis"):
            layout[axis] |= {"visible": False, "constrain": "range"}
        layout["yaxis"]["constraintoward"] = "middle"
        if self.view.dim == 1:
            del layout["yaxis"]["scaleanchor"]
            ticks = {"tickvals": self._heights(np.array([0, self.worst])).tolist()}
            ticks["ticktext"] = ["0", f"{self.worst:.1%}"]
            layout["yaxis"] |= ticks | {
                "visible": True,
                "zeroline": False,
                "title": {"text": "misfit"},
            }
        return {"data": [*map(_as_svg, traces)], "layout": layout | {"dragmode": "zoom"}}


def _without_perspective(layout: dict[str, Any]) -> dict[str, Any]:
    """So that a pixel is an affine function of a point. Sizes then come from the aspect alone."""
    scene = layout["scene"]
    scene["camera"] |= {"projection": {"type": "orthographic"}, "eye": dict(_EYE)}
    for axis in "xyz":
        # The box cuts off what leaves it, so it reaches beyond the screen.
        low, high = scene[f"{axis}axis"]["range"]
        scene[f"{axis}axis"]["range"] = [(3 * low - high) / 2, (3 * high - low) / 2]
        scene["aspectratio"][axis] *= 2 * _ZOOM
    return layout


def _ring(points: Array) -> Outline:
    none = np.empty((0, 3), dtype=np.intp)
    return Outline(points, none[:, :2], none, np.empty((0, 3)))


def _unlisted(traces: list[Trace]) -> list[Trace]:
    return [trace | {"showlegend": False} for trace in traces]


def _as_svg(trace: Trace) -> Trace:
    """WebGL's points would cover the corners, whatever the order of the traces."""
    return trace | {"type": "scatter"} if trace["type"] == "scattergl" else trace
