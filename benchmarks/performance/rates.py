"""Frames a second on recordings. The sides take turns, each in a warmed-up process of its own."""

import functools
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import Executor
from pathlib import Path
from typing import NamedTuple

from performance import rival
from performance.workshop import Workshop, alone, on_cpu, processes, table, verdict
from standwatch import configs
from standwatch.app.assembly import assemble
from standwatch.app.perception import Perception
from standwatch.pipelines.analysed import Analysed
from standwatch.pipelines.runner import assess
from standwatch.pipelines.sources import resolve
from standwatch.risk.monitor import Monitor

_TIMES_PYTORCH = 6
_TITLES = "Frames", "standwatch", "Peer", "Ratio", "Lowest", "CPU ms a frame, ours and the peer's"
# The clip, the profile, and the ratio to reach.
_WORK = (
    ("one", "indoor", 2),
    ("two", "indoor", 2),
    ("falls", "indoor", None),
    ("crowd", "indoor", 1.3),
    ("face", "bridge", 1),
    ("two", "bridge", 1),
)


class Timing(NamedTuple):
    frames: int
    rate: float
    cpu_ms: float


def against_peer(shop: Workshop) -> str:
    peer = alone(rival.fastest, shop.clip("one"), shop.folder)
    rows, slow_rows = [], []
    with processes() as ours, processes() as theirs, processes() as pytorch:
        theirs.submit(_theirs, shop.clip("five"), peer).result()
        pytorch.submit(_theirs, shop.clip("five"), rival.as_installed()).result()
        for name, profile, target in _WORK:
            clip = shop.clip(name)
            ratio, cells = _race(clip, profile, peer, ours, theirs, shop.rounds)
            aim = verdict(f"{target}×", ratio >= target) if target else ""
            rows.append([f"`{name}`", f"`{profile}`", *cells, aim])
            if (profile, target) == ("indoor", 2):
                own = ours.submit(_ours, clip, profile).result().rate
                slow = pytorch.submit(_theirs, clip, rival.as_installed()).result().rate
                aim = verdict(f"{_TIMES_PYTORCH}×", own / slow >= _TIMES_PYTORCH)
                slow_rows.append(
                    [f"`{name}`", f"{own:.0f}", f"{slow:.1f}", f"{own / slow:.1f}", aim]
                )
    slow_titles = "Clip", "standwatch", "Ultralytics as installed (PyTorch)", "Ratio", "Target"
    return (
        f"{table(['Clip', 'Profile', *_TITLES, 'Target'], rows)}\n\n{table(slow_titles, slow_rows)}"
    )


def on_own_clips(shop: Workshop, clips: list[Path]) -> str:
    rows = []
    for clip in clips:
        with tempfile.TemporaryDirectory() as folder, processes() as ours, processes() as theirs:
            peer = alone(rival.fastest, clip, Path(folder))
            theirs.submit(_theirs, clip, peer).result()
            rows.append([clip.name, *_race(clip, "indoor", peer, ours, theirs, shop.rounds)[1]])
    return table(["Clip", *_TITLES], rows)


def _race(
    clip: Path, profile: str, peer: rival.Rival, ours: Executor, theirs: Executor, rounds: int
) -> tuple[float, list[object]]:
    ours.submit(_ours, clip, profile).result()  # a clip may need shapes that are not loaded yet
    pairs = [
        (ours.submit(_ours, clip, profile).result(), theirs.submit(_theirs, clip, peer).result())
        for _ in range(rounds)
    ]
    if len(counts := {timing.frames for pair in pairs for timing in pair}) > 1:
        raise SystemExit(f"{clip}: the two sides analysed different frames: {sorted(counts)}")
    ratios = [own.rate / other.rate for own, other in pairs]
    own, other = (
        Timing(*map(statistics.median, zip(*side, strict=True)))
        for side in zip(*pairs, strict=True)
    )
    ratio = statistics.median(ratios)
    rates = f"{own.rate:.0f}", f"{other.rate:.0f}", f"{ratio:.2f}", f"{min(ratios):.2f}"
    return ratio, [counts.pop(), *rates, f"{own.cpu_ms:.1f} and {other.cpu_ms:.1f}"]


def _timed(count_frames: Callable[[], int]) -> Timing:
    began, cpu = time.perf_counter(), time.process_time()
    frames = count_frames()
    passed, spent = time.perf_counter() - began, time.process_time() - cpu
    return Timing(frames, frames / passed, 1000 * spent / frames)


@functools.cache
def _assembled(profile: str) -> tuple[Perception, Monitor]:
    config = on_cpu(profile, fps=120)
    perception = assemble(config, resolve([str(configs.SHIPPED / "demo" / "indoor.mp4")]))
    return perception, perception.monitor(config)


def _ours(clip: Path, profile: str) -> Timing:
    perception, monitor = _assembled(profile)
    batches = perception.observe(resolve([str(clip)]))
    return _timed(lambda: sum(isinstance(i, Analysed) for b in batches for i in assess(b, monitor)))


def _theirs(clip: Path, peer: rival.Rival) -> Timing:
    return _timed(lambda: sum(1 for _ in peer.track(str(clip))))
