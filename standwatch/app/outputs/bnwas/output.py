"""What is sent, and when: resets for a lookout's fresh activity, and alarms for open alerts."""

import math
import os
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from standwatch.app.outputs.bnwas.links import Link, SerialLink, UdpLink
from standwatch.app.outputs.bnwas.sentences import alr, eve
from standwatch.app.outputs.bnwas.settings import BnwasSettings, Destination
from standwatch.pipelines.analysed import Analysed
from standwatch.pipelines.backend import Opened
from standwatch.risk.events import Event
from standwatch.risk.lookout import is_keeping_watch
from standwatch.risk.observations import Health

_FRESH_S = 2.0  # an older frame resets nothing
_RETRY_S = 2.0


@dataclass(slots=True)
class _Alarm:
    open: dict[str, Event] = field(default_factory=dict)
    changed: float = 0.0  # Unix time
    due: float = math.inf  # monotonic


def shows_lookout(frame: Analysed) -> bool:
    known = frame.assessment
    unfit = {alert.track for alert in known.open if alert.level != "S1"}
    fit = (known.readings.get(person) for person in known.persons if person not in unfit)
    can_see = frame.observations.health is Health.OK
    return can_see and any(reading and is_keeping_watch(reading) for reading in fit)


class Bnwas:
    """`complain` is told of each failure once, and the watch goes on."""

    def __init__(
        self, settings: BnwasSettings, live: Collection[str], complain: Callable[[str], None]
    ) -> None:
        self._settings, self._live, self._complain = settings, set(live), complain
        self._links: dict[object, Link] = {}
        self._failed: set[Link] = set()
        self._reset_links = self._links_to(settings.reset)
        self._alarm_links = self._links_to(settings.alarm)
        self._alarms = {kind: _Alarm() for kind in settings.alarm.numbers} if settings.alarm else {}
        self._reset_due = -math.inf
        for link in self._links.values():
            self._attempt(link, None)

    def take(self, item: object) -> None:
        if isinstance(item, Opened) and item.duration is not None:
            self._live.discard(item.camera)  # a recording on a web server
        elif isinstance(item, Event) and self._counts(item.camera):
            self._note(item)
        elif isinstance(item, Analysed) and self._reset_links and shows_lookout(item):
            self.reset(item.observations.camera, item.observations.time)
        self._send_alarms()

    def reset(self, camera: str, seen_at: float) -> None:
        """A lookout was keeping watch at that Unix time."""
        reset = self._settings.reset
        if not reset or time.monotonic() < self._reset_due or not self._counts(camera):
            return
        if camera in self._live and abs(time.time() - seen_at) > _FRESH_S:
            return
        self._reset_due = time.monotonic() + reset.every_s
        for link in self._reset_links:  # one that fails is dropped, never sent later
            self._attempt(link, eve(reset.talker, time.time(), reset.tag, reset.text))

    @property
    def failing(self) -> list[str]:
        return [link.name for link in self._links.values() if link in self._failed]

    def close(self) -> None:
        for link in self._links.values():
            link.close()

    def _counts(self, camera: str) -> bool:
        return self._settings.recordings or camera in self._live

    def _note(self, event: Event) -> None:
        if not (alarm := self._alarms.get(event.kind)):
            return
        if event.state == "raised":
            alarm.open[event.id] = event
        elif not alarm.open.pop(event.id, None) or alarm.open:
            return
        alarm.changed, alarm.due = time.time(), -math.inf

    def _send_alarms(self) -> None:
        """An alarm is a state, so what is sent again is always how things stand now."""
        settings, now = self._settings.alarm, time.monotonic()
        for kind, alarm in self._alarms.items():
            if settings and now >= alarm.due:
                cameras = dict.fromkeys(event.camera for event in alarm.open.values())
                text = " ".join([kind.replace("_", " ").upper(), *cameras])
                number, active = settings.numbers[kind], bool(alarm.open)
                sentence = alr(settings.talker, alarm.changed, number, active, text)
                sent = [self._attempt(link, sentence) for link in self._alarm_links]
                again_s = settings.repeat_s if active else math.inf
                alarm.due = now + (again_s if all(sent) else _RETRY_S)

    def _attempt(self, link: Link, sentence: bytes | None) -> bool:
        try:
            link.send(sentence) if sentence else link.open()
        except OSError as error:
            if link not in self._failed:
                why = os.strerror(error.errno) if error.errno else str(error)
                self._complain(f"bnwas: cannot send to {link.name}: {why}; it will be tried again")
            self._failed.add(link)
            return False
        self._failed.discard(link)
        return True

    def _links_to(self, to: Destination | None) -> list[Link]:
        """Resets and alarms that go the same way share a link."""
        ways: dict[object, Link] = {}
        if to and to.serial:
            ways[to.serial] = SerialLink(to.serial, to.baud)
        if to and to.udp:
            ways[to.udp, to.udp_format, to.interface, to.talker, to.instance] = UdpLink(to)
        return [self._links.setdefault(way, link) for way, link in ways.items()]
