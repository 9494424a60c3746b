"""The `bnwas:` section of a configuration."""

import ipaddress
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, field_validator, model_validator

from standwatch.app.outputs.bnwas.sentences import LONGEST, RESERVED, eve
from standwatch.configs.strict import Strict

_ALARM_NUMBERS = {
    "asleep": 1,
    "unattended": 2,
    "fall": 3,
    "person_down": 4,
    "fight": 5,
    "camera_fault": 6,
}


def host_and_port(udp: str) -> tuple[str, int]:
    host, _, port = udp.rpartition(":")
    return host, int(port)


def _is_an_address(udp: str) -> str:
    with suppress(ValueError):
        host, port = host_and_port(udp)
        ipaddress.IPv4Address(host)  # looking a name up could hold up the video
        if 0 < port < 65536:
            return udp
    raise ValueError("write an IPv4 address and a port, as 192.168.1.30:10110")


UdpAddress = Annotated[str, AfterValidator(_is_an_address)]
Baud = Annotated[int, Field(ge=300, le=921_600)]


class Destination(Strict):
    """A serial port, a UDP address, or both."""

    serial: Path | None = None
    baud: Baud = 4800
    udp: UdpAddress | None = None
    udp_format: Literal["nmea", "iec61162-450"] = "nmea"
    interface: ipaddress.IPv4Address | None = None  # ours, on the network that multicast should use
    talker: str = Field(default="II", pattern=r"^[A-OQ-Z][A-Z0-9]$")  # P is for makers' own
    instance: int = Field(default=1, ge=1, le=9999)  # with the talker, our name on that network

    @model_validator(mode="after")
    def _leads_somewhere(self) -> "Destination":
        if not (self.serial or self.udp):
            raise ValueError("give `serial` or `udp`; there is no default destination")
        return self


class ResetSettings(Destination):
    tag: str = "BNWAS"
    text: str = "Operator activity"
    every_s: float = Field(default=10, ge=1)  # at most

    @field_validator("tag", "text")
    @classmethod
    def _is_plain(cls, text: str) -> str:
        if not (text.isascii() and text.isprintable()) or set(text) & set(RESERVED):
            raise ValueError(f"use ASCII without any of {' '.join(RESERVED)}")
        return text

    @model_validator(mode="after")
    def _fits(self) -> "ResetSettings":
        if (excess := len(eve(self.talker, 0, self.tag, self.text)) - LONGEST) > 0:
            raise ValueError(f"shorten the tag or the text by {excess} characters")
        return self


class AlarmSettings(Destination):
    # The kinds of alert that are sent, and their alarm numbers.
    numbers: dict[str, Annotated[int, Field(ge=0, le=999)]] = Field(
        default=_ALARM_NUMBERS, min_length=1
    )
    repeat_s: float = Field(default=30, ge=1)

    @field_validator("numbers")
    @classmethod
    def _differ(cls, numbers: dict[str, int]) -> dict[str, int]:
        if len(set(numbers.values())) < len(numbers):
            raise ValueError("give each kind its own number, or one would clear another's alarm")
        return numbers


class BnwasSettings(Strict):
    reset: ResetSettings | None = None
    alarm: AlarmSettings | None = None
    recordings: bool = False  # for commissioning: a recorded officer is not on watch

    @model_validator(mode="after")
    def _one_port_has_one_speed(self) -> "BnwasSettings":
        reset, alarm = self.reset, self.alarm
        shared = reset and alarm and reset.serial and reset.serial == alarm.serial
        if reset and alarm and shared and reset.baud != alarm.baud:
            raise ValueError(f"`reset` and `alarm` share {reset.serial}; give them the same baud")
        return self
