"""The cheapest few rectangles of a picture that show all that is wanted, each finely enough."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from standwatch.pipelines.views import CLOSE_UP_SIDE, STRIDE, Pair, whole_place

# Widths and heights, smallest first. Each takes 35 MB once compiled, so they are few.
SHAPES = ((128, CLOSE_UP_SIDE), (CLOSE_UP_SIDE, CLOSE_UP_SIDE))
PANE = 320, 384
_CALL = 10_000  # what a call of the network costs besides, in pixels
_WORTHWHILE = 0.8  # of a whole picture's cost


class Wanted(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    scale: float  # the fewest pixels of the network's to one of the picture
    needs_pane: bool = False

    def touches(self, other: "Wanted") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom


class Cutout(NamedTuple):
    wanted: Wanted
    left: float
    top: float
    step: float  # the picture's pixels to one of the network's
    shape: Pair

    @property
    def is_pane(self) -> bool:
        return self.shape == PANE

    @property
    def box(self) -> tuple[float, float, float, float]:
        width, height = self.shape
        return self.left, self.top, self.left + width * self.step, self.top + height * self.step

    def cuts(self, box: Sequence[float], size: Pair, clearance: float) -> bool:
        """Whether a box reaches an edge that is not the picture's own, to so many pixels."""
        near = clearance * self.step
        for axis in (0, 1):
            start, end = self.box[axis::2]
            if (start > 1 and box[axis] < start + near) or (
                end < size[axis] - 1 and box[axis + 2] > end - near
            ):
                return True
        return False


def wanted_round(box: Sequence[float], margin: float, scale: float, size: Pair) -> Wanted:
    left, top, right, bottom = box
    left, top = max(left - margin, 0), max(top - margin, 0)
    return Wanted(left, top, min(right + margin, size[0]), min(bottom + margin, size[1]), scale)


def cutouts_for(wanted: Sequence[Wanted], size: Pair, long_side: int) -> list[Cutout] | None:
    """What they want never overlaps. None if the whole picture costs little more."""
    if not wanted:
        return []
    best, least = None, _WORTHWHILE * math.prod(whole_place(size, long_side)[1])
    for groups in (_apart(wanted), [_enclosing(wanted)]):
        fitted = (_smallest(group, size) or pane_for(group, size, long_side) for group in groups)
        cutouts = [cutout for cutout in fitted if cutout]
        cost = sum(math.prod(each.shape) + _CALL for each in cutouts)
        if len(cutouts) == len(groups) and cost < least:
            best, least = cutouts, cost
    return best


def pane_for(wanted: Wanted, size: Pair, long_side: int) -> Cutout | None:
    """Part of the whole picture's view, on its grid, so that the network answers much the same."""
    step, corner = max(size) / long_side, []
    margins, _, whole = whole_place(size, long_side)
    for axis, (margin, span, length) in enumerate(zip(margins, PANE, whole, strict=True)):
        low, high = (edge / step + margin for edge in wanted[axis:4:2])
        start = STRIDE * round(_start(low, high, span, length) / STRIDE)
        if span > length or low < start or high > start + span:
            return None
        corner.append((start - margin) * step)
    return Cutout(wanted, corner[0], corner[1], step, PANE)


def _apart(wanted: Sequence[Wanted]) -> list[Wanted]:
    groups: list[Wanted] = []
    for each in wanted:
        group = each
        while touched := [other for other in groups if other.touches(group)]:
            groups = [other for other in groups if other not in touched]
            group = _enclosing([group, *touched])
        groups.append(group)
    return groups


def _enclosing(wanted: Sequence[Wanted]) -> Wanted:
    lefts, tops, rights, bottoms, scales, panes = zip(*wanted, strict=True)
    return Wanted(min(lefts), min(tops), max(rights), max(bottoms), max(scales), any(panes))


def _smallest(wanted: Wanted, size: Pair) -> Cutout | None:
    left, top, right, bottom, scale, needs_pane = wanted
    for shape in () if needs_pane else SHAPES:
        width, height = shape[0] / scale, shape[1] / scale
        if right - left <= width and bottom - top <= height:
            corner = _start(left, right, width, size[0]), _start(top, bottom, height, size[1])
            return Cutout(wanted, *corner, 1 / scale, shape)
    return None


def _start(low: float, high: float, span: float, length: int) -> float:
    """Of a span that is centred on what is wanted, and is kept within the picture if it fits."""
    if span >= length:
        return (length - span) / 2
    return min(max((low + high - span) / 2, 0), length - span)
