"""What the detector's outputs say about the bodies in a region. It finds them by their heads."""

import math
from collections.abc import Sequence

import numpy as np

from standwatch.engines.engine import Pixels
from standwatch.pipelines.region import Region
from standwatch.risk.boxes import iou

PIXELS = Pixels(scale=2 / 255, offset=-1.0, channels_first=False)
SIZE = 224

_LEAST_SCORE = 0.4  # low, since the landmark model has the last word
_SAME_HEAD_IOU = 0.3
_BODY_MARGIN = 1.25  # what the landmark model was trained with


def _anchors(stride: int, per_cell: int) -> np.ndarray:
    middles = np.arange(stride / 2, SIZE, stride)
    return np.stack(np.meshgrid(middles, middles), axis=-1).reshape(-1, 2).repeat(per_cell, axis=0)


_ANCHORS = np.concatenate([_anchors(8, 2), _anchors(16, 2), _anchors(32, 6)])


def read_regions(outputs: Sequence[np.ndarray], window: Region) -> list[Region]:
    """The region of each body in one crop, the surest first."""
    offsets, logits = outputs
    scores = sigmoid(logits[:, 0])
    found = np.flatnonzero(scores >= _LEAST_SCORE)
    found = found[np.argsort(-scores[found])]
    pairs, scores = offsets[found].reshape(-1, 6, 2), scores[found]
    points = pairs + _ANCHORS[found, None]
    heads = np.hstack([points[:, 0] - pairs[:, 1] / 2, points[:, 0] + pairs[:, 1] / 2])
    same = (iou(heads, heads) > _SAME_HEAD_IOU) | np.eye(len(heads), dtype=bool)
    regions, free = [], np.ones(len(heads), bool)
    while free.any():
        group = same[free.argmax()] & free
        free &= ~group
        hips, crown = np.average(points[group, 2:4], axis=0, weights=scores[group])
        regions.append(body_region(*window.to_picture(np.array([hips, crown]) / SIZE)))
    return regions


def body_region(hips: np.ndarray, crown: np.ndarray) -> Region:
    """From BlazePose's two points: mid-hip, and one past the head on the body's circle."""
    dx, dy = (float(d) for d in crown - hips)
    side = 2 * math.hypot(dx, dy) * _BODY_MARGIN
    return Region(float(hips[0]), float(hips[1]), side, math.atan2(dx, -dy))


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)  # this form cannot overflow
