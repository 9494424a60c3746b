"""Spares the network the parts of a picture in which nothing happens.

People who are plain to see are followed in small cutouts. Faint ones who move, and any other
movement, are cut out as finely as a whole picture shows them. A doubt is settled by the whole of
the same frame. Someone who was plain and is lost may be falling, so whole pictures follow.
"""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from standwatch.pipelines.frames import Frame
from standwatch.pipelines.portable.cutouts import Cutout, Wanted, cutouts_for, wanted_round
from standwatch.pipelines.portable.motion import Motion, Moved
from standwatch.pipelines.views import upright_view
from standwatch.pipelines.yolo_pose import YoloPose
from standwatch.risk.boxes import centres, containment, iou
from standwatch.risk.observations import People

_PLAIN, _LIKELY, _POSSIBLE = 0.6, 0.5, 0.3  # scores
_BODY_PIXELS = 176  # the length at which someone plain is shown
_MARGIN = 0.12  # of a body's length
_CLEARANCE = 3  # a box so few pixels from a cutout's edge may be cut by it
_SAME_IOU = 0.4
_NEWCOMER_S = 0.25  # movement elsewhere is looked at this often
# Someone lost is sought for a moment, and then while anything moves where they were.
_KEEN_S, _KEEN_IF_LOW_S, _SOUGHT_S = 0.35, 1.0, 2.0
_LOW = 0.6  # a box's width to its height
# After a doubt nobody is shown smaller than in a whole picture, for longer each time.
_FIRST_WARY_S, _LONGEST_WARY_S = 0.25, 2.0
_ROUNDING_S = 0.02
# A frame is aimed by what was known this long before it, so that frames can run side by side.
LAG_S = 0.12


@dataclass(frozen=True, slots=True)
class Known:
    """What one camera's frames have shown, up to one of them."""

    people: People = field(default_factory=People.none)
    lost: tuple[tuple[float, list[float]], ...] = ()  # when, and the box
    wary_until: float = -math.inf
    wary_s: float = _FIRST_WARY_S


@dataclass(frozen=True, slots=True)
class Look:
    """What a frame showed in `cutouts`, or in all of it if they are None."""

    t: float
    people: People
    cutouts: list[Cutout] | None = None
    doubted: bool = False


class Focus:
    """For one camera. It goes by the source's clock, so a machine's speed changes no result."""

    def __init__(self, yolo: YoloPose, sweep_s: float) -> None:
        self._yolo, self._sweep_s = yolo, sweep_s
        self._size, self._motion = (0, 0), Motion()
        self._swept_at = self._scanned_at = self._opened_at = -math.inf

    def aim(self, frame: Frame, known: Known) -> list[Cutout] | None:
        """Call it for each frame in turn. None is for the whole picture."""
        if not self._sweep_s:
            return None
        now, moved = frame.t + _ROUNDING_S, self._motion.cells(frame.t, frame.image)
        if frame.size != self._size:
            self._size, self._opened_at = frame.size, frame.t
        is_followed = now - self._swept_at < self._sweep_s and now - self._opened_at >= LAG_S
        cutouts = self._cutouts(frame, known, moved) if is_followed else None
        if cutouts is None:
            self._swept_at = self._scanned_at = frame.t
        return cutouts

    def _cutouts(self, frame: Frame, known: Known, moved: Moved) -> list[Cutout] | None:
        size, whole_scale = frame.size, self._yolo.scale_for(frame.size)

        def round_body(box: list[float], plain: bool = False) -> Wanted:
            length = max(box[2] - box[0], box[3] - box[1], 16)
            scale = min(_BODY_PIXELS / length, whole_scale) if plain else whole_scale
            return wanted_round(box, _MARGIN * length, scale, size)

        people, is_trusted = known.people, frame.t >= known.wary_until
        rows = list(zip(people.boxes.tolist(), people.scores.tolist(), strict=True))
        wanted = [round_body(box, plain=is_trusted) for box, score in rows if score >= _PLAIN]
        elsewhere = moved.without(each[:4] for each in wanted)
        if any(frame.t - t < _keen_s(box) or elsewhere.shows_in(box) for t, box in known.lost):
            return None
        wanted += [
            round_body(box)
            for box, score in rows
            if score < _PLAIN and (moved if score >= _POSSIBLE else elsewhere).shows_in(box)
        ]
        cutouts = cutouts_for(wanted, size, whole_scale)
        is_due = frame.t + _ROUNDING_S - self._scanned_at >= _NEWCOMER_S or elsewhere.is_widespread
        if cutouts is None or not is_due:
            return cutouts
        if not (patches := moved.without(cutout.box for cutout in cutouts).patches()):
            return cutouts
        self._scanned_at = frame.t
        return cutouts_for([*wanted, *map(round_body, patches)], size, whole_scale)


