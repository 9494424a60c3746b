"""What happens in a captured take, from its title and from how the body moves."""

import re
from collections.abc import Callable, Iterator

import numpy as np
from scipy.ndimage import find_objects, gaussian_filter1d, label, maximum_filter1d

from standwatch.risk.layouts import ANKLES, HIPS, SHOULDERS, WRISTS
from standwatch.training.motion.motion import RATE, Act

_EARS = [3, 4]
# A title that matches may hold this act anywhere.
_TITLES = {
    "sit": r"stool|^sit down",
    "run": r"run|jog|sprint",
    "jump": r"jump|hop|leap",
    "punch": r"punch|boxing|oiduki|jab",
    "kick": r"kick|geri",
    "phone_ear": r"calling phone",
    "phone_hand": r"dialling phone",
    "smoking": r"smoking",
    "controls": r"driving",
    "push": r"push(?!up)|two-hand blast",
    "throw": r"throw",
    "stagger": r"dizzy|^hit_",
    "wave": r"greeting",
    "point": r"pistol|spell",
    "slumped": r"tired|sleeping",
}
# PRECOG's codes. A back fist and an elbow count as punches.
_STRIKES = {"punch": ((1, 2, 7, 8), WRISTS), "kick": ((3, 4, 5, 6), ANKLES)}


def titled_acts(title: str, joints: np.ndarray) -> tuple[Act, ...]:
    """Model-labelled: certain where the movement shows the act, and possible all through."""
    acts = []
    if re.search("skip|sword|dance", title, re.IGNORECASE):
        acts += [Act(name, 0, len(joints) / RATE, False) for name in ("run", "jump", "punch")]
    for name, pattern in _TITLES.items():
        if re.search(pattern, title, re.IGNORECASE):
            if name not in _SHOWN_BY or name == "punch":  # light jabs are too short to find
                acts.append(Act(name, 0, len(joints) / RATE, False))
            if name in _SHOWN_BY:
                acts += _acts(name, _SHOWN_BY[name](joints, 1.0), True)
                acts += _acts(name, _SHOWN_BY[name](joints, 0.5), False)
    return tuple(acts)


def strikes(codes: np.ndarray, joints: np.ndarray) -> tuple[Act, ...]:
    """From PRECOG's label for each frame. Each lasts until the limb is furthest out."""
    acts = []
    for name, (numbers, limbs) in _STRIKES.items():
        for (frames,) in find_objects(label(np.isin(codes[: len(joints)], numbers))[0]):
            ends = joints[frames, limbs]
            lands = frames.start + np.linalg.norm(ends - ends[0], axis=-1).max(axis=1).argmax()
            acts.append(Act(name, frames.start / RATE, float(lands / RATE)))
    return tuple(acts)


def _acts(name: str, holds: np.ndarray, certain: bool) -> Iterator[Act]:
    for (frames,) in find_objects(label(holds)[0]):
        yield Act(name, frames.start / RATE, frames.stop / RATE, certain)


def _speed(points: np.ndarray, frames: float) -> np.ndarray:
    velocity = gaussian_filter1d(np.gradient(points, axis=0), frames, axis=0, mode="nearest")
    return np.linalg.norm(velocity, axis=-1) * RATE


def _seated(joints: np.ndarray, strictness: float) -> np.ndarray:
    hips = joints[:, HIPS].mean(axis=1)
    return (hips[:, 2] < hips[:, 2].max() - 0.15) & (_speed(hips, 3) < 0.2 / strictness)


def _running(joints: np.ndarray, strictness: float) -> np.ndarray:
    speed = _speed(joints[:, HIPS, :2].mean(axis=1), 5)
    if np.median(speed) < 0.3 and speed.max() < 1:  # animated on the spot
        return np.full(len(joints), strictness < 1)
    return speed > 1.85 * strictness


def _airborne(joints: np.ndarray, strictness: float) -> np.ndarray:
    feet, hips = joints[:, ANKLES, 2].min(axis=1), joints[:, HIPS, 2].mean(axis=1)
    aloft = (feet > 0.12 + 0.1 * strictness) & (hips > np.median(hips) + 0.12 * strictness)
    return maximum_filter1d(aloft, 9)


def _punching(joints: np.ndarray, strictness: float) -> np.ndarray:
    arms = joints[:, WRISTS] - joints[:, SHOULDERS]
    reach = np.linalg.norm(arms[..., :2], axis=-1)
    thrust = np.gradient(reach, axis=0) * RATE
    return ((reach > 0.33) & (arms[..., 2] > -0.25) & (thrust > 1.1 * strictness)).any(axis=1)


def _kicking(joints: np.ndarray, strictness: float) -> np.ndarray:
    feet = joints[:, ANKLES, 2]
    return (np.ptp(feet, axis=1) > 0.2 + 0.3 * strictness) & (np.gradient(feet.max(axis=1)) > 0)


def _at_ear(joints: np.ndarray, strictness: float) -> np.ndarray:
    gaps = np.linalg.norm(joints[:, WRISTS, None] - joints[:, None, _EARS], axis=-1)
    return gaps.min(axis=(1, 2)) < 0.4 - 0.2 * strictness


_SHOWN_BY: dict[str, Callable[[np.ndarray, float], np.ndarray]] = {
    "sit": _seated,
    "run": _running,
    "jump": _airborne,
    "punch": _punching,
    "kick": _kicking,
    "phone_ear": _at_ear,
}
