"""What is remembered of one camera, in case an alert should want it."""

from collections import deque
from dataclasses import dataclass, field, replace

from standwatch.app.evidence import clips
from standwatch.app.evidence.pictures import jpeg
from standwatch.pipelines.analysed import Analysed
from standwatch.pipelines.packet_file import JPEG
from standwatch.pipelines.packets import Packet, PacketRing
from standwatch.pipelines.timing import Pacer
from standwatch.risk.events import CAMERA_FAULT, Event
from standwatch.risk.observations import Faces, Health

BEFORE_S = AFTER_S = 10.0
_SPARE_S = 2.0  # in a shared space, an alert may be raised by another camera's frame
_MOST_FRAMES = 5000


@dataclass
class Excerpt:
    """The seconds around one alert, as far as they have been seen."""

    start: float
    end: float
    size: tuple[int, int]
    ring: PacketRing
    lead: float  # of the ring's clock
    frames: list[Analysed] = field(default_factory=list)
    packets: list[Packet] = field(default_factory=list)


class History:
    def __init__(self, stream: PacketRing | None, privacy: bool) -> None:
        self._privacy = privacy
        self._stream = stream
        # A raw source has no packets, so its analysed pictures are kept instead.
        self._stills, self._pacer = PacketRing(live=False), Pacer(clips.FPS)
        self._frames: deque[Analysed] = deque(maxlen=_MOST_FRAMES)  # without their pictures
        self._lead = 0.0
        self._latest: Analysed | None = None  # that was not lost
        self._well: Analysed | None = None
        self.t = -1.0

    def see(self, frame: Analysed) -> None:
        seen = frame.observations
        self.t = seen.t
        if self._privacy:
            seen = replace(seen, faces=Faces.none())
            frame = Analysed(seen, None, frame.assessment)
        self._frames.append(Analysed(seen, None, frame.assessment))
        if seen.health is Health.LOST:
            return
        self._latest = frame
        self._well = frame if seen.health is Health.OK else self._well
        if self._stream is not None:
            self._lead = self._stream.lead(seen.t, seen.time)
        if frame.image is not None and not self._stream:
            self._keep_still(frame)

    def forget_the_old(self) -> None:
        newest = self._frames[-1]
        health, alerts = newest.observations.health, newest.assessment.open
        # The pictures from before a fault are kept until its alert has them, and no longer.
        if health is not Health.OK and any(alert.kind == CAMERA_FAULT for alert in alerts):
            self._well, self._latest = None, None if health is Health.LOST else self._latest
        before = (self._well.observations.t if self._well else self.t) - BEFORE_S - _SPARE_S
        while self._frames[0].observations.t < before:
            self._frames.popleft()
        self._stills.forget(before)
        if self._stream is not None:
            self._stream.forget(before + self._lead)

    def begin(self, alert: Event) -> tuple[Analysed, Excerpt] | None:
        """The frame for its snapshot, and its seconds so far. None if there is no picture."""
        frame = (self._well if alert.kind == CAMERA_FAULT else None) or self._latest
        if frame is None:
            return None
        seen = frame.observations
        start = (min(seen.t, alert.t) if frame is self._well else alert.t) - BEFORE_S
        ring, lead = (self._stream, self._lead) if self._stream else (self._stills, 0)
        excerpt = Excerpt(start, alert.t + AFTER_S, seen.size, ring, lead)
        self.extend(excerpt)
        return frame, excerpt

    def extend(self, excerpt: Excerpt) -> None:
        """Its lists are replaced, not changed, for another thread may be writing them."""
        start, end, lead = excerpt.start, excerpt.end, excerpt.lead
        had = excerpt.frames[-1].observations.t if excerpt.frames else -1
        later = (frame for frame in self._frames if frame.observations.t > had)
        excerpt.frames = excerpt.frames + [f for f in later if start <= f.observations.t <= end]
        excerpt.packets = excerpt.ring.cut(start + lead, end + lead, excerpt.packets)

    def _keep_still(self, frame: Analysed) -> None:
        t = frame.observations.t
        if self._pacer.admits(t) and (still := jpeg(frame, privacy=False, overlay=False)):
            self._stills.add_still(t, still, JPEG)
