"""The memory of `serve`, and how long a command takes to start."""

import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import httpx
import psutil
import yaml
from running import STANDWATCH

from performance.clips import CLIPS, composed
from performance.workshop import Workshop, table, verdict
from standwatch.app.benchmark.cameras import simulated_cameras
from standwatch.app.benchmark.session import LOOP_S

_FIRST_MB, _FURTHER_MB, _CAMERAS = 600, 80, 4
_HELP_S, _FIRST_FRAME_S, _STARTS = 0.3, 3, 7
_READY_S = 120


class Service(NamedTuple):
    url: str
    processes: list[psutil.Process]


@contextmanager
def serving(cameras: Sequence[str]) -> Iterator[Service]:
    """They are named by their numbers, and have all given pictures."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        listen = f"127.0.0.1:{free.getsockname()[1]}"
    settings = {"cameras": {f"c{n}": camera for n, camera in enumerate(cameras)}}
    settings |= {"backend": "portable", "dashboard": {"listen": listen}}
    with tempfile.TemporaryDirectory() as folder:
        (config := Path(folder, "site.yaml")).write_text(yaml.safe_dump(settings))
        with subprocess.Popen([*STANDWATCH, "serve", "--config", config], stdout=2) as serve:
            try:
                _await_health(url := f"http://{listen}", serve)
                supervisor = psutil.Process(serve.pid)
                yield Service(url, [supervisor, *supervisor.children(recursive=True)])
            finally:
                serve.terminate()


def _await_health(url: str, serve: subprocess.Popen) -> None:
    deadline = time.monotonic() + _READY_S
    while serve.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if httpx.get(f"{url}/health", trust_env=False).is_success:
                return
        time.sleep(0.2)
    raise SystemExit("`standwatch serve` did not become healthy")


def memory(shop: Workshop) -> str:
    peaks = []
    with simulated_cameras(shop.clip("two"), _CAMERAS, LOOP_S) as schedule:
        for count in (1, _CAMERAS):
            with serving([schedule.address(n) for n in range(count)]) as service:
                samples, end = [], time.monotonic() + LOOP_S + 6
                while time.monotonic() < end:
                    samples.append(sum(each.memory_info().rss for each in service.processes))
                    time.sleep(0.2)
            peaks.append(max(samples) / 1e6)
    first, further = peaks[0], (peaks[1] - peaks[0]) / (_CAMERAS - 1)
    rows = [
        ["One camera", f"{first:.0f}", verdict(str(_FIRST_MB), first < _FIRST_MB)],
        ["Each further one", f"{further:.0f}", verdict(str(_FURTHER_MB), further < _FURTHER_MB)],
    ]
    return table(["`serve`", "MB", "Target"], rows)


def start_up(shop: Workshop) -> str:
    scene = CLIPS["one"][0]._replace(seconds=0.05)
    frame = composed([scene], shop.data / "video", shop.folder / "first-frame.mp4")
    rows = []
    for title, options, limit in (
        ("`--help`", ["--help"], _HELP_S),
        (
            "`run` on one frame, to its exit",
            ["run", frame, "--backend", "portable"],
            _FIRST_FRAME_S,
        ),
    ):
        seconds = statistics.median(_seconds([*STANDWATCH, *options]) for _ in range(_STARTS))
        rows.append([title, f"{seconds:.2f}", verdict(f"{limit} s", seconds <= limit)])
    return table(["With warm caches", "Seconds", "Target"], rows)


def _seconds(command: Sequence[str | Path]) -> float:
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - began
