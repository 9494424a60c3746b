"""The cheapest few rectangles of a picture that show all that is wanted, each finely enough."""

from collections.abc import Sequence
from typing import NamedTuple

from standwatch.pipelines.views import CLOSE_UP_SIDE

# Widths and heights, smallest first. Each takes 40 MB once compiled, so they are few.
SHAPES = ((128, CLOSE_UP_SIDE), (CLOSE_UP_SIDE, CLOSE_UP_SIDE))
_CALL = 10_000  # what a call of the network costs besides, in pixels
_WORTHWHILE = 0.8  # of a whole picture's cost


class Wanted(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    scale: float  # the fewest pixels of the network's to one of the picture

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
    shape: tuple[int, int]

    @property
    def box(self) -> tuple[float, float, float, float]:
        width, height = self.shape
        return self.left, self.top, self.left + width * self.step, self.top + height * self.step

    def cuts(self, box: Sequence[float], size: tuple[int, int], clearance: float) -> bool:
        """Whether a box reaches an edge that is not the picture's own, to so many pixels."""
        near = clearance * self.step
        for axis in (0, 1):
            start, end = self.box[axis::2]
            if (start > 1 and box[axis] < start + near) or (
                end < size[axis] - 1 and box[axis + 2] > end - near
            ):
                return True
        return False


def wanted_round(
    box: Sequence[float], margin: float, scale: float, size: tuple[int, int]
) -> Wanted:
    left, top, right, bottom = box
    left, top = max(left - margin, 0), max(top - margin, 0)
    return Wanted(left, top, min(right + margin, size[0]), min(bottom + margin, size[1]), scale)


def cutouts_for(
    wanted: Sequence[Wanted], size: tuple[int, int], whole_scale: float
) -> list[Cutout] | None:
    """What they want never overlaps. None if the whole picture costs little more."""
    if not wanted:
        return []
    best, least = None, _WORTHWHILE * size[0] * size[1] * whole_scale**2
    for groups in (_apart(wanted), [_enclosing(wanted)]):
        cutouts = [cutout for group in groups if (cutout := _smallest(group, size))]
        cost = sum(each.shape[0] * each.shape[1] + _CALL for each in cutouts)
        if len(cutouts) == len(groups) and cost < least:
            best, least = cutouts, cost
    return best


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
    lefts, tops, rights, bottoms, scales = zip(*wanted, strict=True)
    return Wanted(min(lefts), min(tops), max(rights), max(bottoms), max(scales))


def _smallest(wanted: Wanted, size: tuple[int, int]) -> Cutout | None:
    left, top, right, bottom, scale = wanted
    for shape in SHAPES:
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
