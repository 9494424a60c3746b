"""What each command costs on a small input, and on ten times as much."""

import re
import resource
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import httpx
import numpy as np
from running import STANDWATCH

from performance.clips import FPS
from performance.footprint import Service, serving
from performance.workshop import Workshop, table
from standwatch import configs
from standwatch.risk.skeleton_file import Header, Label, Recording

_SECONDS, _RECORDINGS, _VIEWED_S = 4, 8, 6
Command = list[str | Path]


def tenfold(shop: Workshop) -> str:
    rows, known = [], {}
    with tempfile.TemporaryDirectory() as name:
        for title, *commands in _cases(shop.clip("one"), Path(name)):
            for command in map(tuple, commands):
                known[command] = known.get(command) or _cpu_seconds(command)
            rows.append((title, *(known[tuple(command)] for command in commands)))
    with serving([str(shop.clip("one"))]) as service:
        costs = [_cpu_while_viewed(service, viewers) for viewers in (1, 10)]
        rows.append((f"{_VIEWED_S} s of `serve`, with 1 or 10 viewers", *costs))
    cells = ([title, f"{a:.1f}", f"{b:.1f}", f"{b / a:.1f}"] for title, a, b in rows)
    return table(["CPU seconds, start-up included", "Small", "Tenfold", "Ratio"], cells)


def _cases(clip: Path, work: Path) -> Iterator[tuple[str, Command, Command]]:
    def encoded(name: str, source: Path, before: str, after: str) -> Path:
        command = ["ffmpeg", "-v", "error", "-nostdin", *before.split(), "-i", source]
        subprocess.run([*command, *after.split(), work / name], check=True)
        return work / name

    short = encoded("short.mp4", clip, "", f"-frames:v {_SECONDS * FPS} -c copy")
    long = encoded("long.mp4", short, "-stream_loop 9", "-c copy")
    large = encoded("large.mp4", short, "", "-s 3840x2160 -preset veryfast -bf 0")
    copies = [shutil.copy(short, work / f"copy{n}.mp4") for n in range(10)]
    run, video = ["run", "--backend", "portable"], ["--video", work / "seen.mp4"]
    yield "`run`, 4 or 40 s", [*run, short], [*run, long]
    yield "`run`, 1 or 10 cameras", [*run, short], [*run, *copies]
    yield "`run`, 720p or 4K", [*run, short], [*run, large]
    yield "`--video`, 720p or 4K", [*run, short, *video], [*run, large, *video]
    yield "`extract`, 4 or 40 s", *(["extract", v, "--out", work / v.stem] for v in (short, long))

    seen = Recording.load(work / "long" / "long.npz")
    for name, loops, people in (("usual", 2, 1), ("longer", 20, 1), ("crowded", 2, 10)):
        _multiplied(seen, loops, people).save(work / f"{name}.npz")
    usual = [*run, work / "usual.npz"]
    yield "Replay, 80 or 800 s", usual, [*run, work / "longer.npz"]
    yield "Replay, 1 or 10 people", usual, [*run, work / "crowded.npz"]

    sets = [
        _data_set(seen, count, work / f"set{count}") for count in (_RECORDINGS, 10 * _RECORDINGS)
    ]
    of, body = (
        f"{_RECORDINGS} or {10 * _RECORDINGS} recordings",
        configs.SHIPPED / "models" / "body.safetensors",
    )
    train = ["train", "finetune", "--from", "body", "--set", "schedule.epochs=1"]
    train += ["--set", "split.allow_copies=true"]
    yield f"`train`, {of}", *([*train, "--data", s, "--out", f"{s}-trained"] for s in sets)
    yield f"`evaluate`, {of}", *(["evaluate", s, "--out", f"{s}-scored"] for s in sets)
    yield (
        f"`export`, {of}",
        *(["export", body, "--skeletons", s, "--out", f"{s}.onnx"] for s in sets),
    )


def _multiplied(seen: Recording, loops: int, people: int) -> Recording:
    """Over and over, and side by side in a wider picture."""
    (width, height), count = seen.header.size, len(seen.times)
    loop, row, copy = np.indices((loops, len(seen.frames), people)).reshape(3, -1)
    shift = (width * copy[:, None]).astype(np.float32)
    return Recording(
        Header(size=(width * people, height)),
        np.arange(loops * count) / FPS,
        np.tile(seen.health, loops),
        seen.frames[row] + loop * count,
        seen.tracks[row] * people + copy,
        seen.joints[row] + (shift * np.float32([1, 0, 0]))[:, None],
        seen.boxes[row] + shift * np.float32([1, 0, 1, 0]),
        seen.scores[row],
    )


def _data_set(seen: Recording, count: int, folder: Path) -> Path:
    """Its labels mean nothing, as only the cost is read."""
    folder.mkdir()
    labels = (Label(name="fall", start=10, end=20),)
    for number in range(count):
        header = Header(size=seen.header.size, group=str(number), labels=labels)
        replace(seen, header=header).save(folder / f"{number}.npz")
    return folder


def _cpu_seconds(command: tuple[str | Path, ...]) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run([*STANDWATCH, *command], capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def _cpu_while_viewed(service: Service, viewers: int) -> float:
    def view(end: float) -> None:
        """As the page does: each request waits for a picture newer than the last."""
        tag = ""
        with httpx.Client(base_url=service.url, trust_env=False) as page:
            while time.monotonic() < end:
                answer = page.post("/api/pictures", json={"cameras": [["c0", tag]]})
                if named := re.search(rb'filename="(\S+)', answer.raise_for_status().content):
                    tag = named[1].decode()

    def spent() -> float:
        return sum(sum(each.cpu_times()[:2]) for each in service.processes)

    with ThreadPoolExecutor(viewers) as pages:
        before = spent()
        list(pages.map(view, [time.monotonic() + _VIEWED_S] * viewers))
    return spent() - before
