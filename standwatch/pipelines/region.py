"""A turned square of a picture, and the crop of it that a network sees."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from standwatch.pipelines.images import Image, warped

_WELL_LIT = 110  # mean level that a darker crop is lifted towards
_STRONGEST_GAMMA = 0.5


@dataclass(frozen=True, slots=True)
class Region:
    x: float
    y: float
    side: float
    angle: float = 0.0  # radians clockwise from the picture's up to the crop's up

    @property
    def centre(self) -> np.ndarray:
        return np.array([self.x, self.y])

    def turned(self, degrees: float) -> "Region":
        return replace(self, angle=self.angle + math.radians(degrees))

    def scaled(self, factor: float) -> "Region":
        return replace(self, side=self.side * factor)

    def turn_to(self, other: "Region") -> float:
        """The degrees between the two regions' ups, from 0 to 180."""
        return abs(math.degrees(math.remainder(other.angle - self.angle, math.tau)))

    def to_picture(self, points: np.ndarray) -> np.ndarray:
        """Picture pixels of (..., 2) points that run from 0 to 1 across the crop."""
        return (points - 0.5) @ self._axes().T + self.centre

    def crop(self, image: Image, size: int) -> np.ndarray:
        """The square as an upright size × size picture, black past the image, lit if dark."""
        # Sampling skips pixels when it shrinks, so take twice as many and average them.
        sampled = size * 2 if self.side > size * 2 else size
        origin = self.to_picture(np.full(2, 0.5 / sampled)) - 0.5
        matrix = np.column_stack([self._axes() / sampled, origin])
        crop = warped(image, matrix, sampled, 0)
        return _lit(cv2.resize(crop, (size, size), interpolation=cv2.INTER_AREA))

    def _axes(self) -> np.ndarray:
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return self.side * np.array([[cos, -sin], [sin, cos]])


def _lit(crop: np.ndarray) -> np.ndarray:
    levels = crop[::8, ::8].mean(axis=2)
    levels = levels[levels > 0]  # not the padding
    if not levels.size or levels.mean() >= _WELL_LIT:
        return crop
    gamma = max(math.log(_WELL_LIT / 255) / math.log(levels.mean() / 255), _STRONGEST_GAMMA)
    return cv2.LUT(crop, (np.linspace(0, 1, 256) ** gamma * 255).round().astype(np.uint8))
