"""What a diagnosis knows and doubts about the corners, as traces for the cloud."""

import numpy as np

from pmfviz.diagnosis.findings import Finding
from pmfviz.factorization.corners import component_tips
from pmfviz.figures.board.curves import listed_once
from pmfviz.figures.board.placing import Placing
from pmfviz.figures.board.subject import colour_of
from pmfviz.figures.outline import Outline, outline, sphere
from pmfviz.figures.traces import FAILURE, POLYTOPE, Trace, dots, segments, solid

_VAGUE = 0.3  # of the polytope's size: a wider error region is not filled, or it would hide all
_ON_FACET = 1e-6


def feasible_regions(placing: Placing) -> list[Trace]:
    """The outer boundary, past which a profile is negative, and where each corner may lie."""
    view, model = placing.view, placing.subject.model
    bands = model.bands if model else None
    if bands is None or bands.outer is None or view.partial:
        return []
    boundary = solid(outline(bands.outer @ view.matrix), "profiles ≥ 0", POLYTOPE, 0, 1.5)
    # Dashes on a solid's many short edges would be a mere scatter.
    boundary[0]["line"] |= {"width": 1} if view.dim == 3 else {"dash": "dash"}
    regions = []
    for index, region in enumerate(bands.regions):
        drawn, none = region @ view.matrix, np.empty((0, 3), dtype=np.intp)
        # In the plane a region need not be convex, and comes in order.
        shape = Outline(drawn, none, none, drawn[:0]) if view.dim == 2 else outline(drawn)
        edge, *faces = solid(shape, "feasible", colour_of(index), 0.1, 1)
        edge["line"]["dash"] = "dot"
        if view.dim == 1:  # above the segment, where the error region is not
            edge["y"] = edge["y"] + 0.04 * placing.size
        regions += [edge, *faces]
    return boundary + listed_once(regions)


def error_regions(placing: Placing) -> list[Trace]:
    view, model = placing.view, placing.subject.model
    if model is None:
        return []
    traces, ball, tips = [], sphere(view.dim), component_tips(view.polytope) @ view.matrix
    for index in placing.components:
        radius = min(model.radius[index], placing.size)
        region = ball.moved(tips[index], radius * np.eye(view.dim))
        fill = 0.15 if radius < _VAGUE * placing.size else 0
        traces += solid(region, "likely error", colour_of(index), fill, 1)
    # On a segment a region is a thick line, which must let the segment show.
    return listed_once([each | {"opacity": 0.4} for each in traces] if view.dim == 1 else traces)


def limit_marks(placing: Placing) -> list[Trace]:
    """What limits the verdict, and what the fit left out."""
    traces = [trace for each in placing.subject.limits for trace in _marks(placing, each)]
    if len(placing.strays):
        traces.append(dots(placing.samples(placing.strays), "outliers", FAILURE, 7, symbol="x"))
    return traces


def _marks(placing: Placing, finding: Finding) -> list[Trace]:
    name, marks, shape = finding.code.replace("-", " "), finding.marks, placing.view.polytope
    traces, ringed = [], list(marks.corners)
    for facet in marks.facets:
        on = np.flatnonzero(shape.local_vertices @ shape.local_facets[facet] > 1 - _ON_FACET)
        if len(on) == 1:  # a segment's facets are its ends
            ringed.append(on[0])
        else:
            face = outline(placing.points(shape.vertices[on]))
            traces.append(segments(face.vertices[face.edges], name, FAILURE, 6))
    if ringed:
        ring = {"symbol": "circle-open", "line": {"width": 4, "color": FAILURE}}
        traces.append(dots(placing.points(shape.vertices[ringed]), name, FAILURE, 34, **ring))
    if marks.rows:
        rows = placing.some(np.array(marks.rows))
        traces.append(dots(placing.samples(rows), name, FAILURE, 9, symbol="x"))
    return listed_once(traces)
