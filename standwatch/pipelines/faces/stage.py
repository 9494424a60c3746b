"""Adds each person's face to what a camera sees."""

from dataclasses import replace

import numpy as np

from standwatch.engines.catalogue import MissingModelError
from standwatch.engines.openvino_engine import OpenVinoEngine
from standwatch.pipelines.faces.heads import face_region
from standwatch.pipelines.faces.landmarks import Landmarker
from standwatch.pipelines.faces.legibility import has_lit_eyes, is_near_and_frontal
from standwatch.pipelines.images import Image
from standwatch.pipelines.runner import MakeStage
from standwatch.risk.faces import EYES, FACES_PER_S
from standwatch.risk.observations import Faces, Health, Observations
from standwatch.risk.rules.fatigue import FatigueSettings
from standwatch.risk.windows import slot_of

# In a smaller crop, about 12 pixels between the eyes, not even a yawn can be told.
_SMALLEST_CROP = 50


class FaceReader:
    """It remembers nothing, so cameras share it."""

    def __init__(self, least_eye_pixels: float) -> None:
        self._least_eye_pixels = least_eye_pixels
        # TensorRT cannot read TFLite, and these are small enough for any CPU.
        self._landmarker = Landmarker(OpenVinoEngine)

    def read(self, image: Image, joints: np.ndarray) -> np.ndarray | None:
        """(70, 3) for COCO's joints. Eyes that cannot be read have a confidence of 0."""
        region = face_region(joints)
        if not region or region.side < _SMALLEST_CROP:
            return None
        if not (face := self._landmarker.find(image, region)):
            return None
        if is_legible := is_near_and_frontal(face, self._least_eye_pixels):
            face = self._landmarker.with_lids(image, face)
            is_legible = has_lit_eyes(face, image)
        points = np.column_stack([face.points, np.ones(len(face.points))]).astype(np.float32)
        points[EYES, 2] = is_legible
        return points


class FaceStage:
    """For one camera. It looks only as often as the rules do."""

    def __init__(self, reader: FaceReader) -> None:
        self._reader, self._tick = reader, -1

    def __call__(self, seen: Observations, image: Image) -> Observations:
        tick = slot_of(seen.t, FACES_PER_S)
        if tick == self._tick or seen.health is not Health.OK:
            return seen
        self._tick = tick
        read = [self._reader.read(image, joints) for joints in seen.people.keypoints]
        found = {row: points for row, points in enumerate(read) if points is not None}
        if not found:
            return seen
        return replace(seen, faces=Faces(seen.people.ids[[*found]], np.stack([*found.values()])))


def face_stage(settings: FatigueSettings) -> MakeStage:
    try:
        reader = FaceReader(settings.least_eye_pixels)
    except MissingModelError as error:
        way = "'rules: {fatigue: {enabled: false}}' in a --config file"
        raise MissingModelError(f"{error}; or go without it, with {way}") from error
    return lambda: FaceStage(reader)
