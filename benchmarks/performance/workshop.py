"""What the rows share: the clips, processes of their own, and tables."""

import multiprocessing
import os
import platform
import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from performance.clips import CLIPS, composed
from standwatch.app.config import Config, load_config


@dataclass(frozen=True)
class Workshop:
    data: Path
    folder: Path  # for what is made once and kept
    plot: Path
    rounds: int
    hold: int | None
    hold_s: float

    def clip(self, name: str) -> Path:
        return composed(CLIPS[name], self.data / "video", self.folder / f"{name}.mp4")


def on_cpu(profile: str = "indoor", fps: float | None = None) -> Config:
    return load_config(None, profile, {"backend": "portable", "fps": fps})


def processes(count: int = 1) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _keep_offline)


def alone(job: Callable, *arguments: object) -> Any:
    with processes() as process:
        return process.submit(job, *arguments).result()


def _keep_offline() -> None:
    os.dup2(2, 1)  # their logs would break up the tables
    import standwatch.export  # noqa: F401 (turns off Ultralytics' and OpenVINO's telemetry)


def table(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (titles, *rows)]
    return "\n".join([lines[0], "|---" * len(titles) + "|", *lines[1:]])


def verdict(target: str, is_met: bool) -> str:
    return f"{target}: {'met' if is_met else '**missed**'}"


def machine() -> str:
    cpu = Path("/proc/cpuinfo").read_text()
    name = named[1] if (named := re.search(r"model name\s*: (.*)", cpu)) else platform.machine()
    name += " with AVX-512 VNNI" * ("avx512_vnni" in cpu)
    return (
        f"Measured on {len(os.sched_getaffinity(0))} cores of an {name}, "
        f"with Python {platform.python_version()}, "
        f"OpenVINO {version('openvino')}, Ultralytics {version('ultralytics-opencv-headless')} "
        f"and PyTorch {version('torch')}."
    )
