"""Your own polytope: typed, in a table, from a file, or built from features."""

from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from pmfviz.arrays import Array
from pmfviz.errors import InputError
from pmfviz.geometry.gallery import feature_inequalities
from pmfviz.geometry.polytope import Polytope
from pmfviz.io.polytopes.files import as_inequalities, read_polytope
from pmfviz.io.scenes import as_rows
from pmfviz.ui.common.chrome import Result, kept
from pmfviz.ui.explore.scene_store import SceneStore, showing

_MOST_TABLE_ROWS = 2_000
_BUILDER_START = {"features:dim": 3, "features:nonnegative": ["s3"], "features:groups": 2}
_GROUPS_START = {"features:group0": ["s1", "s2"], "features:group1": ["s2", "s3"]}
_SYNTAX = (
    "One a line, such as `|s1| + |s2| <= 1`, `0 <= s3 <= 1/2` or `s1 + s2 + s3 = 1`. "
    "Press Ctrl+Enter or click outside to apply."
)


def own_polytope(store: SceneStore) -> None:
    form = st.radio(
        "Given as",
        ["Inequalities", "Halfspaces", "Vertices", "File"],
        horizontal=True,
        **kept("form"),
    )
    scene = store.scene
    if form == "Inequalities":
        text = scene.text
        if scene.shape != "inequalities":
            text = _or_else(lambda: as_inequalities(_tidy_rows(scene.polytope)), "")
        tie = showing(
            "typed", text, lambda new: store.change(shape="inequalities", text=new, rows=())
        )
        st.text_area("Inequalities", height=130, help=_SYNTAX, **tie)
    elif form == "File":
        st.file_uploader(
            "cdd .ine or .ext, CSV, JSON or text",
            key="polytope file",
            max_upload_size=20,
            on_change=lambda: store.attempt(_load_file, store),
        )
    else:
        _polytope_table(store, form.lower())


def number_table(rows: Array, names: list[str], key: str, apply: Callable[[Array], object]) -> None:
    """An editable table. Its rows go to `apply` once all their cells are filled."""
    import pandas as pd

    with st.form(key, border=False):
        table = st.data_editor(
            pd.DataFrame(rows, columns=names),
            key=f"{key}:{hash(rows.tobytes())}",
            num_rows="dynamic",
            hide_index=True,
            height=min(250, 35 * len(rows) + 73),
        )
        if st.form_submit_button("Apply the table"):
            table = table.dropna(how="all")
            if table.isna().to_numpy().any() or table.empty:
                st.error("Fill in every cell, or delete the row.")
            else:
                apply(table.to_numpy(dtype=float))
                st.rerun()


def built_inequalities() -> str:
    state: dict[str, Any] = _BUILDER_START | _GROUPS_START | st.session_state.to_dict()
    dim = state["features:dim"]

    def numbers(key: str) -> list[int]:
        return [int(name[1:]) - 1 for name in state.get(key, []) if int(name[1:]) <= dim]

    groups = [numbers(f"features:group{index}") for index in range(state["features:groups"])]
    return feature_inequalities(dim, numbers("features:nonnegative"), groups)


def feature_builder(store: SceneStore) -> None:
    for key, value in (_BUILDER_START | _GROUPS_START).items():
        st.session_state.setdefault(key, value)

    def tie(key: str) -> dict:
        return kept(f"features:{key}") | {
            "on_change": lambda: store.change(text=built_inequalities())
        }

    dim = st.number_input("Dimension r", 2, 8, **tie("dim"))
    names = [f"s{index + 1}" for index in range(dim)]
    st.multiselect("Nonnegative (the others are signed)", names, **tie("nonnegative"))
    for index in range(st.number_input("Sparse groups", 0, 5, **tie("groups"))):
        st.multiselect(f"Sparse together, group {index + 1}", names, **tie(f"group{index}"))


def _or_else(compute: Callable[[], Result], fallback: Result) -> Result:
    try:
        return compute()
    except InputError:
        return fallback


def _tidy_rows(shape: Polytope) -> Array:
    """Halfspaces without the rounding noise that computing them left."""
    rows = np.column_stack(shape.halfspaces)
    rows[np.abs(rows) < 1e-13 * np.abs(rows).max(axis=1, keepdims=True)] = 0
    return np.array([[float(f"{value:.13g}") for value in row] for row in rows])


def _load_file(store: SceneStore) -> None:
    if upload := st.session_state["polytope file"]:
        shape = read_polytope(upload)
        if shape.given_by_vertices:
            store.change(shape="vertices", rows=as_rows(shape.vertices), text="")
        else:
            rows = as_rows(np.column_stack(shape.halfspaces))
            store.change(shape="halfspaces", rows=rows, text="")


def _polytope_table(store: SceneStore, form: str) -> None:
    scene, bounds = store.scene, int(form == "halfspaces")

    def converted() -> Array:
        shape = scene.polytope
        return _tidy_rows(shape) if bounds else shape.vertices

    rows: Array = (
        np.array(scene.rows) if scene.shape == form else _or_else(converted, np.eye(3, 2 + bounds))
    )
    if rows.ndim != 2 or len(rows) > _MOST_TABLE_ROWS:
        st.caption(f"A table shows 1 to {_MOST_TABLE_ROWS:,} rows. Use a file.")
        return
    given = rows.shape[1] - bounds
    dim = st.number_input("Coordinates", 1, 30, max(1, given), key=f"coordinates:{given}")
    padded = np.pad(rows[:, : min(dim, given)], ((0, 0), (0, max(0, dim - given))))
    names = [f"{'a' if bounds else 's'}{index + 1}" for index in range(dim)] + ["b"] * bounds
    st.caption("Each row means a·s ≤ b." if bounds else "Each row is a point; P is their hull.")
    number_table(
        np.column_stack([padded, rows[:, given:]]),
        names,
        f"table:{form}",
        lambda edited: store.change(shape=form, rows=as_rows(edited), text=""),
    )
