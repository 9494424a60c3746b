"""Whether a camera that gives pictures can see anything with them."""

import math
from collections import deque

import cv2
import numpy as np

from standwatch.pipelines.images import Image
from standwatch.pipelines.views import coarse
from standwatch.risk.observations import Health

_JUDGED_EVERY_S = 0.5
# A cell has detail if it differs from its neighbours. Even a bare room gives it to a quarter.
_CELLS, _DETAIL_LEVELS, _LEAST_DETAILED = 32, 3, 0.05
_MARGIN = 0.12  # of the height, at the top and bottom, where cameras write their name and clock
_DARK = 30  # a median level
# An encoder repeats a still room's picture exactly, until a key frame brings fresh noise. So a
# freeze needs proof: a key frame that brings none, or noise in every frame that stops dead.
_FROZEN_AFTER_S, _UNPROVEN_AFTER_S = 7.0, 300.0
# It also goes on refining a frozen picture, by less than these levels.
_MEAN_CHANGE, _LARGEST_CHANGE = 0.1, 12
_SAMPLED = 64  # pixels along the long side
_LONE_CHANGE_S = 12.0  # one change of a frozen picture after so long is its hiccup, and not a thaw
_KEY_LAGS_S = 1.0  # behind the news of it, in a stream without timestamps
_NOISY_FOR_S, _NOISE_LAPSES_S = 3.0, 1.0
_REGIONS, _LEAST_NOISE = (4, 4), 0.05  # levels, in three quarters of them
_PANNED, _RELIT = 0.5, 2  # sampled pixels, and levels


class PictureHealth:
    """For one camera."""

    def __init__(self) -> None:
        self._judged_at, self._sight = -math.inf, Health.OK
        self._new_at = self._changed_at = 0.0
        self._proven_at = math.inf
        self._sample: np.ndarray = np.empty(0)
        self._noise = _Noise()

    def judge(self, t: float, image: Image, shows_people: bool, after_key: bool = True) -> Health:
        """`after_key`: whether this is a key frame, or the first that is analysed after one."""
        before, self._sample = self._sample, coarse(image, _SAMPLED, 1)[..., 1].astype(np.int16)
        if before.shape != self._sample.shape:
            before, self._noise = self._sample + _LARGEST_CHANGE, _Noise()
        if _is_change(levels := np.abs(self._sample - before)):
            self._noise.see(t, self._sample, levels)
            if t - self._changed_at < _LONE_CHANGE_S or t - self._proven_at < _KEY_LAGS_S:
                self._new_at, self._proven_at = t, math.inf
            self._changed_at = t
        elif after_key or (
            t - self._new_at >= _FROZEN_AFTER_S and self._noise.stopped_dead(self._new_at)
        ):
            self._proven_at = min(self._proven_at, t)
        if shows_people:
            self._sight = Health.OK
        elif t - self._judged_at >= _JUDGED_EVERY_S:
            self._judged_at, self._sight = t, _sight(image)
        wait = _FROZEN_AFTER_S if self._proven_at <= t else _UNPROVEN_AFTER_S
        frozen = self._sight is Health.OK and t - self._new_at >= wait
        return Health.FROZEN if frozen else self._sight


class _Noise:
    """The last frames in which the whole picture stirred. A "smart" codec lets none through."""

    def __init__(self) -> None:
        self._frames: deque[tuple[float, np.ndarray]] = deque()

    def see(self, t: float, sample: np.ndarray, levels: np.ndarray) -> None:
        regions = cv2.resize(levels.astype(np.float32), _REGIONS, interpolation=cv2.INTER_AREA)
        if np.count_nonzero(regions >= _LEAST_NOISE) < 0.75 * regions.size:
            return
        if self._frames and t - self._frames[-1][0] > _NOISE_LAPSES_S:
            self._frames.clear()
        self._frames.append((t, sample))
        while len(self._frames) > 1 and t - self._frames[1][0] >= _NOISY_FOR_S:
            self._frames.popleft()

    def stopped_dead(self, t: float) -> bool:
        """Noise leaves the picture where it was. A pan or a change of light does not."""
        if not self._frames:
            return False
        (began, first), (ended, last) = self._frames[0], self._frames[-1]
        if ended - began < _NOISY_FOR_S or t - ended > _NOISE_LAPSES_S:
            return False
        shift, _ = cv2.phaseCorrelate(first.astype(np.float32), last.astype(np.float32))
        return math.hypot(*shift) < _PANNED and abs(np.median(last - first)) < _RELIT


def _is_change(levels: np.ndarray) -> bool:
    return bool(levels.mean() >= _MEAN_CHANGE or levels.max() >= _LARGEST_CHANGE)


def _sight(image: Image) -> Health:
    cells = coarse(image, _CELLS, 16)
    margin = round(_MARGIN * len(cells))
    grey = cv2.cvtColor(cells[margin : len(cells) - margin], cv2.COLOR_RGB2GRAY).astype(np.float32)
    detailed = np.abs(grey - cv2.blur(grey, (3, 3)))[1:-1, 1:-1] >= _DETAIL_LEVELS
    if np.count_nonzero(detailed) >= _LEAST_DETAILED * detailed.size:
        return Health.OK
    return Health.DARK if np.median(grey) < _DARK else Health.COVERED
