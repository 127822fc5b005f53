"""Samples in a polytope, their polars, and the verdict on them."""

import streamlit as st

from pmfviz.arrays import is_nonnegative
from pmfviz.scattering.guarantee import guarantee
from pmfviz.scattering.report import ScatteringReport
from pmfviz.ui.common.chrome import explaining, presenting
from pmfviz.ui.common.navigation import enter_page
from pmfviz.ui.explore import details
from pmfviz.ui.explore.scene_controls import scene_controls
from pmfviz.ui.explore.scene_store import SceneStore
from pmfviz.ui.explore.sharing import follow_link, show_code, show_sharing, write_link
from pmfviz.ui.explore.stage import edit_buttons, show_domains
from pmfviz.ui.explore.verdicts import checked, show_verdicts

enter_page()
store = SceneStore.of_visitor()
follow_link(store)
with st.sidebar:
    scene_controls(store)
    write_link(store)
scene = store.scene


@st.fragment
def stage() -> None:
    """A drag reruns only this part; the rest of the page catches up when it ends."""
    if store.scene != scene and not store.dragging:
        st.rerun()
    with st.container():
        store.show_problem()
    current = checked(store.scene)
    show_verdicts(current, store.scene.polytope)
    show_domains(store, current, room_below=3.4 if presenting() else 6.2)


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
with explaining():
    # Outside the fragment, because only there can Stop interrupt it.
    report = checked(scene)
    stage()
    edit_buttons(store, report)
    if not presenting():
        more(report)
if report is None:
    st.button("Undo", on_click=store.undo, disabled=not store.history)
