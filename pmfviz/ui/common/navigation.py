"""The app's pages, and the way into them."""

import os
from importlib import import_module

import streamlit as st

from pmfviz.launcher import app_script
from pmfviz.ui.common.chrome import set_up_page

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
    folder = app_script().parent / "pages"
    pages = [
        st.Page(folder / f"{name}.py", title=title, default=name == "explore")
        for name, title in _PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    st.session_state.page = page.title
    return page


def load_solver() -> None:
    """Call last on a page with a Run button: torch then loads while the visitor reads."""
    import_module("pmfviz.factorization.fit")


def enter_page() -> None:
    """Every page starts with this.

    Until a server has met st.navigation, it runs a deep link's file from pages/ without app.py.
    """
    if "page" not in st.session_state:
        navigation()
        st.rerun()
