"""One step: some simulated cameras go through the same runner as real ones, and are timed."""

import math
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace

from standwatch.app.assembly import assemble, chosen_backend
from standwatch.app.benchmark.results import Passage, Step, summarised
from standwatch.app.benchmark.schedule import Schedule
from standwatch.app.benchmark.sensors import Load, Sensors
from standwatch.app.config import Config
from standwatch.errors import StandwatchError
from standwatch.pipelines.analysed import Analysed
from standwatch.pipelines.backend import Backend, Ended, Notice, Sighting
from standwatch.pipelines.runner import assess
from standwatch.pipelines.sources import Source, resolve

# For networks to be compiled, and for the frames that waited meanwhile to pass.
SETTLING_S = 3.0
# A frame that is still on its way this long after the step's end counts as dropped.
_GRACE_S = 5.0


def measure(config: Config, schedule: Schedule, cameras: int, seconds: float) -> Step:
    passages, load = timed(config, schedule, cameras, seconds)
    fps = min(config.fps, schedule.fps)
    return summarised(passages, cameras, seconds, fps, chosen_backend(config), load)


def timed(
    config: Config, schedule: Schedule, cameras: int, seconds: float
) -> tuple[list[Passage], Load]:
    sensors = Sensors(config.deepstream.gpu)
    try:
        with closing(timed_batches(config, schedule, cameras)) as batches:
            passages = list(_within_step(batches, cameras, seconds, sensors))
    finally:
        load = sensors.stop()
    return passages, load


def _within_step(
    batches: Iterator[list[Passage]], cameras: int, seconds: float, sensors: Sensors
) -> Iterator[Passage]:
    unheard, unfinished = set(range(cameras)), set(range(cameras))
    while unheard:
        unheard -= {passage.camera for passage in next(batches)}
    start = time.time() + SETTLING_S
    end, sensing_from = start + seconds, start
    while unfinished and time.time() < end + _GRACE_S:
        for passage in next(batches):
            if passage.times[0] >= end:
                unfinished.discard(passage.camera)
            elif passage.times[0] >= start:
                yield passage
        if time.time() >= sensing_from:
            sensors.start()
            sensing_from = math.inf


def timed_batches(
    config: Config, schedule: Schedule, cameras: int
) -> Generator[list[Passage], None, None]:
    # Not as a site's cameras, which would be waited for without end.
    typed = resolve([schedule.address(camera) for camera in range(cameras)])
    sources = [replace(source, name=str(camera)) for camera, source in enumerate(typed)]
    with ExitStack() as stack:
        perception = stack.enter_context(closing(assemble(config, sources)))
        monitor = stack.enter_context(closing(perception.monitor(config)))
        backend = _Timed(perception.backend)
        batches = replace(perception, backend=backend).observe(sources)
        for batch in stack.enter_context(closing(batches)):
            cropped = time.time()
            items = list(assess(batch, monitor))
            judged, passages = time.time(), []
            for item in items:
                if isinstance(item, Ended):
                    raise StandwatchError(f"simulated camera {item.camera} failed: {item.failure}")
                if isinstance(item, Analysed) and item.image is not None:
                    camera, arrived = int(item.observations.camera), item.observations.time
                    taken = schedule.taken_at(camera, item.image, arrived)
                    passages.append(
                        Passage(camera, (taken, arrived, backend.gave, cropped, judged))
                    )
            yield passages


class _Timed:
    """A back end that notes when it last gave a batch."""

    def __init__(self, backend: Backend) -> None:
        self._backend, self.gave = backend, 0.0

    def describe(self, sources: Sequence[Source]) -> str:
        return self._backend.describe(sources)

    def watch(self, sources: Sequence[Source]) -> Generator[list[Sighting | Notice], None, None]:
        with closing(self._backend.watch(sources)) as batches:
            for batch in batches:
                self.gave = time.time()
                yield batch
