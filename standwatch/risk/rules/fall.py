"""Whether one person has just fallen: the network says so, and the body really came down."""

from collections import deque
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from pydantic import Field, NonNegativeFloat

from standwatch.configs.strict import Strict
from standwatch.engines.manifest import Window
from standwatch.risk.events import Evidence
from standwatch.risk.kinematics import Descent, descent
from standwatch.risk.recogniser import Reading
from standwatch.risk.rules.outline import Outline
from standwatch.risk.rules.rule import ACTIONS, BODY, IN_VIEW_S, ROUNDING_S, Tick

BODY_CLASSES = ("fall", "lying", "on_floor", "upright")

_LAPSES_S = 0.9
_SURE, _MOSTLY = 0.8, 0.4
# Seats and beds are reached at under a body height a second, and most falls are faster. So speed
# multiplies the network's odds, within limits: a slow fall that it is sure of must still count,
# and a garbled skeleton's leap must not.
_SPEED_POWER, _LEAST_WEIGHT, _MOST_WEIGHT = 6, 1 / 12, 4
# Joints may move this much faster than the box around them. Beyond that they are garbled.
_OVER_BOX, _TIMES_BOX = 0.3, 1.3
# A whole box that drops is hard to garble, and its blurred joints give the network little.
_DROPPED_WEIGHT = 60
# Garbled joints fool the two networks at different times, so ACTIONS may veto a doubtful fall.
_SIGNS_OF_A_FALL = ("fall", "lie")


class FallSettings(Strict):
    enabled: bool = True
    score: float = Field(default=0.5, gt=0, le=1)
    confirm_s: NonNegativeFloat = 1.0
    least_descent: NonNegativeFloat = 0.2  # body heights
    least_speed: NonNegativeFloat = 0.3  # body heights a second


class _Said(NamedTuple):
    t: float
    fall: float
    down: float
    lying: float


@dataclass(slots=True)
class Suspicion:
    """A stretch of time for which the network has not ruled out `fall`.

    One garbled skeleton can zero a single score, so only averages decide.
    """

    since: float
    high_at: float
    recent: deque[_Said] = field(default_factory=deque)  # over the time that confirms a fall
    descent: Descent = field(default_factory=Descent)
    in_view: bool = True
    dropped: bool = False
    opposed: bool = True  # by ACTIONS, at every reading so far
    reported: bool = False
    # When it first passed for a fall and with what score, and each reading since: if it was down.
    passed: tuple[float, float] | None = None
    stayed_down: list[bool] = field(default_factory=list)

    @property
    def score(self) -> float:
        weight = min(max(self.descent.speed**_SPEED_POWER, _LEAST_WEIGHT), _MOST_WEIGHT)
        weight = _DROPPED_WEIGHT if self.dropped else weight
        return _weighed(fmean(said.fall for said in self.recent), weight)

    def verdict(self, t: float, settings: FallSettings, is_last: bool) -> float | None:
        """The score, once it is a fall. Unless the network is sure, the body must stay down."""
        if self.reported:
            return None
        if not self.passed and self._passes(settings):
            self.passed, self.stayed_down = (t, self.score), []
        if not self.passed:
            return None
        since, score = self.passed
        is_sure = self._is_sure()
        if not (is_sure or is_last or t - since >= settings.confirm_s - ROUNDING_S):
            return None
        self.passed = None
        return score if is_sure or self._is_borne_out() else None

    def has_lapsed(self, t: float, settings: FallSettings) -> bool:
        is_waiting = self.passed and t - self.passed[0] < 2 * settings.confirm_s
        return t - self.high_at > _LAPSES_S and not is_waiting

    def _is_sure(self) -> bool:
        """Someone who stoops towards the camera seems to fall, but is already coming up again."""
        is_still_down = self.in_view and self.recent[-1].down >= 0.5
        return is_still_down and fmean(said.fall for said in self.recent) >= _SURE

    def _is_borne_out(self) -> bool:
        lies = fmean(said.lying for said in self.recent) >= _MOSTLY
        return fmean(self.stayed_down or [True]) >= _MOSTLY and (lies or not self.opposed)

    def _passes(self, settings: FallSettings) -> bool:
        return (
            self.score >= settings.score
            and (not self.in_view or fmean(said.down for said in self.recent) >= 0.5)
            and self.descent.distance >= settings.least_descent
            and self.descent.speed >= settings.least_speed
        )

    def evidence(self, t: float) -> Evidence:
        return {
            "descent": self.descent.distance,
            "speed": self.descent.speed,
            "confirmed_s": t - self.since,
            "in_view": self.in_view,
        }


def suspect(
    earlier: Suspicion | None,
    tick: Tick,
    reading: Reading,
    outline: Outline,
    settings: FallSettings,
    window: Window,
) -> Suspicion | None:
    """The suspicion after one more reading."""
    t, scores, in_view = tick.at.t, reading.scores[BODY], reading.unseen_s < IN_VIEW_S
    if not in_view and outline.ends_in_a_scrap():  # they walked behind something
        return None
    if in_view or tick.is_blind:
        dropped = in_view and outline.has_just_dropped(t)
    else:
        dropped = outline.was_lost_dropping(t, tick.frames[-1].seen.size[1])
    most = _DROPPED_WEIGHT if dropped else _MOST_WEIGHT
    high = settings.enabled and _weighed(scores["fall"], most) >= settings.score
    if not high and (not earlier or earlier.has_lapsed(t, settings)):
        return None
    suspicion = earlier or Suspicion(t, t)
    suspicion.high_at = t if high else suspicion.high_at
    down = max(scores["on_floor"], scores["lying"])
    suspicion.recent.append(_Said(t, scores["fall"], down, scores["lying"]))
    suspicion.opposed &= in_view and _sees_no_fall(reading)
    if suspicion.passed and in_view:
        suspicion.stayed_down.append(down >= 0.5 or outline.is_low())
    while t - suspicion.recent[0].t > settings.confirm_s + ROUNDING_S:
        suspicion.recent.popleft()
    suspicion.in_view, suspicion.dropped = in_view, dropped
    now, before = descent(reading.windows[BODY], window), suspicion.descent
    speed = min(now.speed, _OVER_BOX + _TIMES_BOX * outline.speed())
    suspicion.descent = Descent(max(now.distance, before.distance), max(speed, before.speed))
    return suspicion


def _sees_no_fall(reading: Reading) -> bool:
    """ACTIONS has no say where no rule runs it, or where a user's own lacks these classes."""
    scores = reading.scores.get(ACTIONS, {})
    return all(scores.get(name, 1) < _MOSTLY for name in _SIGNS_OF_A_FALL)


def _weighed(chance: float, weight: float) -> float:
    return weight * chance / (weight * chance + 1 - chance)
