"""A person's recent skeletons as a network's input, made alike in training and on cameras.

Skeletons are arrays of (..., joints, coordinates + 1); the last channel is the confidence.
"""

import math

import numpy as np

from standwatch.engines.manifest import Window
from standwatch.risk.layouts import Layout

# Recognisers and rules run by the source's clock, so that its frame rate changes nothing.
TICKS_PER_S = 5
# Below this confidence a joint's position is a guess.
SEEN = 0.3
# A longer gap stays a gap: motion across it would be invented.
_LONGEST_BRIDGED_S = 0.55
_LONGEST_HELD_S = 0.11


def slot_of(t: float, per_s: float) -> int:
    """Which of so many slots a second a frame falls in. Its timestamp may be rounded down."""
    return math.floor(t * per_s + 0.05)


def moments(window: Window, end: float) -> np.ndarray:
    """The times of a window's frames."""
    return end - window.seconds / window.frames * np.arange(window.frames - 1, -1, -1)


def resample(times: np.ndarray, skeletons: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Skeletons at the times `at`. The last channel becomes 1, or 0 for a joint not seen."""
    after = np.minimum(np.searchsorted(times, at), len(times) - 1)
    before = np.maximum(after - 1, 0)
    since, until = at - times[before], times[after] - at
    gap = since + until
    bridged = (since >= 0) & (until >= 0) & (gap <= _LONGEST_BRIDGED_S)
    first, second = skeletons[before], skeletons[after]
    first_seen, second_seen = first[..., -1] >= SEEN, second[..., -1] >= SEEN
    both = first_seen & second_seen & bridged[:, None]
    first_weight = first_seen & (both | (np.abs(since) <= _LONGEST_HELD_S)[:, None])
    second_weight = second_seen & (both | (np.abs(until) <= _LONGEST_HELD_S)[:, None])
    share = np.clip(since / np.maximum(gap, 1e-9), 0, 1)[:, None]
    share = np.where(first_weight & second_weight, share, second_weight).astype(np.float32)
    seen = first_weight | second_weight
    result = (first + (second - first) * share[..., None]).astype(np.float32)
    result[..., -1] = 1
    return result * seen[..., None]


def body_heights(windows: np.ndarray, layout: Layout) -> np.ndarray:
    """How tall each window's person would stand, in its units; 0 where nothing was seen.

    Perspective only ever shortens a limb, so the longer measurements are the true ones.
    """
    first, second, shares = (np.array(column) for column in zip(*layout.rulers, strict=True))
    ends, other_ends = windows[:, :, first], windows[:, :, second]
    lengths = np.linalg.norm(ends[..., :-1] - other_ends[..., :-1], axis=-1) / shares
    lengths = (lengths * ends[..., -1] * other_ends[..., -1]).reshape(len(windows), -1)
    lengths.sort(axis=1)
    too_long = (np.count_nonzero(lengths, axis=1) * 0.15).astype(int)
    return lengths[np.arange(len(windows)), -1 - too_long]


def normalise(windows: np.ndarray, layout: Layout) -> np.ndarray:
    """Resampled (batch, frames, joints, channels) to the (batch, channels, frames, joints) input.

    Positions are in body heights from the window's mean. One shift and one scale serve the whole
    window, so that the network sees how far and how fast the body moved.
    """
    positions, seen = windows[..., :-1], windows[..., -1:]
    count = np.maximum(seen.sum(axis=(1, 2), keepdims=True), 1)
    positions = (positions - positions.sum(axis=(1, 2), keepdims=True) / count) * seen
    heights = body_heights(windows, layout)
    # With only a head or a hand in view there is no ruler, and so nothing to recognise.
    measured = (heights > 0)[:, None, None, None]
    positions = np.clip(positions / np.maximum(heights, 1e-6)[:, None, None, None], -4, 4)
    result = np.concatenate([positions, seen], axis=-1) * measured
    return np.ascontiguousarray(result.transpose(0, 3, 1, 2), np.float32)
