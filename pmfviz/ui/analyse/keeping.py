"""What a visitor takes away: the factors, the model, pictures, and the code."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import streamlit as st

from pmfviz.diagnosis.words import counted
from pmfviz.factorization.model import Unmixed
from pmfviz.factorization.result import Factorization
from pmfviz.figures.board.linked import Board
from pmfviz.figures.board.maps import Maps
from pmfviz.figures.board.subject import Look
from pmfviz.io.analysis_code import LEFT_OUT_FILE, MOST_LISTED_ROWS, Origin
from pmfviz.io.exports import FACTOR_FILES, factor_file
from pmfviz.io.models import MODEL_FILE, model_file
from pmfviz.io.tables.read import Options
from pmfviz.io.tables.table import Table
from pmfviz.ui.analyse import tasks
from pmfviz.ui.analyse.uploads import discard, read_upload, table_upload
from pmfviz.ui.analyse.workspace import Workspace
from pmfviz.ui.common.chrome import explaining
from pmfviz.ui.common.work import work

_NEW = "new"
_APPLIED_FILES = ("samples.csv", "factors.npz", "factors.mat")


def download(name: str, content: Callable[[], bytes | str], label: str = "") -> None:
    """The content is made when it is asked for."""
    st.download_button(label or name, content, name, on_click="ignore")


def factor_downloads(fit: Factorization, table: Table, names: Sequence[str] | None = None) -> None:
    with st.popover("Factors"):
        for name in FACTOR_FILES:
            download(name, partial(factor_file, fit, table, name, names))
    download(MODEL_FILE, partial(model_file, fit.model))


def board_downloads(space: Workspace, board: Board, look: Look) -> None:
    subject, maps = board.subject, board.amounts
    factor_downloads(subject.fit, subject.table, _column_names(space, subject.fit))
    if isinstance(maps, Maps):
        download("maps.zip", lambda: zipped([*look.names, "misfit"], maps.pictures()))
    if look.remix.is_moved:
        st.caption("These hold the fit, not the corners that you moved.")


def zipped(names: Sequence[str], pictures: Sequence[bytes]) -> bytes:
    """PNG files, numbered so that no two names clash."""
    stream = BytesIO()
    with ZipFile(stream, "w") as archive:
        for number, (name, picture) in enumerate(zip(names, pictures, strict=True), start=1):
            stem = re.sub(r"\W+", "-", name).strip("-")
            archive.writestr(f"{number}-{stem}.png", picture)
    return stream.getvalue()


def show_apply(space: Workspace, fit: Factorization) -> None:
    section = st.expander("Apply the model to another file", key="apply", on_change="rerun")
    if not section.open:
        return
    with section, explaining():
        if st.session_state.get("applied to") != space.loaded.upload:
            st.session_state["applied to"] = space.loaded.upload
            discard(_NEW)
        files = table_upload(_NEW, "New samples, with the same features")
        alike = Options(
            transpose=bool(space.loaded.settings.get("transpose")),
            features=fit.model.features or (),
        )
        if not files or not (new := read_upload(files, _NEW, alike)):
            return
        # Also those that were given another role when the fitted file was read.
        fitted = space.loaded.table
        left_out = {fitted.names[index] for index in space.left_out.features}
        left_out |= {column.name for column in fitted.set_aside if fitted.named}
        task = partial(tasks.apply, fit.model, new.table, left_out)
        if result := work("applied", (fit, new), task, "Unmixing the new samples"):
            _show_applied(fit, *result, _column_names(space, fit))


def show_code(space: Workspace, code: Callable[[Origin], str]) -> None:
    loaded, left_out = space.loaded, space.left_out
    reading = loaded.settings | ({"image": space.image} if space.image else {})
    rows, features = left_out.rows.tolist(), left_out.features.tolist()
    with st.expander("Show the code"):
        st.code(code(Origin(loaded.name, reading, loaded.table.sigma is not None, rows, features)))
        if space.is_example:
            download(loaded.name, partial(_as_npy, loaded.table))
        if len(rows) > MOST_LISTED_ROWS:
            download(LEFT_OUT_FILE, lambda: "".join(f"{row}\n" for row in rows))


def _column_names(space: Workspace, fit: Factorization) -> tuple[str, ...] | None:
    return space.look(fit).names if space.given_names(fit) else None


def _show_applied(
    fit: Factorization, table: Table, applied: Unmixed, names: Sequence[str] | None
) -> None:
    st.markdown(
        f"**{counted(len(table.values), 'sample')} unmixed.** The model misses "
        f"{applied.residual:.1%} of them, and {fit.residual:.1%} of those that it was fitted to."
    )
    with st.container(horizontal=True):
        for name in _APPLIED_FILES:
            download(f"new-{name}", partial(factor_file, applied, table, name, names))


def _as_npy(table: Table) -> bytes:
    stream = BytesIO()
    np.save(stream, table.values if table.pixels is None else table.image(table.values))
    return stream.getvalue()
