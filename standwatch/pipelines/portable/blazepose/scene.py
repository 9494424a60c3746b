"""Everyone in one camera's view: which crops to look at in a frame, and who is who among them."""

import numpy as np

from standwatch.pipelines.frames import Frame
from standwatch.pipelines.portable.blazepose.follower import BELIEVED, CLEAR, Follower, Sighting
from standwatch.pipelines.portable.blazepose.foreground import Foreground
from standwatch.pipelines.portable.blazepose.landmarks import Body
from standwatch.pipelines.portable.blazepose.search import Search
from standwatch.pipelines.region import Region
from standwatch.risk.boxes import containment
from standwatch.risk.layouts import HIPS, SHOULDERS
from standwatch.risk.observations import People

_MOST_PEOPLE = 12
_MOST_RETRIES = 2  # people a frame
_MOST_DETECTIONS = 6
_MOST_SECOND_LOOKS = 3
_PROMISING = 0.36  # merit that earns a second look
_NEWCOMER = 0.62  # merit
_LEAST_SIDE = 24  # pixels
_MERITS, _SCORES = (BELIEVED, 0.6, 0.85), (0.3, 0.6, 0.95)


class Scene:
    """Each frame is taken through `follow`, `plan`, `guess`, `look_again` and `settle`."""

    def __init__(self, frame: Frame) -> None:
        self.size = frame.size
        self._t = frame.t
        self._foreground = Foreground(frame.image)
        self._search = Search(self.size)
        self._followers: list[Follower] = []
        self._sightings: list[Sighting] = []
        self._guesses: list[Region] = []

    def follow(self, frame: Frame) -> list[Region]:
        """Begin a frame: the regions of the people seen lately."""
        self._followers = [f for f in self._followers if not f.gone(frame.t)]
        boxes = [follower.body.box for follower in self._followers if follower.proven(frame.t)]
        self._foreground.update(frame.image, max(frame.t - self._t, 0), boxes)
        self._t, self._sightings = frame.t, []
        return [f.region(frame.t) for f in self._followers if frame.t - f.seen < 1]

    def plan(self, bodies: list[Body]) -> list[Region]:
        """The detector's windows: around people who were not clear, and wherever is due."""
        self._note(bodies)
        matches, blobs = self._match(), self._foreground.blobs
        boxes = [sighting.body.box for sighting in matches.values()]
        windows, self._guesses = self._search.plan(self._t, blobs, boxes)
        unclear = [
            f for f in self._followers if f not in matches or matches[f].body.clarity < CLEAR
        ]
        due = [follower for follower in unclear if follower.is_retry_due(self._t, blobs)]
        for follower in sorted(due, key=lambda f: f.retried)[:_MOST_RETRIES]:
            window, regions = follower.retry(self._t, blobs)
            windows.append(window)
            self._guesses += regions
        return windows

    def guess(self, detections: list[Region]) -> list[Region]:
        """The regions that may hold someone not yet seen clearly."""
        taken = [s.body.region for s in self._sightings if s.body.clarity >= CLEAR]
        fresh: list[Region] = []
        for region in detections:
            if region.side >= _LEAST_SIDE and not any(_alike(region, r) for r in taken + fresh):
                fresh.append(region)
        return self._guesses + fresh[:_MOST_DETECTIONS]

    def look_again(self, bodies: list[Body]) -> list[Region]:
        """The best guesses' own regions: a true body grows clearer when it is framed well."""
        clear = [s for s in self._sightings if s.body.clarity >= CLEAR]
        chosen: list[Sighting] = []
        for sighting in sorted(self._note(bodies), key=lambda s: -s.merit):
            if sighting.merit >= _PROMISING and not _repeats(sighting, clear + chosen):
                chosen.append(sighting)
        return [sighting.body.region for sighting in chosen[:_MOST_SECOND_LOOKS]]

    def settle(self, bodies: list[Body]) -> People:
        """End the frame with one skeleton for each person."""
        second_looks = self._note(bodies)
        matches = self._match()
        for follower, sighting in matches.items():
            follower.take(sighting, self._t)
        for sighting in sorted(second_looks, key=lambda s: -s.merit):
            new = sighting.merit >= _NEWCOMER and not _repeats(sighting, list(matches.values()))
            if new and len(matches) < _MOST_PEOPLE:
                self._followers.append(Follower(sighting, self._t))
                matches[self._followers[-1]] = sighting
        self._followers = sorted(self._followers, key=lambda f: -f.seen)[:_MOST_PEOPLE]
        shown = [sighting for follower, sighting in matches.items() if follower.proven(self._t)]
        if not shown:
            return People.none()
        return People.untracked(
            np.stack([sighting.body.box for sighting in shown]),
            np.interp([sighting.merit for sighting in shown], _MERITS, _SCORES).astype(np.float32),
            np.stack([sighting.body.keypoints for sighting in shown]),
        )

    def _note(self, bodies: list[Body]) -> list[Sighting]:
        sizable = [body for body in bodies if body.region.side >= _LEAST_SIDE]
        sightings = [Sighting(body, self._foreground.fit(body)) for body in sizable]
        self._sightings += sightings
        return sightings

    def _match(self) -> dict[Follower, Sighting]:
        pairs = [(f.belief(s, self._t), f, s) for f in self._followers for s in self._sightings]
        matches: dict[Follower, Sighting] = {}
        # Whoever was seen last chooses first, so that a lost follower takes nobody's body.
        for belief, follower, sighting in sorted(pairs, key=lambda p: (-p[1].seen, -p[0])):
            free = belief >= BELIEVED and follower not in matches
            if free and not _repeats(sighting, list(matches.values())):
                matches[follower] = sighting
        return matches


def _alike(first: Region, second: Region) -> bool:
    near = np.linalg.norm(first.centre - second.centre) < 0.12 * second.side
    return bool(near and first.turn_to(second) < 30 and 0.7 < first.side / second.side < 1.4)


def _repeats(sighting: Sighting, others: list[Sighting]) -> bool:
    return any(_same_body(sighting.body, other.body) for other in others)


def _same_body(first: Body, second: Body) -> bool:
    """Two people may overlap, but only if both are clear and their heads and trunks are apart."""
    if containment(first.box[None], second.box[None])[0, 0] < 0.5:
        return False
    if min(first.clarity, second.clarity) < CLEAR - 0.05:
        return True
    apart = first.keypoints[:, :2] - second.keypoints[:, :2]
    gaps = [np.linalg.norm(apart[part].mean(axis=0)) for part in ([0], SHOULDERS, HIPS)]
    return bool(min(gaps) < 0.06 * max(first.region.side, second.region.side))
