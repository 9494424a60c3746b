"""Ultralytics, as it is installed and at its fastest. Call these in a process of their own."""

import functools
import shutil
import tempfile
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from peer import exported

from standwatch.app.config import PoseSettings
from standwatch.engines import catalogue
from standwatch.pipelines.views import input_side, whole_view

_CALIBRATION_PICTURES = 60


class Rival(NamedTuple):
    model: str
    options: tuple[tuple[str, object], ...] = ()

    def track(self, source: object, **options: object) -> Iterator[Any]:
        every = {"stream": True, "verbose": False, "device": "cpu", **dict(self.options)}
        return loaded(self.model).track(source, **every, **options)


@functools.cache
def loaded(model: str) -> Any:
    from ultralytics import YOLO

    return YOLO(model, task="pose")


def as_installed() -> Rival:
    return Rival(str(catalogue.fetch(catalogue.YOLO11N_POSE)))


def fastest(clip: Path, folder: Path) -> Rival:
    """Its own INT8 export at our input size, calibrated on the clip, and its quickest tracker."""
    first = next(pictures(clip))
    side = input_side(first.shape[1::-1], PoseSettings().input_size)
    shape = whole_view(first, side).pixels.shape[:2]
    kept = folder / f"{version('ultralytics-opencv-headless')}_openvino_model"
    if not kept.exists():
        with tempfile.TemporaryDirectory() as name:
            data = _calibration_set(clip, Path(name))
            shutil.move(exported(Path(name), int8=True, data=str(data), imgsz=shape), kept)
    return Rival(str(kept), (("imgsz", shape), ("tracker", "bytetrack.yaml")))


def pictures(clip: Path) -> Iterator[np.ndarray]:
    """In BGR."""
    video = cv2.VideoCapture(str(clip))
    while (picture := video.read()[1]) is not None:
        yield picture


def _calibration_set(clip: Path, folder: Path) -> Path:
    (folder / "images").mkdir()
    frames = cv2.VideoCapture(str(clip)).get(cv2.CAP_PROP_FRAME_COUNT)
    for index, picture in enumerate(pictures(clip)):
        if index % max(frames // _CALIBRATION_PICTURES, 1) == 0:
            cv2.imwrite(str(folder / "images" / f"{index}.jpg"), picture)
    data = folder / "data.yaml"
    data.write_text(f"{{path: {folder}, train: images, val: images, nc: 1, kpt_shape: [17, 3]}}")
    return data
