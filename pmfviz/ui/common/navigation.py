"""The app's pages, and the way into them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from streamlit import cli_util
from streamlit.web.server.server_util import get_url

from pmfviz.launcher import app_script
from pmfviz.ui.common.channel import Offers
from pmfviz.ui.common.chrome import set_up_page, write_mode

_PAGES = {
    "explore": "Explore",
    "learn": "Learn",
    "unmix": "Unmix",
    "factorize": "Factorize",
    "compare": "Compare",
    "check_data": "Check data",
}


def navigation() -> st.Page:
    Offers.of_visitor().start_run()
    set_up_page()
    folder = app_script().parent / "pages"
    pages = [
        st.Page(folder / f"{name}.py", title=title, default=name == "explore")
        for name, title in _PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    write_mode()  # only now, or it would land on the address of the page that is being left
    if st.session_state.get("page") != page.title:
        st.session_state.update(page=page.title, arrived=True)
    return page


@asynccontextmanager
async def open_browser(_: st.App) -> AsyncIterator[None]:
    """A lifespan. Streamlit opens the browser for a plain script, but not for an st.App."""
    if not st.get_option("server.headless"):
        address = get_url(st.get_option("browser.serverAddress"))
        asyncio.get_running_loop().run_in_executor(None, cli_util.open_browser, address)
    yield
