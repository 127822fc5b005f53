"""Samples in a polytope, their polars, and the verdict on them."""

import streamlit as st

from pmfviz.scattering.guarantee import guarantee
from pmfviz.scattering.report import ScatteringReport
from pmfviz.ui.common.chrome import Line, explaining, presenting
from pmfviz.ui.explore import details
from pmfviz.ui.explore.address import follow_link, write_link
from pmfviz.ui.explore.findings import nmf_lines, show_lines, verdict_lines
from pmfviz.ui.explore.pictures import Picture, Staging
from pmfviz.ui.explore.scene_controls import scene_controls, view_controls
from pmfviz.ui.explore.scene_store import SceneStore
from pmfviz.ui.explore.sharing import show_code, show_sharing
from pmfviz.ui.explore.stage import Stage

store = SceneStore.of_visitor()
follow_link(store)
with st.sidebar:
    scene_controls(store, axes=False)
    write_link(store)
scene = store.scene


def lines(picture: Picture) -> list[Line]:
    finding, *conditions = verdict_lines(picture.report, picture.polytope)
    return [finding, *(nmf_lines(picture.nmf, brief=presenting_now) if picture.nmf else conditions)]


def more(report: ScatteringReport, hint: str) -> None:
    panels = {
        "Ellipsoid and certificate": lambda: details.show_certificate(scene.polytope, report),
        "Edit the samples": lambda: details.edit_samples(store),
        "Share and export": lambda: show_sharing(store, report),
        "Show the code": lambda: show_code(scene),
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        panel = st.pills("More", panels, label_visibility="collapsed", key="panel")
        st.caption(hint)
    details.show_mixing_map(guarantee(report, scene.polytope).symmetry)
    if panel:
        panels[panel]()


stage, presenting_now = None, presenting()
with st.container():
    store.show_problem()
with explaining():
    stage = Stage(store, Staging(cone=scene.cone))
    with st.sidebar:
        view_controls(store)
    with st.container(key="verdicts"):
        show_lines(lines(stage.picture))
    stage.show(3.4 if presenting_now else 6.2, lambda picture: {"verdicts": lines(picture)})
    stage.show_buttons()
    if not presenting_now:
        more(stage.picture.report, stage.hint)
if stage is None:
    st.button("Undo", on_click=store.undo, disabled=not store.history)
