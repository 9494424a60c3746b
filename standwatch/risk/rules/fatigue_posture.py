"""What one person's body says about sleep: its posture, and whether it is slumped and still."""

from collections import deque

import numpy as np

from standwatch.risk.kinematics import stature
from standwatch.risk.layouts import HEAD, SHOULDERS, WRISTS
from standwatch.risk.recogniser import Reading
from standwatch.risk.rules.rule import ACTIONS

# To sag in a chair is not a change of posture: it is how people fall asleep.
POSTURES = ("walk", "lie", "sit", "stand")
SLUMPED = "slumped"

_SURE, _SETTLED_S = 0.6, 2.0
# In body heights: within a window for the head and shoulders, and for a hand; and between postures.
_STIRRED, _REACHED, _SHIFTED = 0.04, 0.08, 0.08
_SHIFTED_WITHIN_S = 8.0
# Shoulders that go so far up or aside have changed posture, whatever the network makes of it.
_RISEN, _GONE_ASIDE = 0.15, 0.4


class PostureWatch:
    def __init__(self, t: float) -> None:
        self.name: str | None = None
        self.since = t  # unchanged
        self.slumped = self.moving = False
        self._next: tuple[str, float] | None = None
        self._places: deque[tuple[float, np.ndarray]] = deque()

    def see(self, t: float, reading: Reading) -> None:
        scores, window = reading.scores[ACTIONS], reading.windows[ACTIONS]
        height = stature(window) or float(reading.box[3] - reading.box[1])
        third = len(window) // 3
        before, now = _medians(window[:third]), _medians(window[-third:])
        travel = np.nan_to_num(np.linalg.norm(now - before, axis=1)) / max(height, 1)
        self.moving = bool(
            np.sort(travel[HEAD + SHOULDERS])[-2] > _STIRRED or travel[WRISTS].max() > _REACHED
        )
        self.slumped = scores[SLUMPED] >= (1 - _SURE if self.slumped else _SURE)
        if not np.isnan(now[SHOULDERS]).any():
            self._places.append((t, now[SHOULDERS].mean(axis=0)))
        while self._places and t - self._places[0][0] > _SHIFTED_WITHIN_S:
            self._places.popleft()

        if self._has_got_up(t, height):
            self.since = t
            self._places.clear()

        name = next((name for name in POSTURES if scores[name] >= _SURE), None)
        if name is None or name == self.name:
            self._next = None
        elif not self._next or self._next[0] != name:
            self._next = name, t
        elif t - self._next[1] >= _SETTLED_S:
            # With the legs behind a console the network may change its mind, and the body not move.
            if self.name and self._shift() > _SHIFTED * height:
                self.since = t
            self.name, self._next = name, None

    def _has_got_up(self, t: float, height: float) -> bool:
        before = [place for when, place in self._places if t - when > 2 * _SETTLED_S]
        now = [place for when, place in self._places if t - when <= _SETTLED_S]
        if not before or not now:
            return False
        aside, down = (np.array(now) - np.median(before, axis=0)).T / max(height, 1)
        return bool(((-down > _RISEN) | (np.abs(aside) > _GONE_ASIDE)).all())

    def _shift(self) -> float:
        places = [place for _, place in self._places]
        return float(np.linalg.norm(np.ptp(places, axis=0))) if places else 0.0


def _medians(skeletons: np.ndarray) -> np.ndarray:
    """(joints, 2); NaN for a joint that was mostly hidden."""
    seen = skeletons[..., 2] > 0
    counts = seen.sum(axis=0)
    ordered = np.sort(np.where(seen[..., None], skeletons[..., :2], np.inf), axis=0)
    middle = ordered[counts // 2, np.arange(len(counts))]
    return np.where((2 * counts > len(skeletons))[:, None], middle, np.nan)
