"""How a person's box has moved. Where joints are garbled, the box still holds the body."""

import math
from collections import deque

import numpy as np

from standwatch.risk.boxes import centres, long_sides
from standwatch.risk.recogniser import Reading

_REMEMBERED_S, _LAST_S = 4.0, 0.9
_SPEED_TICKS, _LEAST_SPAN_S = 2, 0.3
# Lengths are in body heights. Within _LAST_S, nobody sits down or takes the stairs so far.
_DROP, _DROP_BEFORE_LOSS = 0.5, 0.4
_DROP_COUNTS_S, _BACK_UP = 2.5, 0.2  # unless it comes back this near to where it was
_WHOLE_BOX = 0.1  # by which its foot must sink too. One that only shrinks is behind something
_CLEAR_OF_BORDER = 0.1  # or they may have walked out under the camera
_SHORTER = 0.1
_SCRAP = 0.55  # of its sides


class Outline:
    def __init__(self) -> None:
        self._seen: deque[tuple[float, list[float]]] = deque()
        self._dropped_at, self._risen_above = -math.inf, 0.0
        self._top_sank = self._foot_sank = self._height = 0.0

    def see(self, t: float, reading: Reading) -> None:
        t -= reading.unseen_s
        if self._seen and t < self._seen[-1][0] + 1e-6:
            return
        self._seen.append((t, reading.box.tolist()))
        while t - self._seen[0][0] > _REMEMBERED_S:
            self._seen.popleft()
        left, top, right, bottom = zip(*self._last_boxes(), strict=True)
        self._height = max(1, *(low - high for high, low in zip(top, bottom, strict=True)))
        self._top_sank = (top[-1] - min(top)) / self._height
        self._foot_sank = (bottom[-1] - bottom[0]) / self._height
        if self._sank(_DROP) and right[-1] - left[-1] >= right[0] - left[0]:
            self._dropped_at, self._risen_above = t, min(top) + _BACK_UP * self._height
        elif top[-1] < self._risen_above:
            self._dropped_at = -math.inf

    def speed(self) -> float:
        """Of the head coming down, or of the middle as it does; in body heights a second."""
        times, boxes = map(np.array, zip(*self._seen, strict=True))
        height = max(long_sides(boxes).max(), 1)
        padded = np.pad(boxes, ((1, 1), (0, 0)), "edge")  # SciPy's filter costs 30 MB to import
        boxes = np.median([padded[:-2], boxes, padded[2:]], axis=0)
        later = np.minimum(np.arange(len(times)) + _SPEED_TICKS, len(times) - 1)
        moved = boxes[later] - boxes
        sunk = moved[:, 1]
        moved = np.maximum(sunk, np.linalg.norm(centres(moved), axis=1) * (sunk > 0))
        return float((moved / np.maximum(times[later] - times, _LEAST_SPAN_S)).max() / height)

    def is_low(self) -> bool:
        """Whether its top is well under where it lately was."""
        boxes = np.array([box for _, box in self._seen])
        return bool(boxes[-1, 1] - boxes[:, 1].min() >= _DROP_BEFORE_LOSS * long_sides(boxes).max())

    def has_just_dropped(self, t: float) -> bool:
        return t - self._dropped_at < _DROP_COUNTS_S

    def was_lost_dropping(self, t: float, picture_height: int) -> bool:
        is_inside = picture_height - self._seen[-1][1][3] >= _CLEAR_OF_BORDER * self._height
        return is_inside and (self.has_just_dropped(t) or self._sank(_DROP_BEFORE_LOSS))

    def ends_in_a_scrap(self) -> bool:
        """Whether it shrank both ways where it stood. A falling body never gets much narrower."""
        boxes = np.array(self._last_boxes())
        sides = boxes[:, 2:] - boxes[:, :2]
        return self._foot_sank < _WHOLE_BOX and bool((sides[-1] < _SCRAP * sides.max(axis=0)).all())

    def _sank(self, depth: float) -> bool:
        """It got shorter too, unlike someone who runs towards a high camera."""
        return self._top_sank >= depth and _WHOLE_BOX <= self._foot_sank < self._top_sank - _SHORTER

    def _last_boxes(self) -> list[list[float]]:
        return [box for t, box in self._seen if self._seen[-1][0] - t <= _LAST_S]
