"""The `mqtt:`, `webhooks:` and `siren:` sections of a configuration."""

import os
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, SecretStr, StringConstraints, field_validator, model_validator

from standwatch.configs.strict import Strict
from standwatch.errors import UsageError
from standwatch.risk.events import Level

_Prefix = Annotated[str, StringConstraints(pattern=r"^[\w.-]+(/[\w.-]+)*$", max_length=200)]
_HeaderName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]+$")]


class Secret(Strict):
    """Written as the text itself, as `{file: path}` or as `{env: NAME}`."""

    text: SecretStr | None = None
    file: Path | None = None
    env: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _may_be_bare(cls, value: Any) -> Any:
        if isinstance(value, int | float):
            raise ValueError("put it in quotes")
        return {"text": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _has_one_source(self) -> "Secret":
        if [self.text, self.file, self.env].count(None) != 2:
            raise ValueError("give the text, or {file: path}, or {env: NAME}")
        return self

    def reveal(self, setting: str) -> str:
        if self.file:
            try:
                text = self.file.read_text("utf-8").rstrip("\r\n")
            except (OSError, UnicodeError) as error:
                why = getattr(error, "strerror", "not UTF-8 text")
                raise UsageError(f"{setting}: {self.file}: {why}") from None
        else:
            text = self.text.get_secret_value() if self.text else os.environ.get(self.env or "", "")
        if not text:
            raise UsageError(f"{setting} is empty; put it in {self.file or self.env or 'the file'}")
        return text


class RemoteSettings(Strict):
    """What a broker and a webhook share."""

    ca: Path | None = None  # trusted in place of the system's authorities
    certificate: Path | None = None  # ours
    key: Path | None = None  # unless it is in the certificate's file
    allow_cleartext: bool = False  # send a password to another machine without TLS
    queue: int = Field(default=5000, ge=10, le=50_000)  # messages

    @model_validator(mode="after")
    def _key_has_a_certificate(self) -> "RemoteSettings":
        if self.key and not self.certificate:
            raise ValueError("give the `certificate` that goes with the `key`")
        return self


class MqttSettings(RemoteSettings):
    host: str
    port: int | None = Field(default=None, ge=1, le=65535)
    tls: bool | None = None
    username: str | None = Field(default=None, min_length=1, max_length=1000)
    password: Secret | None = None
    prefix: _Prefix = "standwatch"
    home_assistant: bool = True
    discovery_prefix: _Prefix = "homeassistant"
    fleet: bool = False  # also show the other boxes on this broker
    silent_s: float = Field(default=30, ge=10)  # without word from one of them

    @field_validator("host")
    @classmethod
    def _is_only_a_host(cls, host: str) -> str:
        if not host or host.count(":") == 1 or set(host) & set("/@ "):
            raise ValueError("write only the name or address; `port` and `tls` are settings too")
        host.encode("idna")  # as the resolver will, which refuses an empty part
        return host

    @model_validator(mode="after")
    def _agrees(self) -> "MqttSettings":
        if self.password and not self.username:
            raise ValueError("give the `username` that goes with the `password`")
        if self.tls is False and (self.ca or self.certificate):
            raise ValueError("certificates need TLS; remove them, or `tls: false`")
        return self

    @property
    def uses_tls(self) -> bool:
        implied = bool(self.ca or self.certificate or self.port == 8883)
        return implied if self.tls is None else self.tls


class WebhookSettings(RemoteSettings):
    url: Secret  # many services put a token in it
    secret: Secret
    headers: dict[_HeaderName, Secret] = Field(default_factory=dict)
    level: Level = "S1"  # and above
    kinds: list[str] = Field(default_factory=list)  # none means all


class SirenSettings(Strict):
    level: Level = "S3"  # and above
    relay: Path | None = None  # the serial port of a USB relay board
    channel: int = Field(default=1, ge=1, le=8)
    # These may hold the password of a network relay.
    on_command: list[str] | None = Field(default=None, min_length=1, repr=False)
    off_command: list[str] | None = Field(default=None, min_length=1, repr=False)

    @model_validator(mode="after")
    def _has_one_switch(self) -> "SirenSettings":
        if not bool(self.on_command) == bool(self.off_command) != bool(self.relay):
            raise ValueError("give either `relay`, or both `on_command` and `off_command`")
        return self
