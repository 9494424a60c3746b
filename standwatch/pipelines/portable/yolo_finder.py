"""Runs YOLO on many frames at once, each aimed by what a slightly earlier one showed."""

import math
import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from standwatch.pipelines.frames import Frame
from standwatch.pipelines.portable.cutouts import PANE, SHAPES
from standwatch.pipelines.portable.focus import LAG_S, Focus
from standwatch.pipelines.portable.looking import Known, Look, look, updated
from standwatch.pipelines.views import CLOSE_UP_SIDE
from standwatch.pipelines.yolo_pose import YoloPose
from standwatch.risk.observations import People

_THREADS = 2 * len(os.sched_getaffinity(0))  # one prepares a picture while another's is read


class YoloFinder:
    def __init__(self, yolo: YoloPose, sweep_s: float) -> None:
        self.yolo = yolo
        self._sweep_s = sweep_s
        self._cameras: dict[str, tuple[Focus, deque[tuple[float, Future[Known]]]]] = {}
        self._workers = ThreadPoolExecutor(_THREADS, "yolo")

    def prepare(self) -> None:
        """Some shapes are first needed in the middle of a fall."""
        self.yolo.prepare([*SHAPES, PANE] if self._sweep_s else [(CLOSE_UP_SIDE, CLOSE_UP_SIDE)])

    def find(self, frames: Sequence[Frame]) -> Iterator[People]:
        # A sweep is slow and waits for no other frame, so it begins before those ahead of it.
        sweeps = [self._sweep(frame) for frame in frames]
        jobs = [self._begin(*each) for each in zip(frames, sweeps, strict=True)]
        return (job.result().people for job in jobs)

    def forget(self, camera: str) -> None:
        self._cameras.pop(camera, None)

    def _sweep(self, frame: Frame) -> Future[Look] | None:
        if frame.camera not in self._cameras:
            nothing = -math.inf, self._workers.submit(Known)
            self._cameras[frame.camera] = Focus(self.yolo, self._sweep_s), deque([nothing])
        if not self._cameras[frame.camera][0].sweeps(frame):
            return None
        return self._workers.submit(look, self.yolo, frame, Known(), None)

    def _begin(self, frame: Frame, sweep: Future[Look] | None) -> Future[Known]:
        focus, recent = self._cameras[frame.camera]
        while len(recent) > 1 and frame.t - recent[1][0] >= LAG_S:
            recent.popleft()
        known, before = recent[0][1].result(), recent[-1][1]
        cutouts = focus.aim(frame, known, sweeps=sweep is not None)

        def see() -> Known:
            new = sweep.result() if sweep else look(self.yolo, frame, known, cutouts)
            return updated(before.result(), new)

        recent.append((frame.t, job := self._workers.submit(see)))
        return job
