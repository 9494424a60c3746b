"""Geometry of (left, top, right, bottom) boxes."""

from collections.abc import Mapping

import numpy as np

_SAME_BODY_IOU = 0.55


def areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])


def centres(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def long_sides(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., 2:] - boxes[..., :2]).max(axis=-1)


def enclosing(boxes: np.ndarray) -> np.ndarray:
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def grown(boxes: np.ndarray, margin: float) -> np.ndarray:
    """By a share of their own sides, on every side."""
    reach = margin * (boxes[..., 2:] - boxes[..., :2])
    return boxes + np.concatenate([-reach, reach], axis=-1)


def holds(boxes: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(boxes, points)."""
    return ((points >= boxes[:, None, :2]) & (points <= boxes[:, None, 2:])).all(axis=-1)


def intersections(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The area shared by each pair, (len(first), len(second))."""
    low = np.maximum(first[:, None, :2], second[None, :, :2])
    high = np.minimum(first[:, None, 2:], second[None, :, 2:])
    sides = np.maximum(high - low, 0)
    return sides[..., 0] * sides[..., 1]


def iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    shared = intersections(first, second)
    return shared / np.maximum(areas(first)[:, None] + areas(second) - shared, 1e-9)


def containment(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each pair, the share of the smaller box that lies inside the other."""
    smaller = np.minimum(areas(first)[:, None], areas(second))
    return intersections(first, second) / np.maximum(smaller, 1e-9)


def touching_groups(boxes: np.ndarray) -> np.ndarray:
    """(groups, boxes): the boxes that are joined by a chain of overlaps."""
    touches, first = intersections(boxes, boxes) > 0, np.arange(len(boxes))
    while (touches & (first != first[:, None])).any():
        first = np.where(touches, first, first[:, None]).min(axis=1)
    return first == np.unique(first)[:, None]


def is_one_body(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two boxes are the same person, detected twice."""
    return bool(iou(first[None], second[None])[0, 0] > _SAME_BODY_IOU)


def same_place(first: np.ndarray, second: np.ndarray) -> float:
    """Above 0, and up to 1, if two boxes could hold one body before and after it moved."""
    small, large = sorted(float(long_sides(box)) for box in (first, second))
    if small < 0.4 * large:
        return 0.0
    return max(1 - float(np.linalg.norm(centres(first) - centres(second))) / (0.7 * large + 1), 0)


def likeliest(box: np.ndarray, candidates: Mapping[int, np.ndarray]) -> int | None:
    """The key of the box that is most in the same place, if any is."""
    nearness = {key: same_place(other, box) for key, other in candidates.items()}
    return max(nearness, key=nearness.__getitem__) if any(nearness.values()) else None
