"""Measures how violently groups of people move, from the picture itself.

Fighters' bodies overlap, and the pose network loses or merges half of them. But what walks goes
one way, and what fights turns back within a blink. Turmoil is the area of body that does so.
"""

import math
from dataclasses import replace

import numpy as np

from standwatch.pipelines.images import Image
from standwatch.pipelines.second_look import FindInViews
from standwatch.pipelines.trails import Trails
from standwatch.pipelines.views import CLOSE_UP_SIDE, turned_view
from standwatch.risk.boxes import (
    areas,
    containment,
    enclosing,
    grown,
    holds,
    intersections,
    long_sides,
    touching_groups,
)
from standwatch.risk.observations import Commotions, Observations, People
from standwatch.risk.rules.fight import LEAST_PARTNER, MEASURED_EVERY_S
from standwatch.risk.windows import slot_of

# A trail turns back if its detour is this share of a body's size, and of its own length.
_DETOUR_OF_BODY, _DETOUR_OF_TRAIL = 0.03, 0.2
_REACH = 1.5  # body sizes. Counting no further keeps a crowd from adding up to a fight
_MARGIN = 0.1  # of a box's sides, for the limbs outside it
_REMEMBERED_S = 0.5  # of boxes, as a fighter is found in some frames only
_ASTIR = 0.15  # the share of a box that moves, for its body to take part
_SAME_BODY = 0.8
_PLAIN, _OWN_SHARE = 0.6, 0.6  # one person, so sure, with this much of the movement, is alone
_COMPANY = 0.2  # a fainter detection is mostly a part of the same body
_USUAL_SIZE, _WORTH_A_LOOK = 0.25, 0.02  # of the picture; turmoil
_CONTEXT, _LEAST_SPAN = 1.5, 0.3  # of the movement's extent; of the picture


class Commotion:
    """One camera's stage. A close-up finds the fighters whom the tracker has not."""

    def __init__(self, find_in_views: FindInViews | None) -> None:
        self._find_in_views = find_in_views
        self._trails = Trails()
        self._slot = -1
        self._recent: list[tuple[float, People]] = []

    def __call__(self, seen: Observations, image: Image) -> Observations:
        self._trails.see(seen.t, image)
        self._recent = [each for each in self._recent if seen.t - each[0] < _REMEMBERED_S]
        self._recent.append((seen.t, seen.people))
        slot, before = slot_of(seen.t, 1 / MEASURED_EVERY_S), self._slot
        self._slot = slot
        if slot == before:
            return seen
        starts = self._trails.starts()
        if (
            not len(starts)
            or _is_alone(seen.people, starts)
            or self._are_apart(seen.people, starts)
        ):
            return seen
        return replace(seen, commotions=self._measured(seen, image))

    def _are_apart(self, people: People, points: np.ndarray) -> bool:
        """Whether what moves is plain people, who have not just been near each other."""
        if not len(people) or people.scores.min() < _PLAIN:
            return False
        recent = People.joined([each for _, each in self._recent])
        boxes = grown(recent.boxes, _MARGIN)
        near = intersections(boxes, grown(people.boxes, _MARGIN)) > 0
        return bool(
            near.sum(axis=1).max() == 1
            and holds(people.boxes, points).any(axis=0).mean() >= _OWN_SHARE
        )

    def _measured(self, seen: Observations, image: Image) -> Commotions:
        trails, cell = self._trails.followed(), self._trails.cell_area
        ends, lengths = trails[-1], np.linalg.norm(np.diff(trails, axis=0), axis=-1).sum(axis=0)
        detours = lengths - np.linalg.norm(ends - trails[0], axis=-1)
        detours *= detours > _DETOUR_OF_TRAIL * lengths
        side = math.sqrt(seen.size[0] * seen.size[1])
        looks = [seen.people]
        size = _size(seen.people, ends, lengths) or _USUAL_SIZE * side
        if self._find_in_views and _turmoil(ends, detours, size, cell) > _WORTH_A_LOOK:
            low, high = np.percentile(ends, (5, 95), axis=0)
            span = np.clip(_CONTEXT * max(high - low), _LEAST_SPAN * side, max(seen.size))
            view = turned_view(image, (low + high) / 2, span, 0, CLOSE_UP_SIDE)
            looks += self._find_in_views([view], [seen.size])
            self._recent.append((seen.t, looks[-1]))
        everyone = People.joined([people for _, people in self._recent])
        boxes = grown(everyone.boxes, _MARGIN)
        found = []
        for own in touching_groups(boxes):
            on = holds(boxes[own], ends).any(axis=0)
            tracked = seen.people[intersections(seen.people.boxes, boxes[own]).any(axis=1)]
            if not on.any() or _is_alone(tracked, ends[on]):  # whoever else is in the picture
                continue
            size = _size(everyone[own], ends, lengths)
            if size and (turmoil := _turmoil(ends[on], detours[on], size, cell)):
                box = enclosing(everyone.boxes[own])
                bodies = max(_bodies_astir(people, ends[on], cell) for people in looks)
                found.append(
                    Commotions(*(np.array([each], np.float32) for each in (box, turmoil, bodies)))
                )
        return Commotions.joined(found)


def _is_alone(people: People, points: np.ndarray) -> bool:
    near = _nearest(people[people.scores >= _COMPANY])
    return bool(
        len(near) == 1
        and near.scores[0] >= _PLAIN
        and holds(near.boxes, points).mean() >= _OWN_SHARE
    )


def _nearest(people: People) -> People:
    """Someone much smaller is far behind, however their boxes overlap."""
    sizes = long_sides(people.boxes)
    return people[sizes >= LEAST_PARTNER * sizes.max(initial=0)]


def _size(people: People, ends: np.ndarray, lengths: np.ndarray) -> float:
    """The side of a square as large as the boxes of those who move; 0 if none does."""
    weights = holds(people.boxes, ends) @ lengths * people.scores
    return float(np.sqrt(areas(people.boxes)) @ weights / max(weights.sum(), 1e-9))


def _turmoil(ends: np.ndarray, detours: np.ndarray, size: float, cell: float) -> float:
    """In boxes of a body, around the place where there is most."""
    turning = ends[detours > _DETOUR_OF_BODY * size]
    gaps = np.linalg.norm(turning[:: len(turning) // 32 + 1, None] - turning, axis=-1)
    return float((gaps < _REACH * size).sum(axis=1).max(initial=0)) * cell / size**2


def _bodies_astir(people: People, ends: np.ndarray, cell: float) -> int:
    astir = people[holds(people.boxes, ends).sum(axis=1) * cell > _ASTIR * areas(people.boxes)]
    astir = _nearest(astir)
    boxes = astir.boxes[np.argsort(-astir.scores)]
    return int((~np.tril(containment(boxes, boxes) >= _SAME_BODY, -1).any(axis=1)).sum())
