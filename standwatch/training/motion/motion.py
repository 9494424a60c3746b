"""One person's movement in 3D."""

from dataclasses import dataclass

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
