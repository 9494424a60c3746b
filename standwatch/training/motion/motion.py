"""One person's movement in 3D."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

RATE = 30


@dataclass(frozen=True)
class Act:
    """What someone does from `start` to `end` seconds. Acts may overlap."""

    name: str
    start: float
    end: float
    certain: bool = True  # or else it only resembles that act too closely to be told from it


@dataclass(frozen=True)
class Motion:
    name: str
    # The actor or generator run, which must not be on both sides of a split.
    group: str
    # (frames, 17, 3): COCO's joints at RATE frames a second, in metres. Z is up, the floor is at 0.
    joints: np.ndarray
    # For a fall, the seconds at which balance is lost and at which the body lands.
    fall: tuple[float, float] | None = None
    # What the joints alone do not tell.
    acts: tuple[Act, ...] = ()

    @property
    def times(self) -> np.ndarray:
        return np.arange(len(self.joints)) / RATE

    def parts(self, most_frames: int) -> Iterator["Motion"]:
        """A long take is many scenes, each with its own camera. A fall stays whole."""
        first = 0.0
        count = 1 if self.fall else -(-len(self.joints) // most_frames)
        for joints in np.array_split(self.joints, count):
            last = first + len(joints) / RATE
            acts = (
                replace(act, start=act.start - first, end=act.end - first)
                for act in self.acts
                if act.start < last and act.end >= first
            )
            yield replace(self, joints=joints, acts=tuple(acts))
            first = last


def ease(progress: np.ndarray) -> np.ndarray:
    """From 0 to 1, beginning and ending at rest."""
    progress = np.clip(progress, 0, 1)
    return progress**2 * (3 - 2 * progress)
