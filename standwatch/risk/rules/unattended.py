"""`unattended`: nobody is where somebody must be, in any camera of a space."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from enum import Enum, auto

from pydantic import PositiveFloat

from standwatch.errors import UsageError
from standwatch.risk.events import Event, Evidence, Instant
from standwatch.risk.rules.memory import Sight
from standwatch.risk.rules.rule import ROUNDING_S, Kit, MakeRule, Rule, RuleSection, Tick
from standwatch.risk.zones import View

# A moment's false detection is nobody, but a faint officer is found only now and then.
_PRESENT_FOR_S, _PRESENCE_LAPSES_S = 1.0, 10.0
# After a shorter loss of sight the wait goes on, or else a flaky camera would put it off for ever.
_RESTARTS_AFTER_BLIND_S = 5.0


class UnattendedSettings(RuleSection):
    KINDS = ("unattended",)

    after_s: PositiveFloat = 60

    def prepare(self, kit: Kit) -> MakeRule:
        shared: dict[str, _Space] = {}

        def make(camera: str) -> Rule:
            name = kit.site.space_of(camera)
            if name is None:
                space = _Space(self, None, [camera], live=True)
            elif name in shared and not shared[name].has_ended(camera):
                space = shared[name]
            else:
                space = shared[name] = self._space(name, kit.site.spaces[name], kit.watched)
            return Unattended(space, bool(kit.site.view(camera).of_kind("manned")))

        return make

    def _space(self, name: str, listed: Sequence[str], watched: Mapping[str, bool]) -> "_Space":
        cameras = [camera for camera in listed if camera in watched or not watched]
        live = {watched.get(camera, False) for camera in cameras}
        if len(live) > 1:
            raise UsageError(
                f"site.spaces.{name} mixes recordings and live cameras, which share no clock; "
                "put them in separate spaces"
            )
        return _Space(self, name, cameras, live.pop())


def explained(kind: str, facts: Evidence) -> str:
    where = "at the post" if facts["zone_drawn"] else "in view"
    where = f"in {facts['space']}" if "space" in facts else where
    return f"nobody {where} for {facts['empty_s']:.0f} s"


class _Shows(Enum):
    SOMEONE = auto()
    NOBODY = auto()
    NOTHING = auto()  # it is blind, has not begun, or has ended


class _Space:
    """The first camera names the alert, and its `t` times the wait.

    Live cameras began at different moments, so their `t` cannot be compared, but their reports
    arrive in the order in which things happened. Recordings are taken to begin together and are
    read at any speed, so their reports wait until every recording has got that far.
    """

    def __init__(
        self, settings: UnattendedSettings, name: str | None, cameras: Sequence[str], live: bool
    ) -> None:
        self._settings, self._name, self._first, self._live = settings, name, cameras[0], live
        self._waiting: dict[str, deque[tuple[Instant, _Shows]]] = {c: deque() for c in cameras}
        self._shows = dict.fromkeys(cameras, _Shows.NOTHING)
        self._ended: set[str] = set()
        self._now: Instant | None = None
        self._empty_s, self._known_at = 0.0, -math.inf
        self._was_empty = False
        self._open: Event | None = None
        self.zone_drawn = False

    def has_ended(self, camera: str) -> bool:
        return camera in self._ended

    def end(self, at: Instant) -> list[Event]:
        self._ended.add(at.camera)
        return self.report(at, _Shows.NOTHING)

    def report(self, at: Instant, shows: _Shows) -> list[Event]:
        if self._live:
            return self._take(at, shows)
        self._waiting[at.camera].append((at, shows))
        events = []
        while all(queue or camera in self._ended for camera, queue in self._waiting.items()):
            if not (queues := [queue for queue in self._waiting.values() if queue]):
                break
            events += self._take(*min(queues, key=lambda queue: queue[0][0].t).popleft())
        return events

    def _take(self, at: Instant, shows: _Shows) -> list[Event]:
        self._shows[at.camera] = shows
        if at.camera == self._first or not self._live:
            self._now = at
        if shows is _Shows.SOMEONE:
            self._empty_s, self._was_empty = 0, False
            was_open, self._open = self._open, None
            return [was_open.cleared(self._now or at, "someone is back")] if was_open else []
        return self._wait(at) if at.camera == self._first else []

    def _wait(self, at: Instant) -> list[Event]:
        is_empty = all(shows is _Shows.NOBODY for shows in self._shows.values())
        was_empty, self._was_empty = self._was_empty, is_empty
        if not is_empty:
            return []
        passed, self._known_at = at.t - self._known_at, at.t
        if passed > _RESTARTS_AFTER_BLIND_S:
            self._empty_s = 0
        elif was_empty:
            self._empty_s += passed
        if self._open or self._empty_s < self._settings.after_s - ROUNDING_S:
            return []
        why: Evidence = {"empty_s": float(self._empty_s), "zone_drawn": self.zone_drawn}
        why = {**why, "space": self._name} if self._name else why
        self._open = Event.raised(at, None, "unattended", "S2", 1.0, why)
        return [self._open]


class Unattended(Rule):
    """Tells its space what one camera shows."""

    def __init__(self, space: _Space, zone_drawn: bool) -> None:
        self._space, self._zone_drawn = space, zone_drawn
        space.zone_drawn |= zone_drawn
        self._sight = Sight()
        self._present_s, self._present_at = 0.0, -math.inf

    def update(self, tick: Tick) -> list[Event]:
        step = self._sight.advance(tick)
        if tick.is_blind:
            return self._space.report(tick.at, _Shows.NOTHING)
        if not self._sees_someone(tick):
            return self._space.report(tick.at, _Shows.NOBODY)
        if self._sight.t - self._present_at > _PRESENCE_LAPSES_S:
            self._present_s = 0
        self._present_s, self._present_at = self._present_s + step, self._sight.t
        is_sure = self._present_s >= _PRESENT_FOR_S - ROUNDING_S
        return self._space.report(tick.at, _Shows.SOMEONE if is_sure else _Shows.NOTHING)

    def end(self, at: Instant) -> list[Event]:
        return self._space.end(at)

    def rezone(self, view: View) -> None:
        self._zone_drawn = self._space.zone_drawn = bool(view.of_kind("manned"))

    def _sees_someone(self, tick: Tick) -> bool:
        in_view = tick.in_view.values()
        if self._zone_drawn:
            return any(reading.is_in("manned") for reading in in_view)
        # Someone half out of the picture has no reading.
        return bool(in_view) or any(frame.persons for frame in tick.frames)
