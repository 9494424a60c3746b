"""Runs YOLO on many frames at once, each aimed by what a slightly earlier one showed."""

import math
import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from standwatch.pipelines.frames import Frame
from standwatch.pipelines.portable.cutouts import Cutout
from standwatch.pipelines.portable.focus import LAG_S, Focus, Known, look, updated
from standwatch.pipelines.yolo_pose import YoloPose
from standwatch.risk.observations import People

_THREADS = 2 * len(os.sched_getaffinity(0))  # one prepares a picture while another's is read


class YoloFinder:
    def __init__(self, yolo: YoloPose, sweep_s: float) -> None:
        self.yolo = yolo
        self._sweep_s = sweep_s
        self._cameras: dict[str, tuple[Focus, deque[tuple[float, Future[Known]]]]] = {}
        self._workers = ThreadPoolExecutor(_THREADS, "yolo")

    def find(self, frames: Sequence[Frame]) -> Iterator[People]:
        jobs = [self._begin(frame) for frame in frames]
        return (job.result().people for job in jobs)

    def forget(self, camera: str) -> None:
        self._cameras.pop(camera, None)

    def _begin(self, frame: Frame) -> Future[Known]:
        if frame.camera not in self._cameras:
            nothing = self._workers.submit(Known)
            self._cameras[frame.camera] = (
                Focus(self.yolo, self._sweep_s),
                deque([(-math.inf, nothing)]),
            )
        focus, recent = self._cameras[frame.camera]
        while len(recent) > 1 and frame.t - recent[1][0] >= LAG_S:
            recent.popleft()
        known = recent[0][1].result()
        job = self._workers.submit(self._see, frame, known, focus.aim(frame, known), recent[-1][1])
        recent.append((frame.t, job))
        return job

    def _see(
        self, frame: Frame, known: Known, cutouts: list[Cutout] | None, before: Future[Known]
    ) -> Known:
        new = look(self.yolo, frame, known, cutouts)
        return updated(before.result(), new)
