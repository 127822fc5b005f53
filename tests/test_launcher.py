import socket
import sys
import tomllib
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from types import SimpleNamespace

import psutil
import pytest
import streamlit.web.cli
from driving import serving
from truths import ROOT

from pmfviz.launcher import allowed_hosts, serve

LOCAL = {"localhost", "127.0.0.1", "::1"}
OWN_NAMES = {"lab", "lab.local", "lab.school.test"}


@pytest.fixture(autouse=True)
def machine(monkeypatch):
    card = [
        SimpleNamespace(family=socket.AF_INET, address="192.0.2.7"),
        SimpleNamespace(family=socket.AF_INET6, address="fe80::7%eth0"),
        SimpleNamespace(family=psutil.AF_LINK, address="02:00:00:00:00:07"),
    ]
    monkeypatch.setattr(socket, "gethostname", lambda: "lab")
    monkeypatch.setattr(socket, "getfqdn", lambda: "lab.school.test")
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: {"eth0": card})
    monkeypatch.delenv("STREAMLIT_SERVER_ALLOWED_HOSTS", raising=False)


def test_both_ways_to_start_answer_only_to_local_names(monkeypatch):
    settings = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text())
    assert set(settings["server"]["allowedHosts"]) == LOCAL
    words = []
    monkeypatch.setattr(streamlit.web.cli, "main", lambda given, **_: words.extend(given))
    serve("localhost", None, browser=False)
    assert {word.partition("=")[2] for word in words if "allowedHosts" in word} == LOCAL


def test_a_class_reaches_the_machine_under_its_own_names():
    assert set(allowed_hosts("0.0.0.0")) == LOCAL | OWN_NAMES | {"192.0.2.7", "fe80::7"}
    assert set(allowed_hosts("192.0.2.7")) == LOCAL | OWN_NAMES | {"192.0.2.7"}


def test_a_proxy_is_named_in_the_environment(monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_ALLOWED_HOSTS", "pmf.school.test *.lab.test")
    assert set(allowed_hosts("localhost")) == LOCAL | {"pmf.school.test", "*.lab.test"}


# The server ends at once if it tries to look up one of this machine's addresses.
WITHOUT_LOOKUP = """
import os, runpy, sys
from streamlit import net_util
net_util.get_external_ip = net_util.get_internal_ip = lambda: os._exit(1)
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""


@pytest.mark.parametrize(
    "words",
    ["pmfviz --no-browser --port", "streamlit run app.py --server.headless=1 --server.port"],
)
def test_a_running_server_refuses_other_names_and_origins(words):
    with serving([sys.executable, "-c", WITHOUT_LOOKUP, *words.split()], ROOT) as (address, server):
        own = address.removeprefix("http://")

        def status(path, **headers):
            with closing(HTTPConnection(own, timeout=60)) as connection:
                connection.request("GET", path, headers=headers)
                return connection.getresponse().status

        socket_headers = {
            "Connection": "Upgrade",
            "Upgrade": "websocket",
            "Sec-WebSocket-Version": "13",
            "Sec-WebSocket-Key": "A" * 22 + "==",
        }
        stream = partial(status, "/_stcore/stream", **socket_headers)
        assert (status("/"), status("/", Host="other.test")) == (200, 403)
        assert stream(Origin="http://other.test") == 403
        assert stream(Origin="http://other.test", Host="other.test") == 403
        assert stream(Origin=address) == 101
        assert server.poll() is None
