"""The life of one source, on its own thread: opening, patience and reconnecting."""

import logging
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Generic

from standwatch.errors import StandwatchError
from standwatch.pipelines.connection import Connection
from standwatch.pipelines.gstreamer import Gst
from standwatch.pipelines.inbox import Inbox, Item
from standwatch.pipelines.source_errors import explain
from standwatch.pipelines.sources import Kind, Source
from standwatch.pipelines.timing import Pacer

log = logging.getLogger(__name__)

# A first frame waits for a key frame, which some cameras send only every ten seconds or more.
_FIRST_FRAME_TIMEOUT_S = 30.0
_LIVE_TIMEOUT_S = 10.0
_RETRY_AFTER_S = 2.0
_STUCK_AFTER_S = 60.0
_LAST_FRAMES_S = 0.5  # they are still in the jitter buffer when a camera says goodbye


class SourceThread(threading.Thread, ABC, Generic[Item]):
    """A live source that is awaited, or has once given a frame, is retried until it is stopped."""

    _connection: Connection  # each `_play` makes a new one

    def __init__(self, source: Source, inbox: Inbox[Item]) -> None:
        super().__init__(name=f"read {source.name}", daemon=True)
        self._source = source
        self._inbox = inbox
        self._stopping = threading.Event()
        self._live, self._is_recording = source.live, source.kind is Kind.FILE
        self._opened = False
        self._duration, self._stirred = 0.0, time.monotonic()
        self._zero: float | None = None  # the monotonic time of a looped file's stamp 0

    @property
    def camera(self) -> str:
        return self._source.name

    @property
    def unanalysed(self) -> int:
        """Frames that came too fast."""
        return self._inbox.dropped(self.camera)

    @property
    def is_stuck(self) -> bool:
        """Inside GStreamer, from where no thread can be called back."""
        return self._live and time.monotonic() - self._stirred > _STUCK_AFTER_S

    def stop(self) -> None:
        self._stopping.set()

    def run(self) -> None:
        failure: str | None = "the reader crashed"
        try:
            failure = self._keep_playing()
        except StandwatchError as error:
            failure = str(error)
        finally:
            self._inbox.end(self.camera, failure)

    def _keep_playing(self) -> str | None:
        failure = self._source.problem() or self._play()
        if self._source.awaited and not self._opened and not self._stopping.is_set():
            log.warning("%s: %s; trying again until it answers", self._source.shown, failure)
            self._inbox.open_silent(self.camera)
            self._opened = True
        while self._live and self._opened:
            at_once = self._is_recording and not failure
            if self._stopping.wait(0 if at_once else _RETRY_AFTER_S):
                break
            log.debug("%s: %s; reconnecting", self._source.shown, failure or "it ended")
            self._zero = None
            failure = self._play()
        return failure

    @abstractmethod
    def _play(self) -> str | None:
        """Play until the source ends, and say why if it failed."""

    def _follow(
        self, bus: Any, advance: Callable[[], bool], is_at_end: Callable[[], bool]
    ) -> str | None:
        """`_play`'s loop. `advance` waits a moment, and says whether a frame came."""
        patience, heard = _FIRST_FRAME_TIMEOUT_S, time.monotonic()
        connection = self._connection
        while not self._stopping.is_set():
            self._stirred = time.monotonic()
            if advance():
                heard = time.monotonic()
                if self._live:
                    patience = _LIVE_TIMEOUT_S
                    bus.set_flushing(True)  # months of unread messages would pile up
                    bus.set_flushing(False)
            elif connection.refusals:
                return connection.refusals[0]
            elif message := bus.pop_filtered(Gst.MessageType.ERROR):
                return explain(message, self._opened)
            elif is_at_end() or (
                connection.said_goodbye.is_set() and time.monotonic() - heard > _LAST_FRAMES_S
            ):
                if not self._opened:
                    return "it holds no video frames"
                return connection.completeness.lack(self._duration)
            elif time.monotonic() - heard > patience:
                return f"no picture came for {patience:.0f} s"
        return None

    def _open(self, playing: Any) -> None:
        """Call it before each frame, with a pipeline or pad that knows the source's length."""
        if not self._opened:
            known, length = playing.query_duration(Gst.Format.TIME)
            duration = length / Gst.SECOND if known and length > 0 else None
            if duration and self._source.uri.startswith("http"):
                self._is_recording, self._live = True, self._source.looped  # on a web server
            self._inbox.open(self.camera, self._live, None if self._live else duration)
            self._opened, self._duration = True, duration or 0

    def _is_due(self, buffer: Any, pacer: Pacer) -> bool:
        """Call it for every decoded frame."""
        stamp = stamp_of(buffer)
        self._connection.completeness.decoded(buffer)
        if self._source.looped and self._is_recording:
            self._zero = time.monotonic() - stamp if self._zero is None else self._zero
            self._stopping.wait(self._zero + stamp - time.monotonic())
        due = pacer.admits(stamp)
        if due and self._source.ring is not None:
            self._source.ring.note_decoded(stamp)
        return due


def stamp_of(buffer: Any) -> float:
    # Some MJPEG cameras stamp nothing, and then a frame is as old as its arrival.
    return time.monotonic() if buffer.pts == Gst.CLOCK_TIME_NONE else buffer.pts / Gst.SECOND
