"""Where to look for people who are not followed yet, at a bounded cost each second."""

import itertools
import math
from dataclasses import replace

import numpy as np

from standwatch.pipelines.portable.blazepose.foreground import Blob
from standwatch.pipelines.region import Region
from standwatch.risk.boxes import areas, intersections

_TILE_EVERY_S = 0.33
_BLOB_EVERY_S = 0.19
_SMALLEST_TILE = 120  # pixels; a smaller one holds no more detail than the tile above it
_TILE_TURNS = (0, 90, 0, -90)  # on successive sweeps, for someone who already lies there
# A turn for the blob's own region, and the size of the detector's window: often only part of a
# person differs from the background.
_BLOB_TRIES = ((0, 1.3), (180, 2.5), (0, 1.8))


def _covering(size: tuple[int, int], side: float) -> list[Region]:
    """Squares that cover the picture and overlap by a quarter or more."""
    xs, ys = (
        np.linspace(side / 2, length - side / 2, math.ceil((length - side) / (0.75 * side)) + 1)
        if length > side
        else [length / 2]
        for length in size
    )
    return [Region(float(x), float(y), side) for y in ys for x in xs]


class Search:
    def __init__(self, size: tuple[int, int]) -> None:
        whole = _covering(size, max(size))
        coarse, fine = (
            _covering(size, max(share * math.sqrt(size[0] * size[1]), _SMALLEST_TILE))
            for share in (0.6, 0.3)
        )
        self._opening = whole + coarse
        sweeps = [
            itertools.cycle([tile.turned(turn) for turn in _TILE_TURNS for tile in level])
            for level in (whole, coarse, fine)
        ]
        self._tiles = (next(sweeps[level]) for level in itertools.cycle((1, 2, 1, 0, 1, 2)))
        self._tries = itertools.cycle(_BLOB_TRIES)
        self._next_blob = 0
        self._tiled = self._blobbed = -math.inf

    def plan(
        self, t: float, blobs: list[Blob], followed: list[np.ndarray]
    ) -> tuple[list[Region], list[Region]]:
        """Windows for the detector, and regions for the landmark model."""
        windows, self._opening, regions = self._opening, [], []
        if t - self._tiled >= _TILE_EVERY_S:
            self._tiled = t
            windows.append(next(self._tiles))
        strays = [blob for blob in blobs if blob.moving and not _explained(blob, followed)]
        if strays and t - self._blobbed >= _BLOB_EVERY_S:
            self._blobbed = t
            turn, widening = next(self._tries)
            # The largest always, and the others in turn.
            self._next_blob += 1
            for index in sorted({0, self._next_blob % len(strays)}):
                region = strays[index].region
                upright = replace(region, angle=0.0)
                windows.append(upright.scaled(widening))
                regions.append(region.turned(turn if upright.turn_to(region) > 45 else 0))
        return windows, regions


def _explained(blob: Blob, followed: list[np.ndarray]) -> bool:
    covered = intersections(blob.box[None], np.reshape(followed, (-1, 4))).sum()
    return bool(covered > 0.5 * areas(blob.box))
