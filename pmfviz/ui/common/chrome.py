"""What all pages share: the look, presentation mode, and how messages are shown."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st

from pmfviz.errors import InputError

Result = TypeVar("Result")

_STYLE = (Path(__file__).parent / "style.css").read_text(encoding="utf-8")
_PRESENTATION = (Path(__file__).parent / "presentation.css").read_text(encoding="utf-8")
_SCRIPT = (Path(__file__).parent / "page.js").read_text(encoding="utf-8")
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect x="2" y="2" width="28" '
    'height="28" fill="none" stroke="#8a8f98" stroke-width="3"/><circle cx="16" cy="16" r="12" '
    'fill="#e69f00"/></svg>'
)
# Words and shapes carry the verdict; colour only repeats it.
MARKS = {"holds": "✓", "fails": "✗", "undecided": "?"}


def set_up_page() -> None:
    st.set_page_config(page_title="pmfviz", page_icon=_ICON, layout="wide")
    st.session_state.setdefault("presenting", "present" in st.query_params)
    st.html(f"<style>{_STYLE}{_PRESENTATION if presenting() else ''}</style>")
    _page_script(id(st.runtime.get_instance()))(key="page-script")
    st.button(
        "Leave presentation" if presenting() else "Present",
        key="present",
        type="tertiary",
        on_click=st.session_state.update,
        args=({"presenting": not presenting()},),
    )


def write_mode() -> None:
    """The address holds presentation mode, so that a reload or a bookmark keeps it."""
    if presenting() and "present" not in st.query_params:
        st.query_params["present"] = "1"
    elif not presenting() and "present" in st.query_params:
        del st.query_params["present"]


@cache
def _page_script(_runtime: int) -> Callable[..., Any]:
    """Registered once for each server."""
    return st.components.v2.component("page", js=_SCRIPT)


def presenting() -> bool:
    return bool(st.session_state.get("presenting"))


def plain(text: str) -> str:
    """Markdown that shows `text` as it is. Joiners keep addresses and :codes: from coming alive."""
    text = re.sub(
        r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?=@)|(?<=[-<>~])(?=[-=>])", "\u2060", text, flags=re.I
    )
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))


@dataclass(frozen=True)
class Line:
    """Words as data, so that a gesture can send them too. `good` colours a headline's box."""

    strong: str
    text: str = ""
    good: bool | None = None
    small: str = ""

    @staticmethod
    def finding(good: bool | None, title: str, reason: str) -> "Line":
        """None stands for neither good nor bad."""
        mark = "" if good is None else MARKS["holds" if good else "fails"] + " "
        return Line(mark + title, reason, good)

    @property
    def markdown(self) -> str:
        strong = f"**{self.strong}** " if self.strong else ""
        small = f"  \n:small[{plain(self.small)}]" if self.small else ""
        return f"{strong}{plain(self.text)}".rstrip() + small

    def show_boxed(self) -> None:
        box = st.success if self.good else st.info if self.good is None else st.warning
        box(self.markdown)


def headline(good: bool | None, title: str, reason: str) -> None:
    """The page's finding. None stands for neither good nor bad."""
    Line.finding(good, title, reason).show_boxed()


@contextmanager
def explaining() -> Iterator[None]:
    """Show bad input as a message, and go on below the block."""
    try:
        yield
    except InputError as error:
        st.error(plain(str(error)))


def remember(slot: str, key: Any, compute: Callable[[], Result]) -> Result:
    """One value a slot and visitor: uploads never cross over, and memory stays bounded."""
    held = st.session_state.get(f"memo:{slot}")
    if not held or held[0] != key:
        held = st.session_state[f"memo:{slot}"] = key, compute()
    return held[1]


def kept(key: str) -> dict[str, Any]:
    """Arguments that make a widget keep its value from page to page."""
    return {"key": key, "persist_state": "session"}
