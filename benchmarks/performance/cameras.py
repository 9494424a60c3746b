"""How many live cameras each side holds, served as `standwatch bench` serves them."""

import json
import multiprocessing
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from performance import rival
from performance.clips import FPS, HEIGHT, WIDTH
from performance.workshop import Workshop, alone, on_cpu, processes, table, verdict
from standwatch.app.benchmark.cameras import simulated_cameras
from standwatch.app.benchmark.results import Passage, shares_dropped
from standwatch.app.benchmark.schedule import Schedule
from standwatch.app.benchmark.session import LOOP_S
from standwatch.app.benchmark.watching import SETTLING_S, timed
from standwatch.pipelines.images import Image

_MOST_DROPPED, _LATEST_MS, _TIMES_PEER = 0.01, 500, 2.5
_TRIAL_S, _GRACE_S, _MOST = 12, 2, 128
HALF = "Half occupied"
# The clips that cameras show in turn.
_SITES = {HALF: ("one", "empty", "two", "empty"), "All occupied": ("one", "two")}
_FOUND = "cameras.json"


@dataclass(frozen=True)
class Site:
    """One schedule of several."""

    schedules: Sequence[Schedule]

    def address(self, camera: int) -> str:
        return self.schedules[camera % len(self.schedules)].address(camera)

    def taken_at(self, camera: int, picture: Image, now: float) -> float:
        return self.schedules[camera % len(self.schedules)].taken_at(camera, picture, now)


class Trial(NamedTuple):
    cameras: int
    fps: float
    most_dropped: float
    p99_ms: float

    @classmethod
    def of(cls, passages: Sequence[Passage], cameras: int, seconds: float) -> "Trial":
        delays = [1000 * (each.times[-1] - each.times[0]) for each in passages] or [1000 * seconds]
        dropped = max(shares_dropped(passages, cameras, seconds * FPS))
        return cls(cameras, len(passages) / seconds, dropped, float(np.percentile(delays, 99)))

    @property
    def is_held(self) -> bool:
        return self.most_dropped <= _MOST_DROPPED and self.p99_ms < _LATEST_MS


def counts(shop: Workshop) -> str:
    peer = alone(rival.fastest, shop.clip("one"), shop.folder)
    rows, curves = [], {}
    with sites(shop) as served:
        for title, site in served.items():
            ours = list(climbed(partial(alone, _ours, site, _TRIAL_S), first=2, stride=2))
            theirs = list(climbed(partial(_theirs, peer, site, _TRIAL_S), first=3, stride=1))
            curves |= {f"standwatch, {title.lower()}": ours, f"peer, {title.lower()}": theirs}
            own, other = _best(ours), _best(theirs)
            cells = (f"{each.cameras} ({each.p99_ms:.0f} ms)" for each in (own, other))
            rows.append([title, *cells])
            if title == HALF:
                (shop.folder / _FOUND).write_text(json.dumps([own.cameras, other.cameras]))
    _plot(curves, shop.plot)
    titles = f"Cameras held for {_TRIAL_S} s (p99)", "standwatch", "Peer"
    return (
        f"{table(titles, rows)}\n\n![Cameras against frames a second and delay]({shop.plot.name})"
    )


