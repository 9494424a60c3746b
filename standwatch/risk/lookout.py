"""Whether someone shows, right now, that they are keeping watch."""

import numpy as np

from standwatch.risk.kinematics import stature
from standwatch.risk.layouts import SHOULDERS, WRISTS
from standwatch.risk.recogniser import Reading
from standwatch.risk.rules.rule import BODY

# In body heights: about 25 cm and 70 cm, which is more than a ship's roll moves a sleeper.
_REACH, _STEPS = 0.15, 0.4
_ON_FLOOR = 0.5


def is_keeping_watch(reading: Reading) -> bool:
    """Being there is not enough: they are known to be awake, and have just moved at their post."""
    return (
        reading.awake
        and reading.unseen_s == 0
        and reading.is_in("manned")
        and not reading.is_in("rest")
        and max(reading.scores[BODY][down] for down in ("fall", "lying", "on_floor")) < _ON_FLOOR
        and _has_moved(reading.windows[BODY])
    )


def _has_moved(window: np.ndarray) -> bool:
    """Between the window's last two quarters. Medians, as one garbled skeleton is no movement."""
    if not (height := stature(window)):
        return False
    joints = np.where(window[..., 2:] > 0, window[..., :2], np.nan) / height
    neck = joints[:, SHOULDERS].mean(axis=1)
    hands = (joints[:, wrist] - neck for wrist in WRISTS)
    return _shift(neck) >= _STEPS or any(_shift(hand) >= _REACH for hand in hands)


def _shift(path: np.ndarray) -> float:
    quarter = len(path) // 4
    parts = path[-2 * quarter : -quarter], path[-quarter:]
    before, after = (part[~np.isnan(part[:, 0])] for part in parts)
    if 2 * min(len(before), len(after)) <= quarter:
        return 0.0
    return float(np.linalg.norm(np.median(after, axis=0) - np.median(before, axis=0)))
