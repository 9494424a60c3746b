"""Decodes one source into upright frames, on its own thread."""

import functools
from typing import Any

import numpy as np

from standwatch.pipelines.connection import Connection
from standwatch.pipelines.frames import Frame
from standwatch.pipelines.gstreamer import UPRIGHTING, Element, Gst, GstVideo, add_chain
from standwatch.pipelines.images import Planar, yuv_to_rgb
from standwatch.pipelines.inbox import Inbox
from standwatch.pipelines.key_frames import KeyFrames
from standwatch.pipelines.source_thread import SourceThread, stamp_of
from standwatch.pipelines.sources import Source
from standwatch.pipelines.timing import Pacer

_RTSP = {"protocols": "tcp", "latency": 200, "tcp-timeout": 10_000_000}  # UDP tears pictures
_BT601 = 0.299, 0.114
_FULL_RANGE = GstVideo.VideoColorRange(1)  # its name, 0_255, is no identifier


def plan(uri: str) -> list[Element]:
    decoding = {"caps": "video/x-raw(ANY)", "expose-all-streams": False, "force-sw-decoders": True}
    return [
        Element("uridecodebin", {"uri": uri, **decoding}),
        *UPRIGHTING,
        Element("capsfilter", {"caps": "video/x-raw,pixel-aspect-ratio=1/1"}),
        Element("appsink", {"sync": False, "max-buffers": 2, "enable-last-sample": False}),
    ]


class Reader(SourceThread[Frame]):
    def __init__(self, source: Source, fps: float, inbox: Inbox[Frame]) -> None:
        super().__init__(source, inbox)
        self._fps = fps

    def _play(self) -> str | None:
        pipeline = Gst.Pipeline()
        decoder_plan, *converter_plan = plan(self._source.uri)
        (decoder,) = add_chain(pipeline, [decoder_plan])
        converter, *_, sink = add_chain(pipeline, converter_plan)
        entry = converter.get_static_pad("sink")
        # Frames that will not be analysed are dropped before they cost a conversion.
        entry.add_probe(Gst.PadProbeType.BUFFER, self._pace, Pacer(self._fps))
        decoder.connect("pad-added", _link_first, entry)
        decoder.connect("source-setup", _set_up_rtsp)
        self._connection = Connection(self._source, decoder, pipeline.get_bus())
        pull = functools.partial(self._pull, pipeline, sink, self._connection.key_frames)
        try:
            pipeline.set_state(Gst.State.PLAYING)
            return self._follow(pipeline.get_bus(), pull, sink.is_eos)
        finally:
            pipeline.set_state(Gst.State.NULL)

    def _pace(self, _pad: Any, info: Any, pacer: Pacer) -> Any:
        due = self._is_due(info.get_buffer(), pacer)
        return Gst.PadProbeReturn.OK if due else Gst.PadProbeReturn.DROP

    def _pull(self, pipeline: Any, sink: Any, keys: KeyFrames) -> bool:
        if sample := sink.try_pull_sample(Gst.SECOND // 20):
            self._open(pipeline)
            camera, stamp = self._source.name, stamp_of(sample.get_buffer())
            after_key = keys.has_one_passed(stamp)
            frame = functools.partial(Frame, camera, image=_picture(sample), after_key=after_key)
            self._inbox.put(camera, stamp, frame)
        return bool(sample)


def _link_first(_decoder: Any, pad: Any, entry: Any) -> None:
    if not entry.is_linked():
        pad.link(entry)


def _set_up_rtsp(_decoder: Any, element: Any) -> None:
    if element.get_factory().get_name() == "rtspsrc":
        for name, value in _RTSP.items():
            if name != "protocols" or not element.get_property("location").startswith("rtsps"):
                Gst.util_set_object_arg(element, name, str(value))


def _picture(sample: Any) -> Planar:
    layout, to_rgb = _described(sample.get_caps().to_string())
    buffer = sample.get_buffer()
    _, mapped = buffer.map(Gst.MapFlags.READ)
    try:
        pixels = bytes(mapped.data)
    finally:
        buffer.unmap(mapped)
    planes = (np.ndarray(shape, np.uint8, pixels, at, (stride, 1)) for shape, at, stride in layout)
    return Planar(tuple(planes), to_rgb)


@functools.lru_cache
def _described(caps: str) -> tuple[list[tuple[tuple[int, int], int, int]], np.ndarray]:
    """Each plane's shape, offset and stride, and the matrix to RGB."""
    info = GstVideo.VideoInfo.new_from_caps(Gst.Caps.from_string(caps))
    whole, half = (info.height, info.width), (-(-info.height // 2), -(-info.width // 2))
    known, *shares = GstVideo.video_color_matrix_get_Kr_Kb(info.colorimetry.matrix)
    red, blue = shares if known else _BT601
    to_rgb = yuv_to_rgb(red, blue, full_range=info.colorimetry.range == _FULL_RANGE)
    return list(zip((whole, half, half), info.offset, info.stride, strict=False)), to_rgb
