"""Stand-ins for nvurisrcbin and nvvideoconvert."""

import cv2
import numpy as np

from standwatch.pipelines.gstreamer import Gst, GstVideo
from tests.standins import pyds
from tests.standins.element import NVMM, add_pad, forward, with_properties

_ANY_MEMORY = f"{NVMM}; video/x-raw,format=RGB"
_FLIPS = {
    0: lambda pixels: pixels,
    1: lambda pixels: np.rot90(pixels),
    2: lambda pixels: np.rot90(pixels, 2),
    3: lambda pixels: np.rot90(pixels, -1),
    4: lambda pixels: pixels[:, ::-1],
    5: lambda pixels: np.rot90(pixels, 2).swapaxes(0, 1),
    6: lambda pixels: pixels[::-1],
    7: lambda pixels: pixels.swapaxes(0, 1),
}


def _size(caps):
    return tuple(caps.get_structure(0).get_int(side)[1] for side in ("width", "height"))


class NvVideoConvert(with_properties("nvvideoconvert")):
    """To GPU memory, with the format and size that the next element asks for."""

    def __init__(self):
        super().__init__()
        add_pad(self, "sink", _ANY_MEMORY, NvVideoConvert._chain, NvVideoConvert._event)
        add_pad(self, "src", NVMM)

    def _event(self, pad, event):
        if event.type != Gst.EventType.CAPS:
            return forward(self, pad, event)
        caps = event.parse_caps()
        self._in = GstVideo.VideoInfo.new_from_caps(caps)
        self._uploads = not caps.get_features(0).contains("memory:NVMM")
        asked = self.get_static_pad("src").peer_query_caps(None)
        fields = asked.get_structure(0) if asked.get_size() else Gst.Structure.new_empty("any")
        self._format = fields.get_string("format") or "NV12"
        self._size = _size(asked if fields.get_int("width")[0] else caps)
        out = f"{NVMM},format={self._format},width={self._size[0]},height={self._size[1]}"
        out += f",framerate={self._in.fps_n}/{self._in.fps_d}"
        out += f",pixel-aspect-ratio={self._in.par_n}/{self._in.par_d}"
        return forward(self, pad, Gst.Event.new_caps(Gst.Caps.from_string(out)))

    def _chain(self, _pad, buffer):
        memory, values = self.device.memory, self.values
        if self._uploads:
            by_gpu = self.device.jetson and values["copy-hw"] == 1
            self.device.gpu.rule(not by_gpu, "a Jetson's GPU copied from the CPU's memory")
            shape, strides = (self._in.height, self._in.width, 3), (self._in.stride[0], 3, 1)
            data = buffer.extract_dup(0, buffer.get_size())
            pixels = np.ndarray(shape, np.uint8, data, strides=strides)
        else:
            pixels = memory.surfaces[hash(buffer)].pixels
        pixels = _FLIPS[values["flip-method"]](pixels)
        place = values["dest-crop"] or "0:0:{}:{}".format(*self._size)
        left, top, width, height = map(int, place.split(":"))
        method = cv2.INTER_LINEAR if values["interpolation-method"] == 1 else cv2.INTER_NEAREST
        canvas = np.zeros((*self._size[::-1], 3), np.uint8)
        canvas[top : top + height, left : left + width] = cv2.resize(
            pixels, (width, height), interpolation=method
        )
        readable = values["nvbuf-memory-type"] in ((0, 4) if self.device.jetson else (1, 3))
        out = Gst.Buffer.new()
        out.pts = buffer.pts
        surface = memory.surfaces[hash(out)] = pyds.Surface(canvas, self._format, readable)
        surface.pool_size = values["output-buffers"]
        try:
            return self.get_static_pad("src").push(out)
        finally:
            memory.release(hash(out))


class NvUriSrcBin(with_properties("nvurisrcbin", Gst.Bin)):
    """Like NVIDIA's, it fills itself as it starts, and gets its pad once there is video."""

    def do_change_state(self, transition):
        if transition == Gst.StateChange.NULL_TO_READY:
            self.device.done["connections"] += 1
            decoder = Gst.ElementFactory.make("uridecodebin")
            decoder.set_property("uri", self.values["uri"])
            decoder.connect("pad-added", NvUriSrcBin._add_video)
            decoder.connect("source-setup", NvUriSrcBin._set_up, self.values)
            self.add(decoder)
        return Gst.Bin.do_change_state(self, transition)

    @staticmethod
    def _set_up(_decoder, source, values):
        if source.get_factory().get_name() == "rtspsrc":
            source.set_property("latency", values["latency"])
            source.set_property("protocols", values["select-rtp-protocol"] or 7)

    @staticmethod
    def _add_video(decoder, pad):
        self = decoder.get_parent()
        if self.srcpads or not pad.query_caps(None).to_string().startswith("video"):
            return
        chain = "queue max-size-buffers=2 ! videoconvert ! video/x-raw,format=RGB ! nvvideoconvert"
        inner = Gst.parse_bin_from_description(chain, True)
        self.add(inner)
        inner.sync_state_with_parent()
        way_out = Gst.GhostPad.new("vsrc_0", inner.get_static_pad("src"))
        way_out.set_active(True)
        self.add_pad(way_out)
        pad.link(inner.get_static_pad("sink"))
