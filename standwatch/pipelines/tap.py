"""Copies what goes into a source's video decoder to a ring."""

import time
from typing import Any

from standwatch.pipelines.gstreamer import Gst
from standwatch.pipelines.packets import Coding, PacketRing

_DELTA, _NO_TIME, _OK = Gst.BufferFlags.DELTA_UNIT, Gst.CLOCK_TIME_NONE, Gst.PadProbeReturn.OK


class Tap:
    """For one connection. It holds no element, which would keep a dead pipeline alive."""

    def __init__(self, decoding: Any, ring: PacketRing) -> None:
        self._ring = ring
        self._coding = Coding(None)
        self._decoder_name: str | None = None
        ring.begin()
        decoding.connect("deep-element-added", self._meet)
        decoding.connect("deep-element-removed", self._part)

    def _meet(self, _decoding: Any, _parent: Any, element: Any) -> None:
        factory = element.get_factory()
        if not factory or isinstance(element, Gst.Bin):
            return
        if factory.get_name() in ("h264parse", "h265parse"):
            # Some cameras say only once how to decode them, and a clip may start at any key frame.
            element.set_property("config-interval", -1)
        elif decodes_pictures(factory) and not self._decoder_name:
            self._decoder_name = element.get_name()
            entry = element.get_static_pad("sink")
            entry.add_probe(Gst.PadProbeType.EVENT_DOWNSTREAM, self._hear)
            entry.add_probe(Gst.PadProbeType.BUFFER, self._keep)

    def _part(self, _decoding: Any, _parent: Any, element: Any) -> None:
        if element.get_name() == self._decoder_name:  # it refused the stream, and another is tried
            self._decoder_name = None

    def _hear(self, _pad: Any, info: Any) -> Any:
        event = info.get_event()
        if event.type == Gst.EventType.CAPS:
            self._coding = self._coding._replace(caps=event.parse_caps().copy())
        elif event.type == Gst.EventType.TAG:
            tagged, orientation = event.parse_tag().get_string(Gst.TAG_IMAGE_ORIENTATION)
            if tagged:
                self._coding = self._coding._replace(orientation=orientation)
        return _OK

    def _keep(self, _pad: Any, info: Any) -> Any:
        buffer = info.get_buffer()
        timed = (stamp := buffer.pts) != _NO_TIME
        stamp = stamp if timed else buffer.dts
        seconds = time.monotonic() if stamp == _NO_TIME else stamp / Gst.SECOND
        data = buffer.extract_dup(0, buffer.get_size())
        self._ring.add(seconds, data, not buffer.has_flags(_DELTA), self._coding, timed)
        return _OK


def decodes_pictures(factory: Any) -> bool:
    kinds = set(factory.get_metadata("klass").split("/"))
    return "Decoder" in kinds and bool(kinds & {"Video", "Image"})
