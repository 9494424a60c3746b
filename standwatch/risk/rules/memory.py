"""What a rule remembers of each person, through new ids and a blind camera."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np

from standwatch.risk.boxes import likeliest
from standwatch.risk.events import Event
from standwatch.risk.recogniser import Reading
from standwatch.risk.rules.rule import Tick

Note = TypeVar("Note")


class Sight:
    """A clock that stops while the camera cannot see, so that nothing times out in the dark."""

    def __init__(self, longest_step_s: float = 1.5) -> None:
        """The rest of a longer gap between frames is time in which nothing was seen."""
        self.t, self._longest = 0.0, longest_step_s
        self._before: float | None = None

    def advance(self, tick: Tick) -> float:
        """Gives the seconds that it moved."""
        if tick.is_blind:
            self.stop()
            return 0.0
        step = 0.0 if self._before is None else min(tick.at.t - self._before, self._longest)
        self._before = tick.at.t
        self.t += step
        return step

    def stop(self) -> None:
        self._before = None


@dataclass(slots=True)
class _Kept(Generic[Note]):
    note: Note
    box: np.ndarray
    seen_at: float


class Memory(Generic[Note]):
    """A newcomer who first appears where somebody was lost takes over their note."""

    def __init__(self, new: Callable[[], Note], kept_s: float) -> None:
        self._new, self._kept_s = new, kept_s
        self._kept: dict[int, _Kept[Note]] = {}

    def recall(self, tick: Tick, t: float) -> Iterator[tuple[Note, Reading | None]]:
        """Each note, with its person's reading if they are in view. `t` is a `Sight`'s."""
        in_view = tick.in_view
        for person, reading in in_view.items():
            if person not in self._kept:
                self._kept[person] = self._meet(reading, in_view, t)
            self._kept[person].box, self._kept[person].seen_at = reading.box, t
        for person, kept in list(self._kept.items()):
            yield kept.note, in_view.get(person)
            if t - kept.seen_at > self._kept_s:
                del self._kept[person]

    def _meet(self, newcomer: Reading, in_view: dict[int, Reading], t: float) -> _Kept[Note]:
        lost = {person: kept.box for person, kept in self._kept.items() if person not in in_view}
        if (found := likeliest(newcomer.first_box, lost)) is not None:
            return self._kept.pop(found)
        return _Kept(self._new(), newcomer.box, t)


class _HasAlerts(Protocol):
    alerts: dict[str, Event]  # by kind


_Alerted = TypeVar("_Alerted", bound=_HasAlerts)


def forget_alert(notes: dict[int, _Alerted], alert: Event) -> None:
    """A person's note goes with their last alert."""
    for person, note in list(notes.items()):
        if alert in note.alerts.values():
            del note.alerts[alert.kind]
            if not note.alerts:
                del notes[person]
