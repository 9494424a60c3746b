"""`danger_sign`: one of GLA's signs of illness, when it lasts or keeps coming back."""

import math
from collections import deque
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field, PositiveFloat

from standwatch.configs.strict import Strict
from standwatch.risk.events import Event, Evidence
from standwatch.risk.recogniser import Reading
from standwatch.risk.rules.memory import Memory, Sight
from standwatch.risk.rules.rule import ACTIONS, ROUNDING_S, Kit, MakeRule, Rule, RuleSection, Tick

_WORDS = {
    "stagger": "staggering",
    "vomit": "vomiting",
    "clutch_chest": "clutching the chest",
    "clutch_head": "clutching the head",
}
_LAPSES_S = 1.0  # a shorter break in a sign is the network's flicker
_SHORTEST_REPEAT = 1 / 3  # of the time that alerts by itself

_Score = Annotated[float, Field(gt=0, le=1)]


class Thresholds(Strict):
    stagger: _Score = 0.7
    vomit: _Score = 0.8
    clutch_chest: _Score = 0.7
    clutch_head: _Score = 0.8


class Durations(Strict):
    """Seconds. People rest a hand on their head or chest far more often than they reel."""

    stagger: PositiveFloat = 3
    vomit: PositiveFloat = 4
    clutch_chest: PositiveFloat = 5
    clutch_head: PositiveFloat = 5


class DangerSignSettings(RuleSection):
    KINDS = ("danger_sign",)
    READS = tuple(_WORDS)

    score: Thresholds = Thresholds()
    after_s: Durations = Durations()
    repeats: int = Field(default=3, ge=2)
    within_s: PositiveFloat = 60
    clear_after_s: PositiveFloat = 15

    def prepare(self, kit: Kit) -> MakeRule:
        return lambda _: DangerSign(self)


def explained(kind: str, facts: Evidence) -> str:
    sign, seconds = _WORDS[str(facts["action"])], f"{facts['for_s']:.0f} s"
    return f"{sign} " + (f"{facts['times']} times, " if facts["times"] != 1 else "for ") + seconds


@dataclass(slots=True)
class _Bout:
    until: float
    seconds: float = 0.0  # in which the score was high
    weighed: float = 0.0  # the same, each times its score


@dataclass(slots=True)
class _Patient:
    bouts: dict[str, deque[_Bout]] = field(default_factory=lambda: {s: deque() for s in _WORDS})
    alert: Event | None = None
    unwell_at: float = -math.inf


class DangerSign(Rule):
    """One illness shows many signs, so a person has one alert at a time."""

    def __init__(self, settings: DangerSignSettings) -> None:
        self._settings, self._sight = settings, Sight()
        self._patients = Memory(_Patient, max(settings.within_s, settings.clear_after_s))

    def update(self, tick: Tick) -> list[Event]:
        step, t, events = self._sight.advance(tick), self._sight.t, []
        if tick.is_blind:
            return []
        for patient, reading in self._patients.recall(tick, t):
            for sign in self._signs(reading):
                assert reading
                patient.unwell_at = t
                bouts = self._note(patient.bouts[sign], reading.scores[ACTIONS][sign], step)
                if not patient.alert and (telling := self._telling(sign, bouts)):
                    patient.alert = _raised(tick, reading.person, sign, telling)
                    events.append(patient.alert)
            if patient.alert and t - patient.unwell_at >= self._settings.clear_after_s - ROUNDING_S:
                reason = "it stopped" if reading else "the person is out of view"
                events.append(patient.alert.cleared(tick.at, reason))
                patient.alert = None
                for bouts in patient.bouts.values():
                    bouts.clear()
        return events

    def _signs(self, reading: Reading | None) -> list[str]:
        scores = reading.scores[ACTIONS] if reading else {}
        return [sign for sign, least in self._settings.score if scores.get(sign, 0) >= least]

    def _note(self, bouts: deque[_Bout], score: float, step: float) -> deque[_Bout]:
        t = self._sight.t
        if not bouts or t - step - bouts[-1].until > _LAPSES_S:
            bouts.append(_Bout(t))
        bouts[-1].until = t
        bouts[-1].seconds += step
        bouts[-1].weighed += step * score
        while t - bouts[0].until > self._settings.within_s:
            bouts.popleft()
        return bouts

    def _telling(self, sign: str, bouts: deque[_Bout]) -> list[_Bout]:
        """Those that make an alert, if any do."""
        after_s = getattr(self._settings.after_s, sign)
        if bouts[-1].seconds >= after_s * (1 - 1e-6):
            return [bouts[-1]]
        repeats = [bout for bout in bouts if bout.seconds >= after_s * _SHORTEST_REPEAT - 1e-6]
        return repeats if len(repeats) >= self._settings.repeats else []


def _raised(tick: Tick, person: int, sign: str, bouts: list[_Bout]) -> Event:
    seconds = sum(bout.seconds for bout in bouts)
    score = sum(bout.weighed for bout in bouts) / seconds
    why: Evidence = {"action": sign, "for_s": seconds, "times": len(bouts)}
    return Event.raised(tick.at, person, "danger_sign", "S1", score, why)
