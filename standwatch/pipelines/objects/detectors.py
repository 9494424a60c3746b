"""Networks that find things in square RGB crops."""

import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

from standwatch.configs.strict import suggest
from standwatch.engines.cache import atomic, cache_folder, sha256
from standwatch.engines.engine import LoadEngine, Pixels
from standwatch.engines.manifest import Manifest, Runtime
from standwatch.errors import UsageError
from standwatch.pipelines.yolo_output import decode_objects
from standwatch.risk.observations import Objects

_YOLOX_SIDE, _YOLOX_STRIDES = 416, (8, 16, 32)
_OBJECTNESS, _CELL_PHONE = 4, 5 + 67  # columns; COCO's 80 classes follow the objectness
_LEAST_PHONE = 0.03  # most of a phone at an ear is hidden, and it scores very little
_SAME_IOU = 0.45


class Detector(Protocol):
    side: int

    def __call__(self, crops: np.ndarray) -> list[Objects]:
        """What each of (crops, side, side, 3) shows, in its own pixels."""


class YoloxPhones:
    """YOLOX-nano as it is published: BGR from 0 to 255 in, and boxes that are not decoded out."""

    side = _YOLOX_SIDE

    def __init__(self, model: Path, load: LoadEngine) -> None:
        self._engine = load(_with_manifest(model), Pixels(scale=1))
        # Each row's cell, as x and y, and its stride.
        self._anchors = np.array(
            [
                (x, y, stride)
                for stride in _YOLOX_STRIDES
                for y, x in np.ndindex(self.side // stride, self.side // stride)
            ],
            np.float32,
        )

    def __call__(self, crops: np.ndarray) -> list[Objects]:
        outputs = self._engine(np.ascontiguousarray(crops[..., ::-1]))[0]
        return [self._phones(output) for output in outputs]

    def _phones(self, output: np.ndarray) -> Objects:
        scores = output[:, _OBJECTNESS] * output[:, _CELL_PHONE]
        rows = np.flatnonzero(scores >= _LEAST_PHONE)
        cells, strides = self._anchors[rows, :2], self._anchors[rows, 2:]
        centres, sizes = (output[rows, :2] + cells) * strides, np.exp(output[rows, 2:4]) * strides
        corners, scores = centres - sizes / 2, scores[rows]
        best = cv2.dnn.NMSBoxes(np.hstack([corners, sizes]).tolist(), scores.tolist(), 0, _SAME_IOU)
        phones = Objects(np.full(len(rows), "phone"), np.hstack([corners, corners + sizes]), scores)
        return phones[np.asarray(best, int)]


def _with_manifest(published: Path) -> Path:
    """A copy in the cache. TensorRT wants a manifest, and the user's folder may be read-only."""
    digest = sha256(published)
    model = cache_folder("converted") / f"{digest[:16]}-{published.name}"
    if not Manifest.is_beside(model):
        with atomic(model) as scratch:
            shutil.copyfile(published, scratch)
        Manifest(
            task="detect", precision="fp32", sha256=digest, input_shape=(3, None, None), classes=()
        ).write_beside(model)
    return model


class OwnYolo:
    """A detector from `standwatch export`. Only the `wanted` classes are kept."""

    def __init__(self, model: Path, wanted: Collection[str], side: int, load: LoadEngine) -> None:
        self._manifest = checked_manifest(model, wanted)
        self._wanted, self.side = list(wanted), side
        self._engine = load(model, Pixels())

    def __call__(self, crops: np.ndarray) -> list[Objects]:
        classes, end_to_end = self._manifest.classes, self._manifest.end_to_end
        found = (decode_objects(output, classes, end_to_end) for output in self._engine(crops)[0])
        return [each[np.isin(each.labels, self._wanted)] for each in found]


def checked_manifest(
    model: Path, wanted: Collection[str], runtime: Runtime | None = None
) -> Manifest:
    manifest = Manifest.read_beside(model, runtime)
    if manifest.task != "detect":
        raise UsageError(f"{model} is a {manifest.task} model, not a detection model")
    for name in wanted:
        if name not in manifest.classes:
            hint = suggest(name, list(manifest.classes))
            raise UsageError(f"rules.distraction.classes: {model} has no class '{name}'; {hint}")
    return manifest
