"""The one way for a page to run long work: a result only ever stands beside its own inputs."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pmfviz.errors import Stopped
from pmfviz.jobs import Job, Result


def _style(name: str) -> str:
    """With a mark, without which Streamlit would move the style out of its place on the page."""
    rules = (Path(__file__).parent / name).read_text(encoding="utf-8")
    return f'<i class="pmf-worked"></i><style>{rules}</style>'


_HIDE_STALE, _BAR_STYLE = _style("stale.css"), _style("work.css")
_UNSEEN = 0.2  # seconds; work that ends sooner shows no bar, so that the page does not flicker
_TICK = 0.1


@dataclass(frozen=True)
class _Held:
    key: Any
    job: Job[Any]


def work(
    slot: str,
    key: Any,
    task: Callable[..., Result],
    label: str,
    *,
    start: bool | None = None,
    quick: bool = False,
    preview: Callable[[Any], None] | None = None,
) -> Result | None:
    """The result of `task(progress=...)`, kept in the visitor's `slot` while `key` stays equal.

    Waits under a bar named `label`, with Stop, and hides what the page showed before. The task
    runs in another process, so it must not touch Streamlit, and starts sooner if its module does
    not import it. What the task raises is raised here.

    None means that there is no result: the work was stopped, or `start` is False and it has not
    begun. Pass a Run button's value as `start`; without it the work begins by itself. `preview`
    draws what the task passes as `progress(share, so_far)`. For `quick`, see `Job`.

    Call this outside fragments and dialogs, whose buttons cannot interrupt a waiting page.
    """
    # A run that was cut short while it waited has left the results of the run before it.
    mark = st.html(_HIDE_STALE) if st.session_state.pop("work:waiting", False) else st.empty()
    place = st.empty()
    if st.session_state.pop(f"work:again:{slot}", False):
        start = True
    job = _job(slot, key)
    if job is not None and start and (job.stopped or job.failed):
        job = None
    if job is None:
        slots = _slots()
        # A visitor has one job at a time.
        running = [held.job for held in slots.values() if not held.job.wait(0)]
        forget(slot)
        if start is False:
            return None
        job = Job(task, quick, replacing=running)
        slots[slot] = _Held(key, job)
    with job.attended():
        if not job.wait(_UNSEEN):
            st.session_state["work:waiting"] = True
            mark.html(_HIDE_STALE)
            _show_progress(place, slot, job, label, preview)
            st.session_state["work:waiting"] = False
    if job.stopped:
        _show_stopped(slot, "stopped")
    try:
        return job.result()
    except Stopped:
        return None


def finished(slot: str, key: Any) -> Any:
    """The whole result that `work` holds for `key`, or None. Starts nothing and draws nothing."""
    job = _job(slot, key)
    return job.result() if job and job.wait(0) and not (job.stopped or job.failed) else None


def was_stopped(slot: str, key: Any) -> bool:
    """Tells a stopped job's None from that of one not begun."""
    job = _job(slot, key)
    return job is not None and job.stopped


def forget(slot: str) -> None:
    """Stop the slot's work and drop its result."""
    if held := _slots().pop(slot, None):
        held.job.abandon()


def _slots() -> dict[str, _Held]:
    return st.session_state.setdefault("work", {})


def _job(slot: str, key: Any) -> Job[Any] | None:
    held = _slots().get(slot)
    if held is None or held.key != key or held.job.abandoned:
        return None
    return held.job


def _show_progress(
    place: DeltaGenerator,
    slot: str,
    job: Job[Any],
    label: str,
    preview: Callable[[Any], None] | None,
) -> None:
    """Until the job ends, or a control, the header's Stop or a closed tab ends this script."""
    with place.container(key=f"work-box-{slot}"):
        st.html(_BAR_STYLE)
        with st.container(key=f"work-going-{slot}", horizontal=True, vertical_alignment="center"):
            bar = st.empty()
            st.button("Stop", key=f"stop:{slot}", on_click=job.stop)
        _show_stopped(slot, "halted")  # work.css says why
        picture = st.empty()
    shown, previewed = None, None
    while True:
        text = "Waiting for other visitors' work to end" if job.queued else label
        state = int(100 * min(1.0, max(0.0, job.share))), text
        if state != shown:
            bar.progress(*state)
            shown = state
        if preview and job.so_far is not previewed:
            previewed = job.so_far
            with picture.container():
                preview(previewed)
        if job.wait(_TICK):
            break
        _slots()  # Streamlit interrupts a script only where it draws or reads the session's state
    place.empty()


def _show_stopped(slot: str, role: str) -> None:
    with st.container(key=f"work-{role}-{slot}", horizontal=True, vertical_alignment="center"):
        st.markdown("**Stopped.**", width="content")
        again = {f"work:again:{slot}": True}
        st.button(
            "Run again", key=f"{role}:{slot}", on_click=st.session_state.update, args=(again,)
        )
