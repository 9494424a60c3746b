"""The parts of a face's 70 points, and what is measured on them."""

import numpy as np

CLASSES = ("normal", "eyes_shut", "yawn", "both")  # FACE-ST-GCN's
FACES_PER_S = 5  # as often as rules run

# Each from the corner on the picture's left, along the upper lid and back along the lower.
RIGHT_LIDS, LEFT_LIDS = [36, 37, 38, 39, 40, 41], [42, 43, 44, 45, 46, 47]
LIDS = np.array([RIGHT_LIDS, LEFT_LIDS])
PUPILS = [68, 69]
EYES = [*RIGHT_LIDS, *LEFT_LIDS, *PUPILS]
_BROW_ENDS, _BRIDGE = (17, 26), 27


def lid_gaps(points: np.ndarray) -> np.ndarray:
    """(..., 2): each eye's opening as a share of its width, from (..., 70, 2 or more)."""
    lids = points[..., LIDS, :2]
    across = lids[..., 3, :] - lids[..., 0, :]
    down = (lids[..., 4, :] + lids[..., 5, :] - lids[..., 1, :] - lids[..., 2, :]) / 2
    # Square to the eye, so that lids which slip sideways or cross do not count as apart.
    area = across[..., 0] * down[..., 1] - across[..., 1] * down[..., 0]
    return area / np.maximum(np.square(across).sum(axis=-1), 1e-9)


def mouth_sizes(points: np.ndarray) -> np.ndarray:
    """(..., 2): the mouth's width, and the gap between the lips."""
    return np.linalg.norm(points[..., [54, 66], :2] - points[..., [48, 62], :2], axis=-1)


def levelled(points: np.ndarray) -> np.ndarray:
    """(..., 70, 3) with the brows level, one unit across, and the top of the nose at the origin.

    A lid moves by a few pixels, which would be lost beside the travel of the head.
    """
    places = points[..., 0] + 1j * points[..., 1]
    across = places[..., _BROW_ENDS[1], None] - places[..., _BROW_ENDS[0], None]
    places = (places - places[..., _BRIDGE, None]) / np.where(across == 0, 1, across)
    return np.stack([places.real, places.imag, points[..., 2]], axis=-1).astype(np.float32)
