"""The `dashboard:` section of a configuration."""

import ipaddress
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    Field,
    HttpUrl,
    IPvAnyAddress,
    field_validator,
    model_validator,
)

from standwatch.app.dashboard import passwords
from standwatch.app.delivery.settings import Secret
from standwatch.configs.strict import Strict

Address = ipaddress.IPv4Address | ipaddress.IPv6Address


def _is_a_hash(text: str) -> str:
    if not passwords.HASH.fullmatch(text):
        raise ValueError("this is not a password's hash; make one with 'standwatch password'")
    return text


def _address_and_port(listen: str) -> tuple[Address, int]:
    try:
        parts = urlsplit(f"//{listen}")
        if parts.port is not None and parts.netloc == listen:
            host = "127.0.0.1" if parts.hostname == "localhost" else parts.hostname
            return ipaddress.ip_address(host or ""), parts.port
    except ValueError:
        pass
    raise ValueError("give an IP address and a port, such as 127.0.0.1:8080 or 0.0.0.0:8080")


class DashboardSettings(Strict):
    listen: str = "127.0.0.1:8080"
    users: dict[str, Annotated[str, AfterValidator(_is_a_hash)]] = Field(default_factory=dict)
    url: HttpUrl | None = None  # what people type, if not the box's IP address or host name
    proxy: IPvAnyAddress | None = None  # whose X-Forwarded headers are believed
    certificate: Path | None = None
    key: Path | None = None  # unless it is in the certificate's file
    metrics_token: Secret | None = None

    @field_validator("listen", mode="before")
    @classmethod
    def _is_an_address(cls, listen: Any) -> Any:
        _address_and_port(str(listen))
        return listen

    @field_validator("users", mode="before")
    @classmethod
    def _numbers_are_names(cls, users: Any) -> Any:
        if isinstance(users, dict | None):
            return {str(name): stored for name, stored in (users or {}).items()}
        raise ValueError("write each user on a line of their own, as 'name: hash'")

    @model_validator(mode="after")
    def _is_safe(self) -> "DashboardSettings":
        if not self.users and (self.url or self.proxy or not self.address[0].is_loopback):
            raise ValueError(
                "other machines could reach it without a login; "
                "add `users` with 'standwatch password NAME'"
            )
        if self.url and (self.url.username or self.url.password):
            raise ValueError("`url` is shown to others; leave the login out of it")
        if self.proxy and not self.url:
            raise ValueError("behind a `proxy`, also give the `url` that people type")
        if self.key and not self.certificate:
            raise ValueError("a `key` needs its `certificate`")
        return self

    @property
    def address(self) -> tuple[Address, int]:
        return _address_and_port(self.listen)
