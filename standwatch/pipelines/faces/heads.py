"""Where a pose says that the face is."""

import math

import numpy as np

from standwatch.pipelines.region import Region
from standwatch.risk.windows import SEEN

# The side of a face's crop, in distances between the eyes, and from the nose to the farther ear.
_PER_EYES, _PER_EAR = 4.2, 2.2


def face_region(joints: np.ndarray) -> Region | None:
    """From COCO's joints. None unless the nose and both eyes are seen."""
    if joints[:3, 2].min() < SEEN:
        return None
    nose, left, right = joints[:3, :2]
    ears = joints[3:5, :2][joints[3:5, 2] >= SEEN]
    dx, dy = (left - right).tolist()
    reach = float(np.linalg.norm(ears - nose, axis=1).max(initial=0))
    # A turned head brings the eyes together, but shows more of the way to an ear.
    side = max(_PER_EYES * math.hypot(dx, dy), _PER_EAR * reach)
    x, y = (0.75 * nose + 0.25 * np.vstack([left, right, ears]).mean(axis=0)).tolist()
    return Region(x, y, side, math.atan2(dy, dx))
