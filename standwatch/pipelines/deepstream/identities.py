"""NvTracker's ids, mended where it loses a person.

NvTracker withholds a detection while a track is on probation or in doubt, and may give a body
that has fallen a new id. Those are the frames that show a fall. The CPU's tracker therefore
follows the same detections: it starts each identity, and carries it over such gaps.
"""

import itertools
from dataclasses import dataclass, replace

import numpy as np

from standwatch.pipelines.backend import Sighting
from standwatch.pipelines.tracker import Tracker
from standwatch.risk.observations import UNTRACKED, People

_FORGOTTEN_S = 10.0
_NVIDIA, _CPU = 0, 1


@dataclass(slots=True)
class _Identity:
    tracks: list[int]  # the latest in each tracker
    seen_at: float


class Identities:
    """One camera's."""

    def __init__(self) -> None:
        self._tracker = Tracker()
        self._known: dict[int, _Identity] = {}
        self._new_ids = itertools.count(1)

    def mended(self, sighting: Sighting) -> Sighting:
        return replace(sighting, people=self.update(sighting.t, sighting.people))

    def update(self, t: float, found: People) -> People:
        """Those of `found`, whose ids are NvTracker's, who have an identity."""
        self._known = {k: v for k, v in self._known.items() if t - v.seen_at <= _FORGOTTEN_S}
        tracks = list(zip(found.ids.tolist(), self._cpu_tracks(t, found), strict=True))
        ids = [UNTRACKED] * len(found)
        for tracker in (_NVIDIA, _CPU):  # where they differ, the one that sees pixels is trusted
            owners = {v.tracks[tracker]: k for k, v in self._known.items() if k not in ids}
            owners.pop(UNTRACKED, None)
            for row, own in enumerate(tracks):
                if ids[row] == UNTRACKED:
                    ids[row] = owners.pop(own[tracker], UNTRACKED)
        for row, own in enumerate(tracks):
            if ids[row] == UNTRACKED and own[_CPU] != UNTRACKED:
                ids[row] = next(self._new_ids)
            if ids[row] != UNTRACKED:
                self._note(t, ids[row], own)
        return found.with_ids(ids)[np.not_equal(ids, UNTRACKED)]

    def _cpu_tracks(self, t: float, found: People) -> list[int]:
        # The tracker reads no joints, so each row's number rides through it in their place.
        followed = self._tracker.update(t, replace(found, keypoints=np.arange(len(found))))
        tracks = np.full(len(found), UNTRACKED)
        tracks[followed.keypoints] = followed.ids
        return tracks.tolist()

    def _note(self, t: float, identity: int, tracks: tuple[int, int]) -> None:
        own = self._known.setdefault(identity, _Identity([UNTRACKED, UNTRACKED], t))
        own.seen_at = t
        for tracker, track in enumerate(tracks):
            if track not in (UNTRACKED, own.tracks[tracker]):
                for other in self._known.values():  # a track has one owner
                    if other.tracks[tracker] == track:
                        other.tracks[tracker] = UNTRACKED
                own.tracks[tracker] = track
