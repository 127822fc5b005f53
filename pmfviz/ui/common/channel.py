"""A websocket of its own for gestures, which a rerun of the page is too slow to follow."""

import json
import secrets
from contextlib import suppress
from weakref import WeakValueDictionary

import streamlit as st
from anyio import CapacityLimiter, to_thread
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect
from threadpoolctl import threadpool_limits

from pmfviz.errors import InputError
from pmfviz.figures.export import to_json
from pmfviz.ui.common.gestures import Frame, Live

MAX_MESSAGE = 4_096  # characters
_TOO_BIG = 1009  # a websocket's code for closing
_THREADS = 3  # one slow preview leaves room for others; more would only contend for the GIL


class Offers:
    """One visitor's live rows. The session owns this, and only its browser learns the token."""

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe()
        self.rows: dict[str, Live] = {}
        self._last_rows: dict[str, Live] = {}
        _BY_TOKEN[self.token] = self

    @staticmethod
    def of_visitor() -> "Offers":
        if "offers" not in st.session_state:
            st.session_state.offers = Offers()
        return st.session_state.offers

    def start_run(self) -> None:
        """Rows that the page no longer draws are let go, with the data that they hold."""
        self._last_rows, self.rows = self.rows, {}

    def find(self, key: str) -> Live:
        return self.rows.get(key) or self._last_rows[key]


_BY_TOKEN: WeakValueDictionary[str, Offers] = WeakValueDictionary()


def served_at(path: str) -> str:
    """The address of `path` on this server, which may stand under a base path."""
    return "/" + "/".join(filter(None, f"{st.get_option('server.baseUrlPath')}/{path}".split("/")))


def channel_address() -> str:
    return served_at("_pmfviz/gestures")


def channel_route() -> WebSocketRoute:
    # The server does only small sums itself, and idle BLAS threads would spin between gestures.
    threadpool_limits(1, user_api="blas")
    threads = CapacityLimiter(_THREADS)

    async def talk(socket: WebSocket) -> None:
        await socket.accept()
        with suppress(WebSocketDisconnect):
            # One reply for each message, in order, so no visitor has more than one under way.
            while (text := (await socket.receive()).get("text")) and len(text) <= MAX_MESSAGE:
                await socket.send_text(await to_thread.run_sync(reply_to, text, limiter=threads))
            with suppress(RuntimeError):  # the browser has closed it
                await socket.close(_TOO_BIG)

    return WebSocketRoute(channel_address(), talk)


def reply_to(text: str) -> str:
    """JSON for JSON. A message that is malformed, late or leads nowhere valid gets null."""
    try:
        message = json.loads(text)
        task = (
            _BY_TOKEN[message["token"]]
            .find(message["key"])
            .task(message["kind"], message["content"])
        )
    except (ValueError, LookupError, TypeError, RecursionError):
        return "null"
    try:
        reply = task()
    except InputError:
        return "null"
    return to_json(reply.described() if isinstance(reply, Frame) else reply)
