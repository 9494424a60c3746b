"""One input of the muxer, and what Python keeps of each frame on its way through the GPU."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from standwatch.errors import StandwatchError
from standwatch.pipelines.deepstream.framing import Framing
from standwatch.risk.observations import People


@dataclass(slots=True)
class Passage:
    camera: str
    pts: int
    stamp: float
    image: np.ndarray
    framing: Framing
    after_key: bool
    people: People | None = None  # in the networks' pixels, once the pose network has run


class Lane:
    """Frames keep their order. Each step is taken by another streaming thread."""

    def __init__(self, pad: Any) -> None:
        self.pad = pad
        # Set just before a buffer is pushed. A source that is stopping may never deliver it.
        self.arriving: Passage | None = None
        self._passages: deque[Passage] = deque()
        self._changed = threading.Condition()

    @property
    def in_flight(self) -> int:
        return len(self._passages)

    def enter(self) -> None:
        """The arriving frame has reached the muxer, from where nothing drops it."""
        with self._changed:
            assert self.arriving
            self._passages.append(self.arriving)
            self.arriving = None

    def awaiting_pose(self, pts: int) -> Passage:
        with self._changed:
            for passage in self._passages:
                if passage.pts == pts and passage.people is None:
                    return passage
        raise StandwatchError("DeepStream changed a frame's timestamp; use version 7.1 or 9.1")

    @contextmanager
    def leaving(self, pts: int) -> Iterator[Passage]:
        """The frame is in flight until the block ends, so its source cannot end before it."""
        with self._changed:
            while self._passages[0].pts != pts:  # lost on the way
                self._passages.popleft()
            passage = self._passages[0]
        try:
            yield passage
        finally:
            with self._changed:
                self._passages.popleft()
                self._changed.notify_all()

    def wait_until_empty(self, timeout: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: not self._passages, timeout)
