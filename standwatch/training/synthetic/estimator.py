"""A pose estimator's faults, laid over true joints.

They are worst on bodies that are low, half hidden or not upright in the picture, whether fallen
or not, so a network cannot take the faults themselves for a fall.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from standwatch.risk.layouts import ANKLES, COCO17, HEAD, HIPS, KNEES, SHOULDERS
from standwatch.training.camera import Camera

_JOINTS = len(COCO17.joints)
# How far each joint strays, beside a shoulder.
_UNSTEADINESS = np.array([0.7] * 5 + [1, 1, 1.4, 1.4, 1.9, 1.9, 1.2, 1.2, 1.5, 1.5, 1.9, 1.9])
_LEGS = HIPS + KNEES + ANKLES
_ARMS = [7, 8, 9, 10]
_UPSIDE_DOWN = [15, 15, 16, 15, 16, 11, 12, 13, 14, 13, 14, 5, 6, 7, 8, 3, 4]
_PARTS = (HEAD, HEAD + SHOULDERS, ANKLES, KNEES + ANKLES, _ARMS, [7, 9], [8, 10], [13, 15])


def estimated(
    joints: np.ndarray,
    times: np.ndarray,
    camera: Camera,
    settled: int,
    rng: np.random.Generator,
    roughness: float = 1,
) -> np.ndarray:
    """(frames, 17, 3) pixels and confidence, from (frames, 17, 3) metres.

    Any furniture stands in front of where the body is in the frame `settled`. `roughness` scales
    how far joints stray, which is less for a body that fills the picture.
    """
    projected = camera.project(joints)
    points, depth = projected[..., :2], projected[..., 2]
    stature = 1.7 * camera.focal_pixels / np.maximum(depth[:, HIPS].mean(axis=1), 0.5)
    poor = rng.beta(1.2, 2)  # dark, small or blurred
    spells = _Spells(times, rng)

    seen = (depth > 0.3) & _face_in_view(joints, camera, rng)
    points, hidden = _behind_furniture(points, settled, stature[settled], rng)
    outside = (points != np.clip(points, 0, camera.size)).any(axis=-1)
    cut_off = np.interp((hidden | outside).mean(axis=1), (0.2, 0.6), (0, 0.6))
    awkward = np.maximum(_awkwardness(points, joints), cut_off)
    if rng.random() < 0.5:  # or else hidden joints are guessed
        seen &= ~hidden
    for part in _PARTS:
        seen[np.ix_(spells(poor * (0.04 + 0.25 * awkward)), np.array(part))] = False
    seen &= rng.random(seen.shape) > 0.04 * poor

    points = _swapped(points, spells(0.04 + 0.2 * awkward), spells(0.05 + 0.1 * awkward))
    if rng.random() < 0.6:
        points = _garbled(points, awkward * poor, spells, rng)
    spread = roughness * stature * (0.004 + 0.012 * poor) * (1 + 1.6 * awkward)
    points = points + spread[:, None, None] * _jitter(times, rng)
    points += stature[:, None, None] * rng.normal(0, 0.008 * roughness, (_JOINTS, 2))

    points, seen = _cropped(points, seen, camera.size, rng)
    found = ~spells(poor * (0.02 + 0.45 * awkward * rng.random())) & (seen.sum(axis=1) >= 4)
    seen &= found[:, None]
    return (np.concatenate([points, np.ones_like(depth)[..., None]], -1) * seen[..., None]).astype(
        np.float32
    )


class _Spells:
    """Faults come in runs of frames, from a flicker to seconds."""

    def __init__(self, times: np.ndarray, rng: np.random.Generator) -> None:
        self._times, self._rng = times, rng

    def __call__(self, chance: np.ndarray) -> np.ndarray:
        length = np.exp(self._rng.uniform(np.log(0.07), np.log(1.5)))
        spell = (self._times / length + self._rng.random()).astype(int)
        return self._rng.random(spell[-1] + 1)[spell] < chance


def _awkwardness(points: np.ndarray, joints: np.ndarray) -> np.ndarray:
    """From 0 for someone standing upright in the picture to 1 for someone lying."""
    trunk = points[:, SHOULDERS].mean(axis=1) - points[:, HIPS].mean(axis=1)
    tilt = np.degrees(np.abs(np.arctan2(trunk[:, 0], -trunk[:, 1])))
    low = np.interp(joints[:, SHOULDERS, 2].mean(axis=1), (0.3, 0.9, 1.25), (0.7, 0.4, 0))
    return np.maximum(np.interp(tilt, (30, 85), (0, 1)), low)


def _face_in_view(joints: np.ndarray, camera: Camera, rng: np.random.Generator) -> np.ndarray:
    seen = np.ones(joints.shape[:2], bool)
    if rng.random() < 0.75:  # BlazePose gives the far side of a head too
        outward = joints[:, HEAD] - joints[:, [3, 4]].mean(axis=1, keepdims=True)
        sight = camera.position - joints[:, HEAD]
        lengths = np.linalg.norm(outward, axis=-1) * np.linalg.norm(sight, axis=-1)
        seen[:, HEAD] = (outward * sight).sum(axis=-1) > rng.uniform(-0.7, -0.2) * lengths
    return seen


def _behind_furniture(
    points: np.ndarray, frame: int, stature: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The joints below a table's edge in the picture, which are guessed too near to that edge."""
    if rng.random() > 0.3:
        return points, np.zeros(points.shape[:2], bool)
    x, y = points[frame].T
    middle = x.mean() + stature * rng.normal(0, 0.2)
    edge = y.max() - np.ptp(y) * rng.uniform(0.1, 0.7)
    half_width = stature * rng.uniform(0.15, 0.6)
    behind = np.abs(points[..., 0].mean(axis=1, keepdims=True) - middle) < half_width
    below = np.maximum(points[..., 1] - edge, 0) * behind
    return points - below[..., None] * (0, rng.uniform(0.2, 1)), below > 0


