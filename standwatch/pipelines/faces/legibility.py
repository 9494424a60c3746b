"""Whether a face's eyes can be read. The models give lids for any face, seen or not."""

import numpy as np

from standwatch.pipelines.faces.landmarks import Face
from standwatch.pipelines.images import Image, warped
from standwatch.risk.faces import LIDS

_MOST_TURN, _MOST_DOWN, _MOST_UP = 35, 22, 35  # degrees
_DARKEST_SKIN = 35  # levels
_DARKEST_EYES = 0.5  # as a share of the cheeks' level
_PATCH = 8  # samples along a side
_MOUTH_CORNERS = [48, 54]


def is_near_and_frontal(face: Face, least_pixels: float) -> bool:
    is_frontal = abs(face.turn) <= _MOST_TURN and -_MOST_UP <= face.nod <= _MOST_DOWN
    return is_frontal and face.eye_pixels >= least_pixels


def has_lit_eyes(face: Face, image: Image) -> bool:
    """Not in the dark, or behind dark glasses."""
    eyes, cheeks = _levels(face, image)
    return bool(cheeks.max() >= _DARKEST_SKIN and (eyes >= _DARKEST_EYES * cheeks).any())


def _levels(face: Face, image: Image) -> tuple[np.ndarray, np.ndarray]:
    """How bright the lighter parts of each eye are, with its lids, and the cheek below it."""
    eyes = face.points[LIDS].mean(axis=1)
    cheeks = (eyes + face.points[_MOUTH_CORNERS]) / 2
    step = 0.3 * face.eye_pixels / _PATCH
    corners = np.vstack([eyes, cheeks]) - step * _PATCH / 2
    patches = [warped(image, np.column_stack([step * np.eye(2), c]), _PATCH, 0) for c in corners]
    brightness = np.percentile(np.mean(patches, axis=3), 70, axis=(1, 2))
    return brightness[:2], brightness[2:]
