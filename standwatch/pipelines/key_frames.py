"""When key frames pass, which a decoder's output no longer says."""

import math
from collections import deque
from typing import Any

from standwatch.pipelines.gstreamer import Gst
from standwatch.pipelines.tap import decodes_pictures

_MOST_AHEAD = 1024


class KeyFrames:
    """For one connection. Where nothing is decoded, every frame is one."""

    def __init__(self, decoding: Any) -> None:
        self._stamps: deque[float] = deque(maxlen=_MOST_AHEAD)
        self._is_coded = False
        decoding.connect("deep-element-added", self._meet)

    def has_one_passed(self, stamp: float) -> bool:
        """Since the last call, up to the decoded frame with this stamp."""
        passed = not self._is_coded
        while self._stamps and self._stamps[0] <= stamp:
            self._stamps.popleft()
            passed = True
        return passed

    def _meet(self, _decoding: Any, _parent: Any, element: Any) -> None:
        factory = element.get_factory()
        if factory and not isinstance(element, Gst.Bin) and decodes_pictures(factory):
            self._is_coded = True
            element.get_static_pad("sink").add_probe(Gst.PadProbeType.BUFFER, self._note)

    def _note(self, _pad: Any, info: Any) -> Any:
        buffer = info.get_buffer()
        if not buffer.has_flags(Gst.BufferFlags.DELTA_UNIT):
            is_timed = buffer.pts != Gst.CLOCK_TIME_NONE
            self._stamps.append(buffer.pts / Gst.SECOND if is_timed else -math.inf)
        return Gst.PadProbeReturn.OK
