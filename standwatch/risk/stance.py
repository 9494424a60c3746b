"""Where in the picture a person is: their feet, and their centre of gravity."""

import numpy as np

from standwatch.risk.boxes import centres
from standwatch.risk.kinematics import stature
from standwatch.risk.layouts import ANKLES, HIPS, KNEES, SHOULDERS

# How far above the ground each part is when standing, in body heights.
_HEIGHTS = ((ANKLES, 0.04), (KNEES, 0.285), (HIPS, 0.53), (SHOULDERS, 0.82))
_AVERAGED_FRAMES = 3


def standing_point(skeletons: np.ndarray, box: np.ndarray, lying: bool = False) -> np.ndarray:
    """The point of the floor under someone at the end of a resampled window, in pixels.

    Hidden feet are straight below the lowest part that shows, perhaps below the picture.
    Someone who lies is where their trunk is.
    """
    recent = skeletons[skeletons[..., 2].any(axis=1)][-_AVERAGED_FRAMES:]
    if lying:
        trunk = middle(recent, SHOULDERS + HIPS)
        return centres(box) if trunk is None else trunk
    for joints, above in _HEIGHTS:
        if (part := middle(recent, joints)) is not None and (height := stature(skeletons)):
            return part + np.array([0, above * height])
    return np.array([centres(box)[0], box[3]])


def middle(skeletons: np.ndarray, joints: list[int]) -> np.ndarray | None:
    """Of those joints over those frames; None if none was seen."""
    total = skeletons[:, joints].sum(axis=(0, 1))  # a joint not seen is all zeros
    return total[:2] / total[2] if total[2] else None
