"""Where in the picture a person is: their feet, and their centre of gravity."""

import numpy as np

from standwatch.risk.boxes import centres
from standwatch.risk.kinematics import stature
from standwatch.risk.layouts import ANKLES, HEAD, HIPS, KNEES, SHOULDERS

# How far above the ground each part is when standing, in body heights.
_HEIGHTS = ((ANKLES, 0.04), (KNEES, 0.285), (HIPS, 0.53), (SHOULDERS, 0.82))
_AVERAGED_FRAMES = 3
# CoG-STGCN's shares of the body's mass. Its trunk's 0.44 is spread over the neck and both hips.
_MASSES = ((HEAD, 0.08), (SHOULDERS, 0.14 + 0.44 / 3), (HIPS, 0.34 + 0.44 * 2 / 3))


def standing_point(skeletons: np.ndarray, box: np.ndarray, lying: bool = False) -> np.ndarray:
    """The point of the floor under someone at the end of a resampled window, in pixels.

    Hidden feet are straight below the lowest part that shows, perhaps below the picture.
    Someone who lies is where their trunk is.
    """
    recent = _recent(skeletons)
    if lying:
        trunk = middle(recent, SHOULDERS + HIPS)
        return centres(box) if trunk is None else trunk
    for joints, above in _HEIGHTS:
        if (part := middle(recent, joints)) is not None and (height := stature(skeletons)):
            return part + np.array([0, above * height])
    return np.array([centres(box)[0], box[3]])


def under_gravity(skeletons: np.ndarray, box: np.ndarray) -> np.ndarray:
    """The point of the floor under the centre of gravity, which leaning moves off the feet."""
    feet, recent = standing_point(skeletons, box), _recent(skeletons)
    parts = [(at[0], mass) for part, mass in _MASSES if (at := middle(recent, part)) is not None]
    if not parts:
        return feet
    places, masses = zip(*parts, strict=True)
    return np.array([np.average(places, weights=masses), feet[1]])


def _recent(skeletons: np.ndarray) -> np.ndarray:
    return skeletons[skeletons[..., 2].any(axis=1)][-_AVERAGED_FRAMES:]


def middle(skeletons: np.ndarray, joints: list[int]) -> np.ndarray | None:
    """Of those joints over those frames; None if none was seen."""
    total = skeletons[:, joints].sum(axis=(0, 1))  # a joint not seen is all zeros
    return total[:2] / total[2] if total[2] else None
