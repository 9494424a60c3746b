"""Faces made of 70 points, with more shapes than anny has and the landmark models' faults."""

import numpy as np
from scipy.spatial.transform import Rotation

from standwatch.risk.faces import LIDS, PUPILS, lid_gaps
from standwatch.risk.layouts import FACE70

# The left half of the mean that the models give on rendered faces: across, down and back, in
# hundredths of the brows' span. After each, how far down it goes in a yawn.
_HALF = {
    "jaw": "0 101 15 20, 19 96 22 17, 32 87 34 12, 39 80 42 9, 50 60 61 3, 54 46 66 0, "
    "56 33 68 0, 58 20 68 0, 59 8 64 0",
    "brow": "13 -16 -1 0, 26 -17 2 0, 37 -18 7 0, 45 -15 13 0, 50 -9 21 0",
    "bridge": "0 0 0 0, 0 14 -8 0, 0 27 -17 0, 0 35 -19 0",
    "nose": "0 46 -4 0, 6 46 -2 0, 14 44 3 0",
    "eye": "36 4 20 0, 32 1 13 0, 23 0 12 0, 14 6 14 0, 21 8 13 0, 29 8 14 0",
    "lip": "0 58 -4 0, 6 57 -3 0, 16 61 4 2, 20 64 13 7, 16 68 6 17, 6 72 1 24, 0 73 0 25",
    "mouth": "0 63 1 0, 9 63 3 0, 18 63 11 7, 9 64 4 21, 0 64 1 24",
    "pupil": "26 4 12 0",
}
_UPPER, _LOWER = LIDS[:, [1, 2]], LIDS[:, [5, 4]]
_JAW, _BROWS, _MOUTH = slice(0, 17), slice(17, 27), slice(48, 68)


def _row(joint: str) -> np.ndarray:
    part, _, number = joint.removeprefix("left_").removeprefix("right_").partition("_")
    row = np.array(_HALF[part].split(",")[int(number or 0)].split(), float)
    return row * (-1 if joint.startswith("right") else 1, 1, 1, 1)


_ROWS = np.array([_row(joint) for joint in FACE70.joints])
_MEAN, _YAWNING = _ROWS[:, :3], _ROWS[:, 3]


class ProceduralFace:
    def __init__(self, rng: np.random.Generator, open_gap: float | None = None) -> None:
        """`open_gap` is the open eye's height as a share of its width."""
        self._rng = rng
        points = _MEAN * rng.normal(1, (0.03, 0.06, 0.1))
        for part in (_JAW, _BROWS, slice(27, 36), _MOUTH):
            centre = points[part].mean(axis=0)
            resized = (points[part] - centre) * rng.normal(1, (0.06, 0.1, 0.05))
            points[part] = centre + resized + rng.normal(0, (0, 2.2, 1))
        size, shift = rng.normal(1, 0.07), rng.normal(0, (1.2, 1.5, 1))
        for side, lids, pupil in zip((-1, 1), LIDS, PUPILS, strict=True):
            eye = [*lids, pupil]
            points[eye] = (
                points[pupil] + (points[eye] - points[pupil]) * size + shift * (side, 1, 1)
            )
        self._rest = points + rng.normal(0, 0.5, points.shape)
        self._open = open_gap or rng.triangular(0.16, 0.27, 0.42)
        self._shut = self._open * rng.uniform(0.1, 0.45)  # the iris model never quite shuts them
        self._follows_gaze = rng.uniform(0.1, 0.4)
        self._squints = rng.uniform(0.05, 0.5)
        # anny has no teeth, so only these faces grin.
        self._grin, self._parted = _YAWNING * rng.uniform(0, 0.5), _YAWNING * rng.exponential(0.05)
        self._grin[_JAW] *= 0.3
        self._gape = _YAWNING * rng.uniform(0.9, 1.6)
        self._gape[_JAW] *= rng.uniform(0.4, 1.15)
        self._jitter = rng.uniform(0.15, 0.7)

    def points(self, controls: dict[str, np.ndarray], degrees: np.ndarray) -> np.ndarray:
        """(frames, 70, 3) for a FaceScript's controls, and the head's turn, nod and tilt."""
        now = {name: values[:, None] for name, values in controls.items()}
        points = np.tile(self._rest, (len(degrees), 1, 1))
        x, y = points[..., 0], points[..., 1]
        y += np.maximum(now["jaw"] * self._gape, now["smile"] * self._grin + self._parted)
        y[:, _BROWS] -= 5 * now["brows"]
        y[:, _MOUTH] -= now["smile"] * (2 + 6 * (x[:, _MOUTH] / 20) ** 2)
        x[:, _MOUTH] *= 1 + 0.3 * now["smile"] - 0.25 * now["pucker"] - 0.08 * now["jaw"]
        x[:, PUPILS] += 4 * now["gaze_left"]

        narrowed = (1 - self._follows_gaze * now["gaze_down"]) * (1 - self._squints * now["smile"])
        wide = np.maximum(self._open * narrowed, min(self._shut + 0.05, self._open))
        gap = wide + (self._shut - wide) * now["lids"]
        gap = gap + self._rng.normal(0, 0.045 * self._jitter, (len(gap), 2))
        lowered = (lid_gaps(points) - gap) * np.abs(x[:, LIDS[:, 3]] - x[:, LIDS[:, 0]])
        y[:, _UPPER] += 0.9 * lowered[..., None]
        y[:, _LOWER] -= 0.1 * lowered[..., None]
        y[:, PUPILS] += 0.45 * lowered + now["gaze_down"]

        turn, nod, tilt = degrees.T
        turns = Rotation.from_euler("YXZ", np.column_stack([turn, nod, tilt]), degrees=True)
        seen = np.einsum("fij,fpj->fpi", turns.as_matrix(), points)
        seen += self._rng.normal(0, 0.6 * self._jitter, seen.shape)
        seen[..., 2] = 1
        return seen.astype(np.float32)
