"""Which alerts are wanted now. What cannot be known counts as armed."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime

from standwatch.app.service.arming_settings import ArmingSettings
from standwatch.app.service.schedule import Period
from standwatch.app.service.status import ArmingStatus
from standwatch.errors import UsageError
from standwatch.risk.events import Event

_CLOCK_IS_SET_FROM = 2026  # a box with no battery starts in 1970


def is_armed(event: Event, states: Iterable[ArmingStatus]) -> bool:
    return all(
        state.armed
        for state in states
        if event.kind in state.kinds and event.camera in (state.cameras or [event.camera])
    )


class Arming:
    """An alert that is held back is let through if it is still open when its kind is armed."""

    def __init__(self, groups: Mapping[str, ArmingSettings], note: Callable[[str], None]) -> None:
        self._groups, self._note = groups, note
        self._periods = {name: list(map(Period.parse, g.schedule)) for name, g in groups.items()}
        self._held: dict[str, Event] = {}
        self.switched_off: dict[str, str] = {}  # by whom
        self.states: tuple[ArmingStatus, ...] = ()

    def update(self, local: datetime, knots: float | None) -> list[Event]:
        """Gives the alerts that are now let through."""
        before = {state.name: state.armed for state in self.states}
        self.states = tuple(self._state(name, local, knots) for name in self._groups)
        for state in self.states:
            if state.armed != before.get(state.name, True):
                change = "armed" if state.armed else "disarmed"
                self._note(f"'{state.name}' ({', '.join(state.kinds)}) is {change}: {state.why}")
        return [self._held.pop(e.id) for e in list(self._held.values()) if self.wants(e)]

    def admits(self, event: Event) -> bool:
        if event.state == "cleared":
            return self._held.pop(event.id, None) is None
        if not self.wants(event):
            self._held[event.id] = event
        return event.id not in self._held

    def wants(self, event: Event) -> bool:
        return is_armed(event, self.states)

    def switch(self, name: str, armed: bool, by: str) -> bool:
        """Whether that changed it. It counts from the next `update`."""
        if not (name in self._groups and self._groups[name].switch):
            raise UsageError(f"there is no switch called '{name}' under `arming`")
        if armed == (name not in self.switched_off):
            return False
        others = {each: who for each, who in self.switched_off.items() if each != name}
        self.switched_off = others if armed else others | {name: by}
        self._note(f"{by} switched '{name}' {'on' if armed else 'off'}")
        return True

    def forget(self) -> None:
        """Nothing will clear what is held."""
        self._held.clear()

    def _state(self, name: str, local: datetime, knots: float | None) -> ArmingStatus:
        group, findings = self._groups[name], []
        if group.switch:
            by = self.switched_off.get(name)
            findings.append((by is None, "switched on" if by is None else f"switched off by {by}"))
        if group.schedule and local.year < _CLOCK_IS_SET_FROM:
            findings.append((True, "the clock is not set"))
        elif group.schedule:
            due = any(period.holds(local) for period in self._periods[name])
            findings.append((due, f"{'within' if due else 'outside'} its schedule"))
        if group.above_knots and knots is None:
            findings.append((True, "the ship's speed is unknown"))
        elif group.above_knots and knots is not None:
            moving = knots >= group.above_knots
            words = "at least" if moving else "under"
            findings.append((moving, f"the ship makes {words} {group.above_knots:g} knots"))
        armed = all(met for met, _ in findings)
        why = ", and ".join(words for met, words in findings if met == armed)
        return ArmingStatus(name, armed, why, (*group.kinds,), (*group.cameras,), group.switch)
