"""The two domains of a scene, live, with the buttons that edit it."""

from functools import partial

import streamlit as st

from pmfviz.arrays import Array
from pmfviz.figures.domains import domains
from pmfviz.figures.traces import POLYTOPE, dots
from pmfviz.io.scenes import MAX_EDITED
from pmfviz.scattering.guarantee import guarantee
from pmfviz.scattering.report import ScatteringReport, Verdict
from pmfviz.ui.common.chrome import presenting, remember
from pmfviz.ui.common.live_chart import live_charts
from pmfviz.ui.explore.details import show_rival
from pmfviz.ui.explore.scene_controls import scene_view
from pmfviz.ui.explore.scene_store import SceneStore


def show_domains(
    store: SceneStore,
    report: ScatteringReport | None,
    room_below: float,
    polar: bool = True,
    only: tuple[str, ...] = (),
) -> None:
    """`only` names the objects to show, if not all."""
    scene, view = store.scene, scene_view(store.scene)
    key = scene, None if report is None else report.ss2
    both = remember("domains", key, lambda: domains(scene.samples, view, report))
    editable: dict[str, Array] | None = None
    if can_drag(store):
        editable = {"sample": scene.samples @ view.matrix}
        if view.polytope.dim == 2:
            editable = {"vertex": view.polytope.vertices} | editable
    figure = both.sample
    if editable and "vertex" in editable:
        handles = dots(editable["vertex"], "vertices", POLYTOPE, 9, symbol="square")
        figure = figure | {"data": [*figure["data"], handles | {"showlegend": False}]}
    if only and editable:
        figure = figure | {"data": [trace for trace in figure["data"] if trace["name"] in only]}
        del editable["sample"]
    live_charts(
        [figure, both.polar][: 1 + polar],
        f"domains-{store.name}",
        300,
        room_below=room_below,
        linked=True,
        pairs=both.pairs if polar else (),
        editable=editable,
        on_edit=partial(store.attempt, store.edit),
    )


def can_drag(store: SceneStore) -> bool:
    return store.scene.polytope.affine_dim == 2 and len(store.scene.samples) <= MAX_EDITED


def edit_buttons(store: SceneStore, report: ScatteringReport) -> None:
    scene = store.scene
    room = MAX_EDITED - len(scene.samples)
    with st.container(horizontal=True, vertical_alignment="center"):
        for count in (1, 100):
            add = partial(store.attempt, store.add, count)
            st.button(f"Add {count}", on_click=add, disabled=room < count)
        st.button(
            "Mend it",
            on_click=partial(store.attempt, store.mend),
            disabled=report.ss2 != Verdict.FAILS or room < 1,
            help="Add the few samples that make both conditions hold.",
        )
        rival = st.button(
            "Find a rival",
            disabled=guarantee(report, scene.polytope).verdict != Verdict.FAILS,
            help="Search for a wrong factorization that Det-Max likes at least as well.",
        )
        st.button("Undo", on_click=store.undo, disabled=not store.history)
        st.button("Reset", on_click=store.reset)
        if not presenting():
            st.caption(
                "Drag a sample or a corner. Double-click adds or deletes."
                if can_drag(store)
                else "Point at a vertex or a grey dot to see its twin."
            )
    if rival:
        show_rival(scene)
