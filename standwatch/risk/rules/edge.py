"""`edge_risk`: one of CoG-STGCN's six unsafe actions, near a marked edge."""

import math
from collections import deque
from dataclasses import dataclass, field

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat

from standwatch.risk.brink import Brink, Gap
from standwatch.risk.events import Event, Evidence
from standwatch.risk.kinematics import stature
from standwatch.risk.recogniser import Reading, Scores
from standwatch.risk.rules.memory import Memory, Sight
from standwatch.risk.rules.rule import (
    ACTIONS,
    BODY,
    ROUNDING_S,
    Kit,
    MakeRule,
    Rule,
    RuleSection,
    Tick,
)
from standwatch.risk.stance import under_gravity
from standwatch.risk.zones import View


@dataclass(frozen=True, slots=True)
class _Unsafe:
    gravity: float  # its risk at the very edge
    after_s: float  # for which it must have been going on
    lapses_s: float = 0.5  # a shorter break in it is the network's flicker
    anywhere: bool = False  # it alerts where no edge is marked


_UNSAFE = {
    "running": _Unsafe(1.0, 0.6, anywhere=True),
    "jumping": _Unsafe(1.0, 0.2, anywhere=True),
    "phone_walking": _Unsafe(0.8, 2.0, lapses_s=1),
    "quick_squat": _Unsafe(0.6, 0.2),
    "quick_rise": _Unsafe(0.6, 0.2),
    "squatting": _Unsafe(0.5, math.inf, lapses_s=3),  # its time is a setting
}
_GRADES = {"moderate": 0.0, "high": 0.5, "critical": 0.8}  # the least risk of each
_SPEED_OVER_S = 1.0
_LOOKS_AHEAD_S = 1.0  # about the time that it takes to notice an edge and stop
_UNITS = {"m": "m", "heights": "body heights"}


class EdgeSettings(RuleSection):
    KINDS = ("edge_risk",)
    READS = ("run", "jump", "quick_squat", "quick_rise", "squat", "walk", "phone_ear", "phone_hand")

    score: float = Field(default=0.6, gt=0, le=1)
    near_m: PositiveFloat = 2.0
    near_heights: PositiveFloat = 1.0  # where the floor is not calibrated
    squat_s: PositiveFloat = 30
    clear_after_s: PositiveFloat = 8  # a frozen picture takes nearly that long to be known
    repeat_s: NonNegativeFloat = 30

    def prepare(self, kit: Kit) -> MakeRule:
        return lambda camera: EdgeRisk(self, Brink(kit.site.view(camera)))


def explained(kind: str, facts: Evidence) -> str:
    doing = str(facts["action"]).replace("_", " ")
    if "edge" not in facts:
        return f"{doing}; no edge is marked, so it counts anywhere"
    unit = next(unit for unit in _UNITS if f"distance_{unit}" in facts)
    speed = float(facts[f"approach_{unit}_per_s"])
    closing = f", closing at {speed:.1f} a second" * (speed >= 0.2)
    gap = f"{facts[f'distance_{unit}']:.1f} {_UNITS[unit]}"
    return f"{doing} {gap} from '{facts['edge']}'{closing}: {facts['grade']} risk"


@dataclass(slots=True)
class _Spell:
    since: float
    until: float
    score: float


@dataclass(frozen=True, slots=True)
class _Danger:
    action: str
    score: float
    risk: float
    facts: Evidence


@dataclass(slots=True)
class _Worker:
    spells: dict[str, _Spell] = field(default_factory=dict)
    path: deque[tuple[float, np.ndarray]] = field(default_factory=deque)
    alert: Event | None = None
    reported: _Danger | None = None  # the latest
    unsafe_at: float = -math.inf  # in the incident that was reported


