"""Keeps other web sites from reading or driving the dashboard."""

import ipaddress
import socket
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from standwatch.app.dashboard.settings import DashboardSettings

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' blob:; media-src 'self'; connect-src 'self'; worker-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cache-Control": "no-store",
}
_FORWARDED = "forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip"


class Guard:
    def __init__(self, app: ASGIApp, settings: DashboardSettings) -> None:
        self._app, self._has_login = app, bool(settings.users)
        self._names, self._origin = {"localhost"}, None
        if settings.users:
            own = socket.gethostname().lower()
            self._names |= {own, f"{own.partition('.')[0]}.local"}
        if settings.url:
            public = urlsplit(str(settings.url))
            self._names.add(public.hostname or "")
            self._origin = f"{public.scheme}://{public.netloc}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(scope, Headers(scope=scope))
        app = JSONResponse({"detail": refusal}, 403) if refusal else self._app
        await app(scope, receive, send_guarded)

    def _refusal(self, scope: Scope, headers: Headers) -> str | None:
        host = headers.get("host", "")
        if not self._is_ours(host):
            return "this is not the dashboard's name; use its IP address, or set dashboard.url"
        if not self._has_login and any(name in headers for name in _FORWARDED):
            return "behind a proxy the dashboard needs a login; set dashboard.users"
        reads = scope["method"] in ("GET", "HEAD")
        if reads and scope["path"] == "/" and headers.get("sec-fetch-dest") == "document":
            return None  # a link from elsewhere, to a page that holds nothing yet
        own_origins = None, self._origin, f"{scope['scheme']}://{host}"
        site = headers.get("sec-fetch-site", "none")
        if headers.get("origin") not in own_origins or site not in ("same-origin", "none"):
            return "other web sites may not use the dashboard; behind a proxy, set dashboard.url"
        # No form can send this, nor another site's script without asking first.
        if not reads and headers.get("content-type", "").split(";")[0] != "application/json":
            return "send JSON, with 'Content-Type: application/json'"
        return None

    def _is_ours(self, host: str) -> bool:
        """A stranger can point a name of theirs at this box, but cannot own its IP address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or bool(ipaddress.ip_address(name))
        except ValueError:
            return False
