"""Start the app's server."""

import os
import socket
import sys
from pathlib import Path

import psutil

from pmfviz.errors import InputError

_LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1")
_EVERYWHERE = ("0.0.0.0", "::")


def app_script() -> Path:
    """The wheel carries the app inside the package; a checkout has it beside the package."""
    package = Path(__file__).parent
    packed = package / "_app" / "app.py"
    return packed if packed.exists() else package.parent / "app.py"


def allowed_hosts(host: str) -> list[str]:
    """The names under which a server listening on `host` answers.

    Any other name is someone else's: a web page can point its own name at this machine.
    """
    names = [*_LOCAL_HOSTS, *os.environ.get("STREAMLIT_SERVER_ALLOWED_HOSTS", "").split()]
    if host not in _LOCAL_HOSTS:
        machine = socket.gethostname()
        names += [machine, f"{machine.partition('.')[0]}.local", socket.getfqdn()]
    if host in _EVERYWHERE:
        names += [
            entry.address.partition("%")[0]
            for entries in psutil.net_if_addrs().values()
            for entry in entries
            if entry.family in (socket.AF_INET, socket.AF_INET6)
        ]
    else:
        names.append(host)
    return list(dict.fromkeys(names))


def serve(host: str, port: int | None, browser: bool) -> None:
    """Run until interrupted. The other settings come from .streamlit/ beside the script."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port or 0), family=family).close()
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {host}: {error}. Try another --port or --host."
        ) from None
    from streamlit.web.cli import main

    options = [f"--server.address={host}", "--browser.gatherUsageStats=false"]
    options += [f"--server.allowedHosts={name}" for name in allowed_hosts(host)]
    if port is not None:
        options.append(f"--server.port={port}")
    if not browser:
        options.append("--server.headless=true")
    if host not in _LOCAL_HOSTS:
        print(f"Anyone who can reach {host} can use this app, with no login.", file=sys.stderr)
        # Given an address, Streamlit does not ask a web service for this machine's public one.
        name = socket.gethostname() if host in _EVERYWHERE else host
        options += [f"--browser.serverAddress={name}", "--client.showErrorDetails=none"]
    main(["run", str(app_script()), *options], prog_name="pmfviz")
