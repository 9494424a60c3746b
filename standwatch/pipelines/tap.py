"""Copies what goes into a source's video decoder to a ring."""

import time
from typing import Any

from standwatch.pipelines.gstreamer import Gst
from standwatch.pipelines.packets import Coding, PacketRing

_NO_TIME = Gst.CLOCK_TIME_NONE


class Tap:
    """For one connection."""

    def __init__(self, ring: PacketRing) -> None:
        self._ring = ring
        self._coding = Coding(None)
        ring.begin()

    def hear(self, _pad: Any, info: Any) -> Any:
        """A probe for the events that go into the decoder."""
        event = info.get_event()
        if event.type == Gst.EventType.CAPS:
            self._coding = self._coding._replace(caps=event.parse_caps().copy())
        elif event.type == Gst.EventType.TAG:
            tagged, orientation = event.parse_tag().get_string(Gst.TAG_IMAGE_ORIENTATION)
            if tagged:
                self._coding = self._coding._replace(orientation=orientation)
        return Gst.PadProbeReturn.OK

    def keep(self, buffer: Any, is_key: bool) -> None:
        timed = (stamp := buffer.pts) != _NO_TIME
        stamp = stamp if timed else buffer.dts
        seconds = time.monotonic() if stamp == _NO_TIME else stamp / Gst.SECOND
        data = buffer.extract_dup(0, buffer.get_size())
        self._ring.add(seconds, data, is_key, self._coding, timed)
