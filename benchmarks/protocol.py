"""A visitor who speaks Streamlit's own protocol, so that no browser competes with the server."""

import asyncio
from contextlib import asynccontextmanager
from typing import ClassVar
from urllib.parse import parse_qs

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect

from pmfviz.io.scenes import Scene


@asynccontextmanager
async def visiting(address, scene):
    url = address.replace("http", "ws") + "/_stcore/stream"
    options = {"max_size": None, "proxy": None, "compression": None, "open_timeout": None}
    async with connect(url, subprotocols=["streamlit"], **options) as socket:
        yield Client(address, socket, f"scene={scene.to_link()}")


class Client:
    bars: ClassVar[set[str]] = set()  # the labels of all work that any visitor has waited for

    def __init__(self, address, socket, query):
        self.address, self.socket, self.query = address, socket, query
        self.page, self.widgets, self.errors, self.uploads = "", {}, [], []

    @property
    def scene(self):
        return Scene.from_link(parse_qs(self.query)["scene"][0])

    async def ask(self, label=None, **value):
        """Start a run of the page, after giving the widget with this label a value."""
        request = BackMsg()
        request.rerun_script.query_string, request.rerun_script.page_name = self.query, self.page
        request.rerun_script.widget_states.widgets.extend(self.uploads)
        if label:
            request.rerun_script.widget_states.widgets.add(id=self.widgets[label], **value)
        await self.socket.send(request.SerializeToString())

    async def run(self, label=None, **value):
        await self.ask(label, **value)
        await self.until(finished)

    async def press_headers_stop(self):
        await self.socket.send(BackMsg(stop_script=True).SerializeToString())

    async def upload(self, name, content):
        request = BackMsg()
        request.file_urls_request.file_names.append(name)
        request.file_urls_request.session_id = self.session
        await self.socket.send(request.SerializeToString())
        reply = await self.until(lambda reply: reply.HasField("file_urls_response"))
        (urls,) = reply.file_urls_response.file_urls
        await asyncio.to_thread(self._put, urls.upload_url, name, content)
        state = WidgetState(id=self.widgets["upload"])
        state.file_uploader_state_value.uploaded_file_info.add(
            name=name, size=len(content), file_id=urls.file_id, file_urls=urls
        )
        self.uploads = [state]

    def _put(self, path, name, content):
        with requests.Session() as web:
            web.trust_env = False
            token = web.get(f"{self.address}/_stcore/health").cookies["_streamlit_xsrf"]
            sent = {"files": {"file": (name, content)}, "headers": {"X-Xsrftoken": token}}
            web.put(self.address + path, **sent).raise_for_status()

    async def until(self, condition):
        while True:
            reply = ForwardMsg.FromString(await self.socket.recv())
            self._note(reply)
            if condition(reply):
                return reply

    def _note(self, reply):
        element = reply.delta.new_element
        assert not element.HasField("exception"), element.exception.message
        for widget in (element.number_input, element.button):
            if widget.id:
                self.widgets[widget.label] = widget.id
        if element.file_uploader.id:
            self.widgets.setdefault("upload", element.file_uploader.id)
        if element.progress.text:
            self.bars.add(element.progress.text)
        if element.alert.format == element.alert.ERROR:
            self.errors.append(element.alert.body.replace("\\", ""))
        if reply.HasField("page_info_changed"):
            self.query = reply.page_info_changed.query_string
        if reply.HasField("new_session"):
            self.session = reply.new_session.initialize.session_id


def finished(reply):
    whole = reply.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY
    return reply.HasField("script_finished") and whole


def under_way(reply):
    return reply.delta.new_element.progress.value > 0
