import asyncio

import pytest
from streamlit import net_util
from streamlit.testing.v1.util import patch_config_options

from pmfviz.ui.common.guard import guarded

OPTIONS = {
    "server.allowedHosts": ["localhost", "room.test"],
    "server.corsAllowedOrigins": ["https://proxy.test"],
    "browser.serverAddress": "localhost",
    "server.enableCORS": True,
}


@pytest.fixture(autouse=True)
def no_lookup(monkeypatch):
    for name in ("get_external_ip", "get_internal_ip"):
        monkeypatch.setattr(net_util, name, lambda: pytest.fail("an address was looked up"))


def passes(kind, **headers):
    reached, sent = [], []

    async def inner(*_):
        reached.append(True)

    async def send(message):
        sent.append(message)

    scope = {"type": kind, "headers": [(k.encode(), v.encode()) for k, v in headers.items()]}
    with patch_config_options(OPTIONS):
        asyncio.run(guarded(inner)(scope, None, send))
    assert bool(reached) != bool(sent)
    return bool(reached)


@pytest.mark.parametrize("kind", ["http", "websocket"])
def test_only_the_allowed_hosts_are_answered(kind):
    assert passes(kind, host="room.test:8501")
    assert not passes(kind, host="other.test:8501", origin="http://other.test:8501")
    assert not passes(kind)


@pytest.mark.parametrize(
    ("origin", "allowed"),
    [
        ("http://room.test:8501", True),
        ("https://proxy.test", True),
        ("http://other.test", False),
        ("http://room.test.other.test:8501", False),
        ("null", False),
        ("http://[", False),
    ],
)
def test_a_socket_needs_a_known_origin(origin, allowed):
    assert passes("websocket", host="room.test:8501", origin=origin) == allowed