def look(yolo: YoloPose, frame: Frame, known: Known, cutouts: list[Cutout] | None) -> Look:
    if cutouts is None:
        return Look(frame.t, yolo.find_in_whole(frame))
    views = [upright_view(frame.image, *cutout[1:]) for cutout in cutouts]
    seen = yolo.find_in_views(views, [frame.size] * len(views))
    own = []
    for cutout, found in zip(cutouts, seen, strict=True):
        inside = _is_in([cutout], found)
        own.append(found[inside])
        if _is_cut(cutout, own[-1], frame.size) or _has_stranger(found[~inside], known.people):
            return Look(frame.t, yolo.find_in_whole(frame))
        if _lacks_someone(cutout, own[-1], known.people):
            return Look(frame.t, yolo.find_in_whole(frame), doubted=True)
    return Look(frame.t, People.joined(own), cutouts)


def updated(known: Known, new: Look) -> Known:
    """Call it for each frame in turn. Where nothing was looked at, people are as they were."""
    people, before = new.people, known.people
    if new.cutouts is not None and len(unseen := before[~_is_in(new.cutouts, before)]):
        people = People.joined([people, unseen[~_is_among(unseen.boxes, people.boxes)]])
    lost = [(t, box) for t, box in known.lost if new.t - t < _SOUGHT_S]
    lost += [(new.t, box) for box in before.boxes[before.scores >= _PLAIN].tolist()]
    if lost:
        boxes = np.array([box for _, box in lost])
        found = _is_among(boxes, people.boxes[people.scores >= _PLAIN])
        lost = [each for each, is_found in zip(lost, found, strict=True) if not is_found]
    known = replace(known, people=people, lost=tuple(lost))
    if new.doubted and new.t >= known.wary_until:
        wary_s = known.wary_s if new.t - known.wary_until < _LONGEST_WARY_S else _FIRST_WARY_S
        return replace(known, wary_until=new.t + wary_s, wary_s=min(2 * wary_s, _LONGEST_WARY_S))
    return known


def _keen_s(box: list[float]) -> float:
    return _KEEN_IF_LOW_S if box[2] - box[0] > _LOW * (box[3] - box[1]) else _KEEN_S


def _is_in(cutouts: list[Cutout], people: People) -> np.ndarray:
    middles = centres(people.boxes).tolist()
    return np.array([any(c.wanted.holds(*middle) for c in cutouts) for middle in middles], bool)


def _is_among(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    return (iou(boxes, others) >= _SAME_IOU).any(axis=1)


def _is_cut(cutout: Cutout, people: People, size: tuple[int, int]) -> bool:
    return any(
        cutout.cuts(box, size, _CLEARANCE)
        for box in people.boxes[people.scores >= _POSSIBLE].tolist()
    )


def _has_stranger(bystanders: People, known: People) -> bool:
    boxes = bystanders.boxes[bystanders.scores >= _LIKELY]
    return bool(len(boxes)) and not (containment(boxes, known.boxes) >= 0.7).any(axis=1).all()


def _lacks_someone(cutout: Cutout, found: People, known: People) -> bool:
    expected = known.boxes[(known.scores >= _PLAIN) & _is_in([cutout], known)]
    return not _is_among(expected, found.boxes[found.scores >= _PLAIN]).all()
