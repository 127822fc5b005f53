"""A visitor's table: the upload, how it is read, and what was read."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from pmfviz.io.files import File
from pmfviz.io.tables.read import Table, read_table, table_parts
from pmfviz.ui.common.chrome import kept, plain, remember

_FRESH = {
    "transpose": False,
    "skip": False,
    "keep": [],
    "drop": [],
    "header": "Find out",
    "decimal": "Find out",
}
_HEADERS = {"Find out": None, "Yes": True, "No": False}
_DECIMALS = {"Find out": None, "Point": ".", "Comma": ","}


@dataclass(frozen=True, eq=False)
class Loaded:
    name: str
    table: Table
    settings: dict[str, object]  # how it was read: arguments of `read_table`
    upload: str = ""  # differs from upload to upload, so that choices can belong to one


def hold_files(key: str, label: str, many: bool = False) -> list[File]:
    """An uploader whose files outlive a visit to another page. They stay in this session alone."""

    def take() -> None:
        uploads = st.session_state[f"upload:{key}"]
        uploads = uploads if many else [uploads] * bool(uploads)
        st.session_state[f"files:{key}"] = [File(each.name, each.getvalue()) for each in uploads]
        if not many:
            # How the last file was read says nothing about this one.
            st.session_state.update({f"read:{name}": value for name, value in _FRESH.items()})

    shown = st.file_uploader(label, key=f"upload:{key}", accept_multiple_files=many, on_change=take)
    files = st.session_state.get(f"files:{key}", [])
    if files and not shown:
        st.caption(f"In use: {plain(', '.join(file.name for file in files))}")
    return files


def table_upload() -> list[File]:
    return hold_files("table", "CSV, text, xlsx, Parquet, npy, npz or mat")


def read_upload(files: list[File]) -> Loaded:
    file = files[0]
    settings: dict[str, Any] = {}
    if len(parts := remember("parts", file, lambda: table_parts(file))) > 1:
        settings["part"] = st.selectbox("Sheet or variable", parts, **kept("read:part"))
    settings["transpose"] = st.toggle("Samples are columns (transpose)", **kept("read:transpose"))
    settings["skip_incomplete"] = st.toggle("Skip incomplete rows", **kept("read:skip"))
    with st.expander("Columns and format"):
        settings["header"] = _HEADERS[
            st.selectbox("First row holds names", _HEADERS, **kept("read:header"))
        ]
        settings["decimal"] = _DECIMALS[
            st.selectbox("Decimal mark", _DECIMALS, **kept("read:decimal"))
        ]
        # The options come from the last good reading; a column in an error can be typed.
        last: Any = st.session_state.get("columns", (None, [], []))
        aside: list[str] = last[1] if last[0] is file else []
        names: list[str] = last[2] if last[0] is file else []
        place = st.container()
        settings["keep"] = st.session_state.get("read:keep", [])
        settings["drop"] = st.session_state.get("read:drop", [])
    try:
        loaded = remember(
            "table",
            (file, settings),
            lambda: Loaded(file.name, read_table(file, **settings), settings, str(id(file))),
        )
        aside = [column.name for column in loaded.table.set_aside if column.values is not None]
        names = [] if settings["transpose"] else list(loaded.table.names[:300])
        st.session_state.columns = file, aside, names
    finally:
        for key, label, options in (("keep", "Take back", aside), ("drop", "Leave out", names)):
            offered = list(dict.fromkeys([*settings[key], *options]))
            place.multiselect(
                label, offered, accept_new_options=key == "drop", **kept(f"read:{key}")
            )
    return loaded
