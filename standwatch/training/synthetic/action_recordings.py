"""One motion as several cameras would record it, labelled with the many actions."""

from collections.abc import Iterator

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.ndimage import uniform_filter1d

from standwatch.risk.layouts import HEAD, HIPS, KNEES, SHOULDERS, WRISTS
from standwatch.risk.skeleton_file import Header, Label, Recording
from standwatch.training.camera import Camera
from standwatch.training.motion.motion import Motion
from standwatch.training.synthetic.action_truth import Truth, action_truth
from standwatch.training.synthetic.estimator import estimated
from standwatch.training.synthetic.recordings import retimed
from standwatch.training.synthetic.truth import fall_labels, runs
from standwatch.training.synthetic.viewpoints import close_camera, random_camera

_RATES, _RATE_SHARES = (5, 8, 10, 12, 15), (0.05, 0.08, 0.12, 0.15, 0.6)
_CLOSE_SHARE, _CLOSE_ROAMING_M = 0.35, 1.2
_ATTEMPTS = 20
_ELBOWS = [7, 8]
# An action is not asked for unless one of the joints that show it is in the picture.
_SHOWN_BY = {
    "phone_ear phone_hand smoking controls punch push clutch_head clutch_chest clutch_neck "
    "throw point touch_pocket wave clap drop reach_up": WRISTS,
    "clutch_back": _ELBOWS,
    "stand sit squat kneel kick limp": KNEES,
    "slumped": HEAD,
}


def action_recordings(
    motion: Motion, views: int, rng: np.random.Generator, tags: dict[str, str]
) -> Iterator[Recording]:
    performed = retimed(motion, rng)
    truth = action_truth(motion, performed)
    spline = make_interp_spline(performed, motion.joints, k=1)
    for _ in range(views):
        rate = int(rng.choice(_RATES, p=_RATE_SHARES))
        times = np.arange(rng.random() / rate, performed[-1], 1 / rate)
        if len(times) < rate / 2 or not (view := _view(as_marked(spline(times), rng), times, rng)):
            continue
        camera, skeletons, kind = view
        in_view = skeletons[..., 2].max(axis=1) > 0
        labels = _labels(truth, np.searchsorted(performed, times), times, skeletons, rate)
        if motion.fall:
            start, lands = np.interp(motion.fall, motion.times, performed).tolist()
            labels += fall_labels((start, lands), times, in_view)
        # As on a camera, someone who is lost is judged for a moment longer.
        kept = times - np.maximum.accumulate(np.where(in_view, times, -np.inf)) <= 1
        named = {"motion": motion.name.rstrip("-0123456789"), "view": kind, **tags}
        header = Header(size=camera.size, group=motion.group, labels=tuple(labels), tags=named)
        yield Recording.of_one_person(header, times[kept], skeletons[kept])


def as_marked(joints: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Where a pose network marks the joints of someone in clothes, which is not at the bones.

    On real footage, hips and heads come out wider than ours, and necks differ by a third.
    """
    marked = joints.copy()
    for part, low, high in ((HIPS, 0.95, 1.35), (HEAD, 0.92, 1.25), (SHOULDERS, 0.92, 1.08)):
        centre = joints[:, part].mean(axis=1, keepdims=True)
        marked[:, part] = centre + (joints[:, part] - centre) * rng.uniform(low, high)
    trunk = (joints[:, SHOULDERS] - joints[:, HIPS]).mean(axis=1, keepdims=True)
    marked[:, HIPS] += trunk * rng.uniform(-0.08, 0.1)
    # A shoulder rises with its elbow.
    lift = ((joints[:, _ELBOWS] - joints[:, SHOULDERS]) * trunk).sum(axis=-1) / (trunk**2).sum(-1)
    shrug = rng.uniform(-0.06, 0.07) + rng.uniform(0, 0.12) * np.maximum(lift + 0.4, 0)
    marked[:, SHOULDERS] += trunk * shrug[..., None]
    # The wrist of a tightly folded arm is often marked part of the way down the forearm.
    reach = np.linalg.norm(joints[:, WRISTS] - joints[:, SHOULDERS], axis=-1, keepdims=True)
    short = np.interp(reach, (0.17, 0.35), (rng.uniform(0, 0.3), 0))
    marked[:, WRISTS] += short * (joints[:, _ELBOWS] - joints[:, WRISTS])
    return marked


def _view(
    joints: np.ndarray, times: np.ndarray, rng: np.random.Generator
) -> tuple[Camera, np.ndarray, str] | None:
    places = joints[:, HIPS, :2].mean(axis=1)
    stays = np.ptp(places, axis=0).max() < _CLOSE_ROAMING_M
    for _ in range(_ATTEMPTS):
        frame = int(rng.integers(len(times) // 4, 3 * len(times) // 4 + 1))
        close = stays and rng.random() < _CLOSE_SHARE
        camera = close_camera(rng, joints[frame]) if close else random_camera(rng, places[frame])
        roughness = rng.uniform(0.25, 0.6) if close else rng.uniform(0.55, 1.25)
        skeletons = estimated(joints, times, camera, frame, rng, roughness)
        if (skeletons[:, SHOULDERS, 2].max(axis=1) > 0).mean() >= 0.5:
            return camera, skeletons, "close" if close else "room"
    return None


def _labels(
    truth: dict[str, Truth], frames: np.ndarray, times: np.ndarray, seen: np.ndarray, rate: int
) -> list[Label]:
    visible: dict[str, np.ndarray] = {}
    for names, joints in _SHOWN_BY.items():
        share = uniform_filter1d(seen[:, joints, 2].max(axis=1), rate)
        visible |= dict.fromkeys(names.split(), share > 0.3)
    in_view = seen[..., 2].max(axis=1) > 0
    labels = []
    for name, each in truth.items():
        if each.perhaps.any():
            labels += runs(name, times, each.surely[frames] & visible.get(name, in_view), True)
            labels += runs(name, times, each.perhaps[frames], False)
    return labels
