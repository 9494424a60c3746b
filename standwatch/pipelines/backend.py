"""What a back end tells the runner."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from standwatch.pipelines.sources import Source
from standwatch.risk.observations import Objects, People

if TYPE_CHECKING:  # the supervisor reads notices, and needs no OpenCV
    from standwatch.pipelines.images import Image


@dataclass(frozen=True, slots=True)
class Opened:
    """A source's first frame is about to follow."""

    camera: str
    duration: float | None  # None for a live source


@dataclass(frozen=True, slots=True)
class Sighting:
    """One frame's tracked people."""

    camera: str
    t: float
    time: float
    size: tuple[int, int]
    people: People
    image: "Image | None" = None  # at `size`, where the back end has it at hand
    objects: Objects = field(default_factory=Objects.none)
    after_key: bool = True  # as in `Frame`


@dataclass(frozen=True, slots=True)
class Silence:
    """A live source has given nothing for another second."""

    camera: str
    t: float
    time: float


@dataclass(frozen=True, slots=True)
class Ended:
    camera: str
    failure: str | None = None
    dropped: int = 0  # stale frames of a live source that were never analysed


Notice = Opened | Silence | Ended


class Backend(Protocol):
    def describe(self, sources: Sequence[Source]) -> str:
        """The pipeline that `watch` would run. It needs no model and no hardware."""

    def watch(self, sources: Sequence[Source]) -> Generator[list[Sighting | Notice], None, None]:
        """Batches, each camera's part in order, until every source has ended.

        It yields several times a second, if only an empty batch. Closing it stops the sources.
        """
