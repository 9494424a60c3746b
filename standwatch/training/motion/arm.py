"""A left arm's kinematics, from its shoulder, in the trunk's frame. Mirror Y for a right arm.

Angles are (frames, 4): shoulder, arm_out, arm_turn and elbow, in degrees.
"""

import warnings

import numpy as np
from scipy.spatial.transform import Rotation

_TIGHTEST_ELBOW, _STRAIGHTEST_ELBOW = 158, 3


def elbow_and_wrist(angles: np.ndarray, upper: float, fore: float) -> tuple[np.ndarray, np.ndarray]:
    axes = Rotation.from_euler("YXZ", angles[:, :3] * (-1, 1, 1), degrees=True).as_matrix()
    flexion = np.radians(np.maximum(angles[:, 3:], _STRAIGHTEST_ELBOW))
    elbow = -upper * axes[..., 2]
    return elbow, elbow + fore * (np.sin(flexion) * axes[..., 0] - np.cos(flexion) * axes[..., 2])


def reaching(wrist: np.ndarray, elbow_toward: np.ndarray, upper: float, fore: float) -> np.ndarray:
    """The angles that bring the wrist to a point, or as near to it as the arm can."""
    extremes = np.cos(np.radians([_TIGHTEST_ELBOW, _STRAIGHTEST_ELBOW]))
    limits = np.sqrt(upper**2 + fore**2 + 2 * upper * fore * extremes)
    distance = np.clip(np.linalg.norm(wrist, axis=1, keepdims=True), *limits)
    line = unit(wrist)
    along = (upper**2 - fore**2 + distance**2) / (2 * distance)
    elbow = along * line + np.sqrt(upper**2 - along**2) * unit(across(elbow_toward, line))
    up = -elbow / upper
    forward = unit(across(distance * line - elbow, up))
    axes = np.stack([forward, np.cross(up, forward), up], axis=-1)
    with warnings.catch_warnings():  # at gimbal lock, any of the answers gives the same arm
        warnings.simplefilter("ignore", UserWarning)
        shoulder = Rotation.from_matrix(axes).as_euler("YXZ", degrees=True) * (-1, 1, 1)
    flexion = np.arccos((distance**2 - upper**2 - fore**2) / (2 * upper * fore))
    return np.hstack([shoulder, np.degrees(flexion)])


def across(vectors: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """The part of each vector that is square to a unit direction."""
    return vectors - (vectors * direction).sum(axis=-1, keepdims=True) * direction


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
