"""The choices that Check data and Factorize both offer."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pmfviz.geometry.named import NAMES
from pmfviz.io.files import File
from pmfviz.io.scenes import Scene
from pmfviz.ui.analyse.uploads import table_upload
from pmfviz.ui.analyse.workspace import Workspace
from pmfviz.ui.common.chrome import presenting
from pmfviz.ui.explore.scene_store import SceneStore

EXPLORE_POLYTOPE = "the one on Explore"
POLYTOPES = [*NAMES, EXPLORE_POLYTOPE]
FIND = "find out"
_NARROW = ".st-key-asking .st-key-upload-table label { max-width: 15rem; }"
_HIDDEN = (
    '[data-testid="stLayoutWrapper"]:has(> .st-key-asking, > .st-key-reading-table) {display: none}'
)
_SIGNS = {FIND: None, "nonnegative": True, "any sign": False}


def results_area() -> DeltaGenerator:
    """For all that the uploaded files lead to. Make it before the uploader is drawn.

    A container keeps the last run's elements until they are replaced. So it changes place with an
    empty element whenever the files change, and the old result is gone before the new name shows.
    """
    st.html(f"<style>{_NARROW}{_HIDDEN if presenting() else ''}</style>")
    files = st.session_state.get("files:table") or None
    shown, second = st.session_state.get("results", (None, False))
    second ^= id(files) != shown
    st.session_state.results = id(files), second
    if second:
        st.empty()
    area = st.container(gap="xsmall")
    if not second:
        st.empty()
    return area


def uploaded_files() -> list[File]:
    if not (files := table_upload()):
        Workspace.drop_upload()
    return files


def chosen_scene(name: str, rank: int) -> Scene:
    """A scene whose polytope is that one of `POLYTOPES`. Explore's has a rank of its own."""
    return SceneStore.of_visitor().scene if name == EXPLORE_POLYTOPE else Scene(name, rank)


def ranks_for(name: str, highest: int) -> range:
    """The simplex of rank 1 is a point."""
    return range(2 if name == "simplex" else 1, highest + 1)


def choose_nonnegative(space: Workspace, brief: bool = False) -> bool | None:
    if brief:
        return _SIGNS[choose_briefly(space, "Profiles", [*_SIGNS], "signs", 180)]
    return _SIGNS[st.selectbox("Profiles", _SIGNS, **space.bound("signs", FIND))]


def choose_briefly(space: Workspace, label: str, options: list[Any], name: str, width: int) -> Any:
    """Each option carries the label, which saves the picture a line."""
    return st.selectbox(
        label,
        options,
        format_func=lambda option: f"{label}: {option}",
        label_visibility="collapsed",
        width=width,
        **space.bound(name, options[0], options),
    )
