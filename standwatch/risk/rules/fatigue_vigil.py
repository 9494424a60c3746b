"""One person's last minutes, and the alerts that they call for."""

import math
from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from standwatch.risk.events import Event, Evidence, Instant
from standwatch.risk.recogniser import Reading, Scores
from standwatch.risk.rules.fatigue_face import FaceWatch, Signs
from standwatch.risk.rules.fatigue_posture import PostureWatch
from standwatch.risk.rules.rule import ROUNDING_S

if TYPE_CHECKING:
    from standwatch.risk.rules.fatigue import FatigueSettings

_LAPSE_S = 0.5  # a sign that flickers off for no longer goes on
_CLOSURE_COUNTS_AGAIN_S = 5.0
_TIRED_FOR_S = 10.0  # after a sign
_EYES_READ_FOR_S = 1.0
_STILLNESS_TAKES_S = 2.5  # to be seen
# Pose networks lose a body that lies on a desk. One that was dozing for so long is still there.
_SETTLED_IN_S = 10.0


class _Moment(NamedTuple):
    t: float
    seconds: float
    shut: bool | None
    slumped: bool  # and still, with no eyes to read


@dataclass(slots=True)
class _Spell:
    """A stretch of shut eyes or of yawning."""

    held_s: float = 0.0
    until: float = -math.inf
    counted: int = 0

    def extend(self, t: float, seconds: float) -> float:
        """Gives its length, less its lapses."""
        if t - seconds - self.until > _LAPSE_S:
            self.held_s, self.counted = 0.0, 0
        self.held_s, self.until = self.held_s + seconds, t
        return self.held_s + ROUNDING_S


