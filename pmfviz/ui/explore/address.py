"""The scene in the address bar."""

import streamlit as st

from pmfviz.io.scenes import Scene
from pmfviz.ui.explore.scene_store import SceneStore


def follow_link(store: SceneStore) -> None:
    """Open the scene of the address by which the visitor came to this page.

    Later the address only follows the scene, and the browser may report an older one.
    """
    token = st.query_params.get("scene")
    if st.session_state.pop("arrived", False) and token is not None:
        store.attempt(lambda: store.set(Scene.from_link(token)))


def write_link(store: SceneStore) -> None:
    token = None if store.scene == Scene() else store.scene.to_link()
    if token is None and store.scene != Scene():
        st.caption("This scene is too large for the address bar. Save it under Share and export.")
    if token is None and "scene" in st.query_params:
        del st.query_params["scene"]
    elif token is not None and token != st.query_params.get("scene"):
        st.query_params["scene"] = token
