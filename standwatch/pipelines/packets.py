"""A camera's last seconds as they came, still compressed."""

import threading
import time
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

from standwatch.pipelines.timing import Timeline

MOST_BYTES = 128 * 2**20
# A recording needs no such limit: it is read only a little ahead of whoever calls `forget`.
LONGEST_LIVE_S = 120.0
_OVERHEAD_BYTES = 200  # Python's, for each packet
_MOST_IN_DECODER, _MOST_AWAITING_ANALYSIS = 32, 256


class Coding(NamedTuple):
    caps: Any  # GStreamer's
    orientation: str = "rotate-0"


class Packet(NamedTuple):
    """One frame. They come in the order of decoding, which B-frames make differ from `t`'s."""

    number: int
    t: float  # by the ring's clock
    data: bytes
    key: bool
    coding: Coding
    timed: bool  # else `t` is only when to decode it, as in an AVI


class PacketRing:
    """Whole groups of pictures, so that it starts at a key frame. Any thread may call it.

    Its clock runs on across reconnects and jumps as the frames' `t` does, but not in step with it.
    """

    def __init__(self, live: bool) -> None:
        self._live = live
        self._lock = threading.Lock()
        self._groups: deque[list[Packet]] = deque()
        self._bytes = self._count = 0
        self._broken = True  # nothing can be decoded until the next key frame
        self._timeline = Timeline()
        self._newest_t = self._newest_stamp = self._stamp_before = 0.0
        self._decoding: deque[tuple[float, float]] = deque(maxlen=_MOST_IN_DECODER)
        self._decoded: deque[tuple[float, float]] = deque(maxlen=_MOST_AWAITING_ANALYSIS)

    def __bool__(self) -> bool:
        return bool(self._groups)

    def begin(self) -> None:
        """What follows is from a new connection."""
        with self._lock:
            self._broken = True
            self._decoding.clear()

    def add(self, stamp: float, data: bytes, key: bool, coding: Coding, timed: bool = True) -> None:
        with self._lock:
            self._append(self._place(stamp), data, key, coding, timed)

    def add_still(self, t: float, data: bytes, coding: Coding) -> None:
        """For a ring of whole pictures, whose clock is the frames' own."""
        with self._lock:
            self._append(t, data, True, coding, True)

    def note_decoded(self, stamp: float) -> None:
        """The frame with this stamp is on its way to be analysed."""
        with self._lock:
            if self._decoding and (self._live or not self._decoded):
                near, t = min(self._decoding, key=lambda packet: abs(packet[0] - stamp))
                self._decoded.append((time.time(), t + stamp - near))

    def lead(self, t: float, unix_time: float) -> float:
        """How far the ring's clock is ahead of an analysed frame's `t`."""
        with self._lock:
            if not self._decoded:
                return 0
            if not self._live:
                return self._decoded[0][1]  # a recording's first frame is at 0
            earlier = (own for when, own in reversed(self._decoded) if when <= unix_time)
            return next(earlier, self._decoded[-1][1]) - t

    def cut(self, start: float, end: float, kept: Sequence[Packet] = ()) -> list[Packet]:
        """From the last key frame at or before `start`, or on from an earlier cut, to `end`."""
        with self._lock:
            packets = [packet for group in self._groups for packet in group]
        if kept:
            packets = [*kept, *(p for p in packets if p.number > kept[-1].number)]
        wanted = [index for index, packet in enumerate(packets) if start <= packet.t <= end]
        if not wanted:
            return list(kept)
        first = max(index for index in range(wanted[0] + 1) if packets[index].key)
        return packets[first : wanted[-1] + 1]

    def forget(self, before: float) -> None:
        with self._lock:
            while len(self._groups) > 1 and self._groups[1][0].t <= before:
                self._drop_oldest()

    def clear(self) -> None:
        with self._lock:
            self._groups.clear()
            self._decoded.clear()
            self._decoding.clear()
            self._bytes = 0

    def _place(self, stamp: float) -> float:
        # A B-frame lies between the two newest frames. Any other step back is a jump.
        if not (self._decoding and self._stamp_before < stamp <= self._newest_stamp):
            went_on = self._decoding and stamp > self._newest_stamp
            self._stamp_before = self._newest_stamp if went_on else stamp - 1
            self._newest_stamp = stamp
            self._newest_t = self._timeline.place(stamp, time.monotonic() if self._live else None)
        t = self._newest_t + stamp - self._newest_stamp
        self._decoding.append((stamp, t))
        return t

    def _append(self, t: float, data: bytes, key: bool, coding: Coding, timed: bool) -> None:
        if key:
            self._groups.append([])
        elif self._broken or not self._groups:
            return
        self._broken = False
        self._count += 1
        self._groups[-1].append(Packet(self._count, t, data, key, coding, timed))
        self._bytes += len(data) + _OVERHEAD_BYTES
        while self._bytes > MOST_BYTES or (
            self._live and self._groups and t - self._groups[0][0].t > LONGEST_LIVE_S
        ):
            self._drop_oldest()

    def _drop_oldest(self) -> None:
        self._bytes -= weight(self._groups.popleft())


def weight(packets: Sequence[Packet]) -> int:
    """The bytes of memory that they hold."""
    return sum(len(packet.data) + _OVERHEAD_BYTES for packet in packets)
