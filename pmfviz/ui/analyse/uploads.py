"""A visitor's files, and the table in them. Both stay in this session alone."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import partial
from pathlib import Path
from uuid import uuid4

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pmfviz.io.files import File
from pmfviz.io.tables.finding.names import SIGMA
from pmfviz.io.tables.formats.cubes import ENVI_DATA
from pmfviz.io.tables.formats.opening import FORMATS
from pmfviz.io.tables.read import Attempt, Options, attempt_reading
from pmfviz.io.tables.table import Table
from pmfviz.ui.analyse.reading_controls import Choices, reading_controls
from pmfviz.ui.common.chrome import plain
from pmfviz.ui.common.work import forget, work

_STYLE = (Path(__file__).parent / "uploads.css").read_text(encoding="utf-8")
_LONGEST_LABEL = 170  # characters of the summary that fit on one line
_LONGEST_NAME = 40


@dataclass(frozen=True, eq=False)
class Loaded:
    name: str
    table: Table
    settings: dict[str, object]  # how it was read: arguments of `read_table`
    upload: str = ""  # differs from upload to upload, so that choices can belong to one


@dataclass(eq=False)
class _Reading:
    """All that belongs to one upload. The next upload starts from nothing."""

    files: list[File]
    choices: Choices
    loaded: Loaded | None = None
    token: str = field(default_factory=lambda: uuid4().hex)


def hold_files(key: str, label: str, many: bool = False) -> list[File]:
    """An uploader whose files outlive a visit to another page, each with a button to remove it."""
    return _hold(key, label, many, lambda held, new: held + new if many else new)


def table_upload(slot: str = "table", label: str = f"Your data: {FORMATS}") -> list[File]:
    """One table, or an ENVI cube's two files, or a table and its uncertainties."""
    files = _hold(slot, label, True, _joined)
    if not files and st.session_state.pop(f"read:{slot}", None):
        forget(slot)
    return files


def discard(slot: str) -> None:
    st.session_state[f"files:{slot}"] = []


def read_upload(
    files: list[File], slot: str = "table", start: Options | None = None
) -> Loaded | None:
    """Draws the summary, which opens to the grid and the options. None if reading was stopped.

    A new upload is read with the options of `start`.
    """
    reading, second = st.session_state.get(f"read:{slot}"), _uncertainties(files)
    if reading is None or reading.files is not files:
        reading = _Reading(files, Choices(replace(start or Options(), sigma=second)))
        st.session_state[f"read:{slot}"] = reading
    options = reading.choices.options
    data = [file for file in files if file is not second]
    task = partial(attempt_reading, data, options)
    attempt = work(slot, (reading.token, options), task, "Reading the file")
    if attempt is None:
        return None
    _show_reading(slot, reading, attempt)
    if attempt.table is None:
        assert attempt.problem is not None
        raise attempt.problem.with_traceback(None)
    if reading.loaded is None or reading.loaded.table is not attempt.table:
        name = min(data, key=lambda file: file.suffix != ".hdr").name
        reading.loaded = Loaded(name, attempt.table, _settings(options), reading.token)
    return reading.loaded


def _show_reading(slot: str, reading: _Reading, attempt: Attempt) -> None:
    summary = attempt.table.summary if attempt.table else "The file as it was read"
    short = summary if len(summary) <= _LONGEST_LABEL else summary[: _LONGEST_LABEL - 1] + "…"
    # A new label makes a new expander, which must not shut on someone who is at work in it.
    if reading.choices.changed_on != st.context.url:
        reading.choices.changed_on = None
    expanded = attempt.table is None or attempt.doubtful or bool(reading.choices.changed_on)
    with (
        st.container(key=f"reading-{slot}"),
        st.expander(plain(short), expanded, icon=":material/table:"),
    ):
        if short != summary:
            st.caption(plain(summary))
        second = partial(_sigma_upload, reading.choices, reading.token)
        reading_controls(reading.choices, attempt, reading.token, second)


def _sigma_upload(choices: Choices, token: str) -> None:
    def take() -> None:
        for file in _taken(f"sigma:{token}")[-1:]:
            choices.change(sigma=file, sigma_part=None)

    key = _uploader_key(f"sigma:{token}")
    st.file_uploader("A file of uncertainties", key=key, on_change=take)


def _hold(
    key: str, label: str, many: bool, join: Callable[[list[File], list[File]], list[File]]
) -> list[File]:
    def take() -> None:
        if new := _taken(key):
            st.session_state[f"files:{key}"] = join(files, new)

    def remove(file: File) -> None:
        st.session_state[f"files:{key}"] = [each for each in files if each is not file]

    files = st.session_state.setdefault(f"files:{key}", [])
    with st.container(
        key=f"upload-{key}", horizontal=True, vertical_alignment="center", width="content"
    ):
        st.html(f"<style>{_STYLE}</style>")
        st.file_uploader(
            label,
            key=_uploader_key(key),
            accept_multiple_files=many,
            on_change=take,
            label_visibility="collapsed" if files else "visible",
        )
        for place, file in enumerate(files):
            name = (
                file.name if len(file.name) <= _LONGEST_NAME else "…" + file.name[-_LONGEST_NAME:]
            )
            st.button(
                f"Remove {plain(name)}",
                key=f"remove:{key}:{place}",
                on_click=remove,
                args=(file,),
            )
    return files


def _uploader_key(key: str) -> str:
    return f"upload:{key}:{st.session_state.get(f'uploads:{key}', 0)}"


def _taken(key: str) -> list[File]:
    """Empty the uploader, so that the session's own copy is the only one on every page."""
    uploads = st.session_state[_uploader_key(key)] or []
    uploads = uploads if isinstance(uploads, list) else [uploads]
    st.session_state[f"uploads:{key}"] = st.session_state.get(f"uploads:{key}", 0) + 1
    context = get_script_run_ctx()
    # Streamlit would keep a discarded widget's files until the session ends.
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        for upload in uploads:
            context.uploaded_file_mgr.remove_file(context.session_id, upload.file_id)
    return [File(upload.name, upload.getvalue()) for upload in uploads]


def _joined(held: list[File], new: list[File]) -> list[File]:
    """New files replace the old, unless they are the other half of an ENVI cube."""
    both = sorted(held + new, key=lambda file: file.suffix != ".hdr")
    if len(held) == len(new) == 1 and both[0].suffix == ".hdr" and both[1].suffix in ENVI_DATA:
        stem = Path(both[0].name).stem
        return both if stem in (both[1].name, Path(both[1].name).stem) else new
    return new


def _uncertainties(files: list[File]) -> File | None:
    """Of two files that came together, the one whose name says that it holds them."""
    named = [file for file in files if SIGMA.fullmatch(Path(file.name).stem)]
    return named[0] if len(files) == 2 and len(named) == 1 else None


def _settings(options: Options) -> dict[str, object]:
    """Those that differ from the defaults, with a second file by its name."""
    named = replace(options, sigma=options.sigma and options.sigma.name)
    given = {each.name: getattr(named, each.name) for each in fields(named)}
    return {name: value for name, value in given.items() if value != getattr(Options(), name)}
