"""When key frames pass, which a decoder's output no longer says."""

import math
from collections import deque

from standwatch.pipelines.gstreamer import Gst

_MOST_AHEAD = 1024


class KeyFrames:
    """For one connection."""

    def __init__(self) -> None:
        self.is_coded = False  # where nothing is decoded, every frame is a key frame
        self._stamps: deque[float] = deque(maxlen=_MOST_AHEAD)

    def note(self, pts: int) -> None:
        """A key frame goes into the decoder."""
        self._stamps.append(-math.inf if pts == Gst.CLOCK_TIME_NONE else pts / Gst.SECOND)

    def has_one_passed(self, stamp: float) -> bool:
        """Since the last call, up to the decoded frame with this stamp."""
        passed = not self.is_coded
        # Not only the oldest: it may be from before the stamps jumped back, and never be reached.
        while self._stamps and min(self._stamps.copy()) <= stamp:
            self._stamps.popleft()
            passed = True
        return passed