def _swapped(points: np.ndarray, whole: np.ndarray, legs: np.ndarray) -> np.ndarray:
    mirrored = points[:, COCO17.mirrored]
    swap = whole[:, None] ^ (legs[:, None] & np.isin(np.arange(_JOINTS), _LEGS))
    return np.where(swap[..., None], mirrored, points)


def _garbled(
    points: np.ndarray, chance: np.ndarray, spells: _Spells, rng: np.random.Generator
) -> np.ndarray:
    """Head taken for feet, a whole skeleton squeezed into part of the body, or limbs astray."""
    points = np.where(spells(0.35 * chance)[:, None, None], points[:, _UPSIDE_DOWN], points)
    anchor = points[:, [rng.integers(_JOINTS)]]
    squeezed = anchor + (points - anchor) * rng.uniform(0.45, 0.85)
    points = np.where(spells(0.6 * chance)[:, None, None], squeezed, points)
    extent = np.ptp(points, axis=1, keepdims=True).max(axis=-1, keepdims=True)
    for part in (HEAD, _ARMS, KNEES + ANKLES):
        astray = np.zeros((_JOINTS, 2))
        astray[part] = rng.normal(0, 0.12, 2) + rng.normal(0, 0.04, (len(part), 2))
        points = points + spells(0.7 * chance)[:, None, None] * astray * extent
    return points


def _jitter(times: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Partly new in each frame, partly drifting, and with heavy tails."""
    shape = len(times), _JOINTS, 2
    frames = max(0.25 * len(times) / max(times[-1] - times[0], 0.1), 0.5)
    drift = gaussian_filter1d(rng.standard_normal(shape), frames, axis=0) * np.sqrt(3.5 * frames)
    noise = 0.5 * rng.standard_t(4, shape) + drift + 0.4 * rng.standard_normal((len(times), 1, 2))
    noise[:, HEAD] = noise[:, :1] + 0.3 * noise[:, HEAD]  # a face moves as one
    return noise * _UNSTEADINESS[:, None]


def _cropped(
    points: np.ndarray, seen: np.ndarray, size: tuple[int, int], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A joint just outside the picture is often put on its edge."""
    inside = np.clip(points, 0, size)
    outside = np.linalg.norm(points - inside, axis=-1)
    return inside, seen & (outside <= rng.choice([0, 15, 40, 100]))
