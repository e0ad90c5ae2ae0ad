"""Authentication and security headers.

Any web page can send requests to a loopback port, and so can the machine's other users. The Host
check prevents DNS rebinding, the Origin check prevents cross-site WebSockets and form posts, and
the token authenticates the user.
"""

import re
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

TOKEN_BYTES = 24
# Any port is allowed, since an SSH tunnel's local port may differ from the server's.
ALLOWED_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
MAP_PATH = "/map"
# Vue compiles its templates in the browser, and Vega its expressions, so both need 'unsafe-eval'.
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data: {tile_origin}; "
    "connect-src 'self' ws://{host}; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
)
SECURITY_HEADERS = {
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class AuthMiddleware:
    """ASGI middleware that passes only local, same-origin requests with the token to `app`."""

    def __init__(self, app: ASGIApp, port: int, tile_url: str) -> None:
        self.token = secrets.token_urlsafe(TOKEN_BYTES)
        self._app = app
        self._cookie_name = f"graphsec-{port}"  # cookies are not scoped by port
        self._tile_origin = "{0.scheme}://{0.netloc}".format(urlsplit(tile_url))
        self._one_time_tokens: set[str] = set()

    def create_one_time_token(self) -> str:
        """Return a token for the browser's command line, which other users can read."""
        self._one_time_tokens.add(token := secrets.token_urlsafe(TOKEN_BYTES))
        return token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        request = HTTPConnection(scope)
        response = self._intercept_request(request)
        if response is None:
            await self._app(scope, receive, self._add_security_headers(request, send))
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await response(scope, receive, send)

    def _intercept_request(self, request: HTTPConnection) -> Response | None:
        """Return an error or the login redirect, or None if `request` is authenticated."""
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not ALLOWED_HOST.fullmatch(host):
            return PlainTextResponse("The Host header must be 127.0.0.1 or localhost.", 403)
        if origin not in (None, f"http://{host}"):
            return PlainTextResponse("Cross-origin requests are not allowed.", 403)
        query_token = request.query_params.get("token", "")
        if self._is_valid_token(query_token) or query_token in self._one_time_tokens:
            self._one_time_tokens.discard(query_token)
            # Move the token to a cookie, to remove it from the address bar.
            redirect = RedirectResponse(request.url.remove_query_params("token"), 303)
            redirect.set_cookie(self._cookie_name, self.token, httponly=True, samesite="lax")
            return redirect
        if not self._is_valid_token(request.cookies.get(self._cookie_name, "")):
            return PlainTextResponse("Open the URL that the workbench printed at start-up.", 401)
        return None

    def _is_valid_token(self, token: str) -> bool:
        return secrets.compare_digest(token.encode(), self.token.encode())

    def _add_security_headers(self, request: HTTPConnection, send: Send) -> Send:
        """Wrap `send`. Only the map page may load images from the tile server."""
        policy = CONTENT_SECURITY_POLICY.format(
            host=request.headers["host"],
            tile_origin=self._tile_origin if request.scope["path"] == MAP_PATH else "",
        )
        headers = SECURITY_HEADERS | {"Content-Security-Policy": policy}

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(headers)
            await send(message)

        return send_with_headers
