"""Runs every camera's crops through BlazePose's two networks together."""

from collections.abc import Iterator, Sequence

import numpy as np

from standwatch.engines import catalogue
from standwatch.engines.engine import Engine, LoadEngine
from standwatch.pipelines.frames import Frame
from standwatch.pipelines.portable.blazepose import detector as detector_model
from standwatch.pipelines.portable.blazepose import landmarks as landmark_model
from standwatch.pipelines.portable.blazepose.scene import Scene
from standwatch.pipelines.region import Region
from standwatch.risk.observations import People


class BlazePoseFinder:
    def __init__(self, detector: Engine, landmarks: Engine) -> None:
        self._detector = detector
        self._landmarks = landmarks
        self._scenes: dict[str, Scene] = {}

    def find(self, frames: Sequence[Frame]) -> list[People]:
        # A frame's crops depend on the frame before, so a round takes one from each camera.
        found: dict[int, People] = {}
        while waiting := [index for index in range(len(frames)) if index not in found]:
            earliest = {frames[index].camera: index for index in reversed(waiting)}.values()
            found.update(zip(earliest, self._round([frames[i] for i in earliest]), strict=True))
        return [found[index] for index in range(len(frames))]

    def forget(self, camera: str) -> None:
        self._scenes.pop(camera, None)

    def _round(self, frames: list[Frame]) -> list[People]:
        scenes = [self._scene(frame) for frame in frames]
        followed = self._bodies(frames, list(map(Scene.follow, scenes, frames)))
        detections = self._detections(frames, list(map(Scene.plan, scenes, followed)))
        guessed = self._bodies(frames, list(map(Scene.guess, scenes, detections)))
        checked = self._bodies(frames, list(map(Scene.look_again, scenes, guessed)))
        return list(map(Scene.settle, scenes, checked))

    def _scene(self, frame: Frame) -> Scene:
        if frame.camera not in self._scenes or self._scenes[frame.camera].size != frame.size:
            self._scenes[frame.camera] = Scene(frame)
        return self._scenes[frame.camera]

    def _bodies(
        self, frames: list[Frame], regions: list[list[Region]]
    ) -> list[list[landmark_model.Body]]:
        outputs = _run(self._landmarks, landmark_model.SIZE, frames, regions)
        return [
            [landmark_model.read_body(next(outputs), region, frame.size) for region in own]
            for frame, own in zip(frames, regions, strict=True)
        ]

    def _detections(self, frames: list[Frame], windows: list[list[Region]]) -> list[list[Region]]:
        outputs = _run(self._detector, detector_model.SIZE, frames, windows)
        return [
            [found for w in own for found in detector_model.read_regions(next(outputs), w)]
            for own in windows
        ]


def _run(
    engine: Engine, size: int, frames: list[Frame], regions: list[list[Region]]
) -> Iterator[Sequence[np.ndarray]]:
    """The outputs for each region in turn, from one batch."""
    crops = [r.crop(f.image, size) for f, own in zip(frames, regions, strict=True) for r in own]
    return zip(*(engine(np.stack(crops)) if crops else []), strict=True)


def load_blazepose(load: LoadEngine) -> BlazePoseFinder:
    return BlazePoseFinder(
        load(catalogue.fetch(catalogue.BLAZEPOSE_DETECTOR), detector_model.PIXELS),
        load(catalogue.fetch(catalogue.BLAZEPOSE_LANDMARKS), landmark_model.PIXELS),
    )
