"""What a camera's picture looks like with nobody in it, on a coarse grid."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from standwatch.pipelines.images import Image
from standwatch.pipelines.views import coarse
from standwatch.risk.boxes import grown

_CELLS = 120  # along the long side
_LEARNED_EVERY_S, _SETTLES_S = 0.4, 2.0
_LEAST_LEVELS, _TIMES_NOISE = 10, 4
_LEAST_NEW = 0.08  # the share of a box's cells that must differ for it to hold someone
_MARGIN = 0.1  # of a box's sides, for the limbs and the shadow outside it
_JOINED = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, slots=True)
class Foreground:
    """The cells that differ from the scenery."""

    cells: np.ndarray
    learned: np.ndarray
    scale: float  # cells to a pixel

    def is_scenery(self, box: np.ndarray) -> bool:
        """Whether the box is known to hold nothing new."""
        inside = _cells_of(box, self.scale, 0)
        learned = self.learned[inside]
        changed = np.count_nonzero(self.cells[inside])
        return bool(2 * learned.sum() > learned.size and changed < _LEAST_NEW * learned.sum())

    def shapes(self, outside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The box and the area of each connected shape outside some boxes, in pixels."""
        cells = self.cells.astype(np.uint8)
        for box in outside:
            cells[_cells_of(box, self.scale, _MARGIN)] = 0
        joined = cv2.morphologyEx(cells, cv2.MORPH_CLOSE, _JOINED)
        stats = cv2.connectedComponentsWithStats(joined)[2][1:].astype(np.float32)
        boxes = np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])
        return boxes / self.scale, stats[:, 4] / self.scale**2


class Scenery:
    """For one camera. It follows the light and the furniture, but never learns a person."""

    def __init__(self) -> None:
        self._grid: np.ndarray = np.empty(0)
        self._learned: np.ndarray = np.empty(0, bool)  # False where someone has always been
        self._learned_at: float | None = None

    def learn(self, t: float, image: Image, occupied: Iterable[np.ndarray]) -> None:
        if self._learned_at is None:  # those in the first frame are not yet known for people
            self._learned_at = t
        if t - self._learned_at < _LEARNED_EVERY_S:
            return
        grid, scale = self._sampled(image)
        rate = 1 - math.exp((self._learned_at - t) / _SETTLES_S)
        rates = np.where(self._learned, rate, 1).astype(np.float32)
        for box in occupied:
            rates[_cells_of(box, scale, _MARGIN)] = 0
        self._grid += (grid - self._grid) * rates[..., None]
        self._learned |= rates > 0
        self._learned_at = t

    def foreground(self, image: Image) -> Foreground:
        grid, scale = self._sampled(image)
        levels = np.maximum.reduce(cv2.split(cv2.absdiff(grid, self._grid))) * self._learned
        # Most of a picture is scenery, so the usual difference is noise, or a change of light.
        noise = float(np.median(levels[::3, ::3]))
        return Foreground(levels >= _LEAST_LEVELS + _TIMES_NOISE * noise, self._learned, scale)

    def _sampled(self, image: Image) -> tuple[np.ndarray, float]:
        grid = coarse(image, _CELLS, 3).astype(np.float32)
        if grid.shape != self._grid.shape:
            self._grid, self._learned = np.zeros_like(grid), np.zeros(grid.shape[:2], bool)
        return grid, _CELLS / max(image.shape[:2])


def _cells_of(box: np.ndarray, scale: float, margin: float) -> tuple[slice, slice]:
    left, top, right, bottom = (grown(box, margin) * scale).clip(0).tolist()
    return slice(int(top), math.ceil(bottom)), slice(int(left), math.ceil(right))
