"""Seeded inputs that need no data, for comparing two forms of one network."""

import cv2
import numpy as np


def invented_windows(shape: tuple[int, ...], count: int) -> np.ndarray:
    """Joints that drift by about as much as a body's, a tenth of them hidden."""
    random = np.random.default_rng(0)
    channels, frames, joints = shape
    windows = random.normal(0, 0.2, (count, channels, 1, joints))
    windows = windows + random.normal(0, 0.02, (count, *shape)).cumsum(axis=2)
    windows[:, -1] = 1
    return (windows * (random.random((count, 1, frames, joints)) > 0.1)).astype(np.float32)


def invented_pictures(shape: tuple[int, ...], count: int) -> np.ndarray:
    """Blotches of colour, as (count, 3, height, width) from 0 to 1."""
    _, height, width = shape
    coarse = np.random.default_rng(0).random((count, 12, 16, 3), np.float32)
    pictures = np.stack([cv2.resize(picture, (width, height)) for picture in coarse])
    return np.ascontiguousarray(pictures.transpose(0, 3, 1, 2))


def invented_clips(shape: tuple[int, ...], count: int) -> np.ndarray:
    """One picture fading into another, as (count, frames, 3, height, width)."""
    first, last = np.split(invented_pictures(shape[1:], 2 * count)[:, None], 2)
    shares = np.linspace(0, 1, shape[0], dtype=np.float32).reshape(-1, 1, 1, 1)
    return first + (last - first) * shares


INVENTORS = {
    "pose": invented_pictures,
    "detect": invented_pictures,
    "skeleton": invented_windows,
    "clip": invented_clips,
}
