"""Puts people in their zones, and keeps those in `ignore` zones from the rules."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from standwatch.risk.boxes import centres
from standwatch.risk.events import Instant
from standwatch.risk.recogniser import Reading
from standwatch.risk.rules.rule import BODY, Shown, Tick
from standwatch.risk.stance import standing_point
from standwatch.risk.zones import View

_LYING = 0.5


def zoned(view: View, at: Instant, readings: Sequence[Reading], frames: Sequence[Shown]) -> Tick:
    """Fills in each reading's `zones`."""
    if not view.zones:
        return Tick(at, readings, frames)
    for reading in readings:
        lying = reading.scores[BODY]["lying"] >= _LYING
        place = standing_point(reading.windows[BODY], reading.box, lying)
        reading.zones = view.zones_at(place, frames[-1].seen.size)
    if not view.of_kind("ignore"):
        return Tick(at, readings, frames)
    is_ignored = {reading.person: reading.is_in("ignore") for reading in readings}
    return Tick(
        at,
        [reading for reading in readings if not is_ignored[reading.person]],
        [_without_ignored(frame, view, is_ignored) for frame in frames],
        [reading for reading in readings if is_ignored[reading.person]],
    )


def _without_ignored(frame: Shown, view: View, is_ignored: dict[int, bool]) -> Shown:
    seen = frame.seen

    def is_outside(box: np.ndarray) -> bool:
        """For what has no skeleton. A box that is mostly in the zone may stick out of it."""
        x, y = centres(box)
        foot = np.array([x, (y + 3 * box[3]) / 4])
        return "ignore" not in view.zones_at(foot, seen.size).values()

    rows = [
        row
        for row, person in enumerate(frame.persons)
        if (not is_ignored[person] if person in is_ignored else is_outside(seen.people.boxes[row]))
    ]
    people = seen.people[rows]
    faces = seen.faces[np.isin(seen.faces.ids, people.ids)]
    commotions = seen.commotions[[k for k, b in enumerate(seen.commotions.boxes) if is_outside(b)]]
    kept = replace(seen, people=people, faces=faces, commotions=commotions)
    return Shown(kept, [frame.persons[row] for row in rows])
