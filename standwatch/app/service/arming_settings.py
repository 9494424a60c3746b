"""The `arming:` and `ship_speed:` sections of a configuration."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat, model_validator

from standwatch.app.outputs.bnwas.settings import Baud, UdpAddress
from standwatch.app.service.schedule import Period
from standwatch.configs.strict import Strict
from standwatch.risk.zones import Name


def _is_a_period(text: str) -> str:
    Period.parse(text)
    return text


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


_ONE_OR_MORE = BeforeValidator(_listed)


class ArmingSettings(Strict):
    """Its kinds are disarmed while any of its conditions fails."""

    kinds: Annotated[list[str], _ONE_OR_MORE, Field(min_length=1)]
    cameras: Annotated[list[Name], _ONE_OR_MORE] = Field(default_factory=list)  # all by default
    schedule: Annotated[list[Annotated[str, AfterValidator(_is_a_period)]], _ONE_OR_MORE] = Field(
        default_factory=list
    )
    above_knots: PositiveFloat | None = None
    switch: bool = False

    @model_validator(mode="after")
    def _has_a_condition(self) -> "ArmingSettings":
        if not (self.schedule or self.above_knots or self.switch):
            raise ValueError("give a `schedule`, `above_knots` or `switch: true`")
        return self


class ShipSpeedSettings(Strict):
    """Where NMEA 0183 arrives."""

    serial: Path | None = None
    baud: Baud = 4800
    udp: UdpAddress | None = None  # ours, or a multicast group

    @model_validator(mode="after")
    def _has_one_source(self) -> "ShipSpeedSettings":
        if bool(self.serial) == bool(self.udp):
            raise ValueError("give either `serial` or `udp`")
        return self
