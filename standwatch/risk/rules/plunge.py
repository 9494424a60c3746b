"""A fall over an edge: the body speeds downwards and vanishes, and never lands in view."""

import math
from dataclasses import dataclass

import numpy as np

from standwatch.engines.manifest import Window
from standwatch.risk.brink import Brink
from standwatch.risk.events import Evidence
from standwatch.risk.kinematics import stature
from standwatch.risk.layouts import SHOULDERS
from standwatch.risk.recogniser import Reading
from standwatch.risk.rules.rule import BODY, IN_VIEW_S, ROUNDING_S, Tick
from standwatch.risk.stance import middle, standing_point

# Lengths are in body heights.
_AT_EDGE = 0.4
_LAST_S = 1.0  # of sight, in which the drop must lie
_LEAST_DROP = 0.25
# Someone who ducks behind something has stopped by the time they are lost, and a ladder is slow.
_LEAST_FINAL_SPEED, _FINAL_S = 0.7, 0.3
_GONE_AFTER_S = 1.5  # the tracker's own gaps are shorter


@dataclass(frozen=True, slots=True)
class Plunge:
    person: int
    vanished_at: float
    edge: str
    descent: float
    speed: float  # as they vanished

    @property
    def score(self) -> float:
        """Half at the least speed that counts, and towards 1 in free fall."""
        return 1 - 0.5 * (_LEAST_FINAL_SPEED / self.speed) ** 2

    def evidence(self, t: float) -> Evidence:
        measures = {"descent": self.descent, "speed": self.speed}
        return {
            **measures,
            "confirmed_s": t - self.vanished_at,
            "in_view": False,
            "edge": self.edge,
        }


class Plunges:
    """For one camera."""

    def __init__(self, brink: Brink, window: Window) -> None:
        self._brink, self._step = brink, window.seconds / window.frames
        self._vanished: dict[int, Plunge | None] = {}

    @property
    def unconfirmed(self) -> list[Plunge]:
        return [plunge for plunge in self._vanished.values() if plunge]

    def confirmed(self, tick: Tick, readings: list[Reading]) -> list[Plunge]:
        t = tick.at.t
        missing = {each.person: each for each in readings if each.unseen_s >= IN_VIEW_S / 2}
        in_view = {reading.person for reading in readings} - missing.keys()
        self._vanished = {
            person: plunge
            for person, plunge in self._vanished.items()
            if person in missing or (plunge and person not in in_view)
        }
        for person in missing.keys() - self._vanished.keys():
            # When the picture goes, everybody vanishes.
            self._vanished[person] = None if tick.is_blind else self._measure(tick, missing[person])
        due = [p for p in self.unconfirmed if t - p.vanished_at >= _GONE_AFTER_S - ROUNDING_S]
        self._vanished |= dict.fromkeys(plunge.person for plunge in due)
        return due

    def _measure(self, tick: Tick, reading: Reading) -> Plunge | None:
        window = reading.windows[BODY]
        # The frame after the last sighting may only repeat it.
        window = window[: len(window) - math.floor(reading.unseen_s / self._step + 0.5)]
        tops = {k: middle(window[k : k + 1], SHOULDERS) for k in range(len(window))}
        seen = {k: top[1] for k, top in tops.items() if top is not None}
        # Someone who runs away from the camera was larger a moment ago.
        if len(seen) < 3 or not (height := stature(window[-round(_LAST_S / self._step) :])):
            return None
        last = max(seen)
        times, levels = (np.array([*seen]) - last) * self._step, np.array([*seen.values()]) / height

        def level(ago_s: float) -> float:
            return float(np.interp(-ago_s, times, levels))

        # Coming towards a high camera also sinks in the picture, but steadily.
        drift = max(level(_LAST_S) - level(2 * _LAST_S), 0) / _LAST_S
        descent = float((levels[-1] - levels + drift * times)[times >= -_LAST_S].max())
        speed = (level(0) - level(_FINAL_S)) / _FINAL_S - drift
        if descent < _LEAST_DROP or speed < _LEAST_FINAL_SPEED:
            return None
        ends = [k + 1 for k in seen if (last - k) * self._step <= _LAST_S]
        feet = (standing_point(window[:end], reading.box) for end in ends)
        gaps = (self._brink.in_heights(each, tick.frames[-1].seen.size, height) for each in feet)
        gap = min(gaps, key=lambda gap: gap.distance)
        if gap.distance > _AT_EDGE:
            return None
        return Plunge(reading.person, tick.at.t - reading.unseen_s, gap.edge, descent, speed)
