"""The other boxes on the broker, and which of them have gone silent."""

import logging
import math
import threading
from dataclasses import dataclass, replace
from urllib.parse import unquote

from standwatch.app.delivery.mqtt import report
from standwatch.app.delivery.mqtt.topics import escaped
from standwatch.app.service.status import STUCK, BoxStatus, Status

log = logging.getLogger(__name__)

MOST_BOXES = 500
_LONGEST_NAME = 100
_GRACE_S = 1.0  # a broker that is stopped sends every box's last will, and then hangs up
_UNREADABLE = "its status cannot be read; do both boxes run the same version?"
_OUT_OF_DATE = "this may be out of date: the box that shows it has lost the broker"


@dataclass(slots=True)
class _Box:
    expected_since: float
    status: Status | None = None
    url: str | None = None
    heard: float | None = None
    silent_from: float = math.inf  # by its last will, or as it stood when we lost the broker


class Fleet:
    """For any thread. `now` is monotonic: another box's clock is never asked."""

    def __init__(self, own_name: str, silent_s: float) -> None:
        self._own_name, self._silent_s = own_name, silent_s
        self._boxes: dict[str, _Box] = {}
        self._lock = threading.Lock()
        self._is_connected = self._has_overflowed = False

    def set_connected(self, is_connected: bool, now: float) -> None:
        """Time without a broker counts against no box."""
        with self._lock:
            for box in self._boxes.values():
                box.silent_from = now if self._is_silent(box, now) else math.inf
                box.expected_since = now
            self._is_connected = is_connected

    def hear(self, level: str, subject: str, payload: bytes, retained: bool, now: float) -> None:
        """A message on <prefix>/`level`/`subject`."""
        name = unquote(level)
        if escaped(name) != level or name == self._own_name or not 0 < len(name) <= _LONGEST_NAME:
            return
        with self._lock:
            if not payload:  # how a box is retired
                if subject == "status":
                    self._boxes.pop(name, None)
            elif box := self._box(name, now):
                if subject == "status":
                    self._update(box, name, payload, None if retained else now)
                # After the broker's restart, a will that it kept says nothing of a box we knew.
                elif payload == b"offline" and not (retained and box.heard is not None):
                    box.silent_from = min(box.silent_from, now + _GRACE_S * (not retained))

    def boxes(self, now: float) -> list[BoxStatus]:
        with self._lock:
            shown = []
            for _, box in sorted(self._boxes.items()):
                if status := box.status:
                    if not self._is_connected:
                        status = replace(status, problems=(_OUT_OF_DATE, *status.problems))
                    silent = self._is_silent(box, now)
                    ago = None if box.heard is None else max(0.0, now - box.heard)
                    shown.append(BoxStatus(status, silent, ago, box.url))
            return shown

    def _box(self, name: str, now: float) -> _Box | None:
        if name in self._boxes or len(self._boxes) < MOST_BOXES:
            return self._boxes.setdefault(name, _Box(now))
        if not self._has_overflowed:
            log.warning("mqtt: only %d boxes are shown; give others another prefix", MOST_BOXES)
        self._has_overflowed = True
        return None

    def _update(self, box: _Box, name: str, payload: bytes, heard: float | None) -> None:
        try:
            box.status, box.url = report.read(payload, name)
        except ValueError:
            box.status = replace(box.status or Status(name), problems=(_UNREADABLE,))
            return
        if heard is not None:  # a retained status may be years old
            box.heard = box.expected_since = heard
            box.silent_from = math.inf

    def _is_silent(self, box: _Box, now: float) -> bool:
        is_overdue = self._is_connected and now - box.expected_since > self._silent_s
        is_stuck = box.status is not None and STUCK in box.status.problems
        return is_overdue or is_stuck or now >= box.silent_from
