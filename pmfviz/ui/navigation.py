"""The app's pages, and the way into them."""

import os

import streamlit as st

from pmfviz.launcher import app_script
from pmfviz.ui.chrome import set_up_page

_PAGES = {
    "explore": "Explore",
    "learn": "Learn",
    "unmix": "Unmix",
    "factorize": "Factorize",
    "compare": "Compare",
    "check_data": "Check data",
}

# torch's threads wait by spinning, so on a busy server they slow every visitor down severalfold.
os.environ.setdefault("OMP_NUM_THREADS", "1")


def navigation() -> st.Page:
    set_up_page()
    st.session_state.navigated = True
    folder = app_script().parent / "pages"
    pages = [
        st.Page(folder / f"{name}.py", title=title, default=name == "explore")
        for name, title in _PAGES.items()
    ]
    return st.navigation(pages, position="top")


def enter_page() -> None:
    """Every page starts with this.

    Until a server has met st.navigation, it runs a deep link's file from pages/ without app.py.
    """
    if "navigated" not in st.session_state:
        navigation()
        st.rerun()
