"""Your own polytope: typed, in a table, from a file, or built from features."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from pmfviz.arrays import Array
from pmfviz.errors import InputError
from pmfviz.geometry.gallery import GALLERY, feature_inequalities
from pmfviz.io.files import File
from pmfviz.io.polytopes.files import as_inequalities
from pmfviz.io.scenes import CUSTOM_FORMS, Scene, as_rows
from pmfviz.ui.common.chrome import kept, plain
from pmfviz.ui.common.work import work
from pmfviz.ui.explore.conversions import listed, polytope_fields
from pmfviz.ui.explore.opening import open_upload
from pmfviz.ui.explore.scene_store import SceneStore, showing
from pmfviz.ui.explore.verdicts import is_small

_MOST_TABLE_ROWS = 2_000
_SMALL_FILE = 2_000  # bytes
_TABLE_WIDTH, _NARROWEST_COLUMN, _DIGIT_WIDTH = 205, 50, 16  # pixels, in the sidebar
_BUILDER_START = {"features:dim": 3, "features:nonnegative": ["s3"], "features:groups": 2}
_GROUPS_START = {"features:group0": ["s1", "s2"], "features:group1": ["s2", "s3"]}
_SYNTAX = (
    "One a line, such as `|s1| + |s2| <= 1`, `0 <= s3 <= 1/2` or `s1 + s2 + s3 = 1`. "
    "Numbers may use `sqrt`, `pi`, `sin` and `cos`. Press Ctrl+Enter or click outside to apply."
)


def last_own_polytope(scene: Scene) -> dict[str, Any]:
    """The fields for a return to "Your own": what the visitor last gave, or else a start."""
    start = {"shape": "inequalities", "text": GALLERY["Trapezoid"]}
    return st.session_state.get("own polytope") or (
        _polytope_of(scene) if scene.shape in CUSTOM_FORMS else start
    )


def _polytope_of(scene: Scene) -> dict[str, Any]:
    return {name: getattr(scene, name) for name in ("shape", "text", "rows", "exact")}


def own_polytope(store: SceneStore) -> None:
    form = st.radio(
        "Given as",
        ["Inequalities", "Halfspaces", "Vertices", "File"],
        horizontal=True,
        **kept("form"),
    )
    scene = store.scene
    if scene.shape != "inequalities" or scene.text not in GALLERY.values():
        st.session_state["own polytope"] = _polytope_of(scene)
    if form == "Inequalities":
        text = scene.text
        if scene.shape != "inequalities":
            rows = _converted(scene, "halfspaces")
            text = "" if rows is None else as_inequalities(rows)
        tie = showing(
            "typed",
            text,
            lambda new: store.change(shape="inequalities", text=new, rows=(), exact=False),
        )
        st.text_area("Inequalities", height=130, help=_SYNTAX, **tie)
    elif form == "File":
        label = "cdd .ine or .ext, CSV, JSON or text"
        open_upload(label, "polytope file", partial(_load_file, store))
    else:
        _polytope_table(store, form.lower())


def number_table(
    rows: Array, names: list[str], key: str, apply: Callable[[Array], object], narrow: bool = False
) -> None:
    """An editable table. Its rows go to `apply` once all their cells are filled."""
    import pandas as pd

    # Only the display is short: a cell keeps all its digits.
    width = max(_NARROWEST_COLUMN, _TABLE_WIDTH // len(names)) if narrow else None
    digits = 6 if width is None else width // _DIGIT_WIDTH
    column = st.column_config.NumberColumn(width=width, format=f"%.{digits}g")
    with st.form(key, border=False):
        table = st.data_editor(
            pd.DataFrame(rows, columns=names),
            key=f"{key}:{hash(rows.tobytes())}",
            column_config=dict.fromkeys(names, column),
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


def _converted(scene: Scene, form: str) -> Array | None:
    """The polytope in another form; None if it has none, or the listing was stopped."""
    key, task = (
        (form, scene.shape, scene.text, scene.rows, scene.exact),
        partial(listed, scene, form),
    )
    try:
        return work("listing", key, task, f"Listing the {form}", quick=is_small(scene))
    except InputError as error:
        st.caption(plain(str(error)))
        return None


def _load_file(store: SceneStore, file: File) -> None:
    task, quick = partial(polytope_fields, file), len(file.content) <= _SMALL_FILE
    if fields := work("polytope file", file, task, "Reading the polytope", quick=quick):
        store.change(**fields, exact=False)


def _polytope_table(store: SceneStore, form: str) -> None:
    scene, bounds = store.scene, int(form == "halfspaces")
    rows = np.array(scene.rows) if scene.shape == form else _converted(scene, form)
    if rows is None:
        rows = np.eye(3, 2 + bounds)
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
        lambda edited: store.change(shape=form, rows=as_rows(edited), text="", exact=False),
        narrow=True,
    )
