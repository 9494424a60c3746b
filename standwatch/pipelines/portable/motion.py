"""Where a picture has just changed, on a coarse grid."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from standwatch.pipelines.images import Image
from standwatch.pipelines.views import coarse

_CELLS = 80  # along the long side
_FEWEST_CELLS, _LEAST_LEVELS = 3, 10
_STILL_LEVELS, _STILL_SHARE = 6, 0.06  # of the mean level, as in the dark a body changes little
_WIDESPREAD = 0.1
_NEAR = np.ones((7, 7), np.uint8)
# Curtains, screens and noise change all the time, so a cell is judged against its own habit.
_HABIT_S, _TIMES_HABIT = 2.0, 3
_FORGOTTEN_S = 1.1  # after a longer gap, a change says nothing of a habit


@dataclass(frozen=True, slots=True)
class Moved:
    cells: np.ndarray
    scale: float  # cells to a pixel
    stirred: np.ndarray  # the cells that changed by more than noise, whatever their habit

    @property
    def is_widespread(self) -> bool:
        """As when a light comes on, or the camera turns."""
        return int(np.count_nonzero(self.cells)) > _WIDESPREAD * self.cells.size

    def without(self, boxes: Iterable[Sequence[float]]) -> "Moved":
        cells = self.cells.copy()
        for box in boxes:
            cells[self._cells_of(box)] = False
        return Moved(cells, self.scale, self.stirred)

    def shows_in(self, box: Sequence[float]) -> bool:
        return int(np.count_nonzero(self.cells[self._cells_of(box)])) >= _FEWEST_CELLS

    def is_still_in(self, box: Sequence[float]) -> bool:
        return not self.stirred[self._cells_of(box)].any()

    def patches(self) -> list[list[float]]:
        """A box round each group of cells that are near to each other."""
        if np.count_nonzero(self.cells) < _FEWEST_CELLS:
            return []
        joined = cv2.dilate(self.cells.view(np.uint8), _NEAR)
        count, groups, stats, _ = cv2.connectedComponentsWithStats(joined)
        left, top, width, height, _ = stats[
            np.bincount(groups[self.cells], minlength=count) >= _FEWEST_CELLS
        ].T
        return (np.column_stack([left, top, left + width, top + height]) / self.scale).tolist()

    def _cells_of(self, box: Sequence[float]) -> tuple[slice, slice]:
        left, top, right, bottom = (max(int(edge * self.scale), 0) for edge in box)
        return slice(top, bottom + 1), slice(left, right + 1)


class Motion:
    """For one camera."""

    def __init__(self) -> None:
        self._t = 0.0
        self._grid: np.ndarray = np.empty(0)
        self._habit: np.ndarray = np.empty(0)

    def cells(self, t: float, image: Image) -> Moved:
        grid = coarse(image, _CELLS, 4)
        if grid.shape != self._grid.shape or t - self._t > _FORGOTTEN_S:
            self._grid, self._habit = grid, np.zeros(grid.shape[:2], np.float32)
        change = np.maximum.reduce(cv2.split(cv2.absdiff(grid, self._grid)))
        moved = change >= _LEAST_LEVELS + _TIMES_HABIT * self._habit
        self._habit += (change - self._habit) * (1 - math.exp((self._t - t) / _HABIT_S))
        self._t, self._grid = t, grid
        stirred = change > min(_STILL_LEVELS, _STILL_SHARE * cv2.mean(grid)[1])
        return Moved(moved, _CELLS / max(image.shape[:2]), stirred)
