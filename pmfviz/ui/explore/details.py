"""What Explore shows below the pictures."""

from functools import partial

import numpy as np
import streamlit as st

from pmfviz.arrays import Array
from pmfviz.factorization.scores import USABLE_SIR
from pmfviz.geometry.conditioning import format_vector
from pmfviz.geometry.named import L1Ball
from pmfviz.geometry.polytope import Polytope
from pmfviz.geometry.symmetry import Symmetry
from pmfviz.io.scenes import MAX_EDITED, Scene
from pmfviz.scattering.report import ScatteringReport
from pmfviz.ui.common.live_chart import live_charts
from pmfviz.ui.common.work import work
from pmfviz.ui.explore import tasks
from pmfviz.ui.explore.polytope_editor import number_table
from pmfviz.ui.explore.scene_controls import scene_view
from pmfviz.ui.explore.scene_store import SceneStore
from pmfviz.ui.explore.verdicts import SMALL_DIM

_LARGEST_MATRIX = 10
_MOST_LISTED_L1_DIM = 12


def matrix_latex(matrix: Array) -> str:
    tidy = np.where(np.abs(matrix) > 1e-9 * np.abs(matrix).max(), matrix, 0.0)
    rows = (" & ".join(rf"\text{{{value:.4g}}}" for value in row) for row in tidy)
    return r"\begin{pmatrix}" + r"\\".join(rows).replace("-", "−") + r"\end{pmatrix}"


def show_mixing_map(shape: Symmetry | None) -> None:
    matrix = shape and (shape.touching_map if shape.map is None else shape.map)
    if isinstance(matrix, np.ndarray):
        what = "the polytope" if shape and shape.map is not None else "the touching facets"
        st.markdown(f"This map takes {what} to the same place, and mixes the sources:")
        st.latex(rf"s \mapsto {matrix_latex(matrix)}\, s")


def show_rival(scene: Scene) -> None:
    task = partial(tasks.search_rival, scene, scene_view(scene))
    rivals = work("rival", scene, task, "Searching for a rival", start=True)
    if rivals is not None:
        _rival_dialog(*rivals)


@st.dialog("A rival factorization", width="large")
def _rival_dialog(rival: tasks.DrawnRival | None = None) -> None:
    if rival is None:
        st.info("No rival was found. That proves nothing.")
        return
    blend = "blend the true ones slightly" if rival.sir >= USABLE_SIR else "blend the true ones"
    st.markdown(
        f"**A rival exists.** Its sources fit in the polytope too, over {rival.gain:.4g} times "
        f"the volume, and they {blend} (SIR {round(rival.sir)} dB)."
    )
    live_charts(rival.figures, "rival", 380, linked=True)


def show_certificate(shape: Polytope, report: ScatteringReport) -> None:
    ellipsoid = shape.ellipsoid
    if shape.dim <= _LARGEST_MATRIX:
        centre, matrix = matrix_latex(ellipsoid.center[:, None]), matrix_latex(ellipsoid.shape)
        st.latex(rf"E = \{{g + C u : |u| \le 1\}}, \quad g = {centre}, \quad C = {matrix}")
    st.markdown(f"The verdicts hold to a tolerance of {report.tol:.0e} of the ellipsoid's size.")
    if report.witness is not None:
        st.markdown(f"The direction that breaks a condition is {format_vector(report.witness)}.")
    if isinstance(shape, L1Ball) and shape.dim > _MOST_LISTED_L1_DIM:
        st.markdown(f"All 2^{shape.dim} facets touch the ellipsoid, with equal John weights.")
        return
    task, few = partial(tasks.certify, shape), shape.dim <= SMALL_DIM
    certificate = work("certificate", shape, task, "Finding John's weights", quick=few)
    if certificate is None:
        return
    st.markdown(
        "**John's certificate.** Where E is the unit ball, these contacts $u_i$ and weights $c_i$ "
        r"give $\sum c_i u_i = 0$ and $\sum c_i u_i u_i^T = I$ "
        f"to within {max(certificate.residual, 1e-16):.0e}. "
        "So no larger ellipsoid fits."
    )
    columns = {f"s{i + 1}": column.round(12) for i, column in enumerate(ellipsoid.contacts.T)}
    st.dataframe(columns | {"weight": certificate.weights}, hide_index=True)


def edit_samples(store: SceneStore) -> None:
    scene = store.scene
    if len(scene.samples) > MAX_EDITED:
        st.caption(f"Up to {MAX_EDITED:,} samples can be edited.")
        return
    st.caption("A sample outside the polytope lands on it.")
    number_table(
        scene.samples,
        [f"s{index + 1}" for index in range(scene.polytope.dim)],
        "table:samples",
        lambda rows: store.attempt(lambda: store.set_samples(scene.polytope.project(rows))),
    )
