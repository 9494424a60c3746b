"""A camera that gives no picture must not pass for an empty room."""

from pydantic import NonNegativeFloat

from standwatch.configs.strict import Strict
from standwatch.risk.events import CAMERA_FAULT, Event, Evidence, Instant
from standwatch.risk.observations import Health


class CameraFaultSettings(Strict):
    after_s: NonNegativeFloat = 5


class CameraFault:
    def __init__(self, settings: CameraFaultSettings) -> None:
        self._settings = settings
        self._well_at = 0.0
        self._open: Event | None = None

    def update(self, at: Instant, health: Health) -> list[Event]:
        if health is Health.OK:
            self._well_at = at.t
            was_open, self._open = self._open, None
            return [was_open.cleared(at, "the picture is back")] if was_open else []
        if self._open or at.t - self._well_at < self._settings.after_s:
            return []
        evidence: Evidence = {"fault": health.value, "for_s": at.t - self._well_at}
        self._open = Event.raised(at, None, CAMERA_FAULT, "S2", 1.0, evidence)
        return [self._open]
