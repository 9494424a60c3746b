"""What a frame's cutouts show, and what is known after it.

A doubt is settled in the same frame, by a pane of the whole picture or else by all of it.
"""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from standwatch.pipelines.frames import Frame
from standwatch.pipelines.portable.cutouts import Cutout, pane_for
from standwatch.pipelines.views import Pair, upright_view
from standwatch.pipelines.yolo_pose import YoloPose
from standwatch.risk.boxes import centres, containment, iou
from standwatch.risk.observations import People

PLAIN, _LIKELY, POSSIBLE = 0.6, 0.5, 0.3  # scores
_CLEARANCE = 3  # a box so few pixels from a cutout's edge may be cut by it
_SAME_IOU = 0.4
_SOUGHT_S = 2.0  # someone lost is then given up
# After a doubt nobody is shown smaller than in a whole picture, for longer each time.
_FIRST_WARY_S, _LONGEST_WARY_S = 0.25, 2.0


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


def look(yolo: YoloPose, frame: Frame, known: Known, cutouts: list[Cutout] | None) -> Look:
    if cutouts is None:
        return Look(frame.t, yolo.find_in_whole(frame))
    before, size = known.people, frame.size
    own, beside, doubted = [], [], False
    for cutout, found in zip(cutouts, _seen_in(cutouts, yolo, frame), strict=True):
        is_sound = _is_sound(cutout, found, before, size)
        if not cutout.is_pane and (not is_sound or _lacks_someone(cutout, found, before, PLAIN)):
            doubted, is_sound = doubted or is_sound, False
            if pane := pane_for(cutout.wanted, size, yolo.side_for(size)):
                cutout, (found,) = pane, _seen_in([pane], yolo, frame)
                lacks = _lacks_someone(pane, found, before, POSSIBLE)
                is_sound = not lacks and _is_sound(pane, found, before, size)
        if not is_sound:
            return Look(frame.t, yolo.find_in_whole(frame), doubted=doubted)
        own.append(found[inside := _is_in([cutout], found)])
        if cutout.is_pane:  # someone who has fallen is faint, and no longer where they stood
            beside.append(found[~inside & ~_is_cut(cutout, found, size)])
    people = People.joined(own)
    for others in beside:
        people = _with_others(people, others)
    return Look(frame.t, people, cutouts, doubted)


def updated(known: Known, new: Look) -> Known:
    """Call it for each frame in turn. Where nothing was looked at, people are as they were."""
    people, before = new.people, known.people
    if new.cutouts is not None and len(unseen := before[~_is_in(new.cutouts, before)]):
        people = _with_others(people, unseen)
    lost = [(t, box) for t, box in known.lost if new.t - t < _SOUGHT_S]
    lost += [(new.t, box) for box in before.boxes[before.scores >= PLAIN].tolist()]
    if lost:
        boxes = np.array([box for _, box in lost])
        found = _is_among(boxes, people.boxes[people.scores >= PLAIN])
        lost = [each for each, is_found in zip(lost, found, strict=True) if not is_found]
    known = replace(known, people=people, lost=tuple(lost))
    if new.doubted and new.t >= known.wary_until:
        wary_s = known.wary_s if new.t - known.wary_until < _LONGEST_WARY_S else _FIRST_WARY_S
        return replace(known, wary_until=new.t + wary_s, wary_s=min(2 * wary_s, _LONGEST_WARY_S))
    return known


def _seen_in(cutouts: list[Cutout], yolo: YoloPose, frame: Frame) -> list[People]:
    views = [
        yolo.whole_view(frame).part(cutout.left, cutout.top, cutout.shape)
        if cutout.is_pane
        else upright_view(frame.image, *cutout[1:])
        for cutout in cutouts
    ]
    return yolo.find_in_views(views, [frame.size] * len(views))


def _is_sound(cutout: Cutout, found: People, known: People, size: Pair) -> bool:
    """It cuts none of those for whom it was made, and shows nobody new beside them."""
    inside = _is_in([cutout], found)
    if (inside & (found.scores >= POSSIBLE) & _is_cut(cutout, found, size)).any():
        return False
    beside = found.boxes[~inside & (found.scores >= _LIKELY)]
    return not len(beside) or bool((containment(beside, known.boxes) >= 0.7).any(axis=1).all())


def _lacks_someone(cutout: Cutout, found: People, known: People, least: float) -> bool:
    expected = known.boxes[(known.scores >= PLAIN) & _is_in([cutout], known)]
    return not _is_among(expected, found.boxes[found.scores >= least]).all()


def _with_others(people: People, others: People) -> People:
    return People.joined([people, others[~_is_among(others.boxes, people.boxes)]])


def _is_in(cutouts: list[Cutout], people: People) -> np.ndarray:
    middles = centres(people.boxes).tolist()
    return np.array([any(c.wanted.holds(*middle) for c in cutouts) for middle in middles], bool)


def _is_among(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    return (iou(boxes, others) >= _SAME_IOU).any(axis=1)


def _is_cut(cutout: Cutout, people: People, size: Pair) -> np.ndarray:
    return np.array([cutout.cuts(box, size, _CLEARANCE) for box in people.boxes.tolist()], bool)
