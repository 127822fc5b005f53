"""A scene's figures, live, with the buttons that edit it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import streamlit as st

from pmfviz.arrays import Array
from pmfviz.geometry.john import in_passing
from pmfviz.io.scenes import MAX_EDITED, Scene
from pmfviz.scattering.check import check_scattering
from pmfviz.scattering.guarantee import guarantee
from pmfviz.scattering.mend import mend
from pmfviz.scattering.report import Verdict
from pmfviz.ui.common.chrome import Line, presenting
from pmfviz.ui.common.gestures import Frame, Gesture, Live
from pmfviz.ui.common.live_chart import live_charts
from pmfviz.ui.common.work import forget, work
from pmfviz.ui.explore.captions import describe
from pmfviz.ui.explore.details import show_rival
from pmfviz.ui.explore.edits import edited, handles
from pmfviz.ui.explore.pictures import Picture, Staging, has_cone, picture
from pmfviz.ui.explore.scene_controls import scene_view
from pmfviz.ui.explore.scene_store import SceneStore
from pmfviz.ui.explore.tasks import with_more
from pmfviz.ui.explore.verdicts import checked, is_small

Words = Callable[[Picture], Mapping[str, Sequence[Line]]]
_PREVIEW_SECONDS = 0.5  # for the check of one frame, which takes a millisecond as a rule


class Stage:
    """Making one checks the scene and builds its figures. Stop may end the page there."""

    def __init__(self, store: SceneStore, staging: Staging) -> None:
        self.store, self.staging = store, staging
        self.scene = scene = store.scene
        report = checked(scene)
        self.handles = self._handles(scene, scene.samples)
        grips = _grips(self.handles)
        task = partial(picture, scene.samples, scene_view(scene), report, staging, grips)
        key = scene, staging, report
        if (drawn := work("picture", key, task, "Drawing", quick=is_small(scene))) is None:
            st.stop()
        self.picture: Picture = drawn

    def show(self, room_below: float, words: Words) -> None:
        """`words` gives the lines that follow a drag, by the keys of their containers."""
        key = f"domains-{self.store.name}"

        def preview(gesture: Gesture) -> Frame:
            now = self.preview(gesture)
            return Frame({key: now.figures}, words(now))

        commit = partial(self.store.attempt, self.store.edit)
        live_charts(
            self.picture.figures,
            key,
            300,
            room_below=room_below,
            linked=self.picture.nmf is None,
            pairs=self.picture.domains.pairs if self.picture.domains else (),
            live=Live(preview, self.handles, commit, double_click=not self.staging.only),
        )

    @in_passing()
    def preview(self, gesture: Gesture) -> Picture:
        scene, samples = edited(self.scene, gesture)
        report = check_scattering(samples, scene.polytope, time_limit=_PREVIEW_SECONDS)
        grips = _grips(self._handles(scene, samples))
        return picture(samples, scene_view(scene), report, self.staging, grips)

    def _handles(self, scene: Scene, samples: Array) -> dict[str, Array]:
        found = handles(scene.polytope, samples)
        if self.staging.only:
            return {"vertex": found["vertex"]}
        return found

    def show_buttons(self) -> None:
        store, scene, report = self.store, self.scene, self.picture.report
        room = MAX_EDITED - len(scene.samples)
        with st.container(horizontal=True, vertical_alignment="center"):
            adding = {n: st.button(f"Add {n}", disabled=room < n) for n in (1, 100)}
            mending = st.button(
                "Mend it",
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
            if has_cone(scene.samples):
                st.toggle("NMF's cone", **store.bound("cone"))
            if presenting():
                st.caption(describe(scene), width="content")
        for count, pressed in adding.items():
            self._change_samples(f"Adding {count}", partial(with_more, scene, count), pressed)
        self._change_samples("Mending", partial(mend, scene.samples, scene.polytope), mending)
        if rival:
            show_rival(scene)

    def _change_samples(self, label: str, task: Callable[..., Array], pressed: bool) -> None:
        samples = work(label, self.scene, task, label, start=pressed, quick=is_small(self.scene))
        if samples is not None:
            forget(label)  # or Undo would lead back to this result
            self.store.attempt(self.store.set_samples, samples)
            st.rerun()

    @property
    def hint(self) -> str:
        if not self.handles:
            return "Point at a vertex or a grey dot to see its twin."
        if self.scene.polytope.affine_dim == 3:
            return "Drag a sample, or turn the picture."
        return "Drag a point. Double-click adds or deletes."


def _grips(found: Mapping[str, Array]) -> Array | None:
    return found.get("grip", found.get("vertex"))
