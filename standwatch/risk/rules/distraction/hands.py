"""Where one skeleton's hands are, against its head."""

from dataclasses import dataclass
from operator import mul

import numpy as np

from standwatch.risk.kinematics import stature
from standwatch.risk.layouts import HEAD, SHOULDERS, WRISTS
from standwatch.risk.windows import SEEN

_NOSE, _EARS, _ELBOWS = [0], [3, 4], [7, 8]
_GRIP = 0.45  # what a hand holds lies this many forearms beyond its wrist

# Lengths are in body heights. A pair is where something is surely so, and where it surely is not.
_HAND = 0.12  # with what sticks out of it
_AT_EAR, _AT_MOUTH = (0.06, 0.10), (0.05, 0.10)
# A wrist that props up a chin is straight under the nose, and well below the ears.
_UNDER_NOSE, _BELOW_EARS = (0.03, 0.06), (0.11, 0.08)
# In a call the forearm stands up from its elbow. A wrist at ear level holds a brow or binoculars.
_ABOVE_ELBOW, _WRIST_UNDER_EAR = (0.07, 0.03), (0.045, 0.015)
_FOREARM, _ON_FOREARM = 0.2, 0.06  # its length, and half its width, with room for error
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

        forearms = ((points[WRISTS] - points[_ELBOWS]) * seen[_ELBOWS, None])[seen[WRISTS]]
        head = visible(HEAD)
        head = head.mean(axis=0, keepdims=True) if len(head) else head
        # A hidden ear is behind the head, or behind the hand.
        ears = visible(_EARS) if seen[_EARS].all() else np.concatenate([visible(_EARS), head])
        wrists = visible(WRISTS)
        return cls(height, wrists, forearms, head, ears, visible(_NOSE), visible(SHOULDERS))

    @property
    def grips(self) -> np.ndarray:
        return self.wrists + _GRIP * self.forearms

    @property
    def at_ear(self) -> float:
        """From 0 to 1. Two hands at the head more often hold binoculars, or the head."""
        if not len(self.ears) or not len(self.wrists):
            return 0.0
        touching = list(map(self._touches_ear, self.wrists, self.forearms))
        posed = map(self._is_posed_for_a_call, self.wrists, self.forearms)
        other = min(touching) if len(touching) == 2 else 0
        return max(map(mul, touching, posed)) * (1 - other)

    @property
    def beside_face(self) -> float:
        """Body heights from the face's middle to the higher wrist, towards its elbow's side."""
        if not len(self.head) or not len(self.wrists):
            return 0.0
        higher = self.wrists[:, 1].argmin()
        wrist, elbow = self.wrists[higher, 0], (self.wrists - self.forearms)[higher, 0]
        face = (self.nose if len(self.nose) else self.head)[0, 0]
        side = np.sign(elbow - (self.shoulders[:, 0].mean() if len(self.shoulders) else face))
        return float(side * (wrist - face)) / self.height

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

    def has_wrist_on_raised_forearm_of(self, earlier: "Hands") -> bool:
        """Whether a wrist is now somewhere down the forearm that was then the higher."""
        raised = earlier.wrists[:, 1].argmin()
        offsets, down = self.wrists - earlier.wrists[raised], -earlier.forearms[raised]
        return _gap_to_line(offsets, down, _FOREARM * self.height) <= _ON_FOREARM * self.height

    def _touches_ear(self, wrist: np.ndarray, forearm: np.ndarray) -> float:
        """Any part of the hand will do, as pose networks often mark a cuff for the wrist."""
        return self._is_so(_gap_to_line(self.ears - wrist, forearm, _HAND * self.height), _AT_EAR)

    def _is_posed_for_a_call(self, wrist: np.ndarray, forearm: np.ndarray) -> float:
        below = wrist[1] - self.ears[:, 1].mean()
        aside = np.abs(self.nose[:, 0] - wrist[0]).min(initial=np.inf)
        props_chin = self._is_so(below, _BELOW_EARS) * self._is_so(aside, _UNDER_NOSE)
        upright = self._is_so(-forearm[1], _ABOVE_ELBOW) * self._is_so(below, _WRIST_UNDER_EAR)
        return upright * (1 - props_chin)

    def _is_so(self, pixels: float, limits: tuple[float, float]) -> float:
        surely, surely_not = limits
        return min(max((float(pixels) / self.height - surely_not) / (surely - surely_not), 0), 1)


def _gap_to_line(points: np.ndarray, direction: np.ndarray, length: float) -> float:
    """From the nearest of the points to a line of that length from the origin."""
    along = direction / (np.linalg.norm(direction) or 1)
    feet = np.clip(points @ along, 0, length)[:, None] * along
    return float(np.linalg.norm(points - feet, axis=1).min())
