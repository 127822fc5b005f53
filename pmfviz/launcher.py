"""Start the app's server."""

import socket
import sys
from pathlib import Path

from pmfviz.errors import InputError

_LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1")


def app_script() -> Path:
    """The wheel carries the app inside the package; a checkout has it beside the package."""
    package = Path(__file__).parent
    packed = package / "_app" / "app.py"
    return packed if packed.exists() else package.parent / "app.py"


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
    options += [f"--server.port={port}"] * (port is not None)
    options += ["--server.headless=true"] * (not browser)
    if host not in _LOCAL_HOSTS:
        print(f"Anyone who can reach {host} can use this app, with no login.", file=sys.stderr)
        # Given an address, Streamlit does not ask a web service for this machine's public one.
        name = socket.gethostname() if host in ("0.0.0.0", "::") else host
        options += [f"--browser.serverAddress={name}", "--client.showErrorDetails=none"]
    main(["run", str(app_script()), *options], prog_name="pmfviz")
