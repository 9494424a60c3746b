"""PRECOG's Kinect recordings: a header of 20 joints, then a row of `x y z` cells for each frame."""

from itertools import compress
from pathlib import Path

import numpy as np

from standwatch.training.motion.formats.take import Take, reading

_JOINTS = 20
_KINECT_RATE = 30


def read_precog(path: Path) -> Take:
    with reading(path, "PRECOG CSV"):
        header, positions, _ = _tracked_rows(path)
        return Take(tuple(name.strip() for name in header[:_JOINTS]), positions, _KINECT_RATE)


def read_strike_codes(path: Path) -> np.ndarray:
    """The authors' label for each frame that `read_precog` gives; 0 is no strike."""
    with reading(path, "PRECOG CSV"):
        return np.array([int(row[_JOINTS]) for row in _tracked_rows(path)[2]])


def _tracked_rows(path: Path) -> tuple[list[str], np.ndarray, list[list[str]]]:
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    header, *rows = (line.split(";") for line in lines if line.strip())
    positions = np.array([[cell.split() for cell in row[:_JOINTS]] for row in rows], float)
    # The sensor writes zeros while it tracks nobody.
    tracked = positions.reshape(len(rows), -1).any(axis=1)
    return header, positions[tracked], list(compress(rows, tracked))