def confirmation(shop: Workshop) -> str:
    """For each side, from the short trials' count down, until one is held."""
    if not (shop.folder / _FOUND).exists():
        raise SystemExit("run the row `cameras` first")
    own, other = json.loads((shop.folder / _FOUND).read_text())
    peer = alone(rival.fastest, shop.clip("one"), shop.folder)
    with sites(shop) as served:
        ours = list(lowered(partial(alone, _ours, served[HALF], shop.hold_s), shop.hold or own))
        theirs = list(lowered(partial(_theirs, peer, served[HALF], shop.hold_s), other))
    rows = [
        [side, count, (count + 1) // 2, f"{1 - dropped:.2%}", f"{p99_ms:.0f}"]
        for side, trials in (("standwatch", ours), ("Peer", theirs))
        for count, _, dropped, p99_ms in trials
    ]
    titles = f"For {shop.hold_s:.0f} s", "Cameras", "Occupied", "Analysed, at worst", "p99, ms"
    own, other = _best(ours).cameras, _best(theirs).cameras
    aim = verdict(f"{_TIMES_PEER}×", own >= _TIMES_PEER * other) if other else "cannot be judged"
    return f"{table(titles, rows)}\n\nWe hold {own}, and the peer {other}. Target {aim}."


def lowered(attempt: Callable[[int], Trial], first: int) -> Iterator[Trial]:
    for count in range(first, 0, -1):
        yield (trial := attempt(count))
        if trial.is_held:
            return


def climbed(attempt: Callable[[int], Trial], first: int, stride: int) -> Iterator[Trial]:
    """Up in strides, which grow on a large machine, and then halving the gap."""
    held, too_many, count = 0, _MOST + 1, first
    while held < count < too_many:
        yield (trial := attempt(count))
        held, too_many = (count, too_many) if trial.is_held else (held, count)
        further = min(held + max(stride, held // 4), _MOST)
        count = further if too_many > _MOST else (held + too_many + 1) // 2


@contextmanager
def sites(shop: Workshop) -> Iterator[dict[str, Site]]:
    with ExitStack() as servers:
        schedules = {
            name: servers.enter_context(simulated_cameras(shop.clip(name), _MOST, LOOP_S))
            for name in set(_SITES[HALF])
        }
        yield {title: Site([schedules[n] for n in names]) for title, names in _SITES.items()}


def _best(trials: list[Trial]) -> Trial:
    return max((trial for trial in trials if trial.is_held), default=Trial(0, 0, 1, 0))


def _ours(site: Site, seconds: float, cameras: int) -> Trial:
    return Trial.of(timed(on_cpu(), site, cameras, seconds)[0], cameras, seconds)


def _theirs(peer: rival.Rival, site: Site, seconds: float, cameras: int) -> Trial:
    """A process for each camera, so that no core waits for Python."""
    with multiprocessing.Manager() as manager, processes(cameras) as pool:
        watch = partial(_one_camera, peer, site, seconds, manager.Barrier(cameras))
        passages = [each for own in pool.map(watch, range(cameras)) for each in own]
    return Trial.of(passages, cameras, seconds)


def _one_camera(
    peer: rival.Rival, site: Site, seconds: float, everyone: threading.Barrier, camera: int
) -> list[Passage]:
    import cv2
    import openvino as ov
    import torch

    os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"  # it complains until the first key frame
    # With more than its share of the cores, its threads would only wait for the other cameras'.
    core, share = ov.Core(), max(len(os.sched_getaffinity(0)) // everyone.parties, 1)
    core.set_property("CPU", {"INFERENCE_NUM_THREADS": share, "ENABLE_CPU_PINNING": False})
    ov.Core = lambda: core
    for _ in peer.track(np.zeros((HEIGHT, WIDTH, 3), np.uint8)):
        torch.set_num_threads(1)
        cv2.setNumThreads(1)
    everyone.wait()
    start = time.time() + 3 * SETTLING_S  # it has yet to connect
    passages = []
    for result in peer.track(site.address(camera), stream_buffer=True):
        now = time.time()
        taken = site.taken_at(camera, result.orig_img, now)
        if now < start - 1:  # what piled up while it started would take it many seconds to clear
            rival.loaded(peer.model).predictor.dataset.imgs[0].clear()
        if start <= taken < start + seconds:
            passages.append(Passage(camera, (taken, now)))
        if now > start + seconds + _GRACE_S:
            break
    rival.loaded(peer.model).predictor.dataset.close()
    return passages


def _plot(curves: dict[str, list[Trial]], path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(10, 3.8), layout="constrained")
    rate, delay = figure.subplots(1, 2, sharex=True)
    most = max(trial.cameras for trials in curves.values() for trial in trials)
    rate.plot([0, most], [0, most * FPS], ":", color="grey", label="real time")
    delay.axhline(_LATEST_MS, linestyle=":", color="grey")
    for name, trials in curves.items():
        cameras, fps, _, p99 = zip(*sorted(trials), strict=True)
        rate.plot(cameras, fps, "o-", label=name)
        delay.plot(cameras, p99, "o-")
    rate.set(title="Frames analysed a second", xlabel="cameras")
    delay.set(title="p99 from frame to decision, ms", xlabel="cameras", yscale="log")
    rate.xaxis.set_major_locator(MaxNLocator(integer=True))
    rate.legend()
    figure.savefig(path)
