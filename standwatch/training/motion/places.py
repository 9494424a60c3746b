"""Where a left wrist goes, in metres forward, to its own side and up, on a body of 1.75 m."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

Vector = tuple[float, float, float]
_DOWN: Vector = (0, 0.35, -1)
_FRONT: Vector = (0.4, 0.35, -1)
_OUT: Vector = (0.3, 1, -0.4)
_BACK: Vector = (-0.8, 0.8, -0.2)


class Anchor(IntEnum):
    FREE = 0  # wherever the rest of the script has the wrist
    HEAD = 1  # from between the ears, turning with the head
    CHEST = 2  # from between the shoulders, turning with the trunk
    LEVEL = 3  # from between the shoulders, level with the floor


@dataclass(frozen=True)
class Place:
    anchor: Anchor
    wrist: Vector
    elbow_toward: Vector = _DOWN
    spread: float = 0.03  # between people

    def moved(self, offset: np.ndarray | Vector) -> "Place":
        x, y, z = np.add(self.wrist, offset)
        return replace(self, wrist=(x, y, z))


_HEAD, _CHEST, _LEVEL = Anchor.HEAD, Anchor.CHEST, Anchor.LEVEL
PLACES = {
    "free": Place(Anchor.FREE, (0, 0, 0), spread=0),
    "ear": Place(_HEAD, (0.08, 0.11, -0.14), _FRONT, 0.02),
    "ear_elbow_down": Place(_HEAD, (0.11, 0.1, -0.18), (0.1, 0.1, -1), 0.02),
    "ear_elbow_out": Place(_HEAD, (0.05, 0.13, -0.1), (0.3, 0.8, -0.7), 0.02),
    "lips": Place(_HEAD, (0.17, 0.04, -0.16), _FRONT, 0.015),
    "cup": Place(_HEAD, (0.2, 0.08, -0.12), (0.3, 0.6, -1), 0.02),
    "bottle": Place(_HEAD, (0.25, 0.08, -0.06), (0.3, 0.8, -0.8), 0.02),
    "spoon": Place(_HEAD, (0.22, 0.08, -0.14), (0.2, 0.7, -1), 0.02),
    "radio": Place(_HEAD, (0.22, 0.05, -0.21), _DOWN, 0.02),
    "chin": Place(_HEAD, (0.11, 0.02, -0.19), _FRONT, 0.015),
    "eye": Place(_HEAD, (0.17, 0.07, -0.09), _FRONT, 0.02),
    "binoculars": Place(_HEAD, (0.21, 0.1, -0.05), (0.4, 0.6, -1), 0.015),
    "forehead": Place(_HEAD, (0.15, 0.06, -0.03), (0.6, 0.5, -0.8), 0.02),
    "temple": Place(_HEAD, (0.07, 0.13, -0.03), (0.7, 0.7, -0.5), 0.02),
    "crown": Place(_HEAD, (0.03, 0.14, 0.09), (0.5, 1, 0)),
    "behind_head": Place(_HEAD, (-0.09, 0.1, 0), (0.3, 1, 0.1), 0.02),
    "neck": Place(_CHEST, (0.03, 0.08, 0.05), (1, 0.4, -0.4), 0.015),
    "heart": Place(_CHEST, (0.14, 0.02, -0.15), (0, 0.7, -1), 0.025),
    "belly": Place(_CHEST, (0.15, 0.06, -0.37), (-0.2, 1, -0.5)),
    "folded": Place(_CHEST, (0.17, -0.09, -0.25), (0.3, 0.6, -1), 0.02),
    "clasped": Place(_CHEST, (0.16, 0.05, -0.46), _BACK),
    "pocket": Place(_CHEST, (0.06, 0.18, -0.48), _BACK, 0.02),
    "waist": Place(_CHEST, (0.02, 0.2, -0.39), (-0.4, 1, 0), 0.02),
    "small_of_back": Place(_CHEST, (-0.13, 0.11, -0.36), _BACK, 0.02),
    "behind_back": Place(_CHEST, (-0.14, 0.05, -0.5), _BACK, 0.02),
    "strap": Place(_CHEST, (0.14, 0.15, -0.18), _DOWN, 0.02),
    "screen": Place(_CHEST, (0.27, 0.07, -0.2), spread=0.035),
    "book": Place(_CHEST, (0.29, 0.19, -0.26)),
    "holding": Place(_CHEST, (0.25, 0.17, -0.3), spread=0.04),
    "talking": Place(_CHEST, (0.27, 0.2, -0.24), spread=0.05),
    "signing": Place(_CHEST, (0.25, 0.12, -0.12), spread=0.04),
    "clapping": Place(_CHEST, (0.27, 0.04, -0.18)),
    "guard": Place(_CHEST, (0.24, 0.13, -0.03), spread=0.05),
    "cocked": Place(_CHEST, (-0.03, 0.32, -0.02), (-1, 0.6, -0.4), 0.05),
    "wound_up": Place(_CHEST, (-0.14, 0.33, 0.22), (-0.2, 1, -0.4), 0.05),
    "wide": Place(_CHEST, (0.12, 0.62, -0.05), (-0.5, 0.2, -1), 0.06),
    "waving": Place(_CHEST, (0.16, 0.38, 0.18), (0, 0.6, -1), 0.06),
    "overhead": Place(_CHEST, (0.16, 0.2, 0.46), _OUT, 0.05),
    "hanging": Place(_LEVEL, (0.03, 0.22, -0.53), _BACK, 0.02),
    "table": Place(_LEVEL, (0.33, 0.14, -0.33), (-0.2, 0.8, -1), 0.04),
    "pillow": Place(_LEVEL, (0.26, -0.02, -0.1), _OUT),
    "wheel": Place(_LEVEL, (0.41, 0.19, -0.22), spread=0.045),
    "console": Place(_LEVEL, (0.39, 0.2, -0.32), spread=0.04),
    "load": Place(_LEVEL, (0.25, 0.22, -0.38), spread=0.04),
    "handshake": Place(_LEVEL, (0.39, 0.05, -0.32)),
    "embrace": Place(_LEVEL, (0.42, 0.1, -0.06), _OUT, 0.04),
    "outstretched": Place(_LEVEL, (0.64, 0.13, -0.02), (0, 0.7, -1), 0.06),
    "follow_through": Place(_LEVEL, (0.42, -0.12, -0.08), _OUT, 0.06),
    "their_pocket": Place(_LEVEL, (0.42, 0.12, -0.42), spread=0.03),
}
