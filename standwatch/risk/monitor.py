"""Observations from every camera become events."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field

import numpy as np

from standwatch.risk.events import Event, Instant
from standwatch.risk.observations import Health, Observations
from standwatch.risk.persons import Person, Persons
from standwatch.risk.recogniser import Reading, Recogniser, with_nearest
from standwatch.risk.rules.action import ActionSettings
from standwatch.risk.rules.camera_fault import CameraFault, CameraFaultSettings
from standwatch.risk.rules.clip import ClipRecogniser, ClipWatch, Picture
from standwatch.risk.rules.rule import MakeRule, Rule, Shown, Tick
from standwatch.risk.windows import TICKS_PER_S, slot_of
from standwatch.risk.zones import Site, View, Zone
from standwatch.risk.zoning import zoned

# Someone who drops out of sight is judged for this long on what came before.
_JUDGED_UNSEEN_S = 2.0
# These stay open for someone who is lost from view, until this long after they are acknowledged.
_OUTLAST_THEIR_PERSON, _RELEASED_AFTER_S = ("fall", "person_down", "asleep", "drowsy"), 5.0


@dataclass(frozen=True, slots=True)
class Assessment:
    """What is known after one frame."""

    persons: list[int]  # for each row of the frame's people, the `track` that events name
    readings: Mapping[int, Reading]  # the latest, by person
    events: list[Event]
    open: tuple[Event, ...]
    view: View = field(default_factory=View)
    ignored: Set[int] = frozenset()  # those in `ignore` zones, whom no rule judges


@dataclass
class _Camera:
    persons: Persons
    rules: Sequence[Rule]
    fault: CameraFault
    latest: Instant
    readings: dict[int, Reading]
    open: dict[str, Event]
    watches: Sequence[ClipWatch]
    tick: int = -1
    frames: list[Shown] = field(default_factory=list)  # since the last tick
    ignored: set[int] = field(default_factory=set)
    answered: dict[str, float] = field(default_factory=dict)  # alerts, and their person's last `t`


class Monitor:
    """How observations are split into batches never changes the events."""

    def __init__(
        self,
        recognisers: Mapping[str, Recogniser],
        make_rules: Sequence[MakeRule],
        camera_fault: CameraFaultSettings,
        clips: Sequence[tuple[ClipRecogniser, Mapping[str, ActionSettings]]] = (),
        close: Callable[[], None] = lambda: None,
        site: Site | None = None,
        watched: dict[str, bool] | None = None,
    ) -> None:
        self._site = site or Site()
        self._watched = {} if watched is None else watched
        self.close = close
        self._clips = clips
        self._recognisers = recognisers
        self._make_rules = make_rules
        self._camera_fault = camera_fault
        self._remembered_s = 1 + max((r.window.seconds for r in recognisers.values()), default=0)
        self._cameras: dict[str, _Camera] = {}

    def expect(self, live: Mapping[str, bool]) -> None:
        """Name every camera first, and whether it is live. Without that, all are recordings."""
        self._watched.update(live)
        for name in live:
            if self._site.space_of(name):
                self._camera(Instant(name, 0, 0))  # its space must hear of it if it never opens

    def update(
        self, batch: Sequence[Observations], pictures: Sequence[Picture | None] = ()
    ) -> list[Assessment]:
        """Each camera's observations must be in order of time. Only clip networks need pictures."""
        noted = [self._note(seen) for seen in batch]
        due = [reading for _, readings in noted for reading in readings or ()]
        for name, recognise in self._recognisers.items():
            scores = recognise([reading.windows[name] for reading in due])
            for reading, own in zip(due, scores, strict=True):
                reading.scores[name] = own
        frames = zip(batch, pictures or [None] * len(batch), noted, strict=True)
        return [self._judge(seen, picture, *notes) for seen, picture, notes in frames]

    def end(self, camera: str) -> list[Event]:
        """Forget a camera. Its open alerts are not cleared, as nobody was seen to recover."""
        ended = self._cameras.pop(camera, None)
        events = [e for rule in ended.rules for e in rule.end(ended.latest)] if ended else []
        self._keep_open(events)
        return events

    def rezone(self, camera: str, zones: Mapping[str, Zone]) -> None:
        """From the next frame on. Open alerts and what is known of people are kept."""
        self._site = self._site.with_zones(camera, zones)
        for rule in self._camera(Instant(camera, 0, 0)).rules:
            rule.rezone(self._site.view(camera))

    def acknowledge(self, alert: str) -> None:
        """From now on it also clears if its person stays out of sight."""
        for camera in self._cameras.values():
            if alert in camera.open and camera.open[alert].kind in _OUTLAST_THEIR_PERSON:
                camera.answered[alert] = camera.latest.t

    def _camera(self, at: Instant) -> _Camera:
        if at.camera not in self._cameras:
            persons, fault = Persons(self._remembered_s), CameraFault(self._camera_fault)
            rules = [make(at.camera) for make in self._make_rules]
            watches = [ClipWatch(*each) for each in self._clips]
            self._cameras[at.camera] = _Camera(persons, rules, fault, at, {}, {}, watches)
        return self._cameras[at.camera]

    def _keep_open(self, events: list[Event]) -> None:
        """In a shared space, one camera's frame may raise or clear another's alert."""
        for event in events:
            if camera := self._cameras.get(event.camera):
                if event.state == "raised":
                    camera.open[event.id] = event
                else:
                    camera.open.pop(event.id, None)

    def _note(self, seen: Observations) -> tuple[list[int], list[Reading] | None]:
        camera = self._camera(Instant(seen.camera, seen.t, seen.time))
        in_view = [person.id for person in camera.persons.see(seen.t, seen.people, seen.size[0])]
        tick = slot_of(seen.t, TICKS_PER_S)
        if tick == camera.tick:
            return in_view, None
        camera.tick = tick
        judged = camera.persons.seen_since(seen.t - _JUDGED_UNSEEN_S)
        return in_view, [
            Reading(
                person.id,
                person.first_box,
                person.box,
                seen.t - person.seen_at,
                {name: _window(r, person, judged, seen.t) for name, r in self._recognisers.items()},
            )
            for person in (() if seen.health is Health.LOST else judged)
        ]

    def _judge(
        self,
        seen: Observations,
        picture: Picture | None,
        in_view: list[int],
        readings: list[Reading] | None,
    ) -> Assessment:
        camera = self._cameras[seen.camera]
        camera.latest = at = Instant(seen.camera, seen.t, seen.time)
        view = self._site.view(seen.camera)
        events = camera.fault.update(at, seen.health)
        camera.frames.append(Shown(seen, in_view))
        if readings is not None:
            tick = zoned(view, at, readings, camera.frames)
            camera.frames, camera.ignored = [], {reading.person for reading in tick.ignored}
            camera.readings = {reading.person: reading for reading in tick.readings}
            events += [event for rule in camera.rules for event in rule.update(tick)]
            self._keep_open(events)
            events += _release(camera, tick)
        for watch in camera.watches:
            if seen.health is Health.OK:
                boxes = seen.people.boxes / np.tile(seen.size, 2)
                rows = zip(in_view, boxes, strict=True)
                events += watch.see(at, picture, {p: b for p, b in rows if p not in camera.ignored})
            else:
                watch.blind()
        self._keep_open(events)
        still_open = tuple(camera.open.values())
        return Assessment(in_view, camera.readings, events, still_open, view, camera.ignored)


def _release(camera: _Camera, tick: Tick) -> list[Event]:
    """Clears the acknowledged alerts of people who have vanished."""
    present, events = {reading.person for reading in (*tick.readings, *tick.ignored)}, []
    for name, seen_at in list(camera.answered.items()):
        if not (alert := camera.open.get(name)):
            del camera.answered[name]
        elif tick.is_blind or alert.track in present:
            camera.answered[name] = tick.at.t
        elif tick.at.t - seen_at >= _RELEASED_AFTER_S:
            for rule in camera.rules:
                rule.forget(alert)
            events.append(alert.cleared(tick.at, "it was acknowledged, and the person is gone"))
    return events


def _window(recogniser: Recogniser, person: Person, everyone: list[Person], t: float) -> np.ndarray:
    own = person.window(recogniser.window, t)
    if recogniser.people == 1:
        return own
    return with_nearest(own, (p.window(recogniser.window, t) for p in everyone if p is not person))
