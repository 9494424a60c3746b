"""A camera's picture, in RGB or as it was decoded, and RGB cut from either.

Networks read a small part of a large picture, so only that part's colours are converted.
"""

from dataclasses import dataclass

import cv2
import numpy as np

_NEUTRAL = 128


@dataclass(frozen=True, slots=True)
class Planar:
    """Y, and U and V at half its width and height. `np.asarray` gives all of it in RGB."""

    planes: tuple[np.ndarray, ...]
    to_rgb: np.ndarray  # (3, 4) affine

    @property
    def shape(self) -> tuple[int, ...]:
        return *self.planes[0].shape, 3

    def __array__(self, dtype: object = None, copy: object = None) -> np.ndarray:
        return resized(self, (self.shape[1], self.shape[0]))


Image = np.ndarray | Planar  # upright and read-only; an array is (height, width, 3) RGB


def yuv_to_rgb(red_share: float, blue_share: float, full_range: bool) -> np.ndarray:
    """The matrix for a standard in which red and blue have these shares of the brightness."""
    red, blue = np.array([1, 0, 2 - 2 * red_share]), np.array([1, 2 - 2 * blue_share, 0])
    green = ((1, 0, 0) - red_share * red - blue_share * blue) / (1 - red_share - blue_share)
    matrix = np.array([red, green, blue]) * 255 / (255 if full_range else np.array([219, 224, 224]))
    black = 0 if full_range else 16, _NEUTRAL, _NEUTRAL
    return np.column_stack([matrix, -matrix @ black]).astype(np.float32)


def resized(image: Image, size: tuple[int, int], how: int = cv2.INTER_LINEAR) -> np.ndarray:
    if isinstance(image, np.ndarray):
        return cv2.resize(image, size, interpolation=how)
    planes = [cv2.resize(plane, size, interpolation=how) for plane in image.planes]
    return cv2.transform(cv2.merge(planes), image.to_rgb)


def brightness(image: Image, size: tuple[int, ...]) -> np.ndarray:
    """A small grey copy. Each pixel is a mean of some, to quiet noise."""
    pixels = image if isinstance(image, np.ndarray) else image.planes[0]
    doubled = cv2.resize(pixels, (2 * size[0], 2 * size[1]))
    small = cv2.resize(doubled, size, interpolation=cv2.INTER_AREA)
    return small if small.ndim == 2 else cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)


def warped(
    image: Image, to_source: np.ndarray, side: int | tuple[int, int], outside: int
) -> np.ndarray:
    """A part whose pixels are at `to_source`, an affine map. Past the picture it is that grey."""
    size = (side, side) if isinstance(side, int) else side

    def warp(pixels: np.ndarray, matrix: np.ndarray, border: float) -> np.ndarray:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(pixels, matrix, size, flags=flags, borderValue=(border,) * 3)

    if isinstance(image, np.ndarray):
        return warp(image, to_source, outside)
    (y, u, v), (gain, _, weight, offset) = image.planes, image.to_rgb[0].tolist()
    grey = (outside - offset - weight * _NEUTRAL) / gain
    halved = to_source / 2 - (0, 0, 0.25)
    planes = [warp(y, to_source, grey), warp(u, halved, _NEUTRAL), warp(v, halved, _NEUTRAL)]
    return cv2.transform(cv2.merge(planes), image.to_rgb)
