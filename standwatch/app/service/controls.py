"""What the dashboard and MQTT may ask of the running service."""

from collections.abc import Mapping
from typing import Protocol

from standwatch.app.service.status import Status
from standwatch.app.store.incident import Verdict
from standwatch.risk.zones import View, Zone


class Controls(Protocol):
    """For any thread. A name that is not known, or a change that is refused, is a UsageError."""

    def status(self) -> Status:
        """It is cheap, and never waits for the disk."""

    def acknowledge(self, incident: str, by: str) -> None: ...

    def judge(self, incident: str, verdict: Verdict | None, by: str) -> None:
        """A verdict also acknowledges."""

    def arm(self, name: str, armed: bool, by: str) -> None: ...

    def picture(self, camera: str, overlay: bool = True) -> bytes | None:
        """A fresh JPEG, or None if the camera gives none within a second or so.

        It waits for the next one, so asking again at once gives live video.
        """

    def view(self, camera: str) -> View: ...

    def set_zones(self, camera: str, zones: Mapping[str, Zone], by: str) -> None: ...
