"""An uploader that lets go of its file, so that no file stays listed beside another's result."""

from collections.abc import Callable

import streamlit as st

from pmfviz.errors import InputError
from pmfviz.io.files import File
from pmfviz.ui.common.chrome import plain

_MEGABYTES = 20


def open_upload(label: str, slot: str, take: Callable[[File], object]) -> None:
    """Hand each upload to `take`, once. If that refuses it, the reason stands by the uploader."""
    state = st.session_state
    turn = state.get(f"{slot}:turn", 0)
    if refusal := state.pop(f"{slot}:refusal", None):
        st.error(plain(refusal))
    upload = st.file_uploader(label, key=f"{slot}:{turn}", max_upload_size=_MEGABYTES)
    if upload is None:
        return
    try:
        take(File(upload.name, upload.getvalue()))
    except InputError as error:
        state[f"{slot}:refusal"] = f"{upload.name} was not opened. {error} The scene is unchanged."
    state[f"{slot}:turn"] = turn + 1
    st.rerun()
