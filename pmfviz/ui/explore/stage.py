"""The two domains of a scene, live, with the buttons that edit it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from pmfviz.figures.domains import Domains, domains
from pmfviz.figures.traces import POLYTOPE, dots
from pmfviz.io.scenes import MAX_EDITED, Scene
from pmfviz.scattering.check import check_scattering
from pmfviz.scattering.guarantee import guarantee
from pmfviz.scattering.report import ScatteringReport, Verdict
from pmfviz.ui.common.chrome import Line, presenting, remember
from pmfviz.ui.common.gestures import Frame, Gesture, Live
from pmfviz.ui.common.live_chart import live_charts
from pmfviz.ui.explore.details import show_rival
from pmfviz.ui.explore.edits import edited, handles
from pmfviz.ui.explore.scene_controls import scene_view
from pmfviz.ui.explore.scene_store import SceneStore

Words = Callable[[Scene, ScatteringReport], Mapping[str, Sequence[Line]]]
_PREVIEW_SECONDS = 1.0


def show_domains(
    store: SceneStore,
    report: ScatteringReport | None,
    room_below: float,
    words: Words,
    polar: bool = True,
    only: tuple[str, ...] = (),
) -> None:
    """`words` gives the lines that follow a drag. `only` names the objects to show, if not all."""
    scene, key = store.scene, f"domains-{store.name}"

    def picture(scene: Scene, report: ScatteringReport | None) -> Domains:
        both = domains(scene.samples, scene_view(scene), None if only else report)
        traces = [trace for trace in both.sample["data"] if not only or trace["name"] in only]
        grips = handles(scene, samples=not only)
        if "vertex" in grips:
            squares = dots(
                grips.get("grip", grips["vertex"]), "grips", POLYTOPE, 9, symbol="square"
            )
            traces.append(squares | {"showlegend": False})
        return replace(both, sample=both.sample | {"data": traces})

    def preview(gesture: Gesture) -> Frame:
        now = edited(scene, gesture)
        found = check_scattering(now.samples, now.polytope, time_limit=_PREVIEW_SECONDS)
        both = picture(now, found)
        return Frame({key: [both.sample, both.polar][: 1 + polar]}, words(now, found))

    both = remember("domains", (key, scene, report and report.ss2), partial(picture, scene, report))
    commit = partial(store.attempt, store.edit)
    live_charts(
        [both.sample, both.polar][: 1 + polar],
        key,
        300,
        room_below=room_below,
        linked=True,
        pairs=both.pairs if polar else (),
        live=Live(preview, handles(scene, samples=not only), commit, double_click=not only),
    )


def _hint(scene: Scene) -> str:
    movable = handles(scene)
    if not movable:
        return "Point at a vertex or a grey dot to see its twin."
    if scene.polytope.affine_dim == 3:
        return "Drag a sample to move it, or the background to turn the picture."
    what = "a sample or a corner" if "vertex" in movable else "a sample"
    return f"Drag {what}. Double-click adds or deletes. Scroll to zoom."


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
            st.caption(_hint(scene))
    if rival:
        show_rival(scene)
