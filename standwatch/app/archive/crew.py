"""Hands jobs to Ray workers, and replaces a worker that dies."""

import logging
import math
import pickle
import tempfile
import time
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from standwatch.app.archive import fingerprint
from standwatch.app.archive.capacity import Node, Share, share_of
from standwatch.app.archive.jobs import Abandoned, Batches, Do, Done, Job, Message, Note, Work
from standwatch.app.archive.worker import Briefing, Worker
from standwatch.app.config import Config
from standwatch.errors import StandwatchError
from standwatch.pipelines.sources import Kind

log = logging.getLogger(__name__)

_TRIES = 3
_HUNG_AFTER_S = 600.0  # a worker reports twice a second
_COUNTS_NODES_EVERY_S = 5.0
_PATIENT_FOR_S = 60.0


@contextmanager
def crew_for(jobs: Sequence[Job], work: Work, config: Config, cpus: int | None) -> Iterator[Do]:
    """One worker is ready on entry. They all end when the cluster is left."""
    share = share_of(_nodes(), len(jobs), config.backend == "deepstream", cpus)
    settings = config.model_dump(exclude_unset=True, exclude=fingerprint.NOT_FOR_ANALYSIS)
    settings.get("deepstream", {}).pop("gpu", None)  # Ray shows each worker only its own
    videos = [s for job in jobs for s in job.sources if s.kind is Kind.FILE]
    sample = [replace(video, awaited=True) for video in videos[:1]]
    with ExitStack() as stack:
        marker = None
        if folder := next((p.parent for job in jobs for p in job.outputs), jobs[0].store):
            marker = stack.enter_context(_marker_in(folder))
        setup = fingerprint.of_setup(config)
        crew = _Crew(share, Briefing(work, settings, setup, sample, Path.cwd(), marker))
        crew.start(len(jobs))
        yield crew.do


@dataclass(eq=False)
class _Hand:
    actor: Any
    awaited: Any = None  # its `prepare`, or its job's messages; None while it is idle
    job: Job | None = None
    heard: float = field(default_factory=time.monotonic)


class _Crew:
    def __init__(self, share: Share, briefing: Briefing) -> None:
        self._share = share
        self._worker = ray.remote(num_cpus=share.cpus, num_gpus=share.gpus)(Worker)
        self._briefing = ray.put(pickle.dumps(briefing))
        self._hands: list[_Hand] = []
        self._queue: deque[Job] = deque()
        self._deaths: Counter[str] = Counter()
        self._failed_starts = 0
        self._room, self._count_due = 0, 0.0

    def start(self, jobs: int) -> None:
        patient_until = time.monotonic() + _PATIENT_FOR_S
        while all(hand.awaited is not None for hand in self._hands):
            self._hire(jobs)
            self._listen()
            if time.monotonic() > patient_until:
                log.warning("Still waiting for a worker: Ray is busy, or models are being built.")
                patient_until = math.inf

    def do(self, jobs: Sequence[Job]) -> Batches:
        self._queue.extend(jobs)
        while left := len(self._queue) + sum(bool(hand.job) for hand in self._hands):
            self._hire(left)
            for hand in [hand for hand in self._hands if not hand.job]:
                if not self._queue:
                    self._dismiss(hand)  # others may be waiting for its CPUs
                elif hand.awaited is None:
                    self._assign(hand, self._queue.popleft())
            yield self._listen()

    def _hire(self, jobs: int) -> None:
        if time.monotonic() >= self._count_due:
            self._room = self._share.workers_on(_nodes())
            self._count_due = time.monotonic() + _COUNTS_NODES_EVERY_S
        if not self._room:
            raise StandwatchError("Ray has lost every node that could work; add one, and --resume")
        while len(self._hands) < min(self._room, jobs):
            actor: Any = self._worker.remote()
            self._hands.append(_Hand(actor, actor.prepare.remote(self._share.cpus, self._briefing)))

    def _assign(self, hand: _Hand, job: Job) -> None:
        # A file that cannot be read here either fails alone, as it does in one process.
        readable = [s.path.absolute() for s in job.sources if s.path and not s.problem()]
        hand.job, hand.heard = job, time.monotonic()
        hand.awaited = hand.actor.do.remote(job, readable)

    def _dismiss(self, hand: _Hand) -> None:
        ray.kill(hand.actor)
        self._hands.remove(hand)

    def _listen(self) -> list[Message]:
        hands = {hand.awaited: hand for hand in self._hands if hand.awaited is not None}
        ray.wait(list(hands), timeout=0.2)
        ready = set(ray.wait(list(hands), num_returns=len(hands), timeout=0)[0])
        messages: list[Message] = []
        for awaited, hand in hands.items():
            if awaited in ready:
                messages += self._hear(hand)
            elif hand.job and time.monotonic() > hand.heard + _HUNG_AFTER_S:
                messages += self._lose(hand, "hung")
        return messages

    def _hear(self, hand: _Hand) -> list[Message]:
        hand.heard = time.monotonic()
        try:
            if not hand.job:
                ray.get(hand.awaited)
                hand.awaited, self._failed_starts = None, 0
                return []
            messages: list[Message] = ray.get(next(hand.awaited))
        except RayTaskError as error:
            if isinstance(error.cause, StandwatchError):
                raise error.cause from None  # it would end a run in one process too
            return self._lose(hand, f"failed with {_last_line(repr(error.cause))}")
        except RayError as error:
            return self._lose(hand, "died" if hand.job else f"died: {_last_line(str(error))}")
        if any(isinstance(message, Done) for message in messages):
            hand.job = hand.awaited = None
        return messages

    def _lose(self, hand: _Hand, how: str) -> list[Message]:
        self._dismiss(hand)
        if not (job := hand.job):
            self._failed_starts += 1
            if self._failed_starts >= _TRIES * self._room:
                raise StandwatchError(
                    f"no Ray worker starts; is standwatch installed on every node? The last {how}"
                )
            return []
        self._deaths[job.name] += 1
        if self._deaths[job.name] == _TRIES:
            reason = f"given up after {_TRIES} workers; the last {how}. Try it without --ray"
            return [Abandoned(job, reason)]
        self._queue.append(job)
        return [Note(f"The worker for {job.name} {how}; another will do it again.")]


def _nodes() -> list[Node]:
    return [node["Resources"] for node in ray.nodes() if node["Alive"]]


@contextmanager
def _marker_in(folder: Path) -> Iterator[Path]:
    """A node with a folder of its own by that name would keep what it writes there."""
    with tempfile.NamedTemporaryFile(dir=folder.absolute(), prefix=".standwatch-") as marker:
        yield Path(marker.name)


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2][:200]