class EdgeRisk(Rule):
    def __init__(self, settings: EdgeSettings, brink: Brink) -> None:
        self._settings, self._brink = settings, brink
        self._sight = Sight()
        self._workers = Memory(_Worker, settings.clear_after_s + settings.repeat_s)

    def update(self, tick: Tick) -> list[Event]:
        self._sight.advance(tick)
        if tick.is_blind:
            return []
        events = []
        for worker, reading in self._workers.recall(tick, self._sight.t):
            if reading and (danger := self._danger(worker, reading, tick.frames[-1].seen.size)):
                events += self._report(tick, worker, reading.person, danger)
            elif worker.alert and self._since_unsafe(worker) >= self._settings.clear_after_s:
                reason = "it stopped" if reading else "the person is out of view"
                events.append(worker.alert.cleared(tick.at, reason))
                worker.alert = None
        return events

    def rezone(self, view: View) -> None:
        self._brink = Brink(view)

    def _since_unsafe(self, worker: _Worker) -> float:
        return self._sight.t - worker.unsafe_at + ROUNDING_S

    def _danger(self, worker: _Worker, reading: Reading, size: tuple[int, int]) -> _Danger | None:
        t = self._sight.t
        if self._brink.is_marked:
            worker.path.append((t, under_gravity(reading.windows[BODY], reading.box)))
            while t - worker.path[0][0] > _SPEED_OVER_S + ROUNDING_S:
                worker.path.popleft()
        actions = self._actions(worker, reading)
        if not self._brink.is_marked:
            actions = [action for action in actions if _UNSAFE[action].anywhere]
        if not actions:
            return None
        action, spell, nearness = actions[0], worker.spells[actions[0]], 0.0
        facts: Evidence = {}
        if self._brink.is_marked:
            nearness, facts = self._nearness(worker, stature(reading.windows[BODY]), size)
            if nearness < 0:
                return None
        risk = _UNSAFE[action].gravity * (1 + 2 * nearness) / 3
        facts = {"action": action, "for_s": t - spell.since, **facts}
        return _Danger(action, spell.score, risk, {**facts, "risk": risk, "grade": _grade(risk)})

    def _actions(self, worker: _Worker, reading: Reading) -> list[str]:
        """Those that have gone on for long enough, the gravest first. It labels the reading."""
        t, actions = self._sight.t, []
        for action, score in _unsafe_scores(reading.scores[ACTIONS]).items():
            unsafe, spell = _UNSAFE[action], worker.spells.get(action)
            if score < self._settings.score:
                continue
            if not spell or t - spell.until > unsafe.lapses_s:
                spell = worker.spells[action] = _Spell(t, t, score)
            spell.until, spell.score = t, score
            after_s = self._settings.squat_s if action == "squatting" else unsafe.after_s
            if t - spell.since >= after_s - ROUNDING_S:
                actions.append(action)
        reading.unsafe = actions
        return actions

    def _nearness(
        self, worker: _Worker, height: float, size: tuple[int, int]
    ) -> tuple[float, Evidence]:
        """1 for someone who is at the edge or about to be, and under 0 if they are not near."""
        times, points = zip(*worker.path, strict=True)
        gaps: list[Gap] = [gap for each in points if (gap := self._brink.in_metres(each, size))]
        unit, near = "m", self._settings.near_m
        if len(gaps) < len(points):
            if not height:
                return -1, {}
            gaps = [self._brink.in_heights(point, size, height) for point in points]
            unit, near = "heights", self._settings.near_heights
        speed = 0.0
        if times[-1] - times[0] >= _SPEED_OVER_S / 2:
            speed = -float(
                np.polyfit(np.subtract(times, times[0]), [g.distance for g in gaps], 1)[0]
            )
        now = gaps[-1]
        soon = max(now.distance - max(speed, 0) * _LOOKS_AHEAD_S, 0)
        facts = {f"distance_{unit}": now.distance, f"approach_{unit}_per_s": speed}
        return 1 - soon / near, {"edge": now.edge, **facts}

    def _report(self, tick: Tick, worker: _Worker, person: int, danger: _Danger) -> list[Event]:
        if not self._is_news(worker, danger):
            if worker.alert:
                worker.unsafe_at = self._sight.t
            return []
        events = [worker.alert.cleared(tick.at, "a graver action began")] if worker.alert else []
        worker.alert = Event.raised(tick.at, person, "edge_risk", "S2", danger.score, danger.facts)
        worker.reported, worker.unsafe_at = danger, self._sight.t
        return [*events, worker.alert]

    def _is_news(self, worker: _Worker, danger: _Danger) -> bool:
        """Neither an open alert nor the limit on repeats may hide something worse."""
        if not (earlier := worker.reported):
            return True
        is_worse = _GRADES[_grade(danger.risk)] > earlier.risk
        if worker.alert:
            return is_worse and _UNSAFE[danger.action].gravity > _UNSAFE[earlier.action].gravity
        return is_worse or self._since_unsafe(worker) >= self._settings.repeat_s


def _unsafe_scores(scores: Scores) -> Scores:
    """In the order of _UNSAFE."""
    return {
        "running": scores["run"],
        "jumping": scores["jump"],
        "phone_walking": min(scores["walk"], max(scores["phone_ear"], scores["phone_hand"])),
        "quick_squat": scores["quick_squat"],
        "quick_rise": scores["quick_rise"],
        "squatting": scores["squat"],
    }


def _grade(risk: float) -> str:
    return [grade for grade, least in _GRADES.items() if risk >= least][-1]
