"""An HTTP POST for each message, signed as standardwebhooks.com lays down."""

import asyncio
import base64
import hmac
import ssl
import time
from http import HTTPStatus

import httpx

from standwatch.app.delivery.failures import DeliveryError, RejectedError, UnreachableError
from standwatch.app.delivery.message import Message
from standwatch.app.delivery.security import check_cleartext, tls_context
from standwatch.app.delivery.settings import WebhookSettings
from standwatch.app.readiness import check_kinds
from standwatch.errors import UsageError

TIMEOUT_S = 10.0
_SHORTEST_KEY = 24  # bytes
# These say nothing against the message: mending a password must not find the queue empty.
_WORTH_ANOTHER_TRY = {
    HTTPStatus.UNAUTHORIZED,
    HTTPStatus.FORBIDDEN,
    HTTPStatus.PROXY_AUTHENTICATION_REQUIRED,
    HTTPStatus.REQUEST_TIMEOUT,
    HTTPStatus.TOO_MANY_REQUESTS,
}


class Webhook:
    problem = None

    def __init__(self, name: str, settings: WebhookSettings, kinds: list[str]) -> None:
        section = f"webhooks.{name}"
        check_kinds(f"{section}.kinds", settings.kinds, kinds)
        self.name, self.limit, self._settings = f"webhook {name}", settings.queue, settings
        self._url = _url(settings.url.reveal(f"{section}.url"), section)
        self._key = _key(settings.secret.reveal(f"{section}.secret"), section)
        self._tls = tls_context(settings, section)
        self._headers = httpx.Headers({"user-agent": "standwatch"})
        for header, secret in settings.headers.items():
            value = secret.reveal(f"{section}.headers.{header}").strip()
            if not (value.isascii() and value.isprintable()):
                raise UsageError(f"{section}.headers.{header}: write one line of ASCII")
            self._headers[header] = value
        if self._url.userinfo:
            login = base64.b64encode(f"{self._url.username}:{self._url.password}".encode())
            self._headers["authorization"] = f"Basic {login.decode()}"
        if self._url.scheme == "http" and (settings.ca or settings.certificate):
            raise UsageError(f"{section}: certificates need a `url` that starts with https://")
        if self._url.scheme == "http" and (settings.headers or self._url.userinfo):
            check_cleartext(settings, self._url.host, section)

    def wants(self, message: Message) -> bool:
        event, kinds = message.incident.raised, self._settings.kinds
        return event.level >= self._settings.level and (not kinds or event.kind in kinds)

    def deliver(self, message: Message, body: bytes) -> None:
        now = str(int(time.time()))
        headers = self._headers.copy()
        headers["content-type"] = "application/json"
        headers["webhook-id"], headers["webhook-timestamp"] = message.id, now
        headers["webhook-signature"] = signature(self._key, message.id, now, body)
        request = httpx.Request("POST", self._url, headers=headers, content=body)
        try:
            # httpx times each read, so alone it would wait for ever on an answer that trickles.
            code = asyncio.run(asyncio.wait_for(self._post(request), TIMEOUT_S))
        except asyncio.TimeoutError:
            raise DeliveryError(f"no answer from {self._url.host} in {TIMEOUT_S:g} s") from None
        except (httpx.ConnectError, ssl.SSLError) as error:
            raise UnreachableError(f"cannot connect to {self._url.host}: {error}") from None
        except httpx.TransportError:
            raise DeliveryError(f"{self._url.host} broke off, or does not speak HTTP") from None
        answer = f"{self._url.host} answered {code} {httpx.codes.get_reason_phrase(code)}".strip()
        if httpx.codes.is_client_error(code) and code not in _WORTH_ANOTHER_TRY:
            raise RejectedError(f"{answer}, so a message was dropped")
        if httpx.codes.is_redirect(code):
            raise DeliveryError(f"{answer}; redirects are not followed, so give the final `url`")
        if not httpx.codes.is_success(code):
            raise DeliveryError(answer)

    async def _post(self, request: httpx.Request) -> int:
        """A bare transport follows no redirect, takes no proxy, logs no URL and reads no body."""
        async with httpx.AsyncHTTPTransport(verify=self._tls, trust_env=False) as transport:
            response = await transport.handle_async_request(request)
            await response.aclose()
            return response.status_code


def signature(key: bytes, message_id: str, timestamp: str, body: bytes) -> str:
    digest = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{base64.b64encode(digest).decode()}"


def _url(text: str, section: str) -> httpx.URL:
    try:
        url = httpx.URL(text.strip())
        if url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 65536:
            return url
    except (httpx.InvalidURL, ValueError):
        pass
    raise UsageError(f"{section}.url: write it as https://host/path")


def _key(secret: str, section: str) -> bytes:
    encoded = secret.strip().removeprefix("whsec_")
    try:
        key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        key = b""
    if len(key) < _SHORTEST_KEY:
        raise UsageError(
            f"{section}.secret: it must be {_SHORTEST_KEY} or more bytes in base64;"
            " make one with `echo whsec_$(openssl rand -base64 32)`"
        )
    return key
