"""Who may talk to the server: one check of Host and Origin, before every route."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit import config
from streamlit.url_util import get_hostname
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

POLICY_VIOLATION = 1008  # a websocket's code for closing


def guarded(app: ASGIApp) -> ASGIApp:
    """Middleware. Browsers let any site open a websocket, so those also need a known Origin."""

    async def check(scope: Scope, receive: Receive, send: Send) -> None:
        answer = app
        if scope["type"] == "websocket":
            headers = Headers(scope=scope)
            host, origin = headers.get("host"), headers.get("origin")
            if not (is_host_allowed(host) and is_origin_allowed(origin, host)):
                answer = WebSocketClose(POLICY_VIOLATION)
        elif scope["type"] == "http" and not is_host_allowed(Headers(scope=scope).get("host")):
            answer = PlainTextResponse("This host name is not in server.allowedHosts.", 403)
        await answer(scope, receive, send)

    return check


def is_origin_allowed(origin: str | None, host: str | None) -> bool:
    """Streamlit's rule, less the part that asks a web service for this machine's address."""
    if origin is None or not config.get_option("server.enableCORS"):
        return True
    try:
        parts = urlsplit(origin)
    except ValueError:
        return False
    named = [
        *config.get_option("server.corsAllowedOrigins"),
        config.get_option("browser.serverAddress"),
    ]
    return parts.netloc == host or parts.hostname in [get_hostname(name.strip()) for name in named]
