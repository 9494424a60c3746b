"""What importers share: skeletons, with or without identities, become a recording."""

from collections.abc import Sequence

import numpy as np

from standwatch.pipelines.tracker import Tracker
from standwatch.risk.observations import People
from standwatch.risk.skeleton_file import Header, Recording, check_crowd

# What data sets that record no rate are made at.
RATE = 30


def with_confidence(positions: np.ndarray) -> np.ndarray:
    """A sensor puts a joint that it has lost at its origin, or gives NaN for it."""
    seen = np.isfinite(positions).all(axis=-1, keepdims=True)
    seen &= positions.any(axis=-1, keepdims=True)
    return np.concatenate([np.where(seen, positions, 0), seen], axis=-1, dtype=np.float32)


def boxes_around(skeletons: np.ndarray) -> np.ndarray:
    seen, flat = skeletons[..., -1:] > 0, skeletons[..., :2].astype(np.float32)
    corners = flat.min(-2, initial=np.inf, where=seen), flat.max(-2, initial=-np.inf, where=seen)
    return np.where(seen.any(axis=-2), np.concatenate(corners, axis=-1), 0)


def of_tracks(header: Header, times: np.ndarray, skeletons: np.ndarray) -> Recording:
    """From (frames, people, joints, channels). A person with no confidence is not there."""
    if not np.isfinite(skeletons).all():
        raise ValueError("it holds NaN or infinity")
    frames, tracks = np.nonzero(skeletons[..., -1].any(axis=-1))
    return _recording(header, times, frames, tracks, skeletons[frames, tracks])


def of_z_up(header: Header, positions: np.ndarray, rate: float) -> Recording:
    """From one person's (frames, joints, 3). In a recording, y is up."""
    x, y, z = np.moveaxis(positions, -1, 0)
    skeletons = np.stack([x, z, -y, np.ones_like(x)], axis=-1)
    return of_tracks(header, np.arange(len(positions)) / rate, skeletons[:, None])


def tracked(header: Header, times: np.ndarray, frames: Sequence[np.ndarray]) -> Recording:
    """From each frame's (people, joints, 3) in pixels, listed in any order."""
    tracker, found = Tracker(), []
    for t, skeletons in zip(times, frames, strict=True):
        if not np.isfinite(skeletons).all():
            raise ValueError("it holds NaN or infinity")
        skeletons = skeletons[skeletons[..., -1].any(axis=-1)]
        check_crowd(len(skeletons))
        sure = np.ones(len(skeletons), np.float32)
        found.append(tracker.update(t, People.untracked(boxes_around(skeletons), sure, skeletons)))
    people = People.joined(found)
    rows = np.repeat(np.arange(len(found)), [len(each) for each in found])
    return _recording(header, times, rows, people.ids, people.keypoints)


def _recording(
    header: Header, times: np.ndarray, frames: np.ndarray, tracks: np.ndarray, joints: np.ndarray
) -> Recording:
    if not len(times):
        raise ValueError("it has no frames")
    joints = joints.astype(np.float32)
    rows = frames, tracks, joints, boxes_around(joints), np.ones(len(joints), np.float32)
    recording = Recording(header, times, np.zeros(len(times), np.uint8), *rows)
    recording.check()
    return recording
