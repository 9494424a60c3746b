"""One motion, as one random camera and a pose estimator would record it."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import make_interp_spline

from standwatch.risk.layouts import HIPS
from standwatch.risk.skeleton_file import Header, Recording
from standwatch.training.motion.motion import RATE, Motion
from standwatch.training.synthetic.estimator import estimated
from standwatch.training.synthetic.truth import (
    fall_labels,
    going_down_labels,
    posture_labels,
    sinking,
)
from standwatch.training.synthetic.viewpoints import random_camera

_RATES, _RATE_SHARES = (5, 8, 10, 12, 15), (0.08, 0.1, 0.12, 0.15, 0.55)
_LEAST_SECONDS = 4.0
_UNSEEN_TAIL_S = 2.0  # as long as the monitor goes on judging someone who is out of sight


def recorded(motion: Motion, rng: np.random.Generator) -> Recording:
    motion = _lengthened(motion, rng)
    rate, performed = rng.choice(_RATES, p=_RATE_SHARES), retimed(motion, rng)
    times = np.arange(rng.random() / rate, performed[-1], 1 / rate)
    joints = make_interp_spline(performed, motion.joints, k=1)(times)
    fall = None
    if motion.fall:
        start, lands = np.interp(motion.fall, motion.times, performed).tolist()
        fall = start, lands
    while True:
        low = _lowest_frame(joints, times, fall, rng)
        camera = random_camera(rng, joints[max(low - rate // 3, 0), HIPS, :2].mean(axis=0))
        skeletons = estimated(joints, times, camera, low, rng)
        skeletons[~_tracked(times, times[low], rng)] = 0
        in_view = skeletons[..., 2].max(axis=1) > 0
        if in_view.sum() >= rate:
            break
    labels = posture_labels(joints, times, in_view)
    labels += fall_labels(fall, times, in_view) if fall else going_down_labels(joints, times)
    last_seen = np.maximum.accumulate(np.where(in_view, times, -np.inf))
    kept = times - last_seen <= _UNSEEN_TAIL_S
    tags = {"motion": motion.name.rstrip("-0123456789")}
    header = Header(size=camera.size, group=motion.group, labels=tuple(labels), tags=tags)
    return Recording.of_one_person(header, times[kept], skeletons[kept])


def retimed(motion: Motion, rng: np.random.Generator) -> np.ndarray:
    """New times for its frames: faster or slower overall, and from second to second."""
    seconds = np.arange(0, motion.times[-1] + 1)
    pace = rng.uniform(-0.15, 0.15) + rng.normal(0, 0.1, len(seconds))
    steps = np.exp(np.interp(motion.times, seconds, pace)) / RATE
    return np.cumsum(steps) - steps[0]


def _lowest_frame(
    joints: np.ndarray,
    times: np.ndarray,
    fall: tuple[float, float] | None,
    rng: np.random.Generator,
) -> int:
    """Where the body has just come down, on purpose or not. Any frame, if it never does."""
    if fall:
        return min(int(np.searchsorted(times, fall[1])), len(times) - 1)
    sunk = sinking(joints, times)
    return int(np.argmax(sunk > 0.9 * sunk.max()) if sunk.max() > 0.3 else rng.integers(len(times)))


def _tracked(times: np.ndarray, lowest: float, rng: np.random.Generator) -> np.ndarray:
    """Tracks begin late, and are often lost just as the body comes down."""
    begins = lowest + rng.uniform(-2.2, -0.5) if rng.random() < 0.2 else 0
    ends = lowest + rng.uniform(-0.2, 0.6) if rng.random() < 0.18 else np.inf
    return (times >= begins) & (times <= ends)


def _lengthened(motion: Motion, rng: np.random.Generator) -> Motion:
    """Many captured takes are shorter than a window, and are held still at both ends."""
    missing = round(_LEAST_SECONDS * RATE) - len(motion.joints)
    if missing <= 0:
        return motion
    before = int(rng.integers(missing // 2 + 1))
    joints = np.pad(motion.joints, ((before, missing - before), (0, 0), (0, 0)), "edge")
    fall = motion.fall and (motion.fall[0] + before / RATE, motion.fall[1] + before / RATE)
    return replace(motion, joints=joints, fall=fall)
