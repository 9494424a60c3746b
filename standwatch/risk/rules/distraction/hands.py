"""Where one skeleton's hands are, against its head."""

from dataclasses import dataclass

import numpy as np

from standwatch.risk.kinematics import stature
from standwatch.risk.layouts import HEAD, SHOULDERS
from standwatch.risk.windows import SEEN

_NOSE, _EARS, _ELBOWS, _WRISTS = [0], [3, 4], [7, 8], [9, 10]
_GRIP = 0.45  # what a hand holds lies this many forearms beyond its wrist
# In body heights: a grip is at a place within the first distance, and away beyond the second.
_AT_EAR, _AT_MOUTH = (0.06, 0.12), (0.05, 0.10)
_MOUTH_BELOW_NOSE = 0.02
# A hanging arm's grip is 0.39 body heights below its shoulder, and a level forearm's 0.18.
_RAISED_WITHIN = 0.28


@dataclass(frozen=True, slots=True)
class Hands:
    """In pixels. Each array has a row for each such point that can be seen."""

    height: float  # of the whole body
    grips: np.ndarray
    head: np.ndarray
    ears: np.ndarray
    mouth: np.ndarray
    shoulders: np.ndarray

    @classmethod
    def of(cls, skeleton: np.ndarray, height: float = 0.0) -> "Hands | None":
        """None if too little is seen to measure the body, and no `height` is given."""
        points, seen = skeleton[:, :2], skeleton[:, 2] >= SEEN
        height = height or stature(np.column_stack([points, seen])[None])
        if not height:
            return None

        def visible(joints: list[int]) -> np.ndarray:
            return points[joints][seen[joints]]

        forearms = (points[_WRISTS] - points[_ELBOWS]) * seen[_ELBOWS, None]
        grips = (points[_WRISTS] + _GRIP * forearms)[seen[_WRISTS]]
        head = visible(HEAD)
        head = head.mean(axis=0, keepdims=True) if len(head) else head
        # A hidden ear is behind the head, or behind the hand.
        ears = visible(_EARS) if seen[_EARS].all() else np.concatenate([visible(_EARS), head])
        mouth = visible(_NOSE) + np.array([0, _MOUTH_BELOW_NOSE * height])
        return cls(height, grips, head, ears, mouth, visible(SHOULDERS))

    @property
    def at_ear(self) -> float:
        """From 0 to 1. Two hands at the head more often hold binoculars, or the head."""
        other, nearest = sorted([0.0, 0.0, *self._nearness(self.ears, _AT_EAR)])[-2:]
        return nearest * (1 - other / 2)

    @property
    def at_mouth(self) -> float:
        return max(self._nearness(self.mouth, _AT_MOUTH), default=0.0)

    @property
    def raised(self) -> np.ndarray:
        """The grips that are high enough to hold something up to the eyes or an ear."""
        if not len(self.shoulders):
            return self.grips
        lowest = self.shoulders[:, 1].mean() + _RAISED_WITHIN * self.height
        return self.grips[self.grips[:, 1] < lowest]

    def reach(self, point: np.ndarray) -> float:
        """From a point to the nearest grip or the head, in body heights."""
        holders = np.concatenate([self.grips, self.head])
        return float(np.linalg.norm(holders - point, axis=1).min(initial=np.inf)) / self.height

    def _nearness(self, places: np.ndarray, limits: tuple[float, float]) -> list[float]:
        gaps = np.linalg.norm(self.grips[:, None] - places, axis=-1).min(axis=1, initial=np.inf)
        return list(np.interp(gaps / self.height, limits, (1, 0)).tolist())
