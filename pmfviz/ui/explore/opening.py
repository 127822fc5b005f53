"""An uploader that lets go of its file, so that no file stays listed beside another's result."""

from collections.abc import Callable

import streamlit as st

from pmfviz.errors import InputError
from pmfviz.io.files import File
from pmfviz.ui.explore.scene_store import SceneStore

_MEGABYTES = 20


def open_upload(store: SceneStore, label: str, slot: str, take: Callable[[File], object]) -> None:
    """Hand each upload to `take`, once. If that refuses it, the page names the file and why."""
    turn = st.session_state.get(f"{slot}:turn", 0)
    upload = st.file_uploader(label, key=f"{slot}:{turn}", max_upload_size=_MEGABYTES)
    if upload is None:
        return

    def attempt() -> None:
        try:
            take(File(upload.name, upload.getvalue()))
        except InputError as error:
            raise InputError(f"{upload.name} was not opened. {error}") from None

    store.attempt(attempt)
    st.session_state[f"{slot}:turn"] = turn + 1
    st.rerun()
