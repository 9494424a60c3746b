"""Several people in a room, as one fixed camera and a pose estimator would record them."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from standwatch.risk.layouts import HIPS
from standwatch.risk.skeleton_file import Header, Label, Recording
from standwatch.training.camera import Camera
from standwatch.training.motion.motion import RATE, Motion
from standwatch.training.synthetic.action_recordings import as_marked
from standwatch.training.synthetic.estimator import estimated

_STEP = 2  # frames of motion to each of the camera's
_SCORE = 0.85
# The estimator keeps one quality and one piece of furniture for as long as this.
_SPELL_S = 60
# A box is drawn round the flesh, which lies about this share of its height beyond the joints.
_BOX_MARGIN = 0.07


def room_recording(motions: Sequence[Motion], rng: np.random.Generator) -> Recording:
    """The motions are equally long. Their acts are the labels, and their order the tracks."""
    times, camera = motions[0].times[::_STEP], _corner_camera(rng)
    bodies = [as_marked(motion.joints[::_STEP], rng) for motion in motions]
    spells = np.array_split(np.arange(len(times)), max(round(times[-1] / _SPELL_S), 1))
    skeletons = np.stack([_seen(body, spells, camera, rng) for body in bodies], axis=1)
    _confuse_overlaps(skeletons, bodies, camera, rng)
    frames, tracks = np.nonzero(skeletons[..., 2].max(axis=-1) > 0)
    joints = skeletons[frames, tracks]
    labels = tuple(
        Label(name=act.name, start=act.start, end=act.end, track=track, certain=act.certain)
        for track, motion in enumerate(motions)
        for act in motion.acts
    )
    header = Header(size=camera.size, group=motions[0].group, labels=labels)
    health, scores = np.zeros(len(times), np.uint8), np.full(len(joints), _SCORE, np.float32)
    return Recording(header, times, health, frames, tracks, joints, _boxes(joints), scores)


def _corner_camera(rng: np.random.Generator) -> Camera:
    """Mounted to take in the room, as an installer would."""
    bearing, distance = rng.uniform(0, 2 * np.pi), rng.uniform(3.6, 7)
    position = distance * np.cos(bearing), distance * np.sin(bearing), rng.uniform(1.5, 3.4)
    target = (*rng.normal(0, 0.3, 2), 0.8)
    return Camera.looking_at(position, target, rng.uniform(70, 100), (640, 360), rng.normal(0, 2))


def _seen(
    body: np.ndarray, spells: list[np.ndarray], camera: Camera, rng: np.random.Generator
) -> np.ndarray:
    return np.concatenate(
        [
            estimated(body[spell], (spell - spell[0]) * _STEP / RATE, camera, len(spell) // 2, rng)
            for spell in spells
        ]
    )


def _boxes(joints: np.ndarray) -> np.ndarray:
    points = np.where(joints[..., 2:] > 0, joints[..., :2], np.nan)
    low, high = np.nanmin(points, axis=1), np.nanmax(points, axis=1)
    margin = _BOX_MARGIN * (high - low).max(axis=1, keepdims=True)
    return np.hstack([low - margin, high + margin])


def _confuse_overlaps(
    skeletons: np.ndarray, bodies: list[np.ndarray], camera: Camera, rng: np.random.Generator
) -> None:
    """Whoever stands right behind another is often missed."""
    hips = [camera.project(body[:, HIPS].mean(axis=1)) for body in bodies]
    for behind, front in permutations(range(len(bodies)), 2):
        depth = hips[front][:, 2]
        metres = np.abs(hips[behind][:, 0] - hips[front][:, 0]) * depth / camera.focal_pixels
        covered = (hips[behind][:, 2] > depth) & (rng.random(len(depth)) > metres / 0.25)
        skeletons[covered, behind] = 0
