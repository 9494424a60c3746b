"""Spares the network the parts of a picture in which nothing happens.

People who are plain to see are followed in small cutouts. Faint ones who move, and any other
movement, are cut out as finely as a whole picture shows them. Someone who was plain and is lost
may be falling, so panes or whole pictures follow.
"""

import math

from standwatch.pipelines.frames import Frame
from standwatch.pipelines.portable.cutouts import Cutout, Wanted, cutouts_for, wanted_round
from standwatch.pipelines.portable.looking import PLAIN, POSSIBLE, Known
from standwatch.pipelines.portable.motion import Motion, Moved
from standwatch.pipelines.yolo_pose import YoloPose
from standwatch.risk.windows import TICKS_PER_S, slot_of

_BODY_PIXELS = 176  # the length at which someone plain is shown
_MARGIN = 0.12  # of a body's length
_NEWCOMER_S = 0.25  # movement elsewhere is looked at this often
# Someone lost is sought for a moment, and then while anything moves where they were.
_KEEN_S, _KEEN_IF_LOW_S = 0.35, 1.0
_LOW = 0.6  # a box's width to its height
_CROWD = 3  # people, among whom others come into view and go at any place
_ROUNDING_S = 0.02
# A frame is aimed by what was known this long before it, so that frames can run side by side.
LAG_S = 0.12


class Focus:
    """For one camera. It goes by the source's clock, so a machine's speed changes no result."""

    def __init__(self, yolo: YoloPose, sweep_s: float) -> None:
        self._yolo, self._sweep_s = yolo, sweep_s
        self._size, self._motion = (0, 0), Motion()
        self._swept_at = self._scanned_at = self._opened_at = -math.inf
        self._slot = -1

    def sweeps(self, frame: Frame) -> bool:
        """Whether a frame is seen whole, whatever is known. Call it for each frame in turn."""
        if frame.size != self._size:
            self._size, self._opened_at = frame.size, frame.t
        now = frame.t + _ROUNDING_S
        if is_due := now - self._swept_at >= self._sweep_s or now - self._opened_at < LAG_S:
            self._swept_at = frame.t
        return is_due

    def aim(self, frame: Frame, known: Known, sweeps: bool) -> list[Cutout] | None:
        """Call it for each frame in turn. None is for the whole picture."""
        if not self._sweep_s:
            return None
        moved = self._motion.cells(frame.t, frame.image)
        # Someone whose pixels do not change is looked at once for each tick of the rules.
        before, self._slot = self._slot, slot_of(frame.t, TICKS_PER_S)
        spares_still = self._slot == before and not known.lost
        cutouts = None if sweeps else self._cutouts(frame, known, moved, spares_still)
        if cutouts is None:
            self._scanned_at = frame.t
        return cutouts

    def _cutouts(
        self, frame: Frame, known: Known, moved: Moved, spares_still: bool
    ) -> list[Cutout] | None:
        size, side = frame.size, self._yolo.side_for(frame.size)
        whole_scale = side / max(size)

        def round_body(box: list[float], plain: bool = False) -> Wanted:
            length = max(box[2] - box[0], box[3] - box[1], 16)
            scale = min(_BODY_PIXELS / length, whole_scale) if plain else whole_scale
            return wanted_round(box, _MARGIN * length, scale, size)

        people, is_trusted = known.people, frame.t >= known.wary_until
        rows = list(zip(people.boxes.tolist(), people.scores.tolist(), strict=True))
        wanted = [round_body(box, plain=is_trusted) for box, score in rows if score >= PLAIN]
        elsewhere = moved.without(each[:4] for each in wanted)
        if spares_still:
            wanted = [each for each in wanted if not moved.is_still_in(each[:4])]
        wanted += [
            round_body(box)
            for box, score in rows
            if score < PLAIN and (moved if score >= POSSIBLE else elsewhere).shows_in(box)
        ]
        sought = [
            round_body(box)._replace(needs_pane=True)
            for t, box in known.lost
            if frame.t - t < _keen_s(box) or elsewhere.shows_in(box)
        ]
        if sought and sum(score >= POSSIBLE for _, score in rows) >= _CROWD:
            return None
        wanted += sought
        cutouts = cutouts_for(wanted, size, side)
        is_due = frame.t + _ROUNDING_S - self._scanned_at >= _NEWCOMER_S or elsewhere.is_widespread
        if cutouts is None or not (is_due or sought):
            return cutouts
        if not (patches := moved.without(cutout.box for cutout in cutouts).patches()):
            return cutouts
        self._scanned_at = frame.t
        return cutouts_for([*wanted, *map(round_body, patches)], size, side)


def _keen_s(box: list[float]) -> float:
    return _KEEN_IF_LOW_S if box[2] - box[0] > _LOW * (box[3] - box[1]) else _KEEN_S
