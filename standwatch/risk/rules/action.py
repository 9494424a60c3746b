"""A class of the user's own recogniser, as an alert."""

from dataclasses import dataclass

from pydantic import Field, NonNegativeFloat

from standwatch.configs.strict import Strict
from standwatch.risk.events import Event, Evidence, Level
from standwatch.risk.rules.memory import Sight
from standwatch.risk.rules.rule import Rule, Tick


class ActionSettings(Strict):
    kind: str = Field(pattern=r"^[a-z][a-z0-9_]*$")
    level: Level = "S1"
    score: float = Field(default=0.6, gt=0, le=1)
    after_s: NonNegativeFloat = 0.6  # for which the score must hold
    clear_after_s: NonNegativeFloat = 2  # for which it must stay under half of that


@dataclass(slots=True)
class _Doing:
    since: float
    until: float
    alert: Event | None = None


class Action(Rule):
    def __init__(self, recogniser: str, action: str, settings: ActionSettings) -> None:
        self._recogniser, self._action, self._settings = recogniser, action, settings
        self._doing: dict[int, _Doing] = {}
        self._sight = Sight()

    def blind(self) -> None:
        """For a caller whose ticks carry no frames."""
        self._sight.stop()

    def update(self, tick: Tick) -> list[Event]:
        self._sight.advance(tick)
        if tick.is_blind:
            return []
        at, t, settings, events = tick.at, self._sight.t, self._settings, []
        scores = {r.person: r.scores[self._recogniser][self._action] for r in tick.readings}
        for person, score in scores.items():
            if score >= settings.score:
                self._doing.setdefault(person, _Doing(t, t))
        for person, doing in list(self._doing.items()):
            score = scores.get(person, 0)
            if doing.alert:
                if score >= settings.score / 2:
                    doing.until = t
                elif t - doing.until >= settings.clear_after_s - 1e-3:
                    reason = "it stopped" if person in scores else "the person is out of view"
                    events.append(doing.alert.cleared(at, reason))
                    del self._doing[person]
            elif score < settings.score:
                del self._doing[person]
            elif t - doing.since >= settings.after_s - 1e-3:
                why: Evidence = {"action": self._action, "for_s": t - doing.since}
                doing.alert = Event.raised(at, person, settings.kind, settings.level, score, why)
                doing.until = t
                events.append(doing.alert)
        return events
