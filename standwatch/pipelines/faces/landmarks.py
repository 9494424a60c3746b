"""MediaPipe's face mesh and iris models, from the joints of a head to the 70 points."""

import math
from dataclasses import dataclass, replace

import numpy as np

from standwatch.engines.catalogue import FACE_MESH, IRIS, fetch
from standwatch.engines.engine import LoadEngine, Pixels
from standwatch.pipelines.images import Image
from standwatch.pipelines.region import Region
from standwatch.risk.faces import LIDS, PUPILS

_PIXELS = Pixels(channels_first=False)
_MESH_SIZE, _EYE_SIZE = 192, 64
_FACE_MARGIN, _EYE_MARGIN = 1.5, 2.3  # what the models were trained with
# The mesh's point for each of the 70. The iris model's then replace those of the eyes.
# fmt: off
_FROM_MESH = [
    127, 234, 93, 132, 58, 136, 150, 176, 152, 400, 379, 365, 288, 361, 323, 454, 356,
    70, 63, 105, 66, 107, 336, 296, 334, 293, 300, 168, 197, 5, 4, 98, 97, 2, 326, 327,
    33, 160, 158, 133, 153, 144, 362, 385, 387, 263, 373, 380,
    61, 40, 37, 0, 267, 270, 291, 321, 314, 17, 84, 91, 78, 81, 13, 311, 308, 402, 14, 178,
    159, 386,
]
# fmt: on
# The iris model knows only a right eye, so it is shown the left one in a mirror.
_FROM_CONTOUR = np.array([[0, 11, 13, 8, 5, 3], [8, 13, 11, 0, 3, 5]])
_RIGHT_CORNER, _LEFT_CORNER, _FOREHEAD, _UNDER_NOSE = 33, 263, 10, 2


@dataclass(frozen=True, slots=True)
class Face:
    points: np.ndarray  # (70, 2) in the picture
    eye_pixels: float  # between the pupils, were it seen from the front
    turn: float  # degrees to either side of the camera
    nod: float  # degrees below it


class Landmarker:
    def __init__(self, load: LoadEngine) -> None:
        self._mesh, self._iris = (load(fetch(model), _PIXELS) for model in (FACE_MESH, IRIS))

    def find(self, image: Image, region: Region) -> Face | None:
        """The face in a region that fits it roughly, with the mesh's lids, which hardly close."""
        # The first look finds the crop that the mesh expects, and only the second must be sure.
        for least_logit in (-8, 0):
            points, logit = self._mesh(region.crop(image, _MESH_SIZE)[None])
            if logit.item() < least_logit:
                return None
            flat = points.reshape(-1, 3) / _MESH_SIZE
            mesh = np.column_stack([region.to_picture(flat[:, :2]), flat[:, 2] * region.side])
            region = _around(mesh[:, :2], mesh[_RIGHT_CORNER], mesh[_LEFT_CORNER], _FACE_MARGIN)
        chosen = mesh[_FROM_MESH]
        right, left = chosen[LIDS].mean(axis=1)
        across, up = left - right, mesh[_FOREHEAD] - mesh[_UNDER_NOSE]
        ahead = np.cross(across, up)
        eye_pixels = float(np.linalg.norm(across))
        turn = math.degrees(math.asin(across[2] / eye_pixels))
        down = np.array([-math.sin(region.angle), math.cos(region.angle), 0])
        nod = math.degrees(math.asin(ahead @ down / np.linalg.norm(ahead)))
        return Face(chosen[:, :2], eye_pixels, turn, nod)

    def with_lids(self, image: Image, face: Face) -> Face:
        """The same face, with the iris model's lids and pupils."""
        points = face.points.copy()
        eyes = [_around(ends, ends[0], ends[1], _EYE_MARGIN) for ends in points[LIDS[:, [0, 3]]]]
        right, left = (eye.crop(image, _EYE_SIZE) for eye in eyes)
        contours, irises = self._iris(np.stack([right, left[:, ::-1]]))
        for side, eye in enumerate(eyes):
            lids = contours[side].reshape(-1, 3)[_FROM_CONTOUR[side], :2]
            found = np.vstack([lids, irises[side, :2]]) / _EYE_SIZE
            if side:
                found[:, 0] = 1 - found[:, 0]
            points[[*LIDS[side], PUPILS[side]]] = eye.to_picture(found)
        return replace(face, points=points)


def _around(points: np.ndarray, start: np.ndarray, end: np.ndarray, margin: float) -> Region:
    """A square round the points, turned so that `start` to `end` runs level to the right."""
    angle = math.atan2(end[1] - start[1], end[0] - start[0])
    axes = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    turned = points @ axes.T
    low, high = turned.min(axis=0), turned.max(axis=0)
    x, y = ((low + high) / 2 @ axes).tolist()
    return Region(x, y, margin * float((high - low).max()), angle)
