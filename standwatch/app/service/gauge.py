"""How one camera's analysis is going, by the monotonic clock."""

import math
from collections import deque

from standwatch.app.service.status import CameraStatus, PersonStatus, Sight
from standwatch.risk.observations import Health

LEAST_FPS = 5
_OVER_S = 8.0
_OVERLOAD_SHARE = 0.1  # of frames dropped
# A camera that is set to 5 frames a second gives a little less now and then.
_SLOW_BELOW, _SLOW_UNTIL = LEAST_FPS - 0.5, LEAST_FPS - 0.2


class Gauge:
    def __init__(self, camera: str) -> None:
        self._camera = camera
        self._health: Health | None = None
        self._frames: deque[float] = deque()
        self._drops: deque[tuple[float, int]] = deque([(-math.inf, 0)])
        self._since = math.inf  # when pictures last began to come
        self._returned = -math.inf  # from its last gap
        self._slow = False
        self._delay_s = 0.0

    def see(self, now: float, health: Health, delay_s: float) -> None:
        was_lost = self._health is Health.LOST
        self._health, self._delay_s = health, delay_s
        if health is not Health.LOST:
            self._frames.append(now)
            self._since = min(self._since, now)
            self._returned = now if was_lost else self._returned
        elif not (was_lost or self._slow) and now - self._returned >= _OVER_S:
            # One gap says nothing of the rate. Gap upon gap does, and each may be too short
            # to be a fault of its own.
            self._frames.clear()
            self._since = math.inf

    def read(self, now: float, dropped: int, persons: tuple[PersonStatus, ...]) -> CameraStatus:
        """`dropped` counts from the start."""
        while self._frames and self._frames[0] < now - _OVER_S:
            self._frames.popleft()
        self._drops.append((now, dropped))
        while self._drops[1][0] < now - _OVER_S:
            self._drops.popleft()
        fps = len(self._frames) / min(max(now - self._since, 1), _OVER_S)
        if now - self._since >= _OVER_S:
            self._slow = fps < (_SLOW_UNTIL if self._slow else _SLOW_BELOW)
        overloaded = dropped - self._drops[0][1] > _OVERLOAD_SHARE * len(self._frames)
        sight: Sight = self._health.value if self._health else "starting"
        sight = "slow" if self._slow and sight == "ok" else sight
        delay_s = round(min(max(self._delay_s, 0), _OVER_S), 3)  # the wall clock may have jumped
        return CameraStatus(self._camera, sight, round(fps, 1), overloaded, delay_s, persons)
