"""Where the moving parts of a picture went in the last moments, by optical flow."""

from collections import deque
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from standwatch.pipelines.images import Image, brightness
from standwatch.risk.windows import slot_of

_TRAIL_S = 0.38  # long enough for a blow to go out and come back
_MOST_FPS = 15  # more frames would add the flow's noise to each trail's length
# Flow cannot follow a body across a longer gap, as under overload, and its errors turn back.
_LONGEST_GAP_S = 0.28
_SIDE = 192  # of a square with as many pixels as the small picture
_SPACING = 3  # between trails, in those pixels
_LEAST_LEVELS, _TIMES_NOISE = 5, 2
# Recorders repeat frames, and movement that stops and starts with them would look violent.
_REPEAT_SHARE, _LONGEST_REPEAT_S = 0.001, 0.3


@dataclass(slots=True)
class _Step:
    t: float
    grey: np.ndarray
    moved: np.ndarray  # since the step before, for each trail's cell
    flow: np.ndarray | None = None  # likewise. Worked out only when asked for


class Trails:
    """For one camera."""

    def __init__(self) -> None:
        self._steps: deque[_Step] = deque()
        self._slot = -1
        self._dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._scale = 1.0  # source pixels to one of the small picture

    def see(self, t: float, image: Image) -> None:
        if (slot := slot_of(t, _MOST_FPS)) == self._slot:
            return
        steps = self._steps
        if (slot - self._slot) / _MOST_FPS > _LONGEST_GAP_S:
            steps.clear()
        self._slot = slot
        height, width = image.shape[:2]
        self._scale = (height * width) ** 0.5 / _SIDE
        size = tuple(max(round(n / self._scale / _SPACING), 16) * _SPACING for n in (width, height))
        grey = brightness(image, size)
        if steps and steps[-1].grey.shape != grey.shape:
            steps.clear()
        change = cv2.absdiff(grey, steps[-1].grey if steps else grey)
        change = cv2.blur(change, (5, 5))[::_SPACING, ::_SPACING]
        moved = change > _LEAST_LEVELS + _TIMES_NOISE * np.median(change[::2, ::2])
        if not steps or moved.mean() >= _REPEAT_SHARE or t - steps[-1].t >= _LONGEST_REPEAT_S:
            steps.append(_Step(t, grey, moved))
        while len(steps) > 3 and steps[-1].t - steps[1].t >= _TRAIL_S:
            steps.popleft()

    @property
    def cell_area(self) -> float:
        """The source pixels that one trail stands for."""
        return (_SPACING * self._scale) ** 2

    def starts(self) -> np.ndarray:
        """(trails, 2) in source pixels. There are none until there are enough pictures."""
        steps = self._steps
        if len(steps) < 3 or steps[-1].t - steps[0].t < _TRAIL_S:
            return np.empty((0, 2))
        return np.argwhere(steps[1].moved)[:, ::-1] * _SPACING * self._scale

    def followed(self) -> np.ndarray:
        """(moments, trails, 2), from `starts` on."""
        points = [self.starts() / self._scale]
        for before, step in pairwise(self._steps):
            if step.flow is None:
                flow = self._dis.calc(before.grey, step.grey, None)  # type: ignore[call-overload]
                # What most of the picture does is the camera shaking.
                step.flow = flow - np.median(flow[::12, ::12], axis=(0, 1))
            x, y = points[-1].round().astype(int).clip(0, np.subtract(step.grey.shape, 1)[::-1]).T
            points.append(points[-1] + step.flow[y, x])
        return np.array(points) * self._scale
