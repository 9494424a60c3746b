"""Every alert passes here: it is stored, then announced, and followed until it is finished."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

from standwatch.app.delivery.message import Message, News
from standwatch.app.service.ledger import Ledger
from standwatch.app.store.incident import Incident, Verdict
from standwatch.errors import UsageError
from standwatch.risk.events import Event, Instant

# Where nobody ever answers, the oldest finished emergencies are left to the history.
_MOST_UNANSWERED = 100
_LONGEST_REMINDER_S = 3600.0


class Post(Protocol):
    def keep(self, message: Message) -> None: ...

    def send(self, message: Message, kept: bool) -> None: ...


@dataclass(slots=True)
class _Case:
    incident: Incident
    began: float  # monotonic, as is `reminded`
    reminded: float
    orphaned: bool = False  # the rule that would clear it is gone
    reminders: int = 0


class Desk:
    """For one thread at a time. `tell` hears of each event once it has been sent."""

    def __init__(
        self, ledger: Ledger, post: Post, tell: Callable[[Event], None], remind_s: float
    ) -> None:
        self._ledger, self._post, self._tell, self._remind_s = ledger, post, tell, remind_s
        self.raised: Counter[tuple[str, str]] = Counter()
        now = time.monotonic()
        self._cases = {
            each.id: _Case(each, now - max(time.time() - each.raised.time, 0), now, orphaned=True)
            for each in ledger.read(lambda store: store.unfinished()) or ()
        }
        self._drop_the_oldest()

    @property
    def incidents(self) -> tuple[Incident, ...]:
        """Those that are open or await an answer."""
        return tuple(case.incident for case in self._cases.values())

    @property
    def open(self) -> list[Event]:
        return [incident.raised for incident in self.incidents if incident.is_open]

    @property
    def orphans(self) -> list[Incident]:
        return [c.incident for c in self._cases.values() if c.orphaned and c.incident.is_open]

    def announce(self, event: Event) -> None:
        case = self._cases.get(event.id)
        if event.state == "raised":
            now = time.monotonic()
            case = self._cases[event.id] = _Case(Incident(event), now, now)
            self.raised[event.camera, event.kind] += 1
        elif case and case.incident.is_open:
            case.incident = replace(case.incident, cleared=event)
        else:
            return
        self._publish(event.state, case.incident)
        self._tell(event)

    def clear(self, alert: Event, reason: str) -> None:
        """On our own account, where no rule will."""
        lasted = time.monotonic() - self._cases[alert.id].began
        self.announce(alert.cleared(Instant(alert.camera, alert.t + lasted, time.time()), reason))

    def orphan_all(self) -> None:
        for case in self._cases.values():
            case.orphaned = True

    def acknowledge(self, name: str, by: str) -> None:
        incident = self._find(name)
        if incident.acknowledged_at is None:
            incident = replace(incident, acknowledged_at=time.time(), acknowledged_by=by)
            self._publish("acknowledged", incident)

    def judge(self, name: str, verdict: Verdict | None) -> None:
        incident = replace(self._find(name), verdict=verdict)
        self._ledger.save(incident)
        self._follow(incident)

    def remind(self) -> None:
        now = time.monotonic()
        for case in self._cases.values():
            incident = case.incident
            # One that is over is repeated ever more rarely, so that it drowns no new one.
            wait_s = self._remind_s * (1 if incident.is_open else 2 ** min(case.reminders, 20))
            is_due = now - case.reminded >= min(wait_s, max(_LONGEST_REMINDER_S, self._remind_s))
            if is_due and incident.raised.level == "S3" and incident.awaits_answer:
                case.reminded, case.reminders = now, case.reminders + 1
                # Counted in seconds since the alert, so that no restart repeats a number.
                count = max(round(now - case.began), 1)
                self._post.send(Message("reminder", incident, time.time(), count), kept=False)

    def _find(self, name: str) -> Incident:
        if case := self._cases.get(name):
            return case.incident
        if stored := self._ledger.read(lambda store: store.incident(name)):
            return stored
        raise UsageError("there is no such alert; it may be too old to be kept")

    def _publish(self, news: News, incident: Incident) -> None:
        message = Message(news, incident, time.time())
        kept = self._ledger.save(incident, along=lambda: self._post.keep(message))
        self._post.send(message, kept)
        self._follow(incident)

    def _follow(self, incident: Incident) -> None:
        if incident.id not in self._cases:
            return
        self._cases[incident.id].incident = incident
        if not (incident.is_open or incident.awaits_answer):
            del self._cases[incident.id]
        self._drop_the_oldest()

    def _drop_the_oldest(self) -> None:
        for old in [each for each in self.incidents if not each.is_open][:-_MOST_UNANSWERED]:
            del self._cases[old.id]
