"""The alerts that the supervisor raises and clears itself, as no rule can."""

import math
import time
from collections.abc import Callable, Mapping, Sequence

from standwatch.app.service.desk import Desk
from standwatch.app.service.gauge import LEAST_FPS
from standwatch.app.service.status import CameraStatus
from standwatch.app.service.talk import Pulse
from standwatch.app.store.incident import Incident
from standwatch.risk.events import CAMERA_FAULT, SYSTEM_FAULT, Event, Evidence, Instant

_STALLED_AFTER_S, _STARTS_WITHIN_S = 10.0, 45.0
# Longer than any rule takes by default to raise an alert again that is still true.
_ORPHANS_WAIT_S = 120.0


class CameraFaults:
    """A camera has one open `camera_fault` at most, whatever ails it and through restarts."""

    def __init__(self, desk: Desk, cameras: Sequence[str], wanted: Callable[[Event], bool]) -> None:
        self._desk, self._wanted = desk, wanted
        self.cameras = {name: CameraStatus(name) for name in cameras}
        self._t: dict[str, float] = {}
        self._began = time.monotonic()
        self._pulsed = math.inf
        self._seeing_since: dict[str, float] = {}
        self._of_rules: dict[str, Event] = {}  # by camera, until the rule clears it
        self._why_stalled = ""

    def hear(self, pulse: Pulse) -> None:
        self._pulsed = time.monotonic()
        self._t |= pulse.t
        self.cameras = {camera.name: camera for camera in pulse.cameras}
        self._seeing_since = {
            camera.name: self._seeing_since.get(camera.name, self._pulsed)
            for camera in pulse.cameras
            if camera.sight == "ok"
        }

    def take(self, event: Event) -> None:
        """A rule's `camera_fault`, which has the evidence."""
        if event.state == "raised":
            self._of_rules[event.camera] = event
        else:
            self._of_rules.pop(event.camera, None)

    def lose_worker(self, why: str) -> None:
        self._of_rules = {}
        self._stall(why)
        self.tend()

    def tend(self) -> None:
        now = time.monotonic()
        if _STALLED_AFTER_S < now - self._pulsed < math.inf:
            self._stall("the analysis has stopped")
        faulty = {alert.camera for alert in self._desk.open if alert.kind == CAMERA_FAULT}
        for name, camera in self.cameras.items():
            fault = name not in faulty and (self._of_rules.get(name) or self._own(camera, now))
            if fault and self._wanted(fault):
                self._desk.announce(fault)
        # A pulse may be older than the rule's word.
        well = self._seeing_since.keys() - self._of_rules.keys()
        for alert in self._desk.open:
            if alert.kind == CAMERA_FAULT and alert.camera in well:
                self._desk.clear(alert, "the picture is back")
        for incident in self._desk.orphans:
            if reason := self._why_over(incident, now):
                self._desk.clear(incident.raised, reason)

    def _stall(self, why: str) -> None:
        """No camera is being analysed."""
        self.cameras = {name: CameraStatus(name, "stalled") for name in self.cameras}
        self._seeing_since, self._pulsed, self._why_stalled = {}, -math.inf, why

    def _why_over(self, orphan: Incident, now: float) -> str | None:
        """For an alert that a lost worker left open. An emergency waits for a person."""
        alert = orphan.raised
        if orphan.acknowledged_at is not None and alert.kind not in (CAMERA_FAULT, SYSTEM_FAULT):
            return "it was acknowledged, and the watch has begun anew"
        if alert.level == "S3" or alert.kind == SYSTEM_FAULT:
            return None
        if alert.camera not in self.cameras:
            return "the camera is no longer watched"
        if now - self._seeing_since.get(alert.camera, now) > _ORPHANS_WAIT_S:
            return "the watch has begun anew"
        alike = [a for a in self._desk.open if (a.kind, a.camera) == (alert.kind, alert.camera)]
        orphans = {each.id for each in self._desk.orphans}
        return None if all(a.id in orphans for a in alike) else "it has been raised anew"

    def _own(self, camera: CameraStatus, now: float) -> Event | None:
        if camera.sight == "slow":
            cause = "this box is overloaded" if camera.overloaded else "no more are decoded"
            rate = f"{camera.fps:g} frames a second are analysed, of {LEAST_FPS} needed"
            fault, detail = "slow", f"{rate}: {cause}"
        elif camera.sight == "stalled":
            fault, detail = "stalled", f"it is not being watched: {self._why_stalled}"
        elif camera.sight == "starting" and now - self._began > _STARTS_WITHIN_S:
            fault, detail = "stalled", "it is not being watched yet"
        else:
            return None
        at = Instant(camera.name, self._t.get(camera.name, 0.0), time.time())
        why: Evidence = {"fault": fault, "for_s": 0.0, "detail": detail}
        return Event.raised(at, None, CAMERA_FAULT, "S2", 1.0, why)


def settle_system_faults(desk: Desk, at: Instant, faults: Mapping[str, str]) -> None:
    """Make the open ones those of `faults`, which has each one's name and words."""
    known = {str(a.evidence["fault"]): a for a in desk.open if a.kind == SYSTEM_FAULT}
    for name, alert in known.items():
        if name not in faults:
            desk.clear(alert, "it works again")
    for name in faults.keys() - known.keys():
        now, why = Instant(at.camera, at.t, time.time()), {"fault": name, "detail": faults[name]}
        desk.announce(Event.raised(now, None, SYSTEM_FAULT, "S2", 1.0, why))
