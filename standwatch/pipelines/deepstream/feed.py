"""Decodes one source on the GPU, into a lane of the running pipeline."""

import itertools
import threading
from collections.abc import Callable
from typing import Any

from standwatch.errors import StandwatchError
from standwatch.pipelines.backend import Sighting
from standwatch.pipelines.connection import Connection
from standwatch.pipelines.deepstream.analysis import Analysis
from standwatch.pipelines.deepstream.framing import Framing, Size
from standwatch.pipelines.deepstream.lane import Lane, Passage
from standwatch.pipelines.deepstream.plan import FRAMES_IN_FLIGHT, Plan
from standwatch.pipelines.gstreamer import Gst, GstVideo, add_chain, factory_name
from standwatch.pipelines.inbox import Inbox
from standwatch.pipelines.source_thread import SourceThread, stamp_of
from standwatch.pipelines.sources import Source
from standwatch.pipelines.timing import Pacer

_MOMENT_S = 0.05


class Feed(SourceThread[Sighting]):
    """Each connection is a new bin, so a source that fails or returns disturbs no other."""

    def __init__(
        self, source: Source, inbox: Inbox[Sighting], plan: Plan, analysis: Analysis, lane: Lane
    ) -> None:
        super().__init__(source, inbox)
        self.lane = lane
        self._plan, self._analysis = plan, analysis
        self._bin: Any = None
        self._pacer = Pacer(plan.fps)
        self._frame_came, self._at_end = threading.Event(), threading.Event()
        self._failure: Exception | None = None

    def _play(self) -> str | None:
        pipeline, bus = self._analysis.pipeline, Gst.Bus()
        self._at_end.clear()
        self._bin = Gst.Bin()
        self._bin.set_property("async-handling", True)
        pipeline.add(self._bin)
        self._bin.set_bus(bus)  # its errors are the source's, not the pipeline's
        try:
            *_, decoder = add_chain(self._bin, self._plan.decoding(self._source, self._source.uri))
            self._connection = Connection(self._source, self._bin, bus)
            if isinstance(decoder, Gst.Bin):
                decoder.connect("deep-element-added", _set_up_uploads, self._plan.copying)
            decoder.connect("pad-added", lambda _, pad: self._watch_pad(pad))
            for pad in decoder.srcpads:
                self._watch_pad(pad)
            self._bin.set_state(Gst.State.PLAYING)
            return self._follow(bus, self._advance, self._at_end.is_set)
        finally:
            # The frames in flight still use this bin's memory.
            self._drain()
            self._bin.set_state(Gst.State.NULL)
            self._drain()
            pipeline.remove(self._bin)
            bus.set_flushing(True)  # its messages would keep the bin alive
            self._bin = None

    def _advance(self) -> bool:
        came = self._frame_came.wait(_MOMENT_S)
        self._frame_came.clear()
        if self._failure:
            raise self._failure
        return came or bool(self.lane.in_flight)  # it may only be waiting its turn

    def _drain(self) -> None:
        while not (self.lane.wait_until_empty(_MOMENT_S) or self._stopping.is_set()):
            pass

    def _watch_pad(self, pad: Any) -> None:
        if not pad.get_name().startswith("asrc"):
            pad.add_probe(Gst.PadProbeType.BUFFER, self._probe, self._admit)
            pad.add_probe(Gst.PadProbeType.EVENT_DOWNSTREAM, self._hold_back_end)

    def _probe(self, pad: Any, info: Any, step: Callable[..., bool], *more: Any) -> Any:
        try:
            if step(pad, info.get_buffer(), *more):
                return Gst.PadProbeReturn.OK
        except Exception as error:  # GStreamer would print it and carry on, blind
            self._failure = error
        return Gst.PadProbeReturn.DROP

    def _hold_back_end(self, _pad: Any, info: Any) -> Any:
        """The lane outlives its source, so the muxer never hears of an end."""
        if info.get_event().type != Gst.EventType.EOS:
            return Gst.PadProbeReturn.OK
        self._at_end.set()
        return Gst.PadProbeReturn.DROP

    def _admit(self, pad: Any, buffer: Any) -> bool:
        """Frames that will not be analysed are dropped before they cost a conversion."""
        self._frame_came.set()
        if self._failure or not self._is_due(buffer, self._pacer):
            return False
        if not pad.is_linked():
            self._link(pad)
        self._open(pad)
        if self._live and self.lane.in_flight >= FRAMES_IN_FLIGHT:
            self._inbox.drop(self.camera)  # the GPU has no room for it
            return False
        return True

    def _link(self, pad: Any) -> None:
        """Done at the first frame, when the picture's shape and orientation are known."""
        framing = _framing(pad, self._plan.network)
        chain = add_chain(self._bin, self._plan.picture(framing) + self._plan.letterbox(framing))
        readable = chain[1].get_static_pad("src")
        readable.add_probe(Gst.PadProbeType.BUFFER, self._probe, self._keep_picture, framing)
        way_out = Gst.GhostPad.new("src", chain[-1].get_static_pad("src"))
        way_out.set_active(True)
        self._bin.add_pad(way_out)
        # The caps are all fixed, so there is nothing to check, and the decoder need not be told.
        quietly = Gst.PadLinkCheck.NO_RECONFIGURE
        links = [way_out.link_full(self.lane.pad, quietly)]
        for element in reversed(chain):
            element.set_state(Gst.State.PLAYING)
        links.append(pad.link_full(chain[0].get_static_pad("sink"), quietly))
        if any(link != Gst.PadLinkReturn.OK for link in links):
            raise StandwatchError("GStreamer cannot link it to the muxer")

    def _keep_picture(self, _pad: Any, buffer: Any, framing: Framing) -> bool:
        image = self._analysis.metadata.picture(buffer)
        stamp = stamp_of(buffer)
        after_key = self._connection.key_frames.has_one_passed(stamp)
        self.lane.arriving = Passage(self.camera, buffer.pts, stamp, image, framing, after_key)
        return True


def _set_up_uploads(_decoder: Any, _parent: Any, element: Any, copying: dict[str, int]) -> None:
    """nvurisrcbin has a converter of its own, which uploads whatever the CPU has decoded."""
    if factory_name(element) == "nvvideoconvert":
        for name, value in copying.items():
            Gst.util_set_object_arg(element, name, str(value))


def _framing(pad: Any, network: Size) -> Framing:
    info = GstVideo.VideoInfo.new_from_caps(pad.get_current_caps())
    orientation = "rotate-0"
    events = (pad.get_sticky_event(Gst.EventType.TAG, index) for index in itertools.count())
    for event in itertools.takewhile(bool, events):
        tagged, value = event.parse_tag().get_string(Gst.TAG_IMAGE_ORIENTATION)
        orientation = value if tagged else orientation
    return Framing.of((info.width, info.height), network, info.par_n / info.par_d, orientation)
