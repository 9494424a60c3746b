"""Labels, from where the body really is."""

import numpy as np

from standwatch.risk.layouts import HIPS, KNEES, SHOULDERS
from standwatch.risk.skeleton_file import Label

# `fall` holds from the landing for this long, and may hold while the descent is in the window.
_FALL_HOLDS_S, _FALL_MAY_HOLD_S = 1.6, 4.0


def from_upright(vectors: np.ndarray) -> np.ndarray:
    """In degrees."""
    return np.degrees(np.arctan2(np.linalg.norm(vectors[..., :2], axis=-1), vectors[..., 2]))


def posture_labels(joints: np.ndarray, times: np.ndarray, in_view: np.ndarray) -> list[Label]:
    trunk = joints[:, SHOULDERS].mean(axis=1) - joints[:, HIPS].mean(axis=1)
    tilt = from_upright(trunk)
    hips, knees = joints[:, HIPS, 2].mean(axis=1), joints[:, KNEES, 2].max(axis=1)
    support = joints[..., 2].min(axis=1)
    # Skeletons do not show whether a bed or the floor is under them.
    raised = support > 0.25
    lying = (tilt > 62) & (hips - support < 0.25)
    may_lie = (tilt > 45) & (hips - support < 0.4)
    on_floor = ~raised & ((hips < 0.27) | ((knees < 0.15) & (hips < 0.62)))
    may_be_on_floor = may_lie | (hips - support < 0.36) | (knees - support < 0.22)
    upright = (tilt < 35) & ~may_be_on_floor
    may_be_upright = (tilt < 60) & ~on_floor & ~lying
    postures = {
        "lying": (lying, may_lie),
        "on_floor": (on_floor, may_be_on_floor),
        "upright": (upright, may_be_upright),
    }
    return [
        label
        for name, (surely, perhaps) in postures.items()
        for certain, holds in ((True, surely & in_view), (False, perhaps | ~in_view))
        for label in runs(name, times, holds, certain)
    ]


def fall_labels(fall: tuple[float, float], times: np.ndarray, in_view: np.ndarray) -> list[Label]:
    """A fall of which too little was seen is neither asked for nor punished."""
    start, lands = fall
    share = (times - start) / (lands - start)
    if not in_view[times < lands].any():
        return []
    labels = [Label(name="fall", start=start, end=lands + _FALL_MAY_HOLD_S, certain=False)]
    saw_start = in_view[(times > start - 1) & (share < 0.35)].any()
    saw_end = in_view[(share > 0.75) & (times < lands + 0.4)].any()
    if saw_start and saw_end:
        labels.append(Label(name="fall", start=lands + 0.1, end=lands + _FALL_HOLDS_S))
    return labels


def sinking(joints: np.ndarray, times: np.ndarray) -> np.ndarray:
    """For each frame, the metres that the shoulders came down in the two seconds before it."""
    shoulders = joints[:, SHOULDERS, 2].mean(axis=1)
    recent = np.abs(times[:, None] - times - 1) <= 1
    return np.where(recent, shoulders, -np.inf).max(axis=1) - shoulders


def going_down_labels(joints: np.ndarray, times: np.ndarray) -> list[Label]:
    """Not a class. It marks what looks most like a fall, so that a recipe can draw it more."""
    return runs("going_down", times, sinking(joints, times) > 0.35, True)


def runs(name: str, times: np.ndarray, holds: np.ndarray, certain: bool) -> list[Label]:
    edges = np.flatnonzero(np.diff(holds, prepend=False, append=False))
    return [
        Label(name=name, start=times[first], end=times[after - 1], certain=certain)
        for first, after in edges.reshape(-1, 2)
    ]
