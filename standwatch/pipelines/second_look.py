"""Keeps hold of people on the floor.

YOLO learned from upright people, and loses or garbles a lying one. Turned a quarter, the same
pixels show someone standing. The scenery says where to look, and which finds are furniture.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from standwatch.pipelines.images import Image
from standwatch.pipelines.scenery import Foreground, Scenery
from standwatch.pipelines.views import CLOSE_UP_SIDE, View, turned_view
from standwatch.risk.boxes import centres, containment, iou, long_sides
from standwatch.risk.layouts import HIPS, SHOULDERS
from standwatch.risk.observations import People
from standwatch.risk.windows import SEEN

FindInViews = Callable[[Sequence[View], Sequence[tuple[int, int]]], list[People]]


_CONTEXT = 1.5  # the view's span, in body lengths
_WEAK = 0.6
_FOUND = 0.35
_SAME_PLACE_IOU = 0.6
_SURE = 0.75  # a tracked person this sure is never taken for furniture
_TURNS = (1, 3, 0, 2)
# A search runs on every frame at first, then now and then, and at last is given up.
_KEEN_S, _LATER_EVERY_S, _GIVEN_UP_S = 1.0, 0.5, 20.0
# Trying every turn costs four views, so each time that it fails the next try waits longer.
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.1, 1.0
_MOST_IN_A_FRAME = 2
# In a crowd someone is always half hidden, so in company only so many views may find nobody.
_MOST_VAIN, _VAIN_A_SECOND = 36, 4
_RESERVED = 24  # of those, for someone who has just been seen to sink or to lie
_IDS_OF_ONE = 3
_STATURE_FADES_S = 16.0
# A lost body's shape is followed for as long as a fall lasts. Its size is in statures.
_FOLLOWED_S = 2.0
_LEAST_AREA, _LONGEST_SHAPE = 0.03, 1.8


@dataclass(slots=True)
class _Known:
    box: np.ndarray
    aim: np.ndarray  # where the body is thought to be now
    seen_at: float
    stature: float  # the box's recent greatest height
    looked_at: float = -np.inf
    turn: int | None = None  # the one that last worked
    all_turns_at: float = -np.inf
    pause: float = _FIRST_PAUSE_S

    def see(self, t: float, box: np.ndarray) -> None:
        faded = self.stature * np.exp((self.seen_at - t) / _STATURE_FADES_S)
        self.box, self.seen_at, self.stature = box, t, max(faded, box[3] - box[1])
        self.aim = box

    def follow(self, shapes: np.ndarray, areas: np.ndarray) -> None:
        """Aim at the largest shape that could be the body, gone further down."""
        fits = containment(shapes, self.aim[None])[:, 0] > 0
        fits &= areas > _LEAST_AREA * self.stature**2
        fits &= long_sides(shapes) < _LONGEST_SHAPE * self.stature
        fits &= centres(shapes)[:, 1] > centres(self.box)[1]
        if fits.any():
            self.aim = shapes[(areas * fits).argmax()]

    def is_taken_by_scenery(self, one: People, foreground: Callable[[], Foreground]) -> bool:
        """Nobody can leap to a place without changing the picture there.

        A box may take in both a body and the sofa beside it, so its trunk is asked too.
        """
        if iou(one.boxes, self.box[None])[0, 0] >= _SAME_PLACE_IOU:
            return False
        joints = one.keypoints[0, SHOULDERS + HIPS]
        seen = joints[joints[:, 2] >= SEEN, :2]
        trunks = [np.concatenate([seen.min(axis=0), seen.max(axis=0)])] if len(seen) > 2 else []
        return any(map(foreground().is_scenery, [one.boxes[0], *trunks]))

    @property
    def is_down(self) -> bool:
        left, top, right, bottom = self.aim.tolist()
        return bool(top - self.box[1] > 0.3 * self.stature or right - left > 0.8 * (bottom - top))

    @property
    def is_low(self) -> bool:
        return self.is_down or bool(self.aim[3] - self.aim[1] < 0.75 * self.stature)


class SecondLook:
    """One camera's people who were going down when the network lost or doubted them."""

    def __init__(self, find_in_views: FindInViews) -> None:
        self._find_in_views = find_in_views
        self._known: dict[int, _Known] = {}
        self._scenery = Scenery()
        self._vain_until = -np.inf  # when the views that found nobody will have been paid off

    def complete(self, t: float, image: Image | None, people: People) -> People:
        """`people`, with those put back or corrected whom a turned view shows better."""
        if image is None:
            self._note(t, people)
            return people
        foreground = cache(partial(self._scenery.foreground, image))
        people = self._without_scenery(people, foreground)
        self._note(t, people)
        scores = dict(zip(people.ids.tolist(), people.scores.tolist(), strict=True))
        shapes = cache(lambda: foreground().shapes(outside=people.boxes))
        sought = []
        for track, known in self._known.items():
            if track not in scores and t - known.seen_at <= _FOLLOWED_S:
                known.follow(*shapes())
            if scores.get(track, 0) >= _WEAK or not known.is_low:
                known.all_turns_at, known.pause = -np.inf, _FIRST_PAUSE_S
            elif _is_due(t, known) and (
                self._is_alone(track, people) or self._can_afford(t, known)
            ):
                sought.append(track)
        sought.sort(key=lambda track: self._known[track].looked_at)
        for track in sought[:_MOST_IN_A_FRAME]:
            others, known = people[people.ids != track], self._known[track]
            if better := self._look(t, image, known, others, scores.get(track, 0), foreground):
                people = People.joined([others, better.with_ids([track])])
        self._scenery.learn(t, image, [known.aim for known in self._known.values()])
        return people

    def _is_alone(self, track: int, people: People) -> bool:
        """One person may leave a few ids behind."""
        return len(self._known) <= _IDS_OF_ONE and bool((people.ids == track).all())

    def _can_afford(self, t: float, known: _Known) -> bool:
        is_urgent = known.is_down and t - known.seen_at <= _KEEN_S
        return (self._vain_until - t) * _VAIN_A_SECOND < _MOST_VAIN - _RESERVED * (not is_urgent)

    def _without_scenery(self, people: People, foreground: Callable[[], Foreground]) -> People:
        """A tracker that has lost someone hands their id to a sofa that looks a little like one."""
        taken = [
            people.scores[row] < _SURE
            and track in self._known
            and self._known[track].is_taken_by_scenery(people[[row]], foreground)
            for row, track in enumerate(people.ids.tolist())
        ]
        return people[~np.array(taken)] if any(taken) else people

    def _note(self, t: float, people: People) -> None:
        tracks = people.ids.tolist()
        for track, box in zip(tracks, people.boxes, strict=True):
            self._known.setdefault(track, _Known(box, box, t, 0)).see(t, box)
        if not (missing := [item for item in self._known.items() if item[0] not in tracks]):
            return
        # A missing person may be tracked again under another id.
        places = np.array([place for _, known in missing for place in (known.box, known.aim)])
        taken_over = (iou(places, people.boxes) > 0.5).reshape(len(missing), -1).any(axis=1)
        for (track, known), is_taken_over in zip(missing, taken_over.tolist(), strict=True):
            if is_taken_over or t - known.seen_at > _GIVEN_UP_S:
                del self._known[track]

    def _look(
        self,
        t: float,
        image: Image,
        known: _Known,
        others: People,
        to_beat: float,
        foreground: Callable[[], Foreground],
    ) -> People | None:
        known.looked_at = t
        span = _CONTEXT * max(float(long_sides(known.aim)), 0.8 * known.stature, 16)
        size = image.shape[1], image.shape[0]
        best, best_score, spent = None, max(to_beat, _FOUND), 0
        for turns in _turns_to_try(t, known):
            views = [
                turned_view(image, centres(known.aim), span, turn, CLOSE_UP_SIDE) for turn in turns
            ]
            seen = self._find_in_views(views, [size] * len(views))
            spent += len(views)
            for turn, found in zip(turns, seen, strict=True):
                if not (found.scores > best_score).any():
                    continue
                same = containment(found.boxes, known.aim[None])[:, 0] > 0.4
                same &= long_sides(found.boxes) > 0.4 * long_sides(known.box)
                same &= long_sides(found.boxes) < 0.95 * span  # or it is the furniture
                same &= ~(iou(found.boxes, others.boxes) > 0.4).any(axis=1)
                for row in np.flatnonzero(same).tolist():
                    if found.scores[row] > best_score and not known.is_taken_by_scenery(
                        found[[row]], foreground
                    ):
                        best, best_score, known.turn = found[[row]], found.scores[row], turn
            if best_score >= _WEAK:
                break
        if best:
            known.see(t, best.boxes[0])
        elif len(others) or len(self._known) > _IDS_OF_ONE:
            self._vain_until = max(self._vain_until, t) + spent / _VAIN_A_SECOND
        return best


def _turns_to_try(t: float, known: _Known) -> Iterator[list[int]]:
    others = [turn for turn in _TURNS if turn != known.turn]
    if known.turn is not None:
        yield [known.turn]
    if t >= known.all_turns_at:
        known.all_turns_at, known.pause = t + known.pause, min(1.5 * known.pause, _LONGEST_PAUSE_S)
        yield others


def _is_due(t: float, known: _Known) -> bool:
    return t - known.seen_at <= _KEEN_S or t - known.looked_at >= _LATER_EVERY_S
