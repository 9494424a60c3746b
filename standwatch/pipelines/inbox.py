"""Where streaming threads leave frames for the one thread that analyses them."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from standwatch.pipelines.backend import Ended, Notice, Opened, Silence
from standwatch.pipelines.timing import Timeline

Item = TypeVar("Item")

_SILENT_AFTER_S = 2.0
# Cameras deliver in bursts, so a live source needs some room too.
_WAITING_FRAMES = 8


@dataclass
class _Slot(Generic[Item]):
    live: bool
    opened: Opened | None
    frames: deque[Item] = field(default_factory=deque)
    timeline: Timeline = field(default_factory=Timeline)
    silent_at: float = float("inf")
    dropped: int = 0
    behind: bool = False  # it has dropped a frame since it last had none waiting
    ended: Ended | None = None


class Inbox(Generic[Item]):
    """Bounded for each camera: a recording waits for room, a live source loses its oldest frame."""

    def __init__(self) -> None:
        self._slots: dict[str, _Slot[Item]] = {}
        self._changed = threading.Condition()
        self._closed = False

    def open(self, camera: str, live: bool, duration: float | None = None) -> None:
        with self._changed:
            self._slots.setdefault(camera, _Slot(live, Opened(camera, duration)))

    def open_silent(self, camera: str) -> None:
        """Open a live source that has no picture yet. Its time and its silence count from now."""
        with self._changed:
            self.open(camera, live=True)
            slot = self._slots[camera]
            slot.silent_at = time.monotonic()
            slot.timeline.place(0, slot.silent_at)

    def put(self, camera: str, stamp: float, make: Callable[[float, float], Item]) -> None:
        """Leave `make(t, unix_time)` for the frame that an open source stamped `stamp`."""
        with self._changed:
            slot = self._slots[camera]
            if not slot.live:
                self._changed.wait_for(lambda: self._closed or len(slot.frames) < _WAITING_FRAMES)
            if len(slot.frames) >= _WAITING_FRAMES:
                slot.frames.popleft()
                slot.dropped, slot.behind = slot.dropped + 1, True
            clock = time.monotonic() if slot.live else None
            if clock is not None:
                slot.silent_at = clock + _SILENT_AFTER_S
            slot.frames.append(make(slot.timeline.place(stamp, clock), time.time()))
            self._changed.notify_all()

    def end(self, camera: str, failure: str | None = None) -> None:
        with self._changed:
            slot = self._slots.setdefault(camera, _Slot(False, None))
            slot.ended = Ended(camera, failure, slot.dropped)
            self._changed.notify_all()

    def drop(self, camera: str) -> None:
        """Count a frame that was given up before it came here."""
        with self._changed:
            self._slots[camera].dropped += 1

    def dropped(self, camera: str) -> int:
        with self._changed:
            return slot.dropped if (slot := self._slots.get(camera)) else 0

    def close(self) -> None:
        """Release every thread that waits for room."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def take(self, frames: int, timeout: float) -> list[Item | Notice]:
        """About `frames` frames, shared evenly among the cameras, and any notices that are due."""
        with self._changed:
            slots = self._slots.values()
            self._changed.wait_for(lambda: any(s.frames or s.ended for s in slots), timeout)
            share = -(-frames // max(sum(bool(slot.frames) for slot in slots), 1))
            taken: list[Item | Notice] = []
            clock = time.monotonic()
            for camera, slot in list(self._slots.items()):
                if slot.opened:
                    taken.append(slot.opened)
                    slot.opened = None
                # Singly, so that overload thins a camera's frames evenly and not in gulps.
                count = min(1 if slot.behind else share, len(slot.frames))
                taken += [slot.frames.popleft() for _ in range(count)]
                if slot.frames:
                    continue
                slot.behind = False
                if slot.ended:
                    taken.append(slot.ended)
                    del self._slots[camera]
                elif clock >= slot.silent_at:
                    slot.silent_at = clock + 1
                    taken.append(Silence(camera, slot.timeline.place_silence(clock), time.time()))
            self._changed.notify_all()
            return taken
