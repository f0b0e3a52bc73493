"""Let only the page itself through: on this computer, with the key, and from no other site."""

import secrets
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# On any port, since SSH may forward another.
_HOSTS = ("127.0.0.1", "localhost")
_MOST_BYTES = 1_000_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' "
    "data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    # No patient's photograph stays in the browser's cache.
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _is_own_host(host: str) -> bool:
    try:
        return urlsplit(f"//{host}").hostname in _HOSTS and "@" not in host
    except ValueError:
        return False


class Guard:
    """The key is the first part of every path. A cookie would also go to every other port's server."""

    def __init__(self, app: ASGIApp, key: str) -> None:
        self._app, self._key = app, key

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        host, key = headers.get("host", ""), scope["path"].removeprefix("/").partition("/")[0]
        if not _is_own_host(host) or headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("This page is only for the computer that it runs on.", 403)
        if not secrets.compare_digest(key.encode(), self._key.encode()):
            return PlainTextResponse("Open the address that `deepreap grade` printed last.", 403)
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > _MOST_BYTES:
            return PlainTextResponse("The request is too large.", 413)
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] == "http":
            await (self._refusal(scope) or self._app)(scope, receive, send_with_headers)
