"""One connection to a source: its watchers, set on the elements that GStreamer picks for it."""

import threading
from typing import Any

from standwatch.pipelines.completeness import Completeness
from standwatch.pipelines.gstreamer import Gst, decodes_pictures, factory_name
from standwatch.pipelines.key_frames import KeyFrames
from standwatch.pipelines.picture_limit import limit_pictures
from standwatch.pipelines.sources import Source
from standwatch.pipelines.tap import Tap

_DELTA, _OK = Gst.BufferFlags.DELTA_UNIT, Gst.PadProbeReturn.OK


class Connection:
    """It holds no element and no bus, which would keep a dead pipeline alive."""

    def __init__(self, source: Source, decoding: Any, bus: Any) -> None:
        """`decoding` is the bin in which the decoder will appear, and `bus` takes its errors."""
        self.completeness = Completeness(None if source.live else source.path)
        self.key_frames = KeyFrames()
        self.refusals: list[str] = []
        self.said_goodbye = threading.Event()
        self._tap = None if source.ring is None else Tap(source.ring)
        self._decoder_name: str | None = None
        decoding.connect("deep-element-added", self._meet, bus)
        decoding.connect("deep-element-removed", self._part)

    def _meet(self, _decoding: Any, _parent: Any, element: Any, bus: Any) -> None:
        if isinstance(element, Gst.Bin):
            return
        name = factory_name(element)
        if decodes_pictures(element):
            self._meet_decoder(element)
        elif "Codec/Demuxer" in element.get_metadata("klass"):
            self._meet_demuxer(element, bus)
        elif name == "rtpjitterbuffer":
            entry = element.get_static_pad("sink")
            entry.add_probe(Gst.PadProbeType.EVENT_DOWNSTREAM, self._hold_back_goodbye)
        elif name in ("h264parse", "h265parse") and self._tap:
            # Some cameras say only once how to decode them, and a clip may start at any key frame.
            element.set_property("config-interval", -1)

    def _meet_decoder(self, decoder: Any) -> None:
        limit_pictures(decoder, self.refusals.append)
        if self._decoder_name:  # this one is for a further video, which is not analysed
            return
        self._decoder_name = decoder.get_name()
        self.key_frames.is_coded = True
        entry = decoder.get_static_pad("sink")
        entry.add_probe(Gst.PadProbeType.BUFFER, self._on_packet)
        if self._tap:
            entry.add_probe(Gst.PadProbeType.EVENT_DOWNSTREAM, self._tap.hear)

    def _meet_demuxer(self, demuxer: Any, bus: Any) -> None:
        # decodebin swallows an error that a demuxer posts as it starts, and then waits for ever.
        demuxer.set_bus(bus)
        # Otherwise decodebin holds back an MJPEG camera's first megabytes, expecting sound.
        if factory_name(demuxer) == "multipartdemux":
            demuxer.set_property("single-stream", True)
        self.completeness.watch(demuxer)

    def _part(self, _decoding: Any, _parent: Any, element: Any) -> None:
        if element.get_name() == self._decoder_name:  # it refused the stream, and another is tried
            self._decoder_name = None

    def _on_packet(self, _pad: Any, info: Any) -> Any:
        buffer = info.get_buffer()
        if is_key := not buffer.has_flags(_DELTA):
            self.key_frames.note(buffer.pts)
        if self._tap:
            self._tap.keep(buffer, is_key)
        return _OK

    def _hold_back_goodbye(self, pad: Any, info: Any) -> Any:
        """An RTP jitter buffer that is told of its stream's end may deadlock, as in 1.22."""
        if info.get_event().type != Gst.EventType.EOS:
            return _OK
        if "media=(string)video" in (pad.get_current_caps() or Gst.Caps.new_empty()).to_string():
            self.said_goodbye.set()
        return Gst.PadProbeReturn.DROP
