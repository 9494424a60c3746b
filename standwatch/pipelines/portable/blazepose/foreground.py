"""What differs from the empty scene, worked out on a small copy of the picture."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from standwatch.pipelines.images import Image, resized
from standwatch.pipelines.portable.blazepose.landmarks import Body
from standwatch.pipelines.region import Region
from standwatch.risk.boxes import enclosing, iou
from standwatch.risk.layouts import COCO17

_LONG_SIDE = 192
# In logarithms a change is a ratio, the same by day and at dusk. The offset quietens noise.
_LOG_LEVELS = np.log(np.arange(256, dtype=np.float32) + 24)
_CHANGE = 0.22  # more than most soft shadows
_RECENT_S = 0.3
_ABSORB_S = 4.0
_ABSORB_PEOPLE_S = 120.0
_LEAST_AREA = 20  # small pixels
_LARGEST_SHARE = 0.6  # more is the light or the camera, not a person
_MOVING_SHARE = 0.05
_LENGTHS_IN_REGION = 1.35
_BONES = np.array(COCO17.edges)


@dataclass(frozen=True, slots=True)
class Blob:
    box: np.ndarray
    region: Region  # of a body that filled the blob along its length, head the higher end
    moving: bool


class Foreground:
    def __init__(self, image: Image) -> None:
        height, width = image.shape[:2]
        shrink = min(_LONG_SIDE / max(width, height), 1)
        self._size = (max(round(width * shrink), 1), max(round(height * shrink), 1))
        self._scale = np.array([width, height]) / self._size
        self._empty = self._levels(image)
        self._recent = self._empty.copy()
        self._labels = np.zeros(self._empty.shape[:2], np.int32)
        self._moved = np.zeros_like(self._labels, np.uint8)
        self._blobs: dict[int, Blob] = {}

    @property
    def blobs(self) -> list[Blob]:
        """The largest first."""
        return list(self._blobs.values())

    def update(self, image: Image, elapsed: float, people: list[np.ndarray]) -> None:
        """Take in a picture. What is in the `people` boxes stays foreground while it lies still."""
        levels = self._levels(image)
        self._moved = _differs(levels, self._recent)
        free = np.ones_like(self._moved)
        for box in people:
            free[self._cells(box)] = 0
        changed = _differs(levels, self._empty)
        if changed.mean() > _LARGEST_SHARE:
            self._empty = levels.copy()
        cv2.accumulateWeighted(levels, self._recent, _share(elapsed, _RECENT_S))
        cv2.accumulateWeighted(levels, self._empty, _share(elapsed, _ABSORB_S), free)
        cv2.accumulateWeighted(levels, self._empty, _share(elapsed, _ABSORB_PEOPLE_S), 1 - free)

        changed = cv2.medianBlur(changed, 3)
        changed = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
        _, labels, stats, _ = cv2.connectedComponentsWithStats(changed)
        self._labels = np.asarray(labels, np.int32)
        areas = stats[:, cv2.CC_STAT_AREA]
        self._blobs = {
            int(label): self._blob(label, stats[label])
            for label in np.argsort(-areas)[:16]
            if label and _LEAST_AREA <= areas[label] <= _LARGEST_SHARE * changed.size
        }

    def still(self, box: np.ndarray) -> bool:
        moved = self._moved[self._cells(box)]
        return bool(moved.sum() < _MOVING_SHARE * moved.size)

    def fit(self, body: Body) -> float:
        """From 0 to 1: how well the skeleton lies on foreground, and spans the blobs under it."""
        ends = body.keypoints[_BONES, :2] / self._scale
        points = np.linspace(ends[:, 0], ends[:, 1], 4).reshape(-1, 2)
        columns, rows = points[((points >= 0) & (points < self._size)).all(axis=1)].astype(int).T
        under = self._labels[rows, columns]
        boxes = np.array([blob.box for label, blob in self._blobs.items() if label in under])
        if not len(boxes):
            return 0.0
        around = enclosing(boxes)
        return math.sqrt((under > 0).mean() * iou(body.box[None], around[None])[0, 0])

    def _cells(self, box: np.ndarray) -> tuple[slice, slice]:
        left, top, right, bottom = (box / np.tile(self._scale, 2)).round().clip(0).astype(int)
        return slice(top, bottom), slice(left, right)

    def _levels(self, image: Image) -> np.ndarray:
        # Averaging every pixel of a large picture would cost more than a network does.
        sampled = resized(image, (self._size[0] * 2, self._size[1] * 2))
        return cv2.LUT(cv2.pyrDown(sampled), _LOG_LEVELS)

    def _blob(self, label: int, stats: np.ndarray) -> Blob:
        left, top, width, height, _ = stats
        window = np.s_[top : top + height, left : left + width]
        mask = self._labels[window] == label
        points = (np.argwhere(mask)[:, ::-1] + (left + 0.5, top + 0.5)) * self._scale
        middle = points.mean(axis=0)
        up = np.linalg.eigh(np.cov(points.T))[1][:, -1]
        up = -up if up[1] > 0 else up
        along = (points - middle) @ up
        x, y = middle + up * (along.max() + along.min()) / 2
        side = float(np.ptp(along)) * _LENGTHS_IN_REGION
        return Blob(
            box=np.array([left, top, left + width, top + height]) * np.tile(self._scale, 2),
            region=Region(float(x), float(y), side, math.atan2(up[0], -up[1])),
            moving=bool(self._moved[window][mask].mean() >= _MOVING_SHARE),
        )


def _differs(levels: np.ndarray, reference: np.ndarray) -> np.ndarray:
    difference = levels - reference
    difference -= np.median(difference[::6, ::6], axis=(0, 1))  # the camera's own exposure
    red, green, blue = np.abs(difference).transpose(2, 0, 1) > _CHANGE
    return (red | green | blue).astype(np.uint8)


def _share(elapsed: float, time_constant: float) -> float:
    return 1 - math.exp(-elapsed / time_constant)
