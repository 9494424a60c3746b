"""Where one skeleton's hands are, against its head."""

from dataclasses import dataclass

import numpy as np

from standwatch.risk.kinematics import stature
from standwatch.risk.layouts import HEAD, SHOULDERS
from standwatch.risk.windows import SEEN

_NOSE, _EARS, _ELBOWS, _WRISTS = [0], [3, 4], [7, 8], [9, 10]
_GRIP = 0.45  # what a hand holds lies this many forearms beyond its wrist

# Lengths are in body heights. A pair is where something is surely so, and where it surely is not.
_HAND = 0.12  # with what sticks out of it
_AT_EAR, _AT_MOUTH = (0.06, 0.10), (0.05, 0.10)
# A wrist that props up a chin is straight under the nose, and well below the ears.
_UNDER_NOSE, _BELOW_EARS = (0.03, 0.06), (0.11, 0.08)
_MOUTH_BELOW_NOSE = 0.02
# A hanging arm's grip is 0.39 below its shoulder, and a level forearm's 0.18.
_RAISED_WITHIN = 0.28


@dataclass(frozen=True, slots=True)
class Hands:
    """In pixels. Each array has a row for each such point that can be seen."""

    height: float  # of the whole body
    wrists: np.ndarray
    forearms: np.ndarray  # from the elbow to each wrist; zero if the elbow is hidden
    head: np.ndarray
    ears: np.ndarray
    nose: np.ndarray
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

        forearms = ((points[_WRISTS] - points[_ELBOWS]) * seen[_ELBOWS, None])[seen[_WRISTS]]
        head = visible(HEAD)
        head = head.mean(axis=0, keepdims=True) if len(head) else head
        # A hidden ear is behind the head, or behind the hand.
        ears = visible(_EARS) if seen[_EARS].all() else np.concatenate([visible(_EARS), head])
        wrists = visible(_WRISTS)
        return cls(height, wrists, forearms, head, ears, visible(_NOSE), visible(SHOULDERS))

    @property
    def grips(self) -> np.ndarray:
        return self.wrists + _GRIP * self.forearms

    @property
    def at_ear(self) -> float:
        """From 0 to 1. Two hands at the head more often hold binoculars, or the head."""
        each = map(self._at_ear, self.wrists, self.forearms) if len(self.ears) else ()
        other, nearest = sorted([0.0, 0.0, *each])[-2:]
        return nearest * (1 - other / 2)

    @property
    def at_mouth(self) -> float:
        mouth = self.nose + np.array([0, _MOUTH_BELOW_NOSE * self.height])
        gaps = np.linalg.norm(self.grips[:, None] - mouth, axis=-1)
        return self._is_so(gaps.min(initial=np.inf), _AT_MOUTH)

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

    def _at_ear(self, wrist: np.ndarray, forearm: np.ndarray) -> float:
        """Any part of the hand will do, as pose networks often mark a cuff for the wrist."""
        along, to_ears = forearm / (np.linalg.norm(forearm) or 1), self.ears - wrist
        hand = np.clip(to_ears @ along, 0, _HAND * self.height)[:, None] * along
        near = self._is_so(np.linalg.norm(to_ears - hand, axis=1).min(), _AT_EAR)
        aside = np.abs(self.nose[:, 0] - wrist[0]).min(initial=np.inf)
        low = self._is_so(-to_ears[:, 1].mean(), _BELOW_EARS)
        return near * (1 - low * self._is_so(aside, _UNDER_NOSE))

    def _is_so(self, pixels: float, limits: tuple[float, float]) -> float:
        surely, surely_not = limits
        return min(max((float(pixels) / self.height - surely_not) / (surely - surely_not), 0), 1)
