"""Whether all of a recording was seen. GStreamer passes over what is missing without a word."""

import threading
from collections import deque
from pathlib import Path
from typing import Any

from standwatch.pipelines.containers import is_whole
from standwatch.pipelines.gstreamer import Gst, factory_name

_MAY_LACK_S, _MAY_END_EARLY_SHARE = 1.0, 0.05
_MOST_UNDECODED = 10_000


class Completeness:
    """Of one playing. `path` is None for a recording on a web server."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._demuxer = ""
        self._has_video = self._has_sound = False
        self._lock = threading.Lock()
        self._stored: deque[float] = deque(maxlen=_MOST_UNDECODED)  # times of the latest packets
        self._frames = self._unstamped = 0
        self._first = self._reached = 0.0
        self._hole: tuple[float, float] | None = None

    def watch(self, demuxer: Any) -> None:
        if self._path:
            self._demuxer = factory_name(demuxer)
            demuxer.connect("pad-added", self._on_stream)

    def decoded(self, buffer: Any) -> None:
        self._frames += 1
        if buffer.pts == Gst.CLOCK_TIME_NONE:
            self._unstamped += 1
            return
        stamp = buffer.pts / Gst.SECOND
        if self._frames == 1:
            self._first = stamp
        elif stamp - self._reached > _MAY_LACK_S:
            self._note_hole(stamp)
        lasts = 0 if buffer.duration == Gst.CLOCK_TIME_NONE else buffer.duration / Gst.SECOND
        self._reached = max(self._reached, stamp + lasts)

    def lack(self, duration: float) -> str | None:
        """Ask at the end."""
        if self._path and self._frames == 1 and not self._demuxer:
            return "it is one picture, not a video"
        if self._path and self._unstamped > self._frames / 2:
            return "its frames have no times; try ffmpeg -r RATE -i FILE -c copy FILE.avi"
        whole = is_whole(self._path) if self._path and self._path.is_file() else None
        ended = f"it is cut short: pictures end at {self._reached - self._first:.1f} s"
        # A file's length may count its sound or a late start. A transport stream's is a guess.
        may_be_longer = self._has_sound or self._demuxer == "qtdemux"
        is_guess = self._demuxer == "tsdemux" or (whole and may_be_longer)
        allowed = max(_MAY_LACK_S, _MAY_END_EARLY_SHARE * duration)
        if not is_guess and duration - self._reached > allowed:
            return f"{ended} of {duration:.1f} s"
        if whole is False:
            return ended
        with self._lock:
            last = max(self._stored, default=0)
        if last - self._reached > _MAY_LACK_S:
            self._note_hole(last)
        if self._hole:
            start, end = (t - self._first for t in self._hole)
            return f"it is damaged: no picture could be decoded from {start:.1f} s to {end:.1f} s"
        return None

    def _note_hole(self, until: float) -> None:
        """A pause in which nothing was stored is only a variable frame rate."""
        with self._lock:
            start, end = self._reached + _MAY_LACK_S / 4, until - _MAY_LACK_S / 4
            if not self._hole and any(start < t < end for t in self._stored):
                self._hole = self._reached, until

    def _on_stream(self, _demuxer: Any, pad: Any) -> None:
        self._has_sound |= pad.name.startswith("audio")
        if pad.name.startswith("video") and not self._has_video:
            self._has_video = True
            pad.add_probe(Gst.PadProbeType.BUFFER, self._on_packet)

    def _on_packet(self, pad: Any, info: Any) -> Any:
        buffer, event = info.get_buffer(), pad.get_sticky_event(Gst.EventType.SEGMENT, 0)
        stamp = buffer.dts if buffer.pts == Gst.CLOCK_TIME_NONE else buffer.pts
        # What an editor trimmed off is still stored, outside the segment.
        if event and (shown := event.parse_segment()).start <= stamp < shown.stop:
            with self._lock:
                self._stored.append(stamp / Gst.SECOND)
        return Gst.PadProbeReturn.OK
