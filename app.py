"""The server and its navigation. Start with `pmfviz` or `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from pmfviz.ui.common.channel import channel_route
from pmfviz.ui.common.guard import guarded
from pmfviz.ui.common.navigation import navigation, open_browser


def show_page() -> None:
    navigation().run()


if __name__ == "__main__":  # Streamlit's AppTest runs this file as a page; a server imports it
    show_page()
else:
    app = st.App(
        show_page, routes=[channel_route()], middleware=[Middleware(guarded)], lifespan=open_browser
    )
