"""Joins sources to the rules, for every command and both back ends."""

import itertools
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

from standwatch.errors import StandwatchError
from standwatch.pipelines.analysed import Analysed
from standwatch.pipelines.backend import Backend, Ended, Notice, Opened, Sighting, Silence
from standwatch.pipelines.crops import picture_of
from standwatch.pipelines.images import Image
from standwatch.pipelines.picture_health import PictureHealth
from standwatch.pipelines.presence import Presence
from standwatch.pipelines.second_look import FindInViews, SecondLook
from standwatch.pipelines.sources import Kind, Source
from standwatch.risk.events import Event
from standwatch.risk.monitor import Monitor
from standwatch.risk.observations import Health, Observations, People
from standwatch.risk.skeleton_file import Recording

_REPLAYED_AT_ONCE = 256


@dataclass(frozen=True, slots=True)
class Seen:
    observations: Observations
    image: Image | None = None


Observed = list[Opened | Seen | Ended]
# Adds what it finds in one camera's pictures, such as faces, to each frame in turn.
Stage = Callable[[Observations, Image], Observations]
MakeStage = Callable[[], Stage]


def observe(
    sources: Sequence[Source],
    backend: Backend,
    find_in_views: FindInViews | None,
    stages: Sequence[MakeStage] = (),
) -> Generator[Observed, None, None]:
    """Batches of what the sources show, several a second. Closing it stops the sources."""
    for source in sources:
        if source.kind is Kind.SKELETONS:
            yield from _replay(source)
    if videos := [source for source in sources if source.kind is not Kind.SKELETONS]:
        cameras: dict[str, _Camera] = {}
        with closing(backend.watch(videos)) as batches:
            for batch in batches:
                yield [
                    _refine(item, cameras, lambda: _Camera(find_in_views, stages)) for item in batch
                ]


def assess(batch: Observed, monitor: Monitor) -> Iterator[Opened | Analysed | Event | Ended]:
    """The batch in order. A frame's events come before it, so that drawing delays no alert."""
    seen = [item for item in batch if isinstance(item, Seen)]
    pictures = [picture_of(each.image) for each in seen]
    assessments = iter(monitor.update([each.observations for each in seen], pictures))
    for item in batch:
        if isinstance(item, Seen):
            assessment = next(assessments)
            yield from assessment.events
            yield Analysed(item.observations, item.image, assessment)
            continue
        if isinstance(item, Ended):
            yield from monitor.end(item.camera)
        yield item


class _Camera:
    """The stages after tracking, for one camera."""

    def __init__(self, find_in_views: FindInViews | None, stages: Sequence[MakeStage]) -> None:
        self._stages = [make() for make in stages]
        self._presence = Presence()
        self._picture_health = PictureHealth()
        self._second_look = SecondLook(find_in_views) if find_in_views else None
        self._size = (0, 0)

    def see(self, item: Sighting | Silence) -> Seen:
        when = item.camera, item.t, item.time
        if isinstance(item, Silence):
            return Seen(Observations(*when, self._size, People.none(), health=Health.LOST))
        self._size = item.size
        people = self._presence.confirmed(item.t, item.people)
        if self._second_look:
            people = self._second_look.complete(item.t, item.image, people)
        if item.image is None:
            return Seen(Observations(*when, item.size, people, item.objects))
        health = self._picture_health.judge(item.t, item.image, bool(len(people)), item.after_key)
        seen = Observations(*when, item.size, people, item.objects, health)
        for stage in self._stages:
            seen = stage(seen, item.image)
        return Seen(seen, item.image)


def _refine(
    item: Sighting | Notice, cameras: dict[str, _Camera], make: Callable[[], _Camera]
) -> Opened | Seen | Ended:
    if isinstance(item, Opened):
        cameras[item.camera] = make()
    elif isinstance(item, Ended):
        cameras.pop(item.camera, None)
    else:
        return cameras[item.camera].see(item)
    return item


def _replay(source: Source) -> Iterator[Observed]:
    assert source.path
    try:
        recording = Recording.load(source.path)
        yield [Opened(source.name, float(recording.times.max(initial=0)))]
        frames = map(Seen, recording.replay(source.name, time.time()))
        while batch := list(itertools.islice(frames, _REPLAYED_AT_ONCE)):
            yield [*batch]
    except StandwatchError as error:
        reason = str(error).removeprefix(str(source.path)).removeprefix(source.name).lstrip(": ")
        yield [Ended(source.name, reason)]
    else:
        yield [Ended(source.name)]
