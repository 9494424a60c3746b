"""A process on a Ray node, which loads its models once and then does job after job.

What this imports at the top must start no pool of threads; see `_size_threads`.
"""

import os
import pickle
import random
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import psutil

from standwatch.errors import UsageError

if TYPE_CHECKING:
    from standwatch.app.archive.jobs import Job, Message, Work
    from standwatch.pipelines.sources import Source

_REPORTS_EVERY_S = 0.5


class Briefing(NamedTuple):
    work: "Work"
    settings: dict[str, Any]  # only those that were set, as the shipped models are the node's own
    setup: str  # their fingerprint, where the command runs
    sample: "Sequence[Source]"  # tells whether pictures will come
    folder: Path  # what relative paths start from
    marker: Path | None  # a file in the folder that workers write to


class Worker:
    def prepare(self, cpus: int, pickled_briefing: bytes) -> None:
        _size_threads(cpus)
        from standwatch.app.archive import fingerprint
        from standwatch.app.assembly import assemble
        from standwatch.app.config import Config

        briefing: Briefing = pickle.loads(pickled_briefing)
        with suppress(OSError):  # only relative paths need it, and they are named when they fail
            os.chdir(briefing.folder)
        if briefing.marker and not briefing.marker.exists():
            raise _unseen(briefing.marker.parent)
        config = Config.model_validate(briefing.settings)
        self._loaded = ExitStack()
        try:
            perception = self._loaded.enter_context(closing(assemble(config, briefing.sample)))
            self._do = self._loaded.enter_context(briefing.work(config, perception))
        except UsageError as error:
            raise UsageError(f"{_this_node()}: {error}") from error
        if fingerprint.of_setup(config) != briefing.setup:
            raise UsageError(
                f"{_this_node()} has another version of standwatch or of a model; "
                "install the same on every node"
            )

    def do(self, job: "Job", readable: Sequence[Path]) -> "Iterator[list[Message]]":
        for path in readable:
            if not os.access(path, os.R_OK):
                raise _unseen(path)
        waiting: list[Message] = []
        due = 0.0
        for batch in self._do([job]):
            waiting += batch
            if time.monotonic() >= due:
                yield waiting
                waiting, due = [], time.monotonic() + _REPORTS_EVERY_S
        yield waiting


def _size_threads(cpus: int) -> None:
    """Ray only counts CPUs, while OpenVINO, OpenCV and our pools take all that they can see.

    They look once, so they are shown as many as the worker was given. Afterwards any core will
    do: two workers that stayed on the same one would both crawl.
    """
    allowed = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, random.sample(allowed, min(cpus, len(allowed))))
    import cv2

    import standwatch.app.assembly  # noqa: F401
    from standwatch.engines.openvino_engine import ov

    cv2.setNumThreads(cpus)
    ov.Core().get_property("CPU", "RANGE_FOR_STREAMS")
    for thread in psutil.Process().threads():
        with suppress(ProcessLookupError):
            os.sched_setaffinity(thread.id, allowed)


def _this_node() -> str:
    return f"the node {socket.gethostname()}"


def _unseen(path: Path) -> UsageError:
    return UsageError(f"{_this_node()} cannot see {path}; mount it at that path on every node")
