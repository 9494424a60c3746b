"""`fight`: one alert for a place where people struggle, whoever they are by the tracker's ids."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np
from pydantic import Field, PositiveFloat

from standwatch.risk.boxes import containment, enclosing, grown, holds, iou, long_sides
from standwatch.risk.events import Event, Evidence
from standwatch.risk.layouts import ANKLES, WRISTS
from standwatch.risk.recogniser import Reading
from standwatch.risk.rules.memory import Sight
from standwatch.risk.rules.rule import ACTIONS, ROUNDING_S, Kit, MakeRule, Rule, RuleSection, Tick

MEASURED_EVERY_S = 0.2
_JUDGED_OVER_S = 1.4
_SAME_PLACE = 0.3  # the share of the smaller box that lies in the other
# Bodies that cannot be told apart must move this many times more. One person's fall does not.
_WHEN_MERGED = 4
_STRIKES = {"punch": WRISTS, "kick": ANKLES, "push": WRISTS}
_STRIKES_WITHIN = 3  # the last such part of a window
LEAST_PARTNER = 0.5  # of the other's size, or one of them is far behind


class FightSettings(RuleSection):
    KINDS = ("fight",)
    READS = tuple(_STRIKES)

    turmoil: PositiveFloat = 0.055  # in boxes of a body
    strike_score: float = Field(default=0.85, gt=0, le=1)
    clear_after_s: PositiveFloat = 10

    def prepare(self, kit: Kit) -> MakeRule:
        return lambda _: Fight(self)


@dataclass(eq=False, slots=True)
class _Place:
    box: np.ndarray
    measured: deque[tuple[float, float, int]] = field(default_factory=deque)  # t, turmoil, bodies
    strike: tuple[float, str] | None = None  # its score and name, at this tick
    was_struck: bool = False  # at the tick before
    alert: Event | None = None
    calm_s: float = 0.0  # that was seen

    @property
    def turmoil(self) -> float:
        """A mean of roots, so that one jolt of the camera counts for little."""
        roots = sum(math.sqrt(turmoil) for _, turmoil, _ in self.measured)
        return (roots * MEASURED_EVERY_S / _JUDGED_OVER_S) ** 2

    @property
    def bodies(self) -> int:
        return max((bodies for *_, bodies in self.measured), default=0)

    def is_a_fight(self, least: float) -> bool:
        """A blow scores high for most of a second. One tick of it is a joint that jumped."""
        if self.strike and self.was_struck:
            return True
        return self.turmoil >= least * (1 if self.bodies > 1 else _WHEN_MERGED)


class Fight(Rule):
    def __init__(self, settings: FightSettings) -> None:
        self._settings = settings
        self._places: list[_Place] = []
        self._sight = Sight(longest_step_s=1)

    def update(self, tick: Tick) -> list[Event]:
        t, passed = tick.at.t, self._sight.advance(tick)
        for seen in (frame.seen for frame in tick.frames):
            for box, turmoil, bodies in zip(*seen.commotions.columns, strict=True):
                self._note(seen.t, box, float(turmoil), int(bodies))
        for place in self._places:
            place.strike, place.was_struck = None, bool(place.strike)
            while place.measured and t - place.measured[0][0] > _JUDGED_OVER_S - ROUNDING_S:
                place.measured.popleft()
        for box, score, name in _strikes(tick.readings, self._settings.strike_score):
            place = self._place_at(box)
            place.box, place.strike = box, (score, name)
        events = [] if tick.is_blind else list(self._judge(tick, passed))
        self._places = [p for p in self._places if p.alert or p.measured or p.strike]
        return events

    def _note(self, t: float, box: np.ndarray, turmoil: float, bodies: int) -> None:
        place = self._place_at(box)
        if place.measured and place.measured[-1][0] == t:  # its people have drawn apart
            _, other, others = place.measured.pop()
            box = place.box if other > turmoil else box
            turmoil, bodies = max(turmoil, other), max(bodies, others)
        # An open alert is not carried off by someone who walks by.
        if not place.alert or turmoil >= self._settings.turmoil:
            place.box = box
        place.measured.append((t, turmoil, bodies))

    def _place_at(self, box: np.ndarray) -> _Place:
        near = [p for p in self._places if containment(p.box[None], box[None]) >= _SAME_PLACE]
        if not near:
            self._places.append(_Place(box))
        return max(near or self._places[-1:], key=lambda p: (bool(p.alert), p.turmoil))

    def _judge(self, tick: Tick, passed: float) -> Iterator[Event]:
        least = self._settings.turmoil
        for place in self._places:
            if place.alert:
                goes_on = place.strike or place.turmoil >= least / 2
                place.calm_s = 0 if goes_on else place.calm_s + passed
                if place.calm_s >= self._settings.clear_after_s - ROUNDING_S:
                    yield place.alert.cleared(tick.at, "it has been calm")
                    place.alert, place.calm_s = None, 0
        due = [place for place in self._places if not place.alert and place.is_a_fight(least)]
        # One at a time, since an event's id is made from its time and track.
        for place in due[:1]:
            why: Evidence = {"turmoil": place.turmoil, "people": place.bodies}
            score = place.turmoil / (place.turmoil + least)
            if place.strike:
                score, why = (
                    place.strike[0],
                    {**why, "people": max(place.bodies, 2), "strike": place.strike[1]},
                )
            place.alert = Event.raised(tick.at, _who(tick, place.box), "fight", "S3", score, why)
            yield place.alert


def _strikes(readings: Sequence[Reading], least: float) -> Iterator[tuple[np.ndarray, float, str]]:
    """Blows whose hand or foot reached someone, each with the box around both people."""
    for own, (name, limbs) in product(readings, _STRIKES.items()):
        if (score := own.scores[ACTIONS][name]) < least:
            continue
        window = own.windows[ACTIONS]
        points = window[-len(window) // _STRIKES_WITHIN :, limbs].reshape(-1, 3)
        for other in readings:
            pair = np.stack([own.box, other.box])
            sizes = long_sides(pair)
            if (
                other is not own
                and sizes.min() >= LEAST_PARTNER * sizes.max()
                and holds(grown(pair[1:], 0.1), points[points[:, 2] > 0, :2]).any()
            ):
                yield enclosing(pair), score, name


def _who(tick: Tick, box: np.ndarray) -> int | None:
    """The person who fills most of the place. There may be none that the tracker knows."""
    shares = {each.person: iou(each.box[None], box[None])[0, 0] for each in tick.readings}
    return max(shares, key=shares.__getitem__) if any(shares.values()) else None


def explained(kind: str, facts: Evidence) -> str:
    if "strike" in facts:
        return f"a {facts['strike']} reached someone"
    return "people are struggling" + ", too close to tell apart" * (float(facts["people"]) < 2)
