"""Samples in a polytope, their polars, and the verdict on them."""

import streamlit as st

from pmfviz.arrays import is_nonnegative
from pmfviz.scattering.guarantee import guarantee
from pmfviz.scattering.report import ScatteringReport
from pmfviz.ui.common.chrome import explaining, presenting
from pmfviz.ui.explore import details
from pmfviz.ui.explore.findings import show_verdicts, verdict_lines
from pmfviz.ui.explore.scene_controls import scene_controls
from pmfviz.ui.explore.scene_store import SceneStore
from pmfviz.ui.explore.sharing import follow_link, show_code, show_sharing, write_link
from pmfviz.ui.explore.stage import edit_buttons, show_domains
from pmfviz.ui.explore.verdicts import checked

store = SceneStore.of_visitor()
follow_link(store)
with st.sidebar:
    scene_controls(store)
    write_link(store)
scene = store.scene


def stage(report: ScatteringReport) -> None:
    with st.container(key="verdicts"):
        show_verdicts(report, scene.polytope)
    room_below = 3.4 if presenting() else 6.2
    show_domains(
        store,
        report,
        room_below,
        lambda now, found: {"verdicts": verdict_lines(found, now.polytope)},
    )


def more(report: ScatteringReport) -> None:
    details.show_mixing_map(guarantee(report, scene.polytope).symmetry)
    nonnegative = scene.polytope.dim > 1 and is_nonnegative(scene.samples)
    if nonnegative and st.toggle("NMF's conditions and cone", **store.bound("cone")):
        with explaining():
            details.show_cone(scene)
    panels = {
        "Ellipsoid and certificate": lambda: details.show_certificate(scene.polytope, report),
        "Edit the samples": lambda: details.edit_samples(store),
        "Share and export": lambda: show_sharing(store, report),
        "Show the code": lambda: show_code(scene),
    }
    if panel := st.pills("More", panels, label_visibility="collapsed", key="panel"):
        panels[panel]()


report = None
with st.container():
    store.show_problem()
with explaining():
    report = checked(scene)
    stage(report)
    edit_buttons(store, report)
    if not presenting():
        more(report)
if report is None:
    st.button("Undo", on_click=store.undo, disabled=not store.history)
