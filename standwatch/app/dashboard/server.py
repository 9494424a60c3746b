"""The web server, on a thread of its own."""

import os
import socket
import threading

import uvicorn

from standwatch.app.dashboard.api.context import Context
from standwatch.app.dashboard.application import application
from standwatch.app.dashboard.connections import LimitedConnection
from standwatch.app.dashboard.pictures import Pictures
from standwatch.app.dashboard.sessions import Sessions
from standwatch.app.dashboard.settings import DashboardSettings
from standwatch.app.delivery.dispatch import Dispatch
from standwatch.app.service.controls import Controls
from standwatch.app.store.store import Store
from standwatch.errors import UsageError

_SHORTEST_TOKEN = 16


class Dashboard:
    """It has its port once it is made, and answers once it is started."""

    def __init__(
        self, settings: DashboardSettings, controls: Controls, store: Store | None, fleet: Dispatch
    ) -> None:
        token = _metrics_token(settings)
        self._socket = _listening(settings)
        # asyncio does this only for sockets of its own. Without it, each answer waits 40 ms.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = self._socket.getsockname()[1]
        self.url = _url(settings, port)
        self._pictures, self._sessions = Pictures(controls), Sessions(settings.users, store)
        cookie = f"standwatch-{port}"  # a host's ports share their cookies
        context = Context(
            settings, controls, store, fleet, self._pictures, self._sessions, cookie, token
        )
        config = uvicorn.Config(
            application(context),
            http=LimitedConnection,
            lifespan="off",
            ws="none",
            log_config=None,
            log_level="error",
            access_log=False,
            server_header=False,
            proxy_headers=bool(settings.proxy),
            forwarded_allow_ips=str(settings.proxy),
            ssl_certfile=settings.certificate,
            ssl_keyfile=settings.key,
            ssl_keyfile_password="none",  # or OpenSSL would wait for one at the terminal
            timeout_graceful_shutdown=1,
        )
        try:
            config.load()
        except OSError as error:
            self._socket.close()
            raise UsageError(
                f"dashboard.certificate: {settings.certificate} and its key cannot be used "
                f"({error.strerror}); give PEM files, with no passphrase"
            ) from error
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(
            target=self._server.run, args=([self._socket],), name="dashboard", daemon=True
        )

    def start(self) -> None:
        self._thread.start()

    def is_alive(self) -> bool:
        return self._thread.is_alive()

    def close(self) -> None:
        self._server.should_exit = True
        if self.is_alive():
            self._thread.join(3)
        self._socket.close()
        self._pictures.close()
        self._sessions.save()


def _metrics_token(settings: DashboardSettings) -> str | None:
    if not settings.metrics_token:
        return None
    token = settings.metrics_token.reveal("dashboard.metrics_token")
    if len(token) < _SHORTEST_TOKEN:
        raise UsageError(f"dashboard.metrics_token needs {_SHORTEST_TOKEN} characters or more")
    return token


def _listening(settings: DashboardSettings) -> socket.socket:
    address, port = settings.address
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    both = address.version == 6 and address.is_unspecified and socket.has_dualstack_ipv6()
    try:
        return socket.create_server((str(address), port), family=family, dualstack_ipv6=both)
    except OSError as error:
        why = os.strerror(error.errno or 0).lower()
        raise UsageError(
            f"the dashboard cannot listen on {settings.listen}: {why}; "
            "choose another with dashboard.listen"
        ) from error


def _url(settings: DashboardSettings, port: int) -> str:
    if settings.url:
        return str(settings.url).rstrip("/") + "/"
    address, _ = settings.address
    host = f"[{address}]" if address.version == 6 else str(address)
    scheme = "https" if settings.certificate else "http"
    return f"{scheme}://{socket.gethostname() if address.is_unspecified else host}:{port}/"
