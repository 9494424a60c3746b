"""`fall` and `person_down`: each person's story, from going down to getting up."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from pydantic import PositiveFloat

from standwatch.configs.strict import Strict
from standwatch.engines.manifest import Window
from standwatch.risk.boxes import is_one_body, likeliest, long_sides
from standwatch.risk.brink import Brink
from standwatch.risk.events import Event, Evidence, Instant, Level
from standwatch.risk.kinematics import resting_place
from standwatch.risk.recogniser import Reading
from standwatch.risk.rules.fall import FallSettings, Suspicion, suspect
from standwatch.risk.rules.memory import forget_alert
from standwatch.risk.rules.outline import Outline
from standwatch.risk.rules.plunge import Plunge, Plunges
from standwatch.risk.rules.rule import BODY, IN_VIEW_S, ROUNDING_S, Rule, Tick
from standwatch.risk.zones import View

_SURE = 0.6
_RECOVERED_AFTER_S = 1.0
# The trunk has moved once it is this many body lengths from where it came to rest.
_MOVED = 0.25
# A lying body's score flickers, so only this long without it ends the lying.
_LYING_LAPSES_S = 5.0
_FORGOTTEN_S = 60.0
_FALLS_IN_S = 2.0  # for so long, someone who enters an `ignore` zone may be falling into it
_SAME_FALL_S = 3.0


class PersonDownSettings(Strict):
    enabled: bool = True
    after_fall_s: PositiveFloat = 10
    after_s: PositiveFloat = 30


@dataclass(eq=False, slots=True)
class _Story:
    person: int
    box: np.ndarray
    seen_at: float
    still_since: float
    alerts: dict[str, Event] = field(default_factory=dict)
    outline: Outline = field(default_factory=Outline)
    suspicion: Suspicion | None = None
    place: np.ndarray | None = None
    lying_at: float = -np.inf
    lying_score: float = 0.0
    upright_since: float | None = None
    rose: bool = False  # at all, since the fall
    outside_at: float = -np.inf  # of `ignore` zones


class Floor(Rule):
    """Only getting up clears an alert. A body that is lost from view has not recovered."""

    def __init__(
        self,
        fall: FallSettings,
        down: PersonDownSettings,
        window: Window,
        view: View | None = None,
    ) -> None:
        self._fall, self._down, self._window = fall, down, window
        self._stories: dict[int, _Story] = {}
        self.rezone(view or View())

    def rezone(self, view: View) -> None:
        brink = Brink(view)
        is_watched = brink.is_marked and self._fall.enabled
        self._plunges = Plunges(brink, self._window) if is_watched else None

    def forget(self, alert: Event) -> None:
        forget_alert(self._stories, alert)

    def update(self, tick: Tick) -> list[Event]:
        at, readings, events = tick.at, self._followed(tick), []
        for reading in readings:
            story = self._story(at.t, reading, readings)
            story.outline.see(at.t, reading)
            story.suspicion = suspect(
                story.suspicion, tick, reading, story.outline, self._fall, self._window
            )
            if reading.unseen_s < IN_VIEW_S:
                events += self._follow(at, story, reading, tick.is_blind)
            if (
                story.suspicion
                and at.t - story.suspicion.since >= self._fall.confirm_s - ROUNDING_S
            ):
                events += self._raise_fall(at, story, story.suspicion, {})
        for plunge in self._plunges.confirmed(tick, readings) if self._plunges else ():
            events += self._raise_plunge(at, plunge, {})
        judged = {reading.person for reading in readings}
        for person, story in list(self._stories.items()):
            if person not in judged and story.suspicion:
                events += self._raise_fall(at, story, story.suspicion, {"cut_short": True})
                story.suspicion = None
            events += self._raise_down(at, story)
            if not story.alerts and at.t - story.seen_at > _FORGOTTEN_S:
                del self._stories[person]
        return events

    def end(self, at: Instant) -> list[Event]:
        events = [
            event
            for story in self._stories.values()
            if story.suspicion
            for event in self._raise_fall(at, story, story.suspicion, {"cut_short": True})
        ]
        for plunge in self._plunges.unconfirmed if self._plunges else ():
            events += self._raise_plunge(at, plunge, {"cut_short": True})
        return events

    def _followed(self, tick: Tick) -> list[Reading]:
        """Everyone outside `ignore` zones, and whoever fell into one."""
        t, everyone, followed = tick.at.t, [*tick.readings, *tick.ignored], []
        for reading in everyone:
            story = self._story(t, reading, everyone)
            if not reading.is_in("ignore"):
                story.outside_at = t
            if story.alerts or story.suspicion or t - story.outside_at <= _FALLS_IN_S:
                followed.append(reading)
            else:
                story.box, story.seen_at, story.still_since = reading.box, t, t
        return followed

    def _story(self, t: float, reading: Reading, readings: Sequence[Reading]) -> _Story:
        """A newcomer who first appears where somebody lay lost is that person, found again."""
        if reading.person not in self._stories:
            in_view = {each.person for each in readings if each.unseen_s < IN_VIEW_S}
            lost = {
                person: story.box
                for person, story in self._stories.items()
                if person not in in_view and (story.alerts or story.lying_at >= story.seen_at - 1)
            }
            if (found := likeliest(reading.first_box, lost)) is not None:
                story = self._stories.pop(found)
            else:
                story = _Story(reading.person, reading.box, t, t)
            self._stories[reading.person] = story
        return self._stories[reading.person]

    def _follow(self, at: Instant, story: _Story, reading: Reading, blind: bool) -> list[Event]:
        scores, place = reading.scores[BODY], resting_place(reading.windows[BODY])
        lapsed = story.seen_at - story.lying_at > _LYING_LAPSES_S and "fall" not in story.alerts
        story.box, story.seen_at = reading.box, at.t
        if place is not None and (
            story.place is None
            or np.linalg.norm(place - story.place) > _MOVED * long_sides(reading.box)
        ):
            story.place, story.still_since = place, at.t
        if lapsed or (reading.is_in("rest") and "fall" not in story.alerts):
            story.still_since = at.t
        if scores["lying"] >= _SURE:
            story.lying_at, story.lying_score = at.t, scores["lying"]
        is_down = scores["upright"] < _SURE or scores["on_floor"] > 1 - _SURE
        # A body that lies towards a high camera can look upright, but it is still low.
        if is_down or story.suspicion or blind or (story.alerts and story.outline.is_low()):
            story.upright_since = None
            return []
        story.rose = True
        if story.upright_since is None:
            story.upright_since = at.t
        if at.t - story.upright_since < _RECOVERED_AFTER_S - ROUNDING_S:
            return []
        cleared = [alert.cleared(at, "the person got up") for alert in story.alerts.values()]
        story.alerts.clear()
        story.lying_at = -np.inf
        return cleared

    def _raise_fall(
        self, at: Instant, story: _Story, suspicion: Suspicion, more: Evidence
    ) -> list[Event]:
        # A body that has lain in one place for a whole window only flickers.
        has_lain = suspicion.in_view and at.t - story.still_since >= self._window.seconds
        if has_lain or not (score := suspicion.verdict(at.t, self._fall, "cut_short" in more)):
            return []
        suspicion.reported = True
        return self._open_fall(at, story, score, {**suspicion.evidence(at.t), **more})

    def _raise_plunge(self, at: Instant, plunge: Plunge, more: Evidence) -> list[Event]:
        if not (story := self._stories.get(plunge.person)):
            return []  # they have been found again under another id
        if story.suspicion:
            story.suspicion.reported = True
        return self._open_fall(at, story, plunge.score, {**plunge.evidence(at.t), **more})

    def _open_fall(self, at: Instant, story: _Story, score: float, why: Evidence) -> list[Event]:
        earlier = story.alerts.get("fall")
        if (earlier and not story.rose) or self._is_reported_as_another(at.t, story):
            return []
        events = [alert.cleared(at, "the person fell again") for alert in story.alerts.values()]
        story.alerts = {"fall": Event.raised(at, story.person, "fall", "S3", score, why)}
        story.rose, story.still_since = False, at.t
        return [*events, story.alerts["fall"]]

    def _is_reported_as_another(self, t: float, story: _Story) -> bool:
        """A falling body is often detected twice."""
        return any(
            other is not story
            and "fall" in other.alerts
            and t - other.alerts["fall"].t <= _SAME_FALL_S
            and is_one_body(other.box, story.box)
            for other in self._stories.values()
        )

    def _raise_down(self, at: Instant, story: _Story) -> list[Event]:
        if not self._down.enabled or "person_down" in story.alerts:
            return []
        fall, still_s = story.alerts.get("fall"), at.t - story.still_since
        if fall:
            due = still_s >= self._down.after_fall_s
        else:
            due = still_s >= self._down.after_s and story.lying_at == at.t
        if not due:
            return []
        level: Level = "S3" if fall else "S2"
        score = fall.score if fall else story.lying_score
        why = {"still_s": still_s, "after_fall": bool(fall), "in_view": at.t - story.seen_at < 2}
        story.alerts["person_down"] = Event.raised(
            at, story.person, "person_down", level, score, why
        )
        return [story.alerts["person_down"]]
