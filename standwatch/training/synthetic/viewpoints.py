"""Cameras as they are really mounted, from a shelf to a high ceiling."""

import numpy as np

from standwatch.risk.layouts import SHOULDERS
from standwatch.training.camera import Camera

# Share, height in metres, and distance along the floor.
_MOUNTS = (
    (0.08, (0.4, 1.0), (1.8, 4.5)),  # on a stool or a low shelf
    (0.22, (1.0, 1.8), (1.8, 6.0)),
    (0.52, (1.8, 3.2), (1.6, 7.0)),  # under a room's ceiling
    (0.13, (3.2, 7.0), (3.0, 14.0)),  # on a mast, or in a hall
    (0.05, (2.8, 5.0), (0.5, 2.0)),  # nearly overhead
)
_SIZES = ((640, 480), (640, 360), (640, 360), (360, 640))


def random_camera(rng: np.random.Generator, place: np.ndarray) -> Camera:
    """Aimed loosely at a place on the floor, so that a body there is often off centre or cut."""
    _, heights, distances = _MOUNTS[rng.choice(len(_MOUNTS), p=[mount[0] for mount in _MOUNTS])]
    bearing, distance = rng.uniform(0, 2 * np.pi), rng.uniform(*distances)
    below = place + distance * np.array([np.cos(bearing), np.sin(bearing)])
    position = np.append(below, rng.uniform(*heights))
    size = _SIZES[rng.integers(len(_SIZES))]
    fov = rng.uniform(55, 100) * min(size[0] / size[1], 1)
    target = (*(place + rng.normal(0, 0.18 * distance, 2)), rng.uniform(0.3, 1.3))
    return Camera.looking_at(position, target, fov, size, rng.normal(0, 3))


def close_camera(rng: np.random.Generator, joints: np.ndarray) -> Camera:
    """On a console, a screen or a bridge's ceiling: mostly in front, and seeing no legs."""
    left, right = joints[SHOULDERS]
    chest = (left + right) / 2
    facing = np.arctan2(*(left - right)[1::-1]) - np.pi / 2
    bearing, distance = facing + np.radians(rng.normal(0, 42)), rng.uniform(0.7, 2.2)
    offset = distance * np.array([np.cos(bearing), np.sin(bearing), rng.uniform(-0.25, 0.6)])
    # The metres of the person that the picture's height covers, with a little room over the head.
    covered, size = rng.uniform(0.7, 1.4), _SIZES[rng.integers(len(_SIZES) - 1)]
    target = chest + np.append(rng.normal(0, 0.12, 2), rng.uniform(0.36, 0.55) - covered / 2)
    fov = 2 * np.degrees(np.arctan(covered * size[0] / size[1] / 2 / np.linalg.norm(offset)))
    return Camera.looking_at(chest + offset, target, fov, size, rng.normal(0, 3))
