"""Gives people ids from frame to frame, in two passes as ByteTrack does.

Confident detections are matched first. Weak ones may then continue a track, which carries a
person through the blur and odd shapes of a fall, but may never start one.
"""

import numpy as np
from lap import lapjv  # SciPy has a solver too, but takes 40 MB to import

from standwatch.risk.boxes import centres, containment, iou, long_sides
from standwatch.risk.observations import UNTRACKED, People

_CONFIDENT = 0.5
_REMEMBERED_S = 3.0
# People turn and stop, so a track coasts only this long on its last velocity.
_COASTS_S = 0.3
_VELOCITY_SETTLES_S = 0.25
_LEAST_LIKENESS = {True: 0.1, False: 0.3}  # for a confident detection, and for a weak one
_TOUCHING = 0.25  # the least share of a weak detection and its track that overlaps
# A box this far inside another is a second detection of the same body, unless it is sure.
_DUPLICATE_SHARE, _SURELY_ANOTHER = 0.8, 0.7


class Tracker:
    def __init__(self) -> None:
        self._ids = np.empty(0, np.int64)
        self._boxes = np.empty((0, 4), np.float32)
        self._velocities = np.empty((0, 2), np.float32)
        self._seen_at = np.empty(0)
        self._next_id = 1

    def update(self, t: float, found: People) -> People:
        """Those of `found` who have a track, with its id."""
        if not len(found):
            return found
        self._keep(t - self._seen_at <= _REMEMBERED_S)
        rows = self._match(t, found)
        matched = rows != UNTRACKED
        self._move(t, rows[matched], found.boxes[matched])
        for index in np.flatnonzero(~matched & (found.scores >= _CONFIDENT)):
            overlap = containment(found.boxes[[index]], found.boxes[rows != UNTRACKED])
            if found.scores[index] >= _SURELY_ANOTHER or not (overlap > _DUPLICATE_SHARE).any():
                rows[index] = self._start(t, found.boxes[index])
        if not (tracked := rows != UNTRACKED).all():
            found, rows = found[tracked], rows[tracked]
        return found.with_ids(self._ids[rows])

    def _match(self, t: float, found: People) -> np.ndarray:
        """For each detection, the row of its track."""
        rows = np.full(len(found), UNTRACKED)
        if not len(self._ids):
            return rows
        unseen_for = t - self._seen_at
        shift = self._velocities * np.minimum(unseen_for, _COASTS_S)[:, None]
        expected = self._boxes + np.hstack([shift, shift])
        likeness = _likeness(expected, found.boxes)
        # Nearness alone would hand someone who drops out of sight to the furniture beside them.
        lower = found.boxes[:, 1] > centres(expected)[:, 1:]
        touching = containment(expected, found.boxes) >= _TOUCHING
        likeness *= (found.scores >= _CONFIDENT) | touching | lower
        free = np.ones(len(self._ids), bool)
        for confident, least in _LEAST_LIKENESS.items():
            tracks = np.flatnonzero(free)
            detections = np.flatnonzero((found.scores >= _CONFIDENT) == confident)
            if not len(tracks) or not len(detections):
                continue
            alike = likeness[tracks][:, detections]
            # Between equals, the track seen last and the surer detection win.
            merit = alike / (1 + 0.3 * unseen_for[tracks, None]) + 0.3 * found.scores[detections]
            fits = alike >= least
            for row, column in enumerate(lapjv(-merit * fits, extend_cost=True)[1].tolist()):
                if column >= 0 and fits[row, column]:
                    rows[detections[column]], free[tracks[row]] = tracks[row], False
        return rows

    def _move(self, t: float, rows: np.ndarray, boxes: np.ndarray) -> None:
        passed = np.maximum(t - self._seen_at[rows], 1e-3)[:, None]
        measured = (centres(boxes) - centres(self._boxes[rows])) / passed
        trust = 1 - np.exp(-passed / _VELOCITY_SETTLES_S)
        self._velocities[rows] += (measured - self._velocities[rows]) * trust
        self._boxes[rows] = boxes
        self._seen_at[rows] = t

    def _start(self, t: float, box: np.ndarray) -> int:
        self._ids = np.append(self._ids, self._next_id)
        self._boxes = np.vstack([self._boxes, box])
        self._velocities = np.vstack([self._velocities, np.zeros(2, np.float32)])
        self._seen_at = np.append(self._seen_at, t)
        self._next_id += 1
        return len(self._ids) - 1

    def _keep(self, rows: np.ndarray) -> None:
        if not rows.all():
            self._ids, self._boxes = self._ids[rows], self._boxes[rows]
            self._velocities, self._seen_at = self._velocities[rows], self._seen_at[rows]


def _likeness(tracks: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Overlap, and nearness too: a standing box and the same body lying barely overlap."""
    track_sizes, sizes = long_sides(tracks)[:, None], long_sides(boxes)
    larger = np.maximum(np.maximum(track_sizes, sizes), 1)
    distance = np.linalg.norm(centres(tracks)[:, None] - centres(boxes), axis=-1) / larger
    same_size = np.minimum(track_sizes, sizes) / larger
    return iou(tracks, boxes) + 0.5 * np.maximum(1 - distance, 0) * same_size
