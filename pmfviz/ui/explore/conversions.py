"""A scene from one form into another. This runs in workers, which have no use for Streamlit."""

from html import escape
from typing import Any

import numpy as np

from pmfviz.arrays import Array
from pmfviz.figures.domains import domains
from pmfviz.figures.traces import Figure
from pmfviz.figures.view import View
from pmfviz.geometry.stopping import watching
from pmfviz.io.files import File
from pmfviz.io.polytopes.files import format_polytope, read_polytope
from pmfviz.io.scenes import Scene, as_rows
from pmfviz.progress import Progress
from pmfviz.scattering.guarantee import guarantee
from pmfviz.scattering.report import ScatteringReport


def listed(scene: Scene, form: str, progress: Progress | None = None) -> Array:
    """The "vertices" or "halfspaces", without the round-off that computing them left."""
    with watching(progress):
        shape = scene.polytope
        rows = shape.vertices if form == "vertices" else np.column_stack(shape.halfspaces)
    return np.char.mod("%.13g", rows).astype(float) + 0.0


def polytope_fields(file: File, progress: Progress | None = None) -> dict[str, Any]:
    """The fields of a scene that has the polytope in this file."""
    with watching(progress):
        shape = read_polytope(file)
    if shape.given_by_vertices:
        return {"shape": "vertices", "rows": as_rows(shape.vertices), "text": ""}
    return {"shape": "halfspaces", "rows": as_rows(np.column_stack(shape.halfspaces)), "text": ""}


def polytope_text(scene: Scene, suffix: str, progress: Progress | None = None) -> str:
    with watching(progress):
        return format_polytope(scene.polytope, suffix)


def page_parts(
    scene: Scene, view: View, report: ScatteringReport, progress: Progress | None = None
) -> list[str | list[Figure]]:
    """For `html_page`: the headline first, as the conditions alone promise nothing."""
    with watching(progress):
        promise, both = guarantee(report, scene.polytope), domains(scene.samples, view, report)
    conditions = f"SS.i {report.ss1}. SS.ii {report.ss2}. Margin γ = {report.margin_text}."
    return [
        f"<p><strong>{escape(promise.headline)}</strong> {escape(promise.reason)}</p>",
        f"<p>{escape(conditions)}</p>",
        [both.sample, both.polar],
    ]
