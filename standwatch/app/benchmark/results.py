"""The timed frames of one step as its figures, and the search for the most cameras held."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from standwatch.app.benchmark.sensors import Load

# A number of cameras is held if no camera loses more of its frames, and p99 is no later.
MOST_DROPPED = 0.02
LATEST_MS = 1000
STAGES = {
    "portable": ("decode", "pose", "crops", "rules"),
    "deepstream": ("deepstream", "queue", "crops", "rules"),
}


class Passage(NamedTuple):
    camera: int
    times: tuple[float, ...]  # when the frame was taken, and when it left each stage


@dataclass(frozen=True)
class Step:
    cameras: int
    held: bool = False
    fps: float = 0.0
    dropped_percent: float = 100.0
    latency_p50_ms: float | None = None
    latency_p99_ms: float | None = None
    stages_ms: dict[str, float] = field(default_factory=dict)
    load: Load = field(default_factory=Load)
    failure: str | None = None


def summarised(
    passages: Sequence[Passage], cameras: int, seconds: float, fps: float, backend: str, load: Load
) -> Step:
    """`passages` are the frames taken within `seconds`, in which each camera owed `fps`."""
    if not passages:
        return Step(cameras, load=load)
    times = np.array([passage.times for passage in passages]) * 1000
    p50, p99 = np.percentile(times[:, -1] - times[:, 0], [50, 99]).round(1).tolist()
    stages = np.diff(times).mean(axis=0).round(1).tolist()
    dropped = shares_dropped(passages, cameras, seconds * fps)
    return Step(
        cameras,
        held=max(dropped) <= MOST_DROPPED and p99 <= LATEST_MS,
        fps=round(len(passages) / seconds, 1),
        dropped_percent=round(100 * sum(dropped) / cameras, 1),
        latency_p50_ms=p50,
        latency_p99_ms=p99,
        stages_ms=dict(zip(STAGES[backend], stages, strict=True)),
        load=load,
    )


def shares_dropped(passages: Sequence[Passage], cameras: int, owed: float) -> list[float]:
    came = Counter(passage.camera for passage in passages)
    return [max(1 - came[camera] / max(math.floor(owed), 1), 0) for camera in range(cameras)]


def searched(measure: Callable[[int], Step], most: int) -> Iterator[Step]:
    """Doubles the cameras until they are too many, and then halves the gap."""
    held, too_many = 0, most + 1
    while held + 1 < too_many:
        count = min(max(2 * held, 1), most) if too_many > most else (held + too_many) // 2
        step = measure(count)
        held, too_many = (count, too_many) if step.held else (held, count)
        yield step