class Vigil:
    def __init__(
        self, settings: "FatigueSettings", face: FaceWatch, t: float, reading: Reading
    ) -> None:
        self.face, self.alerts = face, dict[str, Event]()
        self.person, self.first_box, self.box = reading.person, reading.first_box, reading.box
        self.began = self.seen_at = t
        self._settings, self._posture = settings, PostureWatch(t)
        self._moments: deque[_Moment] = deque()
        self._signs: deque[tuple[float, str]] = deque()
        self._closure, self._yawn = _Spell(), _Spell()
        self._sign_at = self._eyes_at = -math.inf
        self._awake_s = 0.0  # seen to be, since the last sign
        self._stirred = False  # since last slumped

    def see(self, at: Instant, seconds: float, reading: Reading) -> list[Event]:
        """`seconds` is the time that this look stands for."""
        posture = self._posture
        self.person, self.box, self.seen_at = reading.person, reading.box, at.t
        if not reading.unseen_s:  # what a vanishing body seems to do is no evidence
            posture.see(at.t, reading)
        may_move = posture.moving or at.t - self.began < _STILLNESS_TAKES_S
        signs = self.face.signs(at.t, may_move, posture.moving and posture.name == "walk")
        slumped = signs.shut is None and posture.slumped and not posture.moving
        self._remember(_Moment(at.t, seconds, signs.shut, slumped))
        self._count_signs(at.t, seconds, signs)
        self._stirred = not slumped and (self._stirred or posture.moving)
        if signs.shut is not None:
            self._eyes_at = at.t
        if slumped:
            self._awake_s = 0
        elif self._is_awake(signs):
            self._awake_s += seconds
        if reading.is_in("rest"):  # where they may sleep
            self._moments.clear()
            self._signs.clear()
        events = self._clear(at) + self._raise_drowsy(at) + self._raise_asleep(at)
        reading.awake = signs.shut is False and "asleep" not in self.alerts
        return events

    def miss(self, at: Instant, seconds: float) -> list[Event]:
        """The camera sees, but not this person."""
        last = self._moments[-1] if self._moments else None
        if last and last.slumped and self._totals()[2] >= _SETTLED_IN_S:
            self._remember(_Moment(at.t, seconds, None, True))
            return self._raise_asleep(at)
        self._remember(_Moment(at.t, seconds, None, False))
        gone_s = sum(moment.seconds for moment in self._moments if moment.t > self.seen_at)
        posture = self._posture
        left = posture.name == "walk" or (posture.moving and posture.name in ("stand", None))
        if left and "drowsy" in self.alerts and gone_s >= self._settings.window_s / 2:
            self._signs.clear()
            return [self.alerts.pop("drowsy").cleared(at, "the person walked out of view")]
        return []

    def facts(self, t: float) -> Scores:
        read_s, shut_s, _ = self._totals()
        return {
            "perclos": shut_s / read_s if read_s else 0.0,
            "coverage": min(read_s / self._settings.window_s, 1.0),
            "asleep": float("asleep" in self.alerts),
            "tired": float("drowsy" in self.alerts or t - self._sign_at <= _TIRED_FOR_S),
            "eyes_read": float(t - self._eyes_at <= _EYES_READ_FOR_S),
        }

    def _remember(self, moment: _Moment) -> None:
        self._moments.append(moment)
        while moment.t - self._moments[0].t > self._settings.window_s - ROUNDING_S:
            self._moments.popleft()

    def _totals(self) -> tuple[float, float, float]:
        """The window's seconds with eyes read, with eyes shut, and slumped."""
        return (
            sum(moment.seconds for moment in self._moments if moment.shut is not None),
            sum(moment.seconds for moment in self._moments if moment.shut),
            sum(moment.seconds for moment in self._moments if moment.slumped),
        )

    def _count_signs(self, t: float, seconds: float, signs: Signs) -> None:
        settings = self._settings
        if signs.yawning:
            # Eyes shut in a yawn, which is one sign and not two.
            spell, name, due = self._yawn, "yawn", 1
            overdue_s = spell.extend(t, seconds) - settings.yawn_s
        elif signs.shut:
            spell, name = self._closure, "closure"
            overdue_s = spell.extend(t, seconds) - settings.long_closure_s
            due = 1 + int(overdue_s // _CLOSURE_COUNTS_AGAIN_S)
        else:
            return
        if overdue_s >= 0:
            self._sign_at, self._awake_s = t, 0
            self._signs.extend([(t, name)] * (due - spell.counted))
            spell.counted = due
        while self._signs and t - self._signs[0][0] > settings.drowsy_within_s:
            self._signs.popleft()

    def _is_awake(self, signs: Signs) -> bool:
        """A hidden face is not awake unless the body shows it."""
        if signs.shut is not None:
            return not signs.shut
        asleep, posture = self.alerts.get("asleep"), self._posture
        sat_up = asleep is not None and "slumped_s" in asleep.evidence and self._stirred
        return not posture.slumped and (posture.moving or sat_up)

    def _clear(self, at: Instant) -> list[Event]:
        events, settings = [], self._settings
        if asleep := self.alerts.get("asleep"):
            # To slide from a chair to the floor is no recovery.
            rose = self._posture.since > asleep.t and self._posture.name != "lie"
            if rose or self._awake_s >= settings.awake_s - ROUNDING_S:
                reason = "the person changed posture" if rose else "the person stayed awake"
                events.append(self.alerts.pop("asleep").cleared(at, reason))
                self._moments.clear()
        if "drowsy" in self.alerts and self._awake_s >= settings.drowsy_clear_s - ROUNDING_S:
            events.append(self.alerts.pop("drowsy").cleared(at, "the person stayed alert"))
            self._signs.clear()
        return events

    def _raise_drowsy(self, at: Instant) -> list[Event]:
        if self.alerts or self._sign_at != at.t or len(self._signs) < self._settings.drowsy_signs:
            return []
        yawns, facts = sum(name == "yawn" for _, name in self._signs), self.facts(at.t)
        why: Evidence = {
            "long_closures": len(self._signs) - yawns,
            "yawns": yawns,
            "within_s": at.t - self._signs[0][0],
            "coverage": facts["coverage"],
            **({"perclos": facts["perclos"]} if self._is_covered(facts["coverage"]) else {}),
        }
        score = len(self._signs) / (len(self._signs) + 1)
        self.alerts["drowsy"] = Event.raised(at, self.person, "drowsy", "S1", score, why)
        return [self.alerts["drowsy"]]

    def _raise_asleep(self, at: Instant) -> list[Event]:
        settings, posture = self._settings, self._posture
        unchanged = at.t - posture.since >= settings.window_s - ROUNDING_S
        if "asleep" in self.alerts or not unchanged or not self._moments:
            return []
        last, (read_s, shut_s, slumped_s) = self._moments[-1], self._totals()
        coverage = min(read_s / settings.window_s, 1.0)
        why: dict[str, float | bool | str] = {"coverage": coverage, "window_s": settings.window_s}
        why |= {"posture": posture.name or "unknown", "in_view": self.seen_at == at.t}
        if self._is_covered(coverage) and shut_s / read_s > settings.perclos:
            why["perclos"] = score = shut_s / read_s
            walking = posture.name == "walk" and posture.moving
            if walking or self._awake_s >= settings.awake_s - ROUNDING_S:
                return []
        elif last.slumped and (shut_s + slumped_s) / settings.window_s > settings.perclos:
            why |= {"slumped_s": slumped_s, "shut_s": shut_s}
            score = min((shut_s + slumped_s) / settings.window_s, 1.0)
        else:
            return []
        self.alerts["asleep"] = Event.raised(at, self.person, "asleep", "S2", score, why)
        return [self.alerts["asleep"]]

    def _is_covered(self, coverage: float) -> bool:
        return coverage >= self._settings.least_coverage
