"""Each person's recent skeletons, kept whole when the tracker gives them a new id."""

from collections import deque
from dataclasses import dataclass, field

import numpy as np

from standwatch.engines.manifest import Window
from standwatch.risk.boxes import likeliest
from standwatch.risk.observations import People
from standwatch.risk.windows import moments, resample

# A new track continues a person who vanished from the same place this recently.
_REJOINED_WITHIN_S = 1.5
_FORGOTTEN_S = 30.0
# A skeleton fitted to the part of a body that is still in the picture seems to collapse.
_EDGE_SHARE, _SLIVER, _TALL, _CLEAR_SCORE = 0.02, 0.3, 0.8, 0.6


@dataclass(eq=False, slots=True)
class Person:
    id: int  # the tracker's first id for them
    first_box: np.ndarray
    box: np.ndarray
    walked_out: bool = False
    times: deque[float] = field(default_factory=deque)
    skeletons: deque[np.ndarray] = field(default_factory=deque)

    @property
    def seen_at(self) -> float:
        return self.times[-1]

    def window(self, window: Window, end: float) -> np.ndarray:
        return resample(np.array(self.times), np.array(self.skeletons), moments(window, end))


class Persons:
    """One camera's people."""

    def __init__(self, remembered_s: float) -> None:
        self._remembered_s = remembered_s
        self._by_track: dict[int, Person] = {}

    def see(self, t: float, people: People, width: int) -> list[Person]:
        """The person in each row."""
        self._by_track = {k: p for k, p in self._by_track.items() if t - p.seen_at <= _FORGOTTEN_S}
        tracks = people.ids.tolist()
        seen = []
        for row, (track, box) in enumerate(zip(tracks, people.boxes, strict=True)):
            person = self._by_track.get(track) or self._meet(t, track, box, tracks)
            person.times.append(t)
            person.walked_out = _is_out(person, box, people.scores[row], width)
            person.box = box
            person.skeletons.append(people.keypoints[row] * (not person.walked_out))
            while t - person.times[0] > self._remembered_s:
                person.times.popleft()
                person.skeletons.popleft()
            seen.append(person)
        return seen

    def seen_since(self, t: float) -> list[Person]:
        return [p for p in self._by_track.values() if p.seen_at >= t and not p.walked_out]

    def _meet(self, t: float, track: int, box: np.ndarray, in_view: list[int]) -> Person:
        missing = {
            old: person.box
            for old, person in self._by_track.items()
            if old not in in_view and t - person.seen_at <= _REJOINED_WITHIN_S
        }
        if (found := likeliest(box, missing)) is not None:
            person = self._by_track.pop(found)
        else:
            # The id may be that of a person whom another track has since taken over.
            taken = {known.id for known in self._by_track.values()}
            name = track
            while name in taken:
                name += 1_000_000
            person = Person(name, box, box)
        self._by_track[track] = person
        return person


def _is_out(person: Person, box: np.ndarray, score: float, width: int) -> bool:
    """Whether someone is leaving by the picture's side on their feet, or is not clearly back."""
    if score >= _CLEAR_SCORE:
        return _is_at_side(box, width, _SLIVER)
    return person.walked_out or any(_is_at_side(b, width, _TALL) for b in (person.box, box))


def _is_at_side(box: np.ndarray, width: int, widest: float) -> bool:
    left, top, right, bottom = box.tolist()
    return min(left, width - right) < _EDGE_SHARE * width and right - left < widest * (bottom - top)
