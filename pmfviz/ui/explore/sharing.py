"""Scenes in and out: the link, files, figures and code."""

from functools import partial
from html import escape

import streamlit as st

from pmfviz.figures.domains import domains
from pmfviz.figures.export import html_page
from pmfviz.io.polytopes.files import FORMATS, format_polytope
from pmfviz.io.scenes import Scene
from pmfviz.io.snippets import scene_code
from pmfviz.scattering.report import ScatteringReport
from pmfviz.ui.common.chrome import explaining, kept
from pmfviz.ui.explore.scene_controls import scene_view
from pmfviz.ui.explore.scene_store import SceneStore


def follow_link(store: SceneStore) -> None:
    """Open the scene that the visitor arrived with."""
    if "link" not in st.session_state:
        st.session_state.link = token = st.query_params.get("scene")
        if token is not None:
            store.attempt(lambda: store.set(Scene.from_link(token)))


def write_link(store: SceneStore) -> None:
    """Keep the address bar on the scene."""
    token = None if store.scene == Scene() else store.scene.to_link()
    if token is None and store.scene != Scene():
        st.caption("This scene is too large for the address bar. Save it under Share and export.")
    if token is None and "scene" in st.query_params:
        del st.query_params["scene"]
    elif token is not None and token != st.query_params.get("scene"):
        st.query_params["scene"] = token


def show_sharing(store: SceneStore, report: ScatteringReport) -> None:
    scene = store.scene
    if token := scene.to_link():
        st.markdown("This link opens the scene as it is now. So does the address bar.")
        st.code(f"{st.context.url or ''}?scene={token}", language=None)
    else:
        st.markdown("This scene is too large for a link. Save it as a file.")
    verdicts = f"SS.i {report.ss1}. SS.ii {report.ss2}. Margin γ = {report.margin_text}."
    both = domains(scene.samples, scene_view(scene), report)
    figures = [both.sample, both.polar]
    page = partial(html_page, "Sufficient scattering", [f"<p>{escape(verdicts)}</p>", figures])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.download_button("Save the scene", scene.to_json, "scene.json", on_click="ignore")
        st.download_button("Save the figures as HTML", page, "figures.html", on_click="ignore")
        suffix = st.selectbox("Polytope format", FORMATS, width=130, **kept("polytope format"))
        with explaining():
            text = format_polytope(scene.polytope, suffix)
            st.download_button("Save the polytope", text, f"polytope{suffix}", on_click="ignore")
    st.caption("For slides, point at a figure and press PNG or SVG in its corner.")

    def open_scene() -> None:
        if upload := st.session_state["scene file"]:
            store.set(Scene.read(upload))

    opened = partial(store.attempt, open_scene)
    st.file_uploader("Open a saved scene", key="scene file", on_change=opened, max_upload_size=20)


def show_code(scene: Scene) -> None:
    st.code(scene_code(scene), language="python")
