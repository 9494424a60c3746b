"""A fused score that lasts becomes an alert."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from standwatch.risk.boxes import is_one_body
from standwatch.risk.events import Event, Evidence, Instant
from standwatch.risk.rules.distraction.cues import WINDOW_S, CueReader, Cues, Subject, posture
from standwatch.risk.rules.distraction.fusion import Fusion, Kind
from standwatch.risk.rules.rule import ROUNDING_S, Rule, Tick

_ENDED = 0.6  # of the threshold. A score between the two is in doubt
_DRAIN = 3  # a pause undoes this many times its length, so that short uses do not add up
_ESCALATED_AFTER_S = 2.0
_SMOKE_LINGERS_S = 10.0  # a cigarette is often hidden between puffs


class Waits(NamedTuple):
    raise_s: float
    clear_s: float


@dataclass(slots=True)
class _Doing:
    """Its times count only while the person can be read."""

    read_at: float
    held_s: float = 0.0
    stopped_s: float = 0.0
    at_controls_s: float = 0.0
    paused_ticks: int = 0
    alert: Event | None = None


class Distraction(Rule):
    def __init__(
        self, reader: CueReader, fusion: Fusion, kinds: Sequence[Kind], waits: Waits
    ) -> None:
        self._reader, self._fusion, self._kinds, self._waits = reader, fusion, kinds, waits
        self._doing: dict[tuple[Subject, Kind], _Doing] = {}

    def update(self, tick: Tick) -> list[Event]:
        events = []
        for subject, cues in self._reader.read(tick).items():
            for kind in self._kinds:
                events += self._judge(tick.at, subject, kind, cues)
        remembered = set(self._reader.subjects.values())
        for key in [key for key in self._doing if key[0] not in remembered]:
            if alert := self._doing.pop(key).alert:
                events.append(alert.cleared(tick.at, "the person's hands are out of view"))
        return events

    def _judge(self, at: Instant, subject: Subject, kind: Kind, cues: Cues[float]) -> list[Event]:
        doing, step = self._doing.setdefault((subject, kind), _Doing(at.t)), self._reader.step_s
        score, threshold = self._fusion.score(kind, cues), self._fusion.weights(kind).threshold
        is_doing = score > threshold
        if at.t - doing.read_at > WINDOW_S + 1:  # what was begun before a long gap is stale
            doing.held_s = 0.0
        doing.read_at = at.t
        # A mean alone would smooth repeated gestures into one long one, and stretch a short one.
        now = self._fusion.score(kind, subject.as_posed_now(cues))
        doing.paused_ticks = doing.paused_ticks + 1 if now <= _ENDED * threshold else 0
        if not is_doing or doing.paused_ticks > 1:  # one tick alone is a joint that jumped
            undone = _DRAIN * step * (2 if doing.paused_ticks == 2 else 1)
            doing.held_s = max(doing.held_s - undone, 0)
        elif now > threshold:
            doing.held_s += step
        doing.stopped_s = doing.stopped_s + step if score <= _ENDED * threshold else 0
        at_controls = is_doing and self._fusion.at_controls(cues)
        doing.at_controls_s = doing.at_controls_s + step if at_controls else 0
        if doing.alert:
            return self._revise(at, subject, kind, cues, doing.alert)
        if doing.held_s < self._waits.raise_s - ROUNDING_S or not is_doing:
            return []
        return [] if self._is_reported(subject, kind) else [self._raise(at, subject, kind, cues)]

    def _revise(
        self, at: Instant, subject: Subject, kind: Kind, cues: Cues[float], alert: Event
    ) -> list[Event]:
        doing = self._doing[subject, kind]
        clear_s = self._waits.clear_s + _SMOKE_LINGERS_S * (kind == "smoking")
        if doing.stopped_s >= clear_s - ROUNDING_S:
            del self._doing[subject, kind]
            return [alert.cleared(at, "it stopped")]
        if alert.level == "S1" and doing.at_controls_s >= _ESCALATED_AFTER_S - ROUNDING_S:
            cleared = alert.cleared(at, "it went on at the controls")
            return [cleared, self._raise(at, subject, kind, cues)]
        return []

    def _is_reported(self, subject: Subject, kind: Kind) -> bool:
        """A body may be detected twice. The detection that outlasts the other keeps the alert."""
        for (other, its_kind), doing in self._doing.items():
            if doing.alert and its_kind == kind and is_one_body(subject.box, other.box):
                if other.unread_s > WINDOW_S:
                    self._doing[subject, kind].alert, doing.alert = doing.alert, None
                return True
        return False

    def _raise(self, at: Instant, subject: Subject, kind: Kind, cues: Cues[float]) -> Event:
        doing, fusion = self._doing[subject, kind], self._fusion
        at_controls = bool(fusion.at_controls(cues))
        seen, action, _ = fusion.terms(kind, cues).tolist()
        if kind == "phone":
            use = "at the ear" if fusion.call(cues) >= max(action, 0.5) else "in the hand"
            coverage = cues.phone_coverage
        else:
            coverage = cues.cigarette_coverage
            use = "hand to mouth" if cues.hand_to_mouth > coverage else "cigarette"
        why: Evidence = {
            "use": use,
            "for_s": doing.held_s,
            "at_controls": at_controls,
            "posture": posture(cues),
            "action_score": action,
            "object_score": seen,
            "object_coverage": float(coverage),
        }
        score = float(fusion.score(kind, cues))
        doing.alert = Event.raised(
            at, subject.person, kind, "S2" if at_controls else "S1", score, why
        )
        return doing.alert


def explained(kind: str, facts: Evidence) -> str:
    what = {
        "at the ear": "a phone at the ear" if facts["object_coverage"] else "a hand at the ear",
        "in the hand": "a phone in the hand",
        "hand to mouth": "a hand again and again at the mouth",
        "cigarette": "a cigarette",
    }[str(facts["use"])]
    where = " at the controls" if facts["at_controls"] else ""
    return f"{what} for {facts['for_s']:.0f} s, {facts['posture']}{where}"
