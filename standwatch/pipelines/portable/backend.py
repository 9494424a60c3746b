"""Readers, a pose finder and a tracker for each camera, joined into a back end."""

import os
import sys
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import cv2

from standwatch.pipelines import gstreamer
from standwatch.pipelines.backend import Ended, Notice, Sighting
from standwatch.pipelines.frames import Frame, PoseFinder
from standwatch.pipelines.inbox import Inbox
from standwatch.pipelines.portable import reader
from standwatch.pipelines.sources import Source
from standwatch.pipelines.tracker import Tracker
from standwatch.risk.observations import People

_CORES = len(os.sched_getaffinity(0))
# Enough to keep every core busy between hand-overs, and few enough to bound memory.
_FRAMES_AT_ONCE, _BATCHES_AHEAD = max(8, _CORES), 2
_FILES_AT_ONCE = min(max(2, _CORES), 8)


class PortableBackend:
    def __init__(self, load_finder: Callable[[], PoseFinder], fps: float) -> None:
        self._load_finder = load_finder
        self._fps = fps

    def describe(self, sources: Sequence[Source]) -> str:
        chains = (f"{s.name}:\n  {gstreamer.describe(reader.plan(s.shown))}" for s in sources)
        return "\n".join(chains)

    def watch(self, sources: Sequence[Source]) -> Generator[list[Sighting | Notice], None, None]:
        finder = self._load_finder()
        cv2.setNumThreads(1)  # the networks fill the cores, and its threads would spin beside them
        sys.setswitchinterval(0.0005)  # a core idles while the thread that feeds it awaits the GIL
        inbox = Inbox[Frame]()
        trackers: dict[str, Tracker] = defaultdict(Tracker)
        readers: dict[str, reader.Reader] = {}
        files = deque(source for source in sources if not source.live)
        file_names = {source.name for source in files}

        def start(source: Source) -> None:
            readers[source.name] = reader.Reader(source, self._fps, inbox)
            readers[source.name].start()

        # The next batches are in the network while the caller's rules work on this one.
        ahead: deque[tuple[list[Frame | Notice], Future[Iterable[People]]]] = deque()
        with ThreadPoolExecutor(1, "pose") as worker:

            def feed(timeout: float) -> None:
                while len(ahead) < _BATCHES_AHEAD and (
                    items := inbox.take(_FRAMES_AT_ONCE, 0 if ahead else timeout)
                ):
                    ahead.append((items, worker.submit(_find, items, finder)))

            try:
                for source in sources:
                    if source.live:
                        start(source)
                while readers or files:
                    while files and len(file_names & readers.keys()) < _FILES_AT_ONCE:
                        start(files.popleft())
                    feed(timeout=0.1)
                    batch = []
                    if ahead:
                        items, finding = ahead.popleft()
                        batch = _track(items, finding.result(), trackers)
                        feed(timeout=0)
                    for notice in batch:
                        if isinstance(notice, Ended):
                            readers.pop(notice.camera).join()
                    yield batch
            finally:
                inbox.close()
                for running in readers.values():
                    running.stop()
                for running in readers.values():
                    running.join(timeout=5)


def _find(items: list[Frame | Notice], finder: PoseFinder) -> Iterable[People]:
    frames = [item for item in items if isinstance(item, Frame)]
    found = finder.find(frames) if frames else []
    for item in items:
        if isinstance(item, Ended):
            finder.forget(item.camera)
    return found


def _track(
    items: list[Frame | Notice], found: Iterable[People], trackers: dict[str, Tracker]
) -> list[Sighting | Notice]:
    untracked = iter(found)
    batch: list[Sighting | Notice] = []
    for item in items:
        if isinstance(item, Frame):
            people = trackers[item.camera].update(item.t, next(untracked))
            when = item.camera, item.t, item.time
            batch.append(Sighting(*when, item.size, people, item.image, after_key=item.after_key))
            continue
        if isinstance(item, Ended):
            trackers.pop(item.camera, None)
        batch.append(item)
    return batch
