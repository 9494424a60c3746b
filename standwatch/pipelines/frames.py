"""A decoded picture, and what finds people in it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from standwatch.pipelines.images import Image
from standwatch.risk.observations import People


@dataclass(frozen=True, slots=True)
class Frame:
    camera: str
    t: float  # seconds into the source
    time: float  # Unix time at which it was decoded
    image: Image
    after_key: bool = True  # it is a key frame, or the first to be analysed after one

    @property
    def size(self) -> tuple[int, int]:
        return self.image.shape[1], self.image.shape[0]


class PoseFinder(Protocol):
    def find(self, frames: Sequence[Frame]) -> Iterable[People]:
        """The untracked people in each frame. A camera's frames come in order of time.

        A score of 0.5 or more may start a track; a lower one can only continue one.
        The work may go on after the call, until its results are asked for.
        """

    def forget(self, camera: str) -> None:
        """Drop what is remembered of a camera that has ended."""
