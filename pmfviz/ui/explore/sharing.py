"""Scenes in and out: the link, files, figures and code."""

from functools import partial

import streamlit as st

from pmfviz.figures.export import html_page
from pmfviz.io.polytopes.files import FORMATS
from pmfviz.io.scenes import Scene
from pmfviz.io.snippets import scene_code
from pmfviz.scattering.report import ScatteringReport
from pmfviz.ui.common.chrome import explaining, kept
from pmfviz.ui.common.work import work
from pmfviz.ui.explore.conversions import page_parts, polytope_text
from pmfviz.ui.explore.opening import open_upload
from pmfviz.ui.explore.scene_controls import scene_view
from pmfviz.ui.explore.scene_store import SceneStore
from pmfviz.ui.explore.verdicts import geometry_of, is_small


def show_sharing(store: SceneStore, report: ScatteringReport) -> None:
    scene, quick = store.scene, is_small(store.scene)
    if token := scene.to_link():
        st.markdown("This link opens the scene as it is now. So does the address bar.")
        st.code(f"{st.context.url or ''}?scene={token}", language=None)
    else:
        st.markdown("This scene is too large for a link. Save it as a file.")
    key = geometry_of(scene), scene.axes, repr(report)
    task = partial(page_parts, scene, scene_view(scene), report)
    parts = work("saved figures", key, task, "Drawing the figures", quick=quick)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.download_button("Save the scene", scene.to_json, "scene.json", on_click="ignore")
        if parts is not None:
            page = partial(html_page, "Sufficient scattering", parts)
            st.download_button("Save the figures as HTML", page, "figures.html", on_click="ignore")
        suffix = st.selectbox("Polytope format", FORMATS, width=130, **kept("polytope format"))
        with explaining():
            _save_polytope(scene, suffix, quick)
    st.caption("For slides, point at a figure and press PNG or SVG in its corner.")
    open_upload("Open a saved scene", "scene file", lambda file: store.set(Scene.read(file)))


def _save_polytope(scene: Scene, suffix: str, quick: bool) -> None:
    key, task = (geometry_of(scene), suffix), partial(polytope_text, scene, suffix)
    text = work("saved polytope", key, task, "Listing the polytope", quick=quick)
    if text is not None:
        st.download_button("Save the polytope", text, f"polytope{suffix}", on_click="ignore")


def show_code(scene: Scene) -> None:
    st.code(scene_code(scene), language="python")
