"""Walking and running along a path."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from standwatch.training.motion.body import FLOOR, HEADING, INDEX, PITCH
from standwatch.training.motion.motion import RATE, ease

RUNNING_SPEED = 2.1


def gait(
    rng: np.random.Generator,
    posture: np.ndarray,
    path: np.ndarray,
    speed: float,
    leg: float,
    stop: bool,
    running: bool,
) -> np.ndarray:
    """Poses that carry a standing posture along floor points, with the feet not yet grounded."""
    along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))])
    ramp = 0.35 + 0.15 * speed
    seconds = max(along[-1] / speed + ramp * (1 if stop else 0.5), 2 * ramp)
    times = np.arange(1, round(seconds * RATE) + 1) / RATE
    effort = ease(times / ramp) * (ease((times[-1] - times) / ramp) if stop else 1)
    distance = np.cumsum(effort) / effort.sum() * along[-1]
    points = np.column_stack([np.interp(distance, along, axis) for axis in path.T])
    moves = np.diff(points, axis=0, prepend=path[:1])
    # Rounded corners, blended out at the ends so that the path starts and stops where asked.
    inner = ease(np.minimum(times, times[-1] - times) / 0.5)[:, None]
    points += inner * (gaussian_filter1d(points, 6, axis=0, mode="nearest") - points)
    moves = gaussian_filter1d(moves, 7, axis=0, mode="nearest")

    step = leg * (0.42 + 0.24 * speed if running else 0.3 + 0.38 * speed) * rng.uniform(0.9, 1.1)
    cycle = np.cumsum(0.5 + 0.5 * effort) * speed / (2 * step * RATE) + rng.choice([0.25, 0.75])
    swing = min(np.degrees(np.arcsin(min(step / (2.25 * leg), 1))), 30)
    arms, stoop = swing * rng.uniform(0.3, 1.0), rng.uniform(0, 5) + 6 * running
    change = np.zeros((len(times), len(posture)))
    for side, phase in (("l", cycle), ("r", cycle + 0.5)):
        # The heel strikes at phase 0.
        forward = np.cos(2 * np.pi * (phase + 0.05))
        if running:
            knee = 14 + 26 * _bump(phase, 0.15, 0.1) + 80 * _bump(phase, 0.68, 0.15)
        else:
            knee = 13 * _bump(phase, 0.14, 0.08) + (28 + 1.3 * swing) * _bump(phase, 0.72, 0.11)
        change[:, INDEX[f"{side}_hip"]] = stoop + swing * (forward + 0.3 + 0.15 * running)
        change[:, INDEX[f"{side}_knee"]] = knee
        change[:, INDEX[f"{side}_shoulder"]] = -arms * forward * (1 + 0.4 * running)
        change[:, INDEX[f"{side}_elbow"]] = 70 * running + 0.5 * arms * (1 - forward)
        change[:, INDEX[f"{side}_leg_out"]] = -3
    change[:, PITCH] = stoop
    change[:, INDEX["spin"]] = -0.18 * swing * np.cos(2 * np.pi * cycle)
    change[:, INDEX["twist"]] = 0.36 * swing * np.cos(2 * np.pi * cycle)
    change[:, INDEX["side"]] = -rng.uniform(0.5, 3) * np.sin(2 * np.pi * cycle)
    change[:, FLOOR] = 0.07 * running * _bump(2 * cycle, 0.85, 0.16)

    poses = posture + change * effort[:, None]
    poses[:, :2] = points
    facing = np.degrees(np.arctan2(moves[:, 1], moves[:, 0]))
    poses[:, HEADING] = np.unwrap([posture[HEADING], *facing], period=360)[1:]
    return poses


def _bump(phase: np.ndarray, centre: float, width: float) -> np.ndarray:
    return np.exp(-0.5 * (((phase - centre + 0.5) % 1 - 0.5) / width) ** 2)
