"""Each person's row of the paper's decision table, over the last seconds."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar, get_args

import numpy as np

from standwatch.risk.boxes import likeliest
from standwatch.risk.kinematics import stature
from standwatch.risk.observations import Health
from standwatch.risk.recogniser import Reading
from standwatch.risk.rules.distraction.hands import Hands
from standwatch.risk.rules.distraction.holding import LOOK_S, Holding, Thing
from standwatch.risk.rules.distraction.puffs import Puffs
from standwatch.risk.rules.memory import Sight
from standwatch.risk.rules.rule import ACTIONS, ROUNDING_S, Tick

POSTURES = {"stand": "standing", "sit": "sitting", "walk": "walking", "lie": "lying"}
CLASSES = ("phone_ear", "phone_hand", "smoking", "controls", *POSTURES)
WINDOW_S = 2.0
LOST_S = 10.0  # for which someone's hands go unseen by a sound camera before they are forgotten
_SURELY = 0.7
# Seen aslant or marked at the cuff, a wrist under the chin may be up to these body heights aside.
# A call that the recogniser vouches for need not be so far out.
_CLEAR_OF_CHIN, _VOUCHED = (0.065, 0.095), 0.06
_SLIPPED_S = 1.1  # YOLO's whole pictures, which are sharper than its close-ups, are 1 s apart

Value = TypeVar("Value", float, np.ndarray)


@dataclass(frozen=True)
class Cues(Generic[Value]):
    """Each is from 0 to 1: one person's means over the window, or a column of many."""

    # The recogniser's classes, C_b.
    phone_ear: Value
    phone_hand: Value
    smoking: Value
    controls: Value
    stand: Value
    sit: Value
    walk: Value
    lie: Value
    # Measured on the skeleton.
    hand_at_ear: Value
    may_prop_chin: Value
    hand_to_mouth: Value  # 0 unless it is set to stand in for a cigarette
    controls_zone: Value
    # The share of the window in which the thing was held, S_o, and its mean score then, C_o.
    phone_coverage: Value
    phone_confidence: Value
    cigarette_coverage: Value
    cigarette_confidence: Value


@dataclass(eq=False, slots=True)
class Subject:
    """One body, under whatever ids the tracker gives it."""

    person: int
    box: np.ndarray
    unread_s: float = 0.0  # while the camera could see
    sightings: dict[Thing, tuple[float, float]] = field(default_factory=dict)  # time and score
    puffs: Puffs = field(default_factory=Puffs)
    recent: deque[tuple[float, dict[str, float]]] = field(default_factory=deque)
    last_at_ear: tuple[float, Hands, float] | None = None  # when, how, and how surely

    def hand_at_ear(self, t: float, hands: Hands) -> float:
        """On a small figure, a pose network lets a raised wrist slip down its forearm."""
        if (now := hands.at_ear) > _SURELY:
            self.last_at_ear = t, hands, now
        elif self.last_at_ear:
            then, earlier, score = self.last_at_ear
            if t - then <= _SLIPPED_S and hands.has_wrist_on_raised_forearm_of(earlier):
                return score
        return now

    def as_posed_now(self, cues: Cues[float]) -> Cues[float]:
        """With the body's cues of this instant, in place of their means."""
        _, now = self.recent[-1]
        return replace(cues, **{name: now[name] for name in (*CLASSES, "hand_at_ear")})


class CueReader:
    """For one camera."""

    def __init__(self, things: Mapping[str, Thing], hand_to_mouth: bool) -> None:
        self._holding, self._hand_to_mouth = Holding(things), hand_to_mouth
        self._sight = Sight(longest_step_s=1)
        self.step_s = 0.0  # the time that the last tick stands for
        self.subjects: dict[int, Subject] = {}

    def read(self, tick: Tick) -> dict[Subject, Cues[float]]:
        """Of those who have a hand in view. Nothing is known of the others."""
        t, self.step_s = tick.at.t, self._sight.advance(tick)
        if tick.is_blind:
            return {}
        in_view = tick.in_view
        for person, reading in in_view.items():
            self._follow(person, reading.box, in_view)
        self._note_things(tick)
        cues = {}
        for person, subject in list(self.subjects.items()):
            subject.unread_s += self.step_s
            if person in in_view and (now := self._instant(t, subject, in_view[person])):
                subject.unread_s = 0.0
                subject.recent.append((t, now))
                while t - subject.recent[0][0] > WINDOW_S - ROUNDING_S:
                    subject.recent.popleft()
                cues[subject] = _over([each for _, each in subject.recent])
            elif subject.unread_s >= LOST_S - ROUNDING_S:
                del self.subjects[person]
        return cues

    def _follow(self, person: int, box: np.ndarray, in_view: Mapping[int, Reading]) -> None:
        """A newcomer who appears where somebody was lost is that person."""
        if person not in self.subjects:
            lost = {p: s.box for p, s in self.subjects.items() if p not in in_view}
            found = likeliest(box, lost)
            self.subjects[person] = (
                Subject(person, box) if found is None else self.subjects.pop(found)
            )
        self.subjects[person].person, self.subjects[person].box = person, box

    def _note_things(self, tick: Tick) -> None:
        for frame in tick.frames:
            if frame.seen.health is Health.OK:
                for person, thing, score in sorted(self._holding.held(frame)):  # the best last
                    if person in self.subjects:
                        self.subjects[person].sightings[thing] = frame.seen.t, score

    def _instant(self, t: float, subject: Subject, reading: Reading) -> dict[str, float] | None:
        window, scores = reading.windows[ACTIONS], reading.scores[ACTIONS]
        hands = Hands.of(window[-1], stature(window))
        if not hands or not len(hands.grips):
            return None
        now = {name: scores[name] for name in CLASSES}
        now["hand_at_ear"] = subject.hand_at_ear(t, hands)
        now["beside_face"] = hands.beside_face
        now["controls_zone"] = reading.is_in("controls")
        now["hand_to_mouth"] = self._hand_to_mouth and subject.puffs.are_repeated(
            t, hands.at_mouth, scores["smoking"]
        )
        for thing in get_args(Thing):
            seen_at, score = subject.sightings.get(thing, (-np.inf, 0.0))
            is_held = t - seen_at < LOOK_S + ROUNDING_S
            now[f"{thing}_coverage"], now[f"{thing}_confidence"] = is_held, is_held * score
        return now


def _over(instants: list[dict[str, float]]) -> Cues[float]:
    """Equations 2 and 3."""
    means = {name: sum(each[name] for each in instants) / len(instants) for name in instants[0]}
    for thing in get_args(Thing):
        means[f"{thing}_confidence"] /= means[f"{thing}_coverage"] or 1
    clear = means.pop("beside_face") + _VOUCHED * means["phone_ear"]
    return Cues(**means, may_prop_chin=float(np.interp(clear, _CLEAR_OF_CHIN, (1, 0))))


def posture(cues: Cues[float]) -> str:
    """Equation 7."""
    return POSTURES[max(POSTURES, key=lambda name: getattr(cues, name))]
