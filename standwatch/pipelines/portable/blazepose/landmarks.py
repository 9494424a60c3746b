"""What the landmark model's outputs say about the body in a region."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from standwatch.engines.engine import Pixels
from standwatch.pipelines.portable.blazepose.detector import body_region, sigmoid
from standwatch.pipelines.region import Region

PIXELS = Pixels(scale=1 / 255, channels_first=False)
SIZE = 256

_COCO = [0, 2, 5, 7, 8, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28]
_TRUNK = [0, 11, 12, 23, 24]
_LIMBS = [13, 14, 15, 16, 25, 26, 27, 28]
_EARS = [7, 8]
_BODY, _HIPS, _CROWN = slice(0, 33), 33, 34
_KERNEL = np.arange(-3, 4)
_CLEAR_HEAT = 0.4  # a joint with less heat is partly a guess
_OUTSIDE_WEIGHT = 0.15  # a joint out of the picture counts a little against the body
_FLESH, _SKULL = 0.025, 0.06  # how far a body reaches past its joints, in region sides


@dataclass(frozen=True, slots=True)
class Body:
    keypoints: np.ndarray  # (17, 3)
    box: np.ndarray
    region: Region  # where to look for it next
    # How clearly the heatmaps show its joints: over 0.55 if plainly right, near 0.3 if imagined.
    # The model's own presence output is often 0.99 for a lamp, or for a body read upside down.
    clarity: float


def read_body(outputs: Sequence[np.ndarray], region: Region, size: tuple[int, int]) -> Body:
    """From one crop's outputs; `size` is the picture's width and height."""
    raw, presence, _, heatmaps, _ = outputs
    raw = raw.reshape(-1, 5)  # x, y, depth, and the logits of being visible and being in the crop
    points, heat = _refined(raw[:, :2] / SIZE, heatmaps)
    points = region.to_picture(points)
    inside = ((points >= 0) & (points <= size)).all(axis=1)
    confidence = sigmoid(raw[:, 3:].min(axis=1)) * np.minimum(heat / _CLEAR_HEAT, 1) * inside
    following = body_region(points[_HIPS], points[_CROWN])

    reach = np.full((len(points), 1), _FLESH * following.side)
    reach[_EARS] = _SKULL * following.side
    corners = [(points - reach)[_BODY].min(axis=0), (points + reach)[_BODY].max(axis=0)]

    weights = np.where(inside, 1, _OUTSIDE_WEIGHT)
    parts = [np.average((heat * inside)[p], weights=weights[p]) for p in (_TRUNK, _LIMBS)]
    clarity = np.average(parts, weights=[weights[_TRUNK].mean(), weights[_LIMBS].mean()])
    return Body(
        keypoints=np.column_stack([points, confidence])[_COCO].astype(np.float32),
        box=np.clip(corners, 0, size).ravel().astype(np.float32),
        region=following,
        clarity=float(clarity * (0.75 + 0.25 * presence[0])),
    )


def _refined(points: np.ndarray, heatmaps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point moved to the middle of the heat around it, if strong, and that heat's peak."""
    side = len(heatmaps)
    cells = np.floor(points * side).astype(int)[..., None] + _KERNEL
    valid = (cells >= 0) & (cells < side)
    columns, rows = cells.clip(0, side - 1).transpose(1, 0, 2)
    joints = np.arange(len(points))[:, None, None]
    heat = sigmoid(heatmaps[rows[:, :, None], columns[:, None, :], joints])
    heat *= valid[:, 1, :, None] & valid[:, 0, None, :]
    peaks = heat.max(axis=(1, 2))
    weights = np.stack([heat.sum(axis=1), heat.sum(axis=2)], axis=1)
    middles = (weights * cells).sum(axis=2) / np.maximum(weights.sum(axis=2), 1e-9) / side
    return np.where(peaks[:, None] >= 0.5, middles, points), peaks
