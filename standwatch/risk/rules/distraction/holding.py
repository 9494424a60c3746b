"""Whose hand each detected thing is in: the paper's equation 1."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from standwatch.risk.boxes import areas, centres, intersections, iou
from standwatch.risk.rules.distraction.hands import Hands
from standwatch.risk.rules.rule import Shown

Thing = Literal["phone", "cigarette"]

# A detector need look no more often than this: a sighting stands until the next look is due.
LOOK_S = 0.6
# The paper's delta, over the thing's own area: its IoU with a whole person could never reach it.
_INSIDE = 0.3
_REACH = 0.12  # body heights
_SAME_SPOT_IOU = 0.4
_RESTED_S, _REMEMBERED_S, _MOST_SPOTS = 1.0, 600.0, 32


@dataclass(slots=True)
class _Spot:
    """Where something has lain in nobody's hand, as in a cradle."""

    box: np.ndarray
    first_at: float
    seen_at: float
    settled: bool = False


class Holding:
    """For one camera."""

    def __init__(self, things: Mapping[str, Thing]) -> None:
        self._things = things  # by the detector's label
        self._spots: deque[_Spot] = deque(maxlen=_MOST_SPOTS)

    def held(self, frame: Shown) -> Iterator[tuple[int, Thing, float]]:
        """Each thing that is held: the person, what it is, and the detector's score."""
        objects, people, t = frame.seen.objects, frame.seen.people, frame.seen.t
        rows = [row for row, label in enumerate(objects.labels) if label in self._things]
        if not rows:
            return
        objects = objects[rows]
        hands = [Hands.of(skeleton) for skeleton in people.keypoints]
        shares = intersections(objects.boxes, people.boxes)
        shares = shares / np.maximum(areas(objects.boxes), 1e-9)[:, None]
        for label, box, score, inside in zip(*objects.columns, shares > _INSIDE, strict=True):
            around = {frame.persons[row]: hands[row] for row in np.flatnonzero(inside).tolist()}
            reaches = {person: own.reach(centres(box)) for person, own in around.items() if own}
            spot = self._spot_at(t, box)
            if spot and spot.settled:
                continue  # a hand that passes or rests near it has not picked it up
            if min(reaches.values(), default=np.inf) <= _REACH:
                yield min(reaches, key=reaches.__getitem__), self._things[label], float(score)
                if spot:  # it only seemed loose, as when a wrist is misplaced
                    spot.first_at = np.inf
            elif all(own and len(own.grips) == 2 for own in around.values()):
                self._note_loose(t, box, spot)  # and no hidden hand could be holding it

    def _spot_at(self, t: float, box: np.ndarray) -> _Spot | None:
        for spot in self._spots:
            is_same = iou(spot.box[None], box[None])[0, 0] > _SAME_SPOT_IOU
            if is_same and t - spot.seen_at <= _REMEMBERED_S:
                spot.seen_at = t
                return spot
        return None

    def _note_loose(self, t: float, box: np.ndarray, spot: _Spot | None) -> None:
        if spot:
            spot.first_at = min(spot.first_at, t)
            spot.settled = t - spot.first_at >= _RESTED_S
        else:
            self._spots.append(_Spot(box, t, t))
