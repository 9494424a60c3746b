"""Digests of all that decides a result, so that a stale one is never taken for new."""

import hashlib
import json
import os
from importlib.metadata import version
from pathlib import Path
from typing import Any

from standwatch import configs
from standwatch.app.archive.jobs import Job
from standwatch.app.config import Config
from standwatch.app.needs import conversions
from standwatch.engines.cache import sha256

_PACKAGE = configs.SHIPPED.parent
# The version's number alone would miss a newer commit.
_ANALYSIS = ("pipelines/**/*.py", "risk/**/*.py", "engines/*.py", "configs/deepstream/*")
# No worker needs these, and some hold passwords.
NOT_FOR_ANALYSIS = {"cameras", "bnwas", "store", "box", "remind_s", "arming", "ship_speed"}
NOT_FOR_ANALYSIS |= {"dashboard", "mqtt", "webhooks", "siren"}
# `site` is in each job's details, so that one camera's new zone spares the others.
_NO_EFFECT: dict[str, Any] = {
    **dict.fromkeys([*NOT_FOR_ANALYSIS, "site"], True),
    "deepstream": {"folder", "gpu", "display", "rtsp_port", "rtsp_host"},
}


def of_setup(config: Config) -> str:
    """The program, its settings and its models. Where they are installed does not count."""
    settings = config.model_dump(exclude=_NO_EFFECT)
    if isinstance(own := config.pose.yolo_weights, Path):
        settings["pose"]["model"] = own
    if config.backend == "deepstream":
        settings["precisions"] = [c.precision for c in conversions(config, "tensorrt").values()]
    code = [sha256(path) for pattern in _ANALYSIS for path in sorted(_PACKAGE.glob(pattern))]
    return _digest([version("standwatch"), code, settings])


def of_job(job: Job, setup: str) -> str:
    files = [(s.name, s.uri, s.path and stamp(s.path)) for s in job.sources]
    outputs = [str(path.resolve()) for path in (*job.outputs, job.store) if path]
    return _digest([setup, files, job.details, outputs])


def stamp(path: Path) -> list[int] | None:
    """Reading all of an archive to hash it would take much of the time that resuming saves."""
    try:
        status = path.stat()
    except OSError:
        return None
    return [status.st_size, status.st_mtime_ns]


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, default=_contents).encode()).hexdigest()


def _contents(model: Path) -> list[str]:
    """A model's and its manifest's. Loading it will name one that is missing."""
    files = [model, model.parent / f"{model.stem}.json"]
    return [sha256(file) for file in files if os.access(file, os.R_OK) and file.is_file()]
