"""The sample domain and the polar domain, side by side."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from pmfviz.arrays import Array, unit_rows
from pmfviz.figures.outline import Outline, outline, polar_vertices, sphere
from pmfviz.figures.traces import (
    ELLIPSOID,
    FAILURE,
    HULL,
    MAX_DRAWN,
    POLYTOPE,
    Figure,
    Trace,
    callout,
    dots,
    segments,
    solid,
    space,
    unbox,
)
from pmfviz.figures.view import View
from pmfviz.geometry.hulls import support
from pmfviz.geometry.polars import clipping_walls
from pmfviz.scattering.lazy_hull import outer_samples
from pmfviz.scattering.report import ScatteringReport, Verdict
from pmfviz.subsampling import some_rows

_CLIP = 2.5  # radii of E*
_MOST_PAIRS = 120
_MOST_CROSSES = 500
_INCIDENT = 1e-6  # in radii of the MVIE
_INSIDE = 1e-9
_POLAR_ROOM = {2: 1.3}  # radii of E*, by dimension: in 2-D a drag takes conv(S)* outwards
_MOST_CORNERS = 1_500
_unit_sphere = cache(sphere)


@dataclass(frozen=True, eq=False)
class Pair:
    """A facet in figure number `side`, and the vertex that it is in the other figure."""

    side: int
    facet: Array  # corners, in order
    vertex: Array


@dataclass(frozen=True, eq=False)
class Domains:
    sample: Figure
    polar: Figure
    view: View
    duals: list[tuple[Array, Array]]  # vertices and polar vertices, in round coordinates

    @property
    def pairs(self) -> list[Pair]:
        return [pair for dual in self.duals for pair in _pairs(self.view, *dual)]


def domains(samples: Array, view: View, report: ScatteringReport | None = None) -> Domains:
    """P ⊇ conv(S) ⊇ E beside P* ⊆ conv(S)* ⊆ E*, with the report's failure marked in both.

    If the view hides coordinates, the first is a shadow and the second, its polar, is a slice.
    """
    points, ball, zero = view.round(samples), _unit_sphere(view.dim), np.zeros(view.dim)
    hull = outline(points)
    if len(hull.vertices) > _MOST_CORNERS:
        # So many corners cannot be seen apart.
        hull = outline(hull.vertices[outer_samples(hull.vertices, 2 * _MOST_CORNERS)])
    normals = polar_vertices(view.round_polytope)
    touching = normals[np.linalg.norm(normals, axis=1) > 1 - _INCIDENT]
    bounded = len(hull.planes) > 0 and hull.planes[:, -1].max() < -_INSIDE
    corners = polar_vertices(hull) if bounded else None
    clipped = corners is None or np.abs(corners).max() > _CLIP
    if corners is None or clipped:
        walls = clipping_walls(view.dim, _CLIP)
        corners = polar_vertices(outline(np.vstack([hull.vertices, walls])))
    polytope_polar, hull_polar = outline(normals), outline(corners)

    def there(shape: Outline) -> Outline:
        return shape.moved(view.centre, view.stretch)

    def dual(shape: Outline) -> Outline:
        return shape.moved(zero, view.shrink)

    drawn = some_rows(samples, MAX_DRAWN) @ view.matrix
    sample_traces = [
        *solid(view.shadow, "P", POLYTOPE, 0, 3),
        *solid(there(hull), "conv(S)", HULL, 0.12),
        *solid(there(ball), "MVIE", ELLIPSOID, 0.2),
        dots(drawn, "samples", HULL) | {"showlegend": False},
        _contacts(view.centre + touching @ view.stretch),
    ]
    polar_traces = [
        *solid(dual(polytope_polar), "P*", POLYTOPE, 0, 3),
        *solid(dual(hull_polar), "conv(S)*", HULL, 0.2),
        *solid(dual(ball), "E*", ELLIPSOID, 0.12),
        _contacts(touching @ view.shrink),
    ]
    notes = ["A shadow of the whole."] if view.partial else []
    if len(drawn) < len(samples):
        notes.append(f"{len(drawn):,} of {len(samples):,} samples drawn.")
    polar_notes = ["A slice of the whole."] if view.partial else []
    if clipped:
        polar_notes.append(f"conv(S)* is {'large' if bounded else 'unbounded'}: drawn clipped.")
    extent = np.vstack([view.shadow.vertices, there(hull).vertices])
    room = _POLAR_ROOM.get(view.dim, 1.12)
    polar_extent = np.vstack([room * dual(ball).vertices, dual(hull_polar).vertices])
    polar_labels = [name.replace("s", "u") if name[0] == "s" else name for name in view.labels]
    duals = [(view.round_polytope.vertices, normals)]
    if not clipped:
        duals.append((hull.vertices, corners))
    both = Domains(
        space(sample_traces, "Sample domain", view.labels, extent, " ".join(notes)),
        space(polar_traces, "Polar domain", polar_labels, polar_extent, " ".join(polar_notes)),
        view,
        duals,
    )
    if view.dim == 3:
        unbox(both.sample, view.labels, extent)
        unbox(both.polar, polar_labels, polar_extent)
    if view.dim == 2:
        # Fixed margins spare plotly a second layout pass on every step of a drag.
        for layout in (both.sample["layout"], both.polar["layout"]):
            layout["margin"] |= {"l": 54, "b": 68, "autoexpand": False}
            layout["xaxis"]["automargin"] = layout["yaxis"]["automargin"] = False
    if report is not None and report.witness is not None:
        _mark_failure(both, samples, view, report)
    return both


def polytope_figure(view: View) -> Figure:
    """P with its MVIE and their contacts."""
    figure = domains(view.polytope.ellipsoid.center[None], view).sample
    figure["layout"]["title"]["text"] = "The polytope and its MVIE"
    shown = [trace for trace in figure["data"] if trace.get("name") not in ("conv(S)", "samples")]
    return figure | {"data": shown}


def _contacts(points: Array) -> Trace:
    return dots(points, "contacts", ELLIPSOID, 12, symbol="diamond")


def _mark_failure(both: Domains, samples: Array, view: View, report: ScatteringReport) -> None:
    """Along the witness: where the ellipsoid ends and where the samples do, in both domains."""
    assert report.witness is not None
    frame = view.polytope.ellipsoid.frame
    direction = unit_rows(frame.basis @ report.witness)
    reach = float(support(frame.to_local(samples), direction[None])[0][0])
    near = frame.to_world(np.outer([max(reach, 0), 1], direction)) @ view.matrix
    far = np.outer([1, 1 / max(reach, 1 / _CLIP)], frame.dual @ direction) @ view.matrix
    name, crosses = "gap" if report.ss1 == Verdict.FAILS else "stray contact", near[1:]
    if len(report.outside):
        name, crosses = "outside P", some_rows(samples[report.outside], _MOST_CROSSES) @ view.matrix
    for figure, ends, marked in ((both.sample, near, crosses), (both.polar, far, far[1:])):
        marks = segments(ends[None], name, FAILURE, 4), dots(marked, name, FAILURE, 13, symbol="x")
        figure["data"] += [mark | {"showlegend": False} for mark in marks]
        callout(figure, marked[0], name)


def _pairs(view: View, vertices: Array, normals: Array) -> list[Pair]:
    """Each facet with its dual vertex, both ways round. The arguments are in round coordinates."""
    if view.dim == 1 or max(len(vertices), len(normals)) > _MOST_PAIRS:
        return []
    on = np.abs(normals @ vertices.T - 1) < _INCIDENT
    drawn = view.centre + vertices @ view.stretch, normals @ view.shrink
    return [
        Pair(side, _in_order(drawn[side][members]), vertex)
        for side, table in enumerate((on, on.T))
        for members, vertex in zip(table, drawn[1 - side], strict=True)
        if members.sum() >= view.dim
    ]


def _in_order(corners: Array) -> Array:
    if len(corners) <= 3:
        return corners
    centred = corners - corners.mean(axis=0)
    first, second = np.linalg.svd(centred)[2][:2] @ centred.T
    return corners[np.argsort(np.arctan2(second, first))]
