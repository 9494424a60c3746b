"""Gives each alert its snapshot, its clip and its skeletons."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from standwatch.app.evidence import clips, skeletons
from standwatch.app.evidence.backlog import Backlog, Job
from standwatch.app.evidence.history import Excerpt, History
from standwatch.app.evidence.pictures import jpeg
from standwatch.app.store.media import Media, Piece
from standwatch.engines.cache import atomic
from standwatch.pipelines.analysed import Analysed
from standwatch.pipelines.backend import Ended
from standwatch.pipelines.packets import PacketRing
from standwatch.pipelines.sources import Kind, Source
from standwatch.risk.events import Event

MOST_QUICK_JOBS, MOST_SLOW_JOBS = 300, 32
_LOW_PRIORITY = 10


@dataclass
class _Case:
    alert: Event
    excerpt: Excerpt
    # Its two clips may be made on different threads, and the first must not replace the second.
    writing: threading.Lock = field(default_factory=threading.Lock)
    has_full_clip: bool = False


class Recorder:
    """Call it from one thread, on which it also complains. It writes on threads of its own."""

    def __init__(self, store: Path | None, privacy: bool, complain: Callable[[str], None]) -> None:
        """With no store it keeps nothing."""
        self._store, self._privacy, self._complain = store, privacy, complain
        self._sources: dict[str, Source] = {}
        self._may_wait = False
        self._histories: dict[str, History] = {}
        self._raised: list[Event] = []  # an event comes just before its frame
        self._cases: dict[str, list[_Case]] = {}
        self._problems: deque[str] = deque()
        self._quick, self._slow = Backlog(MOST_QUICK_JOBS), Backlog(MOST_SLOW_JOBS, _LOW_PRIORITY)

    def tapped(self, sources: Sequence[Source]) -> list[Source]:
        """The sources to watch instead, which keep their last seconds."""
        tapped = [
            source
            if not self._store or self._privacy or source.kind is Kind.SKELETONS
            else replace(source, ring=PacketRing(source.live))
            for source in sources
        ]
        self._sources |= {source.name: source for source in tapped}
        self._may_wait = not any(source.live for source in self._sources.values())
        return tapped

    def take(self, item: object) -> None:
        if not self._store:
            return
        if isinstance(item, Analysed):
            self._see(item)
        elif isinstance(item, Event) and item.state == "raised":
            history = self._histories.get(item.camera)
            if history and item.t <= history.t:
                self._open_case(item)
            else:
                self._raised.append(item)
        elif isinstance(item, Ended):
            self._end(item.camera)
        self._pass_on_problems()

    def flush(self) -> None:
        """Returns when the evidence of every camera that has ended is on disk."""
        self._quick.flush()
        self._slow.flush()
        self._pass_on_problems()

    def close(self) -> None:
        self._may_wait = True
        for camera in list(self._histories):
            self._end(camera)
        self._quick.close()
        self._slow.close()
        self._pass_on_problems()

    def _see(self, frame: Analysed) -> None:
        camera = frame.observations.camera
        if camera not in self._histories:
            source = self._sources.get(camera)
            self._histories[camera] = History(source.ring if source else None, self._privacy)
        history = self._histories[camera]
        history.see(frame)
        self._open_cases()
        self._close_cases(camera, history.t)
        history.forget_the_old()

    def _end(self, camera: str) -> None:
        self._open_cases()
        self._close_cases(camera, float("inf"))
        self._histories.pop(camera, None)
        if (source := self._sources.get(camera)) and source.ring is not None:
            source.ring.clear()

    def _open_cases(self) -> None:
        while self._raised:
            self._open_case(self._raised.pop(0))

    def _open_case(self, alert: Event) -> None:
        history = self._histories.get(alert.camera)
        if not (begun := history and history.begin(alert)):
            return
        frame, excerpt = begun

        def write_snapshot(path: Path) -> None:
            with atomic(path) as scratch:
                scratch.write_bytes(jpeg(frame, self._privacy) or b"")

        self._queue(
            self._quick, alert, "snapshot", write_snapshot, 3 * excerpt.size[0] * excerpt.size[1]
        )
        case = _Case(alert, excerpt)
        self._cases.setdefault(alert.camera, []).append(case)
        self._save(case, is_full=False)

    def _close_cases(self, camera: str, t: float) -> None:
        for case in self._cases.pop(camera, []):
            if t < case.excerpt.end:
                self._cases.setdefault(camera, []).append(case)
            else:
                self._histories[camera].extend(case.excerpt)
                self._save(case, is_full=True)

    def _save(self, case: _Case, is_full: bool) -> None:
        alert, frames, size = case.alert, case.excerpt.frames, case.excerpt.size
        source = self._sources.get(alert.camera)
        self._queue(
            self._quick,
            alert,
            "skeletons",
            lambda path: skeletons.recording(frames, size).save(path),
        )
        if (source and source.kind is Kind.SKELETONS) or not (clip := self._clip(case.excerpt)):
            return
        if clip.is_slow and not is_full and source and not source.live:
            return  # a recording's next seconds come before this could be finished

        def write_clip(path: Path) -> None:
            with case.writing:
                if not case.has_full_clip:
                    with atomic(path) as scratch:
                        clip.write(scratch)
                    case.has_full_clip = is_full

        self._queue(
            self._slow if clip.is_slow else self._quick, alert, "clip", write_clip, clip.bytes_held
        )

    def _clip(self, excerpt: Excerpt) -> clips.Clip | None:
        if self._privacy:
            return clips.drawn(excerpt.frames)
        if not excerpt.packets:
            return None
        return clips.filmed(excerpt.packets, excerpt.start + excerpt.lead, excerpt.size)

    def _queue(
        self,
        backlog: Backlog,
        alert: Event,
        piece: Piece,
        write: Callable[[Path], None],
        held: int = 0,
    ) -> None:
        assert self._store
        path = Media(self._store).path(alert.id, piece)

        def work() -> None:
            path.parent.mkdir(parents=True, exist_ok=True)
            write(path)

        def fail(reason: str) -> None:
            self._problems.append(
                f"{alert.camera}: the {piece} of an alert was not saved: {reason}"
            )

        backlog.add(path, Job(work, fail, held), self._may_wait)

    def _pass_on_problems(self) -> None:
        while self._problems:
            self._complain(self._problems.popleft())
