"""The pieces of an archive, and what is said about them while they are worked on."""

from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from standwatch.app.config import Config
from standwatch.app.perception import Perception
from standwatch.pipelines.sources import Source


@dataclass(frozen=True)
class Job:
    """Recordings that are done in one process, and done again if that is cut short."""

    sources: tuple[Source, ...]
    outputs: tuple[Path, ...] = ()  # the files that it writes itself
    details: Any = None  # JSON: what decides its result and no other job's
    store: Path | None = None  # where its alerts' evidence goes

    @property
    def name(self) -> str:
        return self.sources[0].name


@dataclass(frozen=True, slots=True)
class Reached:
    """How far a recording has been read."""

    camera: str
    t: float
    duration: float | None


@dataclass(frozen=True, slots=True)
class Done:
    job: Job
    result: dict[str, Any]  # JSON
    whole: bool  # False after any failure, so that the next run tries again
    frames: int = 0  # analysed in this run


@dataclass(frozen=True, slots=True)
class Abandoned:
    """No worker lived to the end of it."""

    job: Job
    reason: str


@dataclass(frozen=True, slots=True)
class Note:
    text: str
    is_error: bool = False


Message = Reached | Done | Abandoned | Note
# Several a second, if only an empty one. Closing it stops the work.
Batches = Generator[list[Message], None, None]
Do = Callable[[Sequence[Job]], Batches]
# Loads what a command needs beyond perception, once in each process. It must pickle.
Work = Callable[[Config, Perception], AbstractContextManager[Do]]
